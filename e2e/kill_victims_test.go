//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/drafts"
	"fruxon/internal/cli/project"
)

func victims() map[string]victim {
	return map[string]victim{
		"push":     {50, preparePush, recoverPush},
		"apply":    {50, prepareApply, recoverApply},
		"run":      {50, prepareRun, recoverRun},
		"approval": {50, prepareApproval, recoverRun},
		"undo":     {10, prepareUndo, recoverUndo},
		"creation": {10, prepareCreation, recoverCreation},
	}
}

// Each round's text tells what it wrote from what the one before did.
const roundBody = `{"definition": {"provider": {"providerId": "scripted", "script": [{"text": "round-%d"}]}}}`

var roundText = regexp.MustCompile(`round-(\d+)`)

func roundIn(text string) (round int) {
	if found := roundText.FindStringSubmatch(text); found != nil {
		round, _ = strconv.Atoi(found[1])
	}
	return round
}

func (d desk) draftRound() int {
	var body json.RawMessage
	d.fruxon(&body, "agents", "export", "desk", "--draft")
	return roundIn(string(body))
}

var push = []string{"agents", "draft", "push", "desk"}

func preparePush(d desk, round int) []string {
	d.write("desk.draft.json", roundBody, round)
	return push
}

func recoverPush(d desk, round int, printed string) (stage string) {
	var status drafts.Status
	d.fruxon(&status, "agents", "draft", "status", "desk")
	stored := roundIn(strings.Join(d.column("SELECT body FROM draft_snapshots JOIN drafts USING (agent) WHERE seq = head"), ""))
	switch {
	case d.read("desk.draft.json") != fmt.Sprintf(roundBody, round):
		d.Error("the working file has changed")
	case stored == round-1 && printed == "":
		stage = untouched
	case stored != round:
		d.Errorf("the draft is that of round %d", stored)
	case printed != "":
		stage = "acknowledged"
	case status.NeedsReconcile:
		stage = "stored, not tracked"
	default:
		stage = "stored and tracked"
	}
	d.fruxon(nil, push...)
	return stage
}

// An undo rewrites the working file, as a pull does.
func prepareUndo(d desk, round int) []string {
	for _, text := range []int{round, round + 1000} {
		d.fruxon(nil, preparePush(d, text)...)
	}
	return []string{"agents", "draft", "undo", "desk"}
}

func recoverUndo(d desk, round int, printed string) (stage string) {
	stage = map[[2]int]string{
		{round + 1000, round + 1000}: untouched, {round, round + 1000}: "stored, file not yet", {round, round}: "stored, with the file",
	}[[2]int{d.draftRound(), roundIn(d.read("desk.draft.json"))}]
	if stage == "" || printed != "" && stage != "stored, with the file" {
		d.Errorf("the draft is that of round %d, and the file holds %s", d.draftRound(), d.read("desk.draft.json"))
	}
	d.fruxon(nil, "agents", "draft", "pull", "desk")
	return stage
}

// Each round changes an agent, a participant and a trigger, and makes a new agent.
func prepareApply(d desk, round int) []string {
	for file, id := range map[string]string{"a": "old", "b": fmt.Sprint("new", round)} {
		d.write("project/"+file+".agent.json", `{"id": %q, `+roundBody[1:], id, round)
	}
	d.write("project/dana.participant.yaml", "{displayName: Dana, description: round-%d, agentIds: [old]}", round)
	d.write("project/hook.trigger.yaml", "{kind: WEBHOOK, displayName: hook, filter: {conditions: [{path: payload.round-%d, operator: EXISTS}]}, bindings: [agentId: old]}", round)
	return []string{"apply", "project"}
}

