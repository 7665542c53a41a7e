package render

import "strings"

// Wrap breaks our own prose at spaces only, so that a flag or a name stays whole.
func Wrap(prose string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(prose, "\n") {
		for len(line) > width {
			at := strings.LastIndexByte(line[:width+1], ' ')
			if at <= 0 {
				break
			}
			lines, line = append(lines, line[:at]), line[at+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
