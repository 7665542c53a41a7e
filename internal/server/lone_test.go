package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/api"
)

// sendLoneTurn leaves the ids of the turn's sandbox and run in the cell.
func (c cell) sendLoneTurn() (lone api.LoneTurnResult) {
	c.Helper()
	response := c.build("POST", api.SendLoneTurn.Path, fmt.Sprintf(`{"agentId": %q, "text": "Go"}`, c.agent))
	c.check(json.Unmarshal([]byte(response), &lone))
	c.ids["session"], c.ids["record"] = lone.SessionID, lone.ExecutionRecordID
	return lone
}

func (c cell) storedRecord() (record api.Record) {
	c.Helper()
	c.check(json.Unmarshal([]byte(c.build("GET", api.Route(api.GetRecord).Expand(c.ids), "")), &record))
	return record
}

// streamedEvents returns the data of each event of the sandbox's stream, but for its greeting.
func (c cell) streamedEvents() (events []string) {
	c.Helper()
	for line := range strings.Lines(c.build("GET", api.Route(api.StreamSandbox).Expand(c.ids), "")) {
		if data, found := strings.CutPrefix(line, "data: "); found && !strings.Contains(data, `"listening"`) {
			events = append(events, strings.TrimSpace(data))
		}
	}
	return events
}

func TestALoneTurnTellsWhatItStored(t *testing.T) {
	shop := newShop(t)
	bodies := map[api.RunStatus]string{
		api.Completed: callAtOnce.body(),
		api.Failed:    `{"definition": {"provider": {"providerId": "scripted", "script": [{"toolCalls": [{"name": "absent"}]}]}}}`,
	}
	for status, body := range bodies {
		t.Run(string(status), func(t *testing.T) {
			c := shop.newCell(t, caller, callAtOnce)
			c.deploy(c.builders[caller], c.agent, 2, body)
			ending := c.sendLoneTurn().Ending
			if ending == nil {
				t.Fatal("the turn has no ending")
			}
			if stored := c.storedRecord(); stored.Status != status || !reflect.DeepEqual(ending.Record, stored) {
				t.Errorf("it told of\n%+v\nand stored\n%+v", ending.Record, stored)
			}
			var told []string
			for _, event := range ending.Events {
				told = append(told, string(event))
			}
			if streamed := c.streamedEvents(); len(told) == 0 || !slices.Equal(told, streamed) {
				t.Errorf("it told\n%s\nand streams\n%s", told, streamed)
			}
		})
	}
}

func TestALoneTurnsSandboxTakesNoOther(t *testing.T) {
	c := newShop(t).newCell(t, caller, callAtOnce)
	c.sendLoneTurn()
	response := c.send(c.builders[caller], "POST", team+api.Route(api.SendTurn).Expand(c.ids), `{"text": "Again"}`)
	if response.Code != http.StatusConflict || c.calls.Load() != 1 {
		t.Errorf("after %d calls: %d %s", c.calls.Load(), response.Code, response.Body)
	}
}

func TestALoneTurnThatPausesIsFollowedAndClosed(t *testing.T) {
	c := newShop(t).newCell(t, caller, needApproval)
	if ending := c.sendLoneTurn().Ending; ending != nil {
		t.Fatalf("a paused turn has the ending %+v", ending)
	}
	if streamed := strings.Join(c.streamedEvents(), "\n"); !strings.Contains(streamed, c.pendingGate(api.ApprovalGate)) {
		t.Errorf("the stream does not name the gate:\n%s", streamed)
	}
	c.build("POST", api.Route(api.CloseSandbox).Expand(c.ids), "")
	if status := c.storedRecord().Status; status != api.Cancelled || c.calls.Load() != 0 {
		t.Errorf("the run is %s after %d calls", status, c.calls.Load())
	}
}

func TestALoneTurnNeedsAnAgent(t *testing.T) {
	shop := newShop(t)
	for _, policy := range []string{api.PublishedPolicy, api.DraftPolicy} {
		body := fmt.Sprintf(`{"agentId": "absent", "text": "Go", "revisionPolicy": %q}`, policy)
		if response := shop.send(shop.admin, "POST", team+api.SendLoneTurn.Path, body); response.Code != http.StatusNotFound {
			t.Errorf("%s: %d %s", policy, response.Code, response.Body)
		}
	}
}
