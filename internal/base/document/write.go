package document

import (
	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
)

// WriteFile replaces a file whole or not at all, and makes its folder if need be.
func WriteFile(path string, data []byte) error {
	if err := userfile.Replace(path, data); err != nil {
		return Unwritable(path, err)
	}
	return nil
}

// Unwritable is the failure to write a user's file.
func Unwritable(path string, cause error) error {
	return exitcode.New(exitcode.Validation, "file_unwritable", "Cannot write %s: %w.", path, cause).WithHint("Check the path, its permissions and the free space.")
}
