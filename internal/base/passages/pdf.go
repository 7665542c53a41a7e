package passages

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"fruxon/internal/base/plaintext"
)

const pdfTimeLimit = time.Minute

func readPDF(ctx context.Context, name string, data []byte, into *outline) error {
	if !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		return leftOut("file_unreadable", "%s is not a PDF.", name).WithHint("Give it the extension of what it holds.")
	}
	limited, stop := context.WithTimeout(ctx, pdfTimeLimit)
	defer stop()
	text, complaints := capped{limit: maxTextBytes, onFull: stop}, capped{limit: 4096, onFull: func() {}}
	program := exec.CommandContext(limited, "pdftotext", "-enc", "UTF-8", "-", "-")
	program.Stdin, program.Stdout, program.Stderr = bytes.NewReader(data), &text, &complaints
	program.WaitDelay = time.Second
	err := program.Run()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return leftOut("pdftotext_missing", "%s is a PDF, and pdftotext is not on the PATH.", name).
			WithHint("Install poppler-utils (apt, dnf) or poppler (brew, conda), or save the file as text.")
	case text.full:
		return tooMuchText(name)
	case err != nil && limited.Err() != nil:
		return tooLarge("%s took pdftotext longer than the limit of %.0f seconds.", name, pdfTimeLimit.Seconds())
	case err != nil:
		why := plaintext.Safe(plaintext.Excerpt(string(complaints.data)+" ("+err.Error()+")", 300))
		return leftOut("file_unreadable", "%s cannot be read by pdftotext: %s.", name, why).WithHint("Save it again, with no password.")
	}
	whole := strings.ReplaceAll(strings.ToValidUTF8(string(text.data), "\ufffd"), "\x00", "")
	for page := range strings.SplitSeq(plainLines(whole), "\f") {
		into.page++
		into.write(page)
		into.endSection(0)
	}
	return nil
}

// capped keeps the beginning of a program's output.
type capped struct {
	limit  int
	onFull func()
	data   []byte
	full   bool
}

func (c *capped) Write(more []byte) (int, error) {
	room := c.limit - len(c.data)
	c.data = append(c.data, more[:min(len(more), room)]...)
	if len(more) > room {
		c.full = true
		c.onFull()
	}
	return len(more), nil
}