func recoverApply(d desk, round int, printed string) string {
	var again project.Applied
	d.fruxon(&again, "apply", "project")
	done := len(slices.DeleteFunc(again.Results, func(o project.Outcome) bool { return o.Action != project.Unchanged }))
	if printed != "" && done != 4 {
		d.Errorf("only %d files had been applied", done)
	}
	var rounds []int
	for _, text := range d.column(`SELECT body FROM revisions JOIN agents ON id = agent AND number = current_revision WHERE id IN ('old', $1)
		UNION ALL SELECT document FROM participants UNION ALL SELECT settings FROM triggers`, fmt.Sprint("new", round)) {
		rounds = append(rounds, roundIn(text))
	}
	if !slices.Equal(rounds, []int{round, round, round, round}) {
		d.Errorf("applied again, the workspace holds the rounds %v", rounds)
	}
	if done == 0 {
		return untouched
	}
	return fmt.Sprintf("%d of 4 files", done)
}

const writingBody = `{"definition": {"mcpServers": ["bank"], "tools": [%s], "provider": {"providerId": "scripted",
	"script": [{"toolCalls": [{"name": "write", "arguments": {"text": "round-%d"}}]}, {"text": "Done."}]}}}`

// Each round has a session of its own, by which its run is found.
func runLine(round int) []string {
	return []string{"agents", "draft", "run", "desk", "--file", "body.json", "--restore", "--session", fmt.Sprint("round-", round)}
}

func prepareRun(d desk, round int) []string {
	d.write("body.json", writingBody, "", round)
	return runLine(round)
}

func prepareApproval(d desk, round int) []string {
	d.write("body.json", writingBody, `{"toolKey": {"integrationId": "bank", "id": "write"}, "humanApproval": {}}`, round)
	d.fruxon(nil, runLine(round)...)
	return respond(d.pending(), "--approve")
}

func recoverRun(d desk, round int, printed string) (stage string) {
	text := fmt.Sprint("round-", round)
	var newest []api.Record
	if d.fruxon(&newest, "agents", "executions", "list", "desk", "--origin", "TEST", "--limit", "1"); len(newest) == 0 || newest[0].SessionID != text {
		if strings.Contains(printed, "record_id") || slices.Contains(d.writes(), text) {
			d.Error("the run is lost")
		}
		return untouched
	}
	record := newest[0]
	journal := func() string {
		return strings.Join(d.column("SELECT entry FROM journal WHERE run = $1 ORDER BY seq", record.ID), "\n")
	}
	kept := journal()
	intended, answered := strings.Contains(kept, `"intent":`), strings.Contains(kept, `"result":`)
	if strings.Contains(printed, `"tool_result"`) && !answered || strings.Contains(printed, `"type":"done"`) && record.Status != api.Completed {
		d.Errorf("the run is %s, with the journal %s", record.Status, kept)
	}
	switch record.Status {
	case api.Completed:
		stage = "completed"
	case api.Waiting:
		stage = untouched
		d.fruxon(nil, respond(d.pending(), "--approve")...)
	default:
		stage = map[[2]bool]string{{false, false}: "before the call", {true, false}: "during the call", {true, true}: "after the call"}[[2]bool{intended, answered}]
		d.fruxon(nil, "agents", "executions", "resume", "desk", record.ID)
	}
	if status := d.column("SELECT status FROM runs WHERE id = $1", record.ID); status[0] != string(api.Completed) {
		d.Errorf("taken up again, the run is %s", status)
	}
	writes := d.writes()
	if len(slices.Compact(slices.Clone(writes))) != len(writes) {
		d.Errorf("a write ran twice: %v", writes)
	}
	if unknown := strings.Contains(journal(), `"unknown":true`); unknown != (stage == "during the call") || !unknown && !slices.Contains(writes, text) {
		d.Errorf("the server received %v, and the journal is %s", writes, journal())
	}
	return stage
}

func prepareCreation(d desk, _ int) []string {
	d.check(os.RemoveAll(d.path(".home")))
	d.check(os.RemoveAll(d.path("project")))
	return []string{"init", "project"}
}

func recoverCreation(d desk, _ int, _ string) string {
	_, unset := os.Stat(d.path(".home/.fruxon/settings.json"))
	d.fruxon(nil, "init", "project")
	d.fruxon(nil, "agents", "draft", "run", "assistant", "-p", "user_query=Hello")
	if unset != nil {
		return "before the settings"
	}
	return "after the settings"
}
