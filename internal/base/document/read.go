// Package document reads the files that users write: JSON, with comments and
// trailing commas, or YAML, however their editor or shell encoded them.
package document

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
)

// MaxBytes is the largest file or standard input that is read.
const MaxBytes = 16 << 20

// ReadFile returns a file's bytes, up to MaxBytes.
func ReadFile(path string) ([]byte, error) {
	file, err := userfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, exitcode.New(exitcode.Validation, exitcode.ReasonFileNotFound, "There is no file %s.", path).
			WithHint("Check the path. A relative one starts from the working folder, and - is standard input.")
	}
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	return ReadAll(path, file)
}

// ReadAll returns a stream's bytes, up to MaxBytes.
func ReadAll(name string, source io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if len(data) > MaxBytes {
		return nil, tooLarge(name)
	}
	return data, nil
}

func tooLarge(name string) error {
	return exitcode.New(exitcode.Validation, "file_too_large", "%s is larger than the limit of %d MiB.", name, MaxBytes>>20).
		WithHint("Pass less, or give the agent a tool that reads the data.")
}

func unreadable(name string, err error) error {
	return exitcode.New(exitcode.Validation, "file_unreadable", "Cannot read %s: %w.", name, err).WithHint("Name a file that you may read.")
}

const saveAsUTF8 = "Save it as UTF-8. In Excel, that is the type CSV UTF-8."

// ExportHint says how to make an office program's file one that can be read. It is empty for any other.
func ExportHint(name string) string {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".docx", ".doc", ".odt", ".pages":
		return "In Word or the like, save it as PDF, or as plain text in UTF-8."
	case ".xlsx", ".xls", ".ods", ".numbers":
		return "In Excel or the like, save each sheet as CSV UTF-8."
	case ".pptx", ".ppt", ".odp":
		return "In PowerPoint or the like, save it as PDF."
	}
	return ""
}

// Text decodes UTF-8, or UTF-16 that has a byte-order mark.
func Text(name string, data []byte) (string, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return "", exitcode.New(exitcode.Validation, "file_encoding",
			"%s is not UTF-8 text: it is binary, or in an older encoding such as Windows-1252 or Shift-JIS.", name).WithHint(saveAsUTF8)
	}
	// Unmarked UTF-16 can be valid UTF-8, and would reach the model with a NUL after each letter.
	if bytes.IndexByte(text, 0) >= 0 {
		return "", exitcode.New(exitcode.Validation, "file_encoding", "%s holds NUL bytes: it is binary, or UTF-16 with no byte-order mark.", name).
			WithHint(saveAsUTF8)
	}
	return string(text), nil
}
