package runner

import (
	"context"

	"fruxon/internal/engine"
)

// openMemory returns the memory tools, and what the system prompt says of the newest memories.
func (r *run) openMemory(_ context.Context) (tools []engine.Tool, prompt string, err error) {
	return nil, "", nil
}
