package process

import (
	"strings"
	"sync"
	"unicode"

	"fruxon/internal/base/redact"
)

// keptOutput is so much more than is shown that a secret which reaches into
// the shown part is still whole when it is masked. It is twice catalog.LongestSecret.
const keptOutput = 128 << 10

// ShownOutput is how many bytes of the end an error quotes.
const ShownOutput = 2 << 10

// Output is the end of what a child said beside its work, for an error to quote.
type Output struct {
	mutex sync.Mutex
	kept  []byte
}

func (o *Output) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.kept = append(o.kept, data[max(0, len(data)-keptOutput):]...)
	o.kept = o.kept[max(0, len(o.kept)-keptOutput):]
	return len(data), nil
}

// Note adds a line.
func (o *Output) Note(line []byte) {
	_, _ = o.Write(append(line[:len(line):len(line)], '\n'))
}

// Sentence is ready to end a message, or "" if the child said nothing.
func (o *Output) Sentence(secrets *redact.Masker) string {
	o.mutex.Lock()
	output := string(o.kept)
	o.mutex.Unlock()
	output = strings.TrimSpace(secrets.Document(output))
	if output == "" {
		return ""
	}
	if len(output) > ShownOutput {
		output = "…" + output[len(output)-ShownOutput:]
	}
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.ToValidUTF8(output, ""))
	return " Its last output:\n" + printable
}
