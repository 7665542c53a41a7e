//go:build unix

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/api"
)

// withRoom is the site where no file can grow past that many KiB, which takes no privilege.
func (s site) withRoom(kibibytes int) site {
	s.shell = fmt.Sprint("ulimit -f ", 2*kibibytes)
	return s
}

func TestAFullDiskDestroysNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("project/skill/SKILL.md", newSkill)
	s.withRoom(0).wantRefusals(append(homeWrites, refuse(12, "file_unwritable", "guides install"))...)
	s.withRoom(0).wantSuccess(stateless...)

	// There is room to open the database, and none for the file.
	s.write("project/large.json", strings.Replace(roundBody, "round-", strings.Repeat("long ", 20_000), 1), 0)
	s.wantSuccess("agents draft push assistant --file large.json")
	s.withRoom(40).wantRefusals(refuse(12, "file_unwritable", "agents draft pull assistant --file assistant.draft.json --yes"))

	for _, write := range homeWrites {
		s.wantSuccess(write.lines...)
	}
}

func TestAWorkspaceThatHadNoRoomCanBeMadeLater(t *testing.T) {
	t.Parallel()
	s := site{desk: desk{t, t.TempDir()}}
	s.write("project/new.json", `{"id": "new"}`)
	for _, room := range []int{0, 2, 100} {
		if _, failure := s.withRoom(room).try("init"); failure.Reason != "store_unwritable" {
			t.Errorf("with %d KiB: %+v", room, failure)
		}
	}
	s.wantSuccess("init", createOne)
}

func TestOutputThatIsLostIsAFailure(t *testing.T) {
	t.Parallel()
	s := newSite(t).withRoom(0)
	s.shell += "; exec >output"
	s.wantRefusals(refuse(1, "output_closed", "describe --brief", "tools list -o text", "--version"))
}

var resumeHint = regexp.MustCompile(`fruxon (agents executions resume \S+ \S+)`)

// With ever more room, the disk fills at ever later steps of a run that makes three writes.
func TestADiskThatFillsDuringARun(t *testing.T) {
	t.Parallel()
	s := site{desk: newDesk(t, "")}
	resumed := 0
	for room := 40; ; room += 36 {
		var calls, texts []string
		for call := range 3 {
			texts = append(texts, fmt.Sprint(room, "-", call))
			calls = append(calls, fmt.Sprintf(`{"toolCalls": [{"name": "write", "arguments": {"text": %q}}]}`, texts[call]))
		}
		s.write("project/body.json", `{"definition": {"mcpServers": ["bank"], "provider": {"providerId": "scripted", "script": [%s, {"text": "Done."}]}}}`, strings.Join(calls, ","))
		got, failure := s.withRoom(room).try("agents draft run desk --file body.json --restore")
		if got.exit != 0 && failure.Reason != "store_unwritable" {
			t.Fatalf("with %d KiB: %s", room, got.stderr)
		}
		if next := resumeHint.FindStringSubmatch(failure.Hint); next != nil {
			resumed++
			s.wantSuccess(next[1])
		}
		s.wantSoundDatabase()
		// After a write whose outcome is unknown, the next one waits for a person.
		s.wantCount(0, fmt.Sprintf(`runs WHERE status <> IIF(EXISTS (SELECT 1 FROM journal WHERE run = id AND entry LIKE '%%"unknown":true%%') AND end_time IS NULL, '%s', '%s')`, api.Waiting, api.Completed))
		writes := s.writes()
		if len(slices.Compact(slices.Clone(writes))) != len(writes) {
			t.Fatalf("a write ran twice: %v", writes)
		}
		if got.exit == 0 {
			if resumed < 3 || !slices.Contains(writes, texts[2]) {
				t.Errorf("%d runs were cut short, and the server received %v", resumed, writes)
			}
			return
		}
	}
}

// These wait for a run that they started, whose end may be what the disk has no room for.
func TestNobodyWaitsForARunThatCannotEnd(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"triggers fire orders --payload order.json --yes", "agents sandbox test clerk.test.yaml"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.write("project/order.json", `{"id": 1}`)
			for room := 100; ; room += 60 {
				if got, failure := s.withRoom(room).try(line); got.exit == 0 {
					return
				} else if !strings.Contains(failure.Message, "Cannot write the database") {
					t.Fatalf("with %d KiB: %s", room, got.stderr)
				}
				s.wantSoundDatabase() // This also empties the log.
			}
		})
	}
}
