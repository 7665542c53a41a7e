package passages

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"fruxon/internal/base/lazy"
)

var (
	frontMatter = lazy.Regexp(`^---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)`)
	atxHeading  = lazy.Regexp(`^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+|[ \t]*\{#[^}]*\})?$`)
	// notParagraph matches what a line of dashes does not make a heading: code, a quote, a list, a table or HTML.
	notParagraph = lazy.Regexp(`^(?: {4}|\t| *(?:[>|<]|[-*+] |\d+[.)] ))`)
)

const maxFrontMatterBytes = 16 << 10

func readMarkdown(_, text string, into *outline) error {
	var paragraph []string // Held back, as the next line may make it a heading.
	release := func() {
		for _, line := range paragraph {
			into.write(line + "\n")
		}
		paragraph = paragraph[:0]
	}
	fence := ""
	for line := range strings.Lines(readFrontMatter(text, into)) {
		line = strings.TrimRight(line, " \t\n")
		bare := strings.TrimLeft(line, " \t")
		switch {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
			into.write(line + "\n")
		case openingFence(bare) != "":
			release()
			fence = openingFence(bare)
			into.write(line + "\n")
		case strings.HasPrefix(bare, "#") && atxHeading().MatchString(line):
			release()
			parts := atxHeading().FindStringSubmatch(line)
			into.heading(len(parts[1]), parts[2])
		case underline(line) > 0 && len(paragraph) > 0 && !notParagraph().MatchString(paragraph[0]):
			into.heading(underline(line), strings.Join(paragraph, " "))
			paragraph = paragraph[:0]
		case bare == "" || underline(line) > 0:
			release()
			into.write(line + "\n")
		default:
			paragraph = append(paragraph, line)
		}
	}
	release()
	return nil
}

// readFrontMatter takes a title and a description from YAML at the top, and returns what follows it.
func readFrontMatter(text string, into *outline) string {
	found := frontMatter().FindStringSubmatch(text[:min(len(text), maxFrontMatterBytes)])
	if found == nil {
		return text
	}
	var fields struct{ Title, Description string }
	if err := yaml.Unmarshal([]byte(found[1]), &fields); err != nil {
		return "\n" + strings.Replace(text, found[0], found[1]+"\n", 1) // It is text between two rules.
	}
	into.heading(0, fields.Title)
	into.write(fields.Description + "\n\n")
	return text[len(found[0]):]
}

// openingFence returns the backticks or tildes with which a line opens a block of code.
func openingFence(line string) string {
	if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") {
		line = line[2:]
	}
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// underline returns the level of the heading that a line of = or - marks, or 0.
func underline(line string) int {
	bare := strings.TrimLeft(line, " ")
	switch {
	case bare == "" || len(line)-len(bare) > 3:
		return 0
	case strings.Trim(bare, "=") == "":
		return 1
	case strings.Trim(bare, "-") == "":
		return 2
	}
	return 0
}
