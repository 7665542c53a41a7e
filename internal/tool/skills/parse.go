// Package skills is this machine's library of Agent Skills: folders of
// instructions, each headed by a SKILL.md, that a model loads when it needs them.
package skills

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

const (
	// MainFile heads a skill's folder.
	MainFile = "SKILL.md"
	// LargestText is the size of the largest file that a model may load, MainFile included.
	LargestText = 1 << 20

	longestName        = 64
	longestDescription = 1024
	largestFrontmatter = 64 << 10
)

// Document is a SKILL.md, once read.
type Document struct {
	Name        string
	Description string // One line.
	Body        string
	Notes       []string // Where it was taken otherwise than it was written.
}

type frontmatter struct {
	Name         string    `yaml:"name"`
	Description  string    `yaml:"description"`
	AllowedTools yaml.Node `yaml:"allowed-tools"`
	Hooks        yaml.Node `yaml:"hooks"`
	ManualOnly   yaml.Node `yaml:"disable-model-invocation"`
}

// Parse reads a SKILL.md. One that gives no name takes its folder's.
func Parse(file, folder string, data []byte) (Document, error) {
	if len(data) > LargestText {
		return Document{}, invalid(file, "is larger than 1 MiB").WithHint("Move its details into other files of the skill's folder.")
	}
	text, err := document.Text(file, data)
	if err != nil {
		return Document{}, err
	}
	lines := strings.Split(strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), "\n")
	isFence := func(line string) bool { return strings.TrimRightFunc(line, unicode.IsSpace) == "---" }
	closing := slices.IndexFunc(lines[1:], isFence) + 1
	if !isFence(lines[0]) || closing == 0 {
		return Document{}, invalid(file, "does not begin with frontmatter between two lines of ---")
	}
	head, err := readFrontmatter(file, strings.Join(lines[1:closing], "\n"))
	if err != nil {
		return Document{}, err
	}
	written := cmp.Or(strings.TrimSpace(head.Name), folder)
	skill := Document{Name: Slug(written), Description: OneLine(head.Description), Body: strings.TrimSpace(strings.Join(lines[closing+1:], "\n"))}
	switch {
	case skill.Name == "":
		return Document{}, invalid(file, "has no name")
	case skill.Description == "":
		return Document{}, invalid(file, "has no description")
	case skill.Name != written:
		skill.Notes = append(skill.Notes, fmt.Sprintf("Its name is written %.100q.", written))
	}
	if letters := []rune(skill.Description); len(letters) > longestDescription {
		skill.Description, skill.Notes = string(letters[:longestDescription]), append(skill.Notes, fmt.Sprintf("Its description is cut to %d characters.", longestDescription))
	}
	if !head.AllowedTools.IsZero() || !head.Hooks.IsZero() {
		skill.Notes = append(skill.Notes, "Its allowed-tools and hooks have no effect: a skill grants nothing.")
	}
	if strings.EqualFold(head.ManualOnly.Value, "true") {
		skill.Notes = append(skill.Notes, "Its disable-model-invocation has no effect: the model of an agent that is given it may load it.")
	}
	return skill, nil
}

// readFrontmatter takes what is not YAML line by line, as many a description holds a bare colon.
func readFrontmatter(file, text string) (head frontmatter, err error) {
	if len(text) > largestFrontmatter {
		return head, invalid(file, "has more than 64 KiB of frontmatter")
	}
	if yaml.Unmarshal([]byte(text), &head) == nil && head.Description != "" {
		return head, nil
	}
	lines, err := agentfile.ParseFrontmatter(file, "---\n"+text+"\n---")
	description := lines.Get("description")
	head.ManualOnly.Value = lines.Get("disable-model-invocation").Text()
	for key, node := range map[string]*yaml.Node{"allowed-tools": &head.AllowedTools, "hooks": &head.Hooks} {
		if lines.Get(key).Line > 0 {
			node.SetString(key)
		}
	}
	if head.Name = lines.Get("name").Text(); len(description.Items) > 0 {
		description.Value += " - " + strings.Join(description.Items, " - ")
	}
	if head.Description = description.Text(); strings.Trim(head.Description, ">|-+~ ") == "" {
		head.Description = ""
	}
	return head, err
}

func invalid(file, what string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_skill", "%s %s.", file, what).WithHint("Begin it with a line of ---, then name: and description:, then another line of ---.")
}

// Slug is text as a name: lower-case letters and digits, with single hyphens between them.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "-"))
	return strings.TrimRight(string(name[:min(len(name), longestName)]), "-")
}

// OneLine is text with a single space for each run of spaces, line breaks and control characters.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}
