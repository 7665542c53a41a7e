package ndjson

import (
	"encoding/json"
	"reflect"
	"testing"

	"fruxon/internal/base/jsontext"
)

func TestSandboxEventsOfBothServers(t *testing.T) {
	for hosted, want := range map[string]Frame{
		`{"kind":"TURN_COMPLETE","text":"replied"}`:                   TurnComplete{Outcome: Replied},
		`{"kind":"FAILED","text":"No key."}`:                          TurnFailed{Message: "No key."},
		`{"kind":"REPLY","text":"{}","at":7}`:                         Reply{Text: "{}", At: 7},
		`{"kind":"PENDING_CONSULT","text":"{\"operationId\":\"1\"}"}`: PendingConsult{OperationID: "1"},
	} {
		for _, data := range []string{hosted, string(EncodeSandbox(want))} {
			if got, err := DecodeSandbox("message", []byte(data)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v; want %+v", data, got, err, want)
			}
		}
	}
}

func TestEverySandboxEventHasEachKeyOnce(t *testing.T) {
	for _, frame := range SandboxFrames() {
		if name := frame.FrameType(); name == "start" || name == "stopped" || name == "error" {
			continue // Only the CLI writes these.
		}
		data := EncodeSandbox(frame)
		var members map[string]json.RawMessage
		if err := json.Unmarshal(data, &members); err != nil || len(jsontext.Of(members)) != len(data) {
			t.Errorf("%s: %v", data, err)
		}
	}
}
