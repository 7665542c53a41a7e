//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"fruxon/internal/cli/project"
)

const crowd = 32

// together starts the whole crowd at once. Each of a member's command lines must succeed.
func (d desk) together(lines func(member int) []string) {
	var members sync.WaitGroup
	for member := range crowd {
		members.Go(func() {
			for _, line := range lines(member) {
				if got := run(d.T, d.work, nil, strings.Fields(line)...); got.exit != 0 {
					d.Errorf("fruxon %s: exit %d: %s", line, got.exit, got.stderr)
				}
			}
		})
	}
	if members.Wait(); d.Failed() {
		d.FailNow()
	}
}

func (d desk) wantCount(want int, from string) {
	d.Helper()
	if got := d.column("SELECT count(*) FROM " + from)[0]; got != fmt.Sprint(want) {
		d.Errorf("%s rows in %s, want %d", got, from, want)
	}
}

func TestACrowdOnAFreshWorkspaceLosesNothing(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	for n := range crowd {
		d.write(fmt.Sprintf("made%d.json", n), `{"id": "made%d"}`, n)
		d.write(fmt.Sprintf("applied%d.agent.json", n), `{"id": "applied%d", `+roundBody[1:], n, n)
		d.write(fmt.Sprintf("draft%d.json", n), roundBody, n)
	}
	d.write("shared/team.agent.json", `{"id": "team", `+roundBody[1:], 0)
	d.write("shared/dana.participant.yaml", "{displayName: Dana, agentIds: [team]}")
	d.write("shared/hook.trigger.yaml", "{kind: WEBHOOK, displayName: hook, bindings: [agentId: team]}")

	// All race to create and migrate the database, and then to make the same things.
	d.together(func(n int) []string { return []string{[]string{"init starter", "apply shared -w local"}[n%2]} })
	d.wantCount(2, "agents")
	d.wantCount(2, "revisions")
	d.wantCount(1, "participants")
	d.wantCount(1, "triggers")

	// Each starts at another place in the list, so that every kind of write meets every other.
	d.together(func(n int) []string {
		steps := [][]string{
			{fmt.Sprintf("agents create --file made%d.json", n), fmt.Sprintf("agents draft push made%d --file draft%[1]d.json", n)},
			{fmt.Sprintf("apply applied%d.agent.json", n)},
			{fmt.Sprintf("agents draft run assistant -p user_query=round-%d", n)},
			{fmt.Sprintf("tools add tool%d --command sh", n)},
			{[]string{"init", fmt.Sprintf("config set relays=wss://relay%d.invalid", n)}[n%2]},
		}
		first := n % len(steps)
		return slices.Concat(append(steps[first:], steps[:first]...)...)
	})
	d.wantCount(crowd, "draft_snapshots JOIN drafts USING (agent) WHERE seq = head AND body LIKE '%round-' || substr(agent, 5) || '\"%'")
	d.wantCount(crowd, "revisions JOIN agents ON id = agent AND number = current_revision WHERE body LIKE '%round-' || substr(agent, 8) || '\"%'")
	d.wantCount(crowd, "(SELECT DISTINCT input ->> '$.parameters.user_query' FROM run_inputs JOIN runs ON id = run WHERE status = 'COMPLETED')")
	d.wantCount(crowd, "chats")
	d.wantSoundDatabase()
	d.wantWholeFiles()
	for n := range crowd {
		if tracking := d.read(fmt.Sprintf(".fruxon/agents/made%d.meta.json", n)); !strings.Contains(tracking, fmt.Sprintf("draft%d.json", n)) {
			t.Errorf("made%d is tracked as %s", n, tracking)
		}
	}
	var tools []struct{}
	var settings struct {
		Workspace string
		Relays    []string
	}
	var again project.Applied
	d.fruxon(&tools, "tools", "list")
	d.fruxon(&settings, "config", "list")
	d.fruxon(&again, "apply", ".", "--dry-run")
	changes := slices.DeleteFunc(again.Results, func(o project.Outcome) bool { return o.Action == project.Unchanged })
	// The starter project has a tool too.
	if len(tools) != crowd+1 || settings.Workspace != "local" || len(settings.Relays) != 1 || len(changes) > 0 {
		t.Errorf("%d tools, the settings %+v, and left to apply: %+v", len(tools), settings, changes)
	}
}
