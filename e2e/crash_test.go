//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/engine"
)

// deskEntries is the length of an undisturbed journal: the prompt, three turns,
// a gate and its decision, and an intent and a result for each of three calls.
const deskEntries = 12

var bothWrites = []string{"note", "refund"}

func TestCrashAfterEachJournalEntry(t *testing.T) {
	t.Parallel()
	plans := map[string][]int{"never": nil, "again and again": {1, 3, 5, 7, 9, 11, 13}}
	for entry := range deskEntries + 1 {
		// The second kill hits the command that takes the run up again.
		plans[fmt.Sprint("after ", entry)] = []int{entry, entry}
	}
	for name, kills := range plans {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, fmt.Sprintf(writingTurn, 0))
			d.driveThrough(kills)
			journal := d.journal()
			if kills == nil && len(journal) != deskEntries {
				t.Errorf("the journal has %d entries, and the kills cover %d", len(journal), deskEntries)
			}
			d.checkWrites(journal)
		})
	}
}

// driveThrough takes the run to its end as a user would, with a kill after each of the given entries.
func (d desk) driveThrough(kills []int) {
	var asked api.Gate
	for commands := len(kills) + 3; commands > 0; commands-- {
		var next []string
		switch record := d.record(); {
		case record.ID == "":
			next = []string{"agents", "draft", "run", "desk"}
		case record.Status == api.Failed && record.Reason == "interrupted":
			next = []string{"agents", "executions", "resume", "desk", record.ID}
		case record.Status == api.Waiting:
			gate := d.pending()
			if asked.ID != "" && gate.ID != asked.ID || slices.ContainsFunc(d.journal(), isDecision) {
				d.Fatalf("the approval was lost, and is asked for again: %+v", gate)
			}
			var shown struct{ Text string }
			if d.check(json.Unmarshal(gate.ProposedParameters, &shown)); gate.ToolKey != "bank__write" || shown.Text != "refund" {
				d.Fatalf("the request shows %s %s", gate.ToolKey, gate.ProposedParameters)
			}
			asked, next = gate, respond(gate, "--approve")
		case record.Status == api.Completed && len(kills) == 0:
			if d.fruxon(&asked, "agents", "approvals", "get", "desk", asked.ID); asked.Decision != api.Approve {
				d.Errorf("the request ended as %+v", asked)
			}
			return
		default:
			d.Fatalf("with no process left and the kills %v to come, the run is %s %s", kills, record.Status, record.Reason)
		}
		if len(kills) == 0 {
			d.fruxon(nil, next...)
			continue
		}
		d.stallAfter(kills[0])
		killed := d.killWhen(d.stalled, next...)
		journal := d.journal()
		if writes := d.writes(); len(writes) > 0 && !slices.ContainsFunc(journal, isDecision) {
			d.Fatalf("%v ran before the approval", writes)
		}
		if killed {
			if len(journal) != kills[0] {
				d.Fatalf("fruxon %v was killed after entry %d, want %d", next, len(journal), kills[0])
			}
			kills = kills[1:]
		}
		d.unstall()
	}
	d.Fatal("the run does not end")
}

func isDecision(entry engine.Entry) bool { return entry.Decision != nil }

// checkWrites wants each write once, or at most once if the model was told that its outcome is unknown.
func (d desk) checkWrites(journal []engine.Entry) {
	writes := d.writes()
	if len(slices.Compact(slices.Clone(writes))) != len(writes) {
		d.Fatalf("a write ran twice: %v", writes)
	}
	accounted, texts := writes, map[string]string{}
	for _, entry := range journal {
		if entry.Intent != nil {
			var sent struct{ Text string }
			d.check(json.Unmarshal(entry.Intent.Arguments, &sent))
			texts[entry.Intent.CallID] = sent.Text
		} else if entry.Result != nil && entry.Result.Unknown {
			accounted = append(accounted, texts[entry.Result.CallID])
		}
	}
	if slices.Sort(accounted); !slices.Equal(slices.Compact(accounted), bothWrites) {
		d.Errorf("the servers received %v, and the model was not told of the rest", d.writes())
	}
}

