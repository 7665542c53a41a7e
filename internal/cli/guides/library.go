package guides

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"

	howto "fruxon/docs/how-to"
	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// A file's name is the guide's id, its heading the display name, and its first
// paragraph the description, by which a driver decides whether to read on.
//
//go:embed text/*.md
var texts embed.FS

const idPrefix = "fruxon-"

// Summary names a guide, and says when to read it.
type Summary struct {
	ID          string `json:"id"`
	DisplayName string `json:"displayName"`
	Description string `json:"description"`
}

// Guide is a whole guide.
type Guide struct {
	Summary
	Content string `json:"content"` // Markdown.
}

// All returns the guides, by id.
func All() ([]Guide, error) {
	general, err := read(texts, "text/*.md")
	if err != nil {
		return nil, err
	}
	jobs, err := Jobs()
	if err != nil {
		return nil, err
	}
	all := slices.Concat(general, jobs)
	slices.SortFunc(all, func(a, b Guide) int { return strings.Compare(a.ID, b.ID) })
	return all, nil
}

// Jobs returns the guides that take one job from start to end. They are also how-tos of the manual.
func Jobs() ([]Guide, error) { return read(howto.Guides, "*.md") }

// contents names every guide.
func contents() string {
	// They are embedded, and guides list would report a fault.
	jobs, _ := Jobs()
	general, _ := read(texts, "text/*.md")
	return "Read one guide with fruxon guides show NAME -o text. Each of these is all that its job needs: " +
		names(jobs) + ". For other jobs: " + names(general) + "."
}

func names(guides []Guide) string {
	return strings.Join(command.Each(func(guide Guide) string { return strings.TrimPrefix(guide.ID, idPrefix) })(guides), ", ")
}

func read(folder embed.FS, pattern string) ([]Guide, error) {
	files, err := fs.Glob(folder, pattern)
	if err != nil {
		return nil, err
	}
	all := make([]Guide, len(files))
	for i, file := range files {
		data, err := folder.ReadFile(file)
		if err != nil {
			return nil, err
		}
		content := withUnixNewlines(data)
		heading, rest, _ := strings.Cut(content, "\n\n")
		description, _, _ := strings.Cut(rest, "\n\n")
		all[i] = Guide{Summary{fullID(strings.TrimSuffix(path.Base(file), ".md")), strings.TrimPrefix(heading, "# "), description}, content}
	}
	return all, nil
}

// withUnixNewlines undoes what git may do to a file on Windows.
func withUnixNewlines(data []byte) string { return strings.ReplaceAll(string(data), "\r\n", "\n") }

func fullID(name string) string { return idPrefix + strings.TrimPrefix(name, idPrefix) }

func find(id string) (Guide, error) {
	all, err := All()
	if err != nil {
		return Guide{}, err
	}
	wanted := fullID(id)
	for _, guide := range all {
		if guide.ID == wanted {
			return guide, nil
		}
	}
	ids := command.Each(func(guide Guide) string { return guide.ID })(all)
	return Guide{}, exitcode.New(exitcode.NotFound, "guide_not_found", "There is no guide %q.", id).
		WithHint("%sGuides: %s.", suggest.Sentence(wanted, ids), strings.Join(ids, ", "))
}
