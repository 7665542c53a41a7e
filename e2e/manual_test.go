//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^):]+)\)`) // Those with a scheme lead outside.
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// selfContained are the pages whose sh blocks need nothing but an empty folder.
var selfContained = []string{"compatibility.md", "evaluation.md", "runs.md", "skills.md", "tutorial.md"}

func TestTheManualLeadsOnlyToWhatExists(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	howTos, _ := filepath.Glob(filepath.Join(root, "docs", "how-to", "*.md"))
	examples, _ := filepath.Glob(filepath.Join(root, "examples", "*", "*.md"))
	for _, page := range slices.Concat(pages, howTos, examples, []string{filepath.Join(root, "README.md")}) {
		t.Run(strings.TrimPrefix(page, root+"/"), func(t *testing.T) {
			t.Parallel()
			markdown, prose := readPage(t, page)
			checkMentions(t, prose)
			for _, found := range link.FindAllStringSubmatch(prose, -1) {
				checkLink(t, page, found[1])
			}
			if slices.Contains(selfContained, filepath.Base(page)) {
				shown, _ := splitMarkdown(t, markdown)
				runShown(t, t.TempDir(), shown)
			}
		})
	}
}

func TestTheManualIndexListsEveryPage(t *testing.T) {
	t.Parallel()
	manual := filepath.Join(root, "docs")
	index, _ := readPage(t, filepath.Join(manual, "README.md"))
	err := fs.WalkDir(os.DirFS(manual), ".", func(page string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(page, ".md") && page != "README.md" && !strings.Contains(index, "]("+page+")") {
			t.Errorf("docs/README.md has no link to %s", page)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func readPage(t *testing.T, path string) (markdown, prose string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content), codeBlock.ReplaceAllString(string(content), "")
}

func checkLink(t *testing.T, page, target string) {
	path, anchor, _ := strings.Cut(target, "#")
	if path != "" {
		page = filepath.Join(filepath.Dir(page), path)
	}
	if _, err := os.Stat(page); err != nil {
		t.Errorf("%s leads nowhere", target)
		return
	}
	if anchor == "" {
		return
	}
	_, prose := readPage(t, page)
	if !slices.ContainsFunc(heading.FindAllStringSubmatch(prose, -1), func(found []string) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor
	}) {
		t.Errorf("%s names no heading", target)
	}
}
