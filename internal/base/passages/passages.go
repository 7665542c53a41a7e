// Package passages cuts documents into pieces that are small enough to search
// and to quote, each with the headings that it stands under.
package passages

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
)

// Passage is a piece of a document, of at most 2,000 bytes.
type Passage struct {
	Headings []string // The outermost first. Passages of one section share the slice.
	Page     int      // From 1 in a PDF, and otherwise 0.
	Text     string
}

// maxTextBytes bounds the text of one document, which a PDF or a table can make far larger than its file.
const maxTextBytes = 4 * document.MaxBytes

// A reader gives a file's headings and text to an outline.
type reader func(ctx context.Context, name string, data []byte, into *outline) error

func readers() map[string]reader {
	markdown, text, table := decoding(readMarkdown), decoding(readText), decoding(readTable)
	return map[string]reader{
		".md": markdown, ".markdown": markdown, ".mdx": markdown,
		".txt": text, ".text": text,
		".csv": table, ".tsv": table,
		".html": readHTML, ".htm": readHTML,
		".pdf": readPDF,
	}
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Types returns the extensions that Cut reads, sorted, each with its dot.
func Types() []string { return slices.Sorted(maps.Keys(readers())) }

// Supported reports whether Cut reads a file with this name.
func Supported(name string) bool { return readers()[extension(name)] != nil }

// Unsupported is the error for a file whose name is not Supported.
func Unsupported(name string) error {
	return leftOut("file_type_unsupported", "%s is not a kind of document that can be read.", name).
		WithHint("%s", cmp.Or(document.ExportHint(name), "Save it as one of: "+strings.Join(Types(), ", ")+"."))
}

// Problem words an error of Cut, with its remedy, for a sentence that has named the file already.
func Problem(name string, err error) string {
	failure := exitcode.From(err)
	cause := failure.Message
	if rest, named := strings.CutPrefix(cause, name+" "); named {
		cause = "it " + rest
	}
	return strings.TrimSpace(cause + " " + failure.Hint)
}

// Cut returns at least one passage, or an error that names the file and says why it is left out.
func Cut(ctx context.Context, name string, data []byte) ([]Passage, error) {
	read := readers()[extension(name)]
	if read == nil {
		return nil, Unsupported(name)
	}
	if len(data) > document.MaxBytes {
		return nil, tooLarge("%s is larger than the limit of %d MiB.", name, document.MaxBytes>>20)
	}
	var whole outline
	if err := read(ctx, name, data, &whole); err != nil {
		return nil, err
	}
	whole.endSection(0)
	if whole.full() {
		return nil, tooMuchText(name)
	}
	if len(whole.passages) == 0 {
		return nil, leftOut("file_has_no_text", "%s has no text.", name).WithHint("If it is a scan, run it through OCR first.")
	}
	return whole.passages, nil
}

// decoding makes a reader of a function that takes text whose lines end in \n.
func decoding(read func(name, text string, into *outline) error) reader {
	return func(_ context.Context, name string, data []byte, into *outline) error {
		text, err := document.Text(name, data)
		if err != nil {
			return err
		}
		return read(name, plainLines(text), into)
	}
}

func plainLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func readText(_, text string, into *outline) error {
	into.write(text)
	return nil
}

func leftOut(reason, format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, reason, format, args...)
}

func tooLarge(format string, args ...any) error {
	return leftOut("file_too_large", format, args...).WithHint("Split it into smaller files.")
}

func tooMuchText(name string) error {
	return tooLarge("%s holds more text than the limit of %d MiB.", name, maxTextBytes>>20)
}
