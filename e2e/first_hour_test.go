//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/cli/guides"
)

// countCalls keeps a line for each call of fruxon, and all that the calls print.
const countCalls = `fruxon() { echo "$1" >> .calls; command fruxon "$@" >> .read 2>&1; }
`

// A driver with only the binary reads the help, then its job's guide, and does what that shows.
func TestEachJobTakesFewCallsAndLittleReading(t *testing.T) {
	t.Parallel()
	const maxCalls, maxBytes = 8, 10_000
	results := map[string]string{
		"fruxon-refund-with-approval": `"proposedParameters":{"order_id":"A-1001"}`,
		"fruxon-json-from-invoice":    `{"number":"INV-2041","total":107.9}`,
		"fruxon-cited-answers":        `A refund takes five working days.`,
		"fruxon-script-as-tool":       `"cents":810`,
		"fruxon-find-flaky-tool":      `The warehouse timed out.`,
		"fruxon-compare-models":       `"verdict":"inconclusive"`,
	}
	jobs, err := guides.Jobs()
	if err != nil || len(jobs) != len(results) {
		t.Fatalf("%d guides for %d jobs: %v", len(jobs), len(results), err)
	}
	for _, guide := range jobs {
		t.Run(guide.ID, func(t *testing.T) {
			t.Parallel()
			work := t.TempDir()
			shown, _ := splitMarkdown(t, guide.Content)
			runShown(t, work, countCalls+"fruxon --help\nfruxon guides show "+guide.ID+" -o text\n"+shown)
			kept := func(name string) string {
				content, err := os.ReadFile(filepath.Join(work, name))
				if err != nil {
					t.Fatal(err)
				}
				return string(content)
			}
			calls, read := strings.Count(kept(".calls"), "\n"), kept(".read")
			t.Logf("%d calls, %d bytes", calls, len(read))
			if calls > maxCalls || len(read) > maxBytes {
				t.Errorf("the job may take %d calls and %d bytes", maxCalls, maxBytes)
			}
			_, answers, _ := strings.Cut(read, guide.Content)
			if want := results[guide.ID]; want == "" || !strings.Contains(answers, want) {
				t.Errorf("the commands did not print %q:\n%s", want, answers)
			}
		})
	}
}
