package toolbox

import (
	"strings"
	"sync"
	"unicode"
)

// keptOutput is so much more than is shown that a secret which reaches into
// the shown part is still whole when it is masked.
const keptOutput = 2 * LongestSecret

// diagnostics is the end of a server's stderr, with any stdout that was not MCP.
type diagnostics struct {
	mutex sync.Mutex
	kept  []byte
}

func (d *diagnostics) Write(data []byte) (int, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.kept = append(d.kept, data[max(0, len(data)-keptOutput):]...)
	d.kept = d.kept[max(0, len(d.kept)-keptOutput):]
	return len(data), nil
}

func (d *diagnostics) note(line []byte) {
	_, _ = d.Write(append(line[:len(line):len(line)], '\n'))
}

// sentence is ready to end a message, or "" if the server said nothing.
func (d *diagnostics) sentence(secrets *masker) string {
	d.mutex.Lock()
	output := string(d.kept)
	d.mutex.Unlock()
	output = strings.TrimSpace(secrets.text(output))
	if output == "" {
		return ""
	}
	if len(output) > shownOutput {
		output = "…" + output[len(output)-shownOutput:]
	}
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.ToValidUTF8(output, ""))
	return " Its last output:\n" + printable
}
