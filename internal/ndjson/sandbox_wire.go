package ndjson

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// envelope is how the hosted service sends every sandbox event: what a frame
// has to say is all in text, as a word, a sentence or a JSON document.
type envelope struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// EncodeSandbox gives the data of a frame's event: its own fields, and the envelope's.
func EncodeSandbox(frame Frame) json.RawMessage {
	own := jsontext.Of(frame)
	added := struct {
		Kind string  `json:"kind"`
		Text *string `json:"text,omitempty"` // Nil for a frame that has its own, or nothing to say.
	}{Kind: strings.ToUpper(frame.FrameType())}
	switch frame := frame.(type) {
	case TurnComplete:
		added.Text = &frame.Outcome
	case TurnFailed:
		added.Text = &frame.Message
	case SandboxCall, SandboxResult, PendingApproval, PendingConsult:
		added.Text = new(string(own))
	}
	// Both are objects with members, so one's end and the other's start become a comma.
	return slices.Concat(own[:len(own)-1], []byte(","), jsontext.Of(added)[1:])
}

// DecodeSandbox reads an event of a sandbox's stream. It returns nil for one that is only a sign of life.
func DecodeSandbox(name string, data json.RawMessage) (Frame, error) {
	var outer envelope
	_ = json.Unmarshal(data, &outer) // If the event is a frame, bad data is reported below.
	name = strings.ToLower(cmp.Or(outer.Kind, name))
	for _, shape := range SandboxFrames() {
		if own := name == "start" || name == "stopped" || name == "error"; shape.FrameType() == name && !own {
			frame := reflect.New(reflect.TypeOf(shape))
			if err := outer.fill(frame.Interface()); err != nil {
				return nil, err
			}
			err := json.Unmarshal(data, frame.Interface())
			return frame.Elem().Interface().(Frame), err
		}
	}
	return nil, nil
}

func (e envelope) fill(frame any) error {
	switch frame := frame.(type) {
	case *TurnComplete:
		frame.Outcome = e.Text
	case *TurnFailed:
		frame.Message = e.Text
	case *SandboxCall, *SandboxResult, *PendingApproval, *PendingConsult:
		if e.Text != "" {
			return json.Unmarshal([]byte(e.Text), frame)
		}
	}
	return nil
}
