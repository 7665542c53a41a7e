package document

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"fruxon/internal/base/jsontext"

	"github.com/tailscale/hujson"
)

func (d *Document) readJSON(text string) error {
	// The parser wants a newline after a final // comment, and recurses without a limit.
	data := append([]byte(text), '\n')
	if excess := jsontext.FileExtent.Check(data); excess != nil {
		return d.beyond(excess)
	}
	value, err := hujson.Parse(data)
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
		_, problem, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		problem, _, _ = strings.Cut(problem, ": ") // What follows quotes the text, which may be a secret.
		line = min(line, strings.Count(strings.TrimRight(text, " \t\r\n"), "\n")+1)
		return d.fault("syntax_error", line, "invalid JSON: %.200s", problem).WithHint("Mend that line. Comments and trailing commas are fine.")
	}
	var breaks []int
	for offset := range len(text) {
		if text[offset] == '\n' {
			breaks = append(breaks, offset)
		}
	}
	lineAt := func(offset int) int { return sort.SearchInts(breaks, offset) + 1 }
	d.root.line = lineAt(value.StartOffset)
	if err := d.indexJSON(value, &d.root, lineAt); err != nil {
		return err
	}
	value.Minimize()
	d.JSON = value.Pack()
	return nil
}

func (d *Document) indexJSON(value hujson.Value, at *position, lineAt func(int) int) error {
	switch container := value.Value.(type) {
	case *hujson.Object:
		for _, member := range container.Members {
			key := member.Name.Value.(hujson.Literal).String()
			line := lineAt(member.Name.StartOffset)
			if first, seen := at.inside[key]; seen {
				return d.duplicate(key, line, first.line)
			}
			if err := d.indexJSON(member.Value, at.add(key, line), lineAt); err != nil {
				return err
			}
		}
	case *hujson.Array:
		for i, element := range container.Elements {
			child := at.add(strconv.Itoa(i), lineAt(element.StartOffset))
			if err := d.indexJSON(element, child, lineAt); err != nil {
				return err
			}
		}
	}
	return nil
}