// The model tries both writes again, and now even the plain one needs a person.
func TestCrashDuringTheWrites(t *testing.T) {
	t.Parallel()
	for _, detach := range []bool{false, true} {
		t.Run(fmt.Sprint("detach ", detach), func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, fmt.Sprintf(writingTurn, 100_000)+fmt.Sprintf(writingTurn, 0))
			d.fruxon(nil, "agents", "draft", "run", "desk")
			gate, underWay := d.pending(), func() bool { return len(d.writes()) == 2 }
			if detach {
				d.fruxon(nil, respond(gate, "--approve", "--detach")...)
				d.until("both calls are under way", underWay)
				d.killWorker()
			} else if !d.killWhen(underWay, respond(gate, "--approve")...) {
				t.Fatal("the calls did not wait")
			}
			if again := run(t, d.work, nil, respond(gate, "--approve")...); again.exit != 13 || !strings.Contains(again.stderr, "APPROVE") {
				t.Errorf("approving again: exit %d: %s", again.exit, again.stderr)
			}
			d.fruxon(nil, "agents", "executions", "resume", "desk", gate.ExecutionRecordID)
			for _, tool := range []string{"bank__write", "notes__write"} {
				second := d.pending()
				if second.ToolKey != tool || !strings.Contains(second.OutboundMessage, "may have taken effect") {
					t.Fatalf("want a warning about %s, got: %s", tool, second.OutboundMessage)
				}
				d.fruxon(nil, respond(second, "--reject")...)
			}
			if status, writes := d.record().Status, d.writes(); status != api.Completed || !slices.Equal(writes, bothWrites) {
				t.Errorf("the run is %s, and the servers received %v", status, writes)
			}
		})
	}
}

func (d desk) killWorker() {
	owner, err := os.ReadFile(d.path("owner"))
	d.check(err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(owner)))
	if d.check(err); pid <= 1 {
		d.Fatalf("the tool server's parent is %d", pid)
	}
	d.check(syscall.Kill(pid, syscall.SIGKILL))
	d.until("the run reads as interrupted", func() bool { return d.record().Reason == "interrupted" })
}

func TestOneOfEightRespondersWins(t *testing.T) {
	t.Parallel()
	// A canceller starts no tools and so nearly always wins; the other fields let the rest win too.
	for name, field := range map[string]string{
		"approvers": "approve approve approve approve approve approve approve approve",
		"split":     "reject approve reject approve reject approve reject approve",
		"canceller": "approve reject approve reject approve reject approve cancel",
	} {
		for _, flags := range [][]string{nil, {"--detach"}} {
			t.Run(fmt.Sprint(name, flags), func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, fmt.Sprintf(writingTurn, 0))
				d.fruxon(nil, "agents", "draft", "run", "desk")
				winner := d.race(d.pending(), strings.Fields(field), flags)
				var status api.RunStatus
				d.until("the run ends", func() bool { status = d.record().Status; return status != api.InProgress })
				want := map[string]string{"approve": "COMPLETED [note refund]", "reject": "COMPLETED [note]", "cancel": "FAILED []"}[winner]
				if got := fmt.Sprintf("%s %v", status, d.writes()); got != want {
					t.Errorf("after %s won: %s, want %s", winner, got, want)
				}
				var events []api.GateEvent
				if d.fruxon(&events, "agents", "approvals", "audit", "desk"); len(events) != 2 {
					t.Errorf("the audit log holds %+v", events)
				}
			})
		}
	}
}

// race gives every answer at once, and returns the one that counted.
func (d desk) race(gate api.Gate, answers, flags []string) (winner string) {
	outcomes := make([]outcome, len(answers))
	var racers sync.WaitGroup
	for i, answer := range answers {
		args := append(respond(gate, "--"+answer), flags...)
		if answer == "cancel" {
			args = []string{"agents", "approvals", "cancel", "desk", gate.ID, "--yes"}
		}
		racers.Go(func() { outcomes[i] = run(d.T, d.work, nil, args...) })
	}
	racers.Wait()
	for i, got := range outcomes {
		if got.exit == 0 && winner == "" {
			winner = answers[i]
		} else if got.exit != 13 {
			d.Errorf("responder %d (%s): exit %d, want 13: %s", i, answers[i], got.exit, got.stderr)
		}
	}
	if winner == "" {
		d.Fatal("nobody won")
	}
	return winner
}
