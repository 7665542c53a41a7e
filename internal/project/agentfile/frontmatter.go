package agentfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
)

const longestFrontmatter = 64 << 10

// Frontmatter is the head of a Markdown file. It is not YAML: each line is
// key: value, and a value is text whatever marks it holds.
type Frontmatter struct {
	Fields   []Field
	Body     string
	BodyLine int
}

// Field is one key of a Frontmatter.
type Field struct {
	Key, Value string
	Items      []string // The lines below the key that begin with a dash.
	Line       int
}

// ParseFrontmatter splits a Markdown text. One with no frontmatter is all body.
func ParseFrontmatter(name, text string) (Frontmatter, error) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	content := strings.TrimLeftFunc(text, unicode.IsSpace)
	first, rest, _ := strings.Cut(content, "\n")
	if strings.TrimSpace(first) != "---" {
		return Frontmatter{Body: strings.TrimSpace(text), BodyLine: 1}, nil
	}
	var parsed Frontmatter
	inBlock := false // After description: | or >, an indented line is text, whatever it begins with.
	opening := strings.Count(text[:len(text)-len(content)], "\n")
	for at := opening + 1; rest != ""; at++ {
		var written string
		written, rest, _ = strings.Cut(rest, "\n")
		if len(content)-len(rest) > longestFrontmatter {
			return parsed, frontmatterFault(name, opening+1, fmt.Sprintf("the frontmatter has no closing --- within %d KiB", longestFrontmatter>>10))
		}
		line, last := strings.TrimSpace(written), len(parsed.Fields)-1
		key, value, isPair := strings.Cut(line, ":")
		item, isItem := strings.CutPrefix(line, "- ")
		switch {
		case inBlock && line != "" && (written[0] == ' ' || written[0] == '\t'):
			parsed.Fields[last].Value = strings.TrimSpace(parsed.Fields[last].Value + " " + line)
		case line == "---":
			parsed.Body, parsed.BodyLine = strings.TrimSpace(rest), at+2
			return parsed, nil
		case line == "" || line[0] == '#':
		case last >= 0 && isItem:
			parsed.Fields[last].Items = append(parsed.Fields[last].Items, item)
		case last >= 0 && (written[0] == ' ' || written[0] == '\t' || line == "]"):
			parsed.Fields[last].Value = strings.TrimLeft(parsed.Fields[last].Value+" "+line, ">|-+ ")
		case isPair:
			field := Field{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value), Line: at + 1}
			inBlock = strings.EqualFold(field.Key, "description") && slices.Contains([]string{"|", "|-", "|+", ">", ">-", ">+"}, field.Value)
			if inBlock {
				field.Value = ""
			}
			parsed.Fields = append(parsed.Fields, field)
		default:
			return parsed, frontmatterFault(name, at+1, "this is not key: value")
		}
	}
	return parsed, frontmatterFault(name, opening+1, "the frontmatter has no closing ---")
}

func frontmatterFault(name string, line int, what string) error {
	return exitcode.New(exitcode.Validation, "syntax_error", "%s, line %d: %s.", name, line, what).
		WithHint("Write one key: value a line, between two lines of ---.").WithDetails([]document.Place{{File: name, Line: line}})
}

// Get returns the last field of that name, in any letter case.
func (f Frontmatter) Get(key string) Field {
	for _, field := range slices.Backward(f.Fields) {
		if strings.EqualFold(field.Key, key) {
			return field
		}
	}
	return Field{}
}

// Text is the value, without any quotes around it.
func (f Field) Text() string { return unquoted(f.Value) }

// List reads [a, b], a bare a, b, or dashed lines.
func (f Field) List() []string {
	inline := f.Value
	if opened, bracketed := strings.CutPrefix(inline, "["); bracketed {
		inline, _, _ = strings.Cut(opened, "]")
	}
	var items []string
	for _, item := range append(strings.Split(inline, ","), f.Items...) {
		if item = unquoted(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func unquoted(text string) string {
	text = strings.TrimSpace(text)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}
