package server

import (
	"context"
	"net/http"

	"github.com/tmaxmax/go-sse"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/jsontext"
)

// handle serves an operation with a function of its own types.
func handle[Req, Resp any](s *Server, op api.Op[Req, Resp], answer func(context.Context, api.Principal, Req) (Resp, error)) {
	s.endpoints = append(s.endpoints, endpoint{api.Route(op), documentShape[Req, Resp](), func(ctx context.Context, w http.ResponseWriter, who api.Principal, wire api.Wire) error {
		request, err := api.Decode[Req](wire)
		if err != nil {
			return err
		}
		response, err := answer(ctx, who, request)
		if err != nil {
			return err
		}
		body, err := jsontext.Marshal(response)
		if err != nil {
			return err
		}
		if _, none := any(response).(api.None); none || string(body) == "null" {
			w.WriteHeader(http.StatusNoContent)
			return nil
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // The caller may have gone.
		return nil
	}})
}

// stream serves an operation as server-sent events. A failure before the first
// event is an HTTP status, and after it an error event.
func stream[Req any](s *Server, op api.StreamOp[Req], answer func(context.Context, api.Principal, Req, func(api.Event) error) error) {
	s.endpoints = append(s.endpoints, endpoint{api.Route(op), streamShape[Req](), func(ctx context.Context, w http.ResponseWriter, who api.Principal, wire api.Wire) error {
		request, err := api.Decode[Req](wire)
		if err != nil {
			return err
		}
		events := &eventWriter{w: w}
		if err = answer(ctx, who, request, events.write); err != nil && events.started {
			_ = events.write(api.NewEvent(api.NewErrorEvent(exitcode.From(err)))) // The caller may have gone.
			return nil
		}
		return err
	}})
}

type eventWriter struct {
	w       http.ResponseWriter
	started bool
}

func (e *eventWriter) write(event api.Event) error {
	if !e.started {
		e.started = true
		e.w.Header().Set("Content-Type", "text/event-stream")
		e.w.Header().Set("Cache-Control", "no-store")
	}
	message := &sse.Message{Type: sse.Type(event.Name)}
	if event.ID != "" {
		message.ID = sse.ID(event.ID)
	}
	message.AppendData(string(event.Data))
	// One write, so that an event crosses a pipe in one hand-over.
	wire, err := message.MarshalText()
	if err == nil {
		_, err = e.w.Write(wire)
	}
	if err != nil {
		return err
	}
	return http.NewResponseController(e.w).Flush()
}
