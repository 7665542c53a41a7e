package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"fruxon/internal/base/eventstream"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

const (
	// MaxEventSize is the most bytes in one event, and in what an answer adds up to.
	MaxEventSize = 32 << 20
	// maxStreamSize counts the wrapping too, which can be a hundred times the text.
	maxStreamSize = 512 << 20
	// PartSize is what a call or a block counts for in an answer's size, however little it holds.
	PartSize = 1 << 10
)

// Assembler builds one answer out of a response. It may not keep the data that it is given.
type Assembler interface {
	// Event takes the data of one event, and reports whether it was the last.
	Event(data []byte) (last bool, err error)
	// Whole takes the JSON of a server that did not stream.
	Whole(data []byte) error
	// Complete reports whether the answer is whole, even if nothing more arrives.
	Complete() bool
	// Size is about how many bytes the answer holds so far.
	Size() int
}

// Stream posts request to path, and feeds the response to assembler. It
// succeeds only when the answer is complete.
func (s Service) Stream(ctx context.Context, path string, request any, assembler Assembler) error {
	payload, err := jsontext.Marshal(request)
	if err != nil {
		return exitcode.New(exitcode.Validation, model.ReasonRejected, "The request to %s cannot be written as JSON: %w", s.Name, err).
			WithHint("Check definition.provider, or start a new session.")
	}
	response, err := s.send(ctx, http.MethodPost, path, nil, payload)
	if err != nil {
		return err
	}
	defer response.close()

	buffered := bufio.NewReaderSize(response, 32<<10)
	streamed, err := startsAsEvents(buffered)
	if err != nil {
		return s.broken(response, err)
	}
	if streamed {
		return s.readEvents(response, buffered, assembler)
	}
	data, err := s.readJSON(response, buffered)
	if err != nil {
		return err
	}
	return assembler.Whole(data)
}

// startsAsEvents looks at the body, as servers and proxies get Content-Type wrong both ways.
func startsAsEvents(reader *bufio.Reader) (bool, error) {
	for {
		first, _, err := reader.ReadRune()
		if err != nil {
			return false, err
		}
		if !strings.ContainsRune(" \t\r\n\ufeff", first) {
			// A comment, or the fields data, event, id and retry.
			return strings.ContainsRune(":deir", first), reader.UnreadRune()
		}
	}
}

func (s Service) readEvents(response *body, from io.Reader, assembler Assembler) error {
	// Some servers leave out the blank line after their last event.
	terminated := io.MultiReader(http.MaxBytesReader(nil, io.NopCloser(from), maxStreamSize), strings.NewReader("\n\n"))
	var scratch []byte
	for event, err := range eventstream.Read(terminated, MaxEventSize) {
		switch {
		case response.caller.Err() != nil:
			return response.caller.Err()
		case err != nil && assembler.Complete():
			return nil
		case errors.Is(err, eventstream.ErrTooLong):
			return s.tooLong("in one piece", MaxEventSize)
		case err != nil && errors.As(err, new(*http.MaxBytesError)):
			return s.tooLong("in one stream", maxStreamSize)
		case err != nil:
			return s.broken(response, err)
		}
		scratch = append(scratch[:0], event.Data...)
		data := bytes.TrimSpace(scratch)
		if event.Type == "error" {
			return s.Reported(data)
		}
		if len(data) == 0 || event.Type == "ping" {
			continue
		}
		if excess := jsontext.ModelExtent.Check(data); excess != nil {
			return s.tooLarge(excess.Problem)
		}
		last, err := assembler.Event(data)
		if err != nil {
			return err
		}
		if assembler.Size() > MaxEventSize {
			return s.tooLong("in one answer", MaxEventSize)
		}
		if last {
			response.drain()
			break
		}
	}
	if !assembler.Complete() {
		return s.Truncated()
	}
	return nil
}
