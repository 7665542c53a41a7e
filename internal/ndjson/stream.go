package ndjson

import (
	"encoding/json"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// Encode gives a frame's JSON, with "type" as its first key.
func Encode(frame Frame) (json.RawMessage, error) {
	fields, err := jsontext.Marshal(frame)
	if err != nil {
		return nil, err
	}
	line := []byte(`{"type":"` + frame.FrameType() + `"`)
	if len(fields) > len("{}") {
		line = append(line, ',')
	}
	return append(line, fields[1:]...), nil
}

// Stream passes frames on, and sees to it that a stream which has started ends
// with exactly one closing frame.
type Stream struct {
	write          func(Frame) error
	started, ended bool
	recordID       string
}

// NewStream hands each frame to write, which must not buffer it.
func NewStream(write func(Frame) error) *Stream {
	return &Stream{write: write}
}

// Emit writes a frame, unless the stream has ended.
func (s *Stream) Emit(frame Frame) error {
	if s.ended {
		return nil
	}
	s.started = true
	switch frame.FrameType() {
	case "done", "error", "stopped":
		s.ended = true
	}
	return s.write(frame)
}

// SetRecord names the run that an error frame will point to.
func (s *Stream) SetRecord(id string) { s.recordID = id }

// Fail ends an open stream with an error frame.
func (s *Stream) Fail(failure *exitcode.Error) {
	if !s.started {
		return
	}
	// If stdout is gone too, the envelope on stderr still reports the failure.
	_ = s.Emit(Error{
		Message: failure.Message, Code: failure.Code.Slug(), Reason: failure.Reason, ExitCode: failure.Code,
		Retryable: failure.Retryable, Hint: failure.Hint, Details: failure.Details, RecordID: s.recordID,
	})
}
