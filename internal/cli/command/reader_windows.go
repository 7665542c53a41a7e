package command

import (
	"context"
	"os"
)

// readerLeft cannot tell on Windows, where the next write does.
func readerLeft(context.Context, *os.File) bool { return false }
