package server

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/tmaxmax/go-sse"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// heartbeat is how often a stream shows clients and proxies that it is alive.
const heartbeat = 15 * time.Second

// handle serves an operation with a function of its own types.
func handle[Req, Resp any](s *Server, op api.Op[Req, Resp], answer func(context.Context, api.Principal, Req) (Resp, error)) {
	s.addDocument(api.Route(op), documentShape[Req, Resp](), func(ctx context.Context, who api.Principal, request any) (any, error) {
		return answer(ctx, who, *request.(*Req))
	})
}

// addDocument has no type parameters, so that the binary holds it once and not for each route.
func (s *Server) addDocument(route api.Route, shape Shape, answer func(context.Context, api.Principal, any) (any, error)) {
	s.endpoints = append(s.endpoints, endpoint{route, shape, func(ctx context.Context, w http.ResponseWriter, who api.Principal, wire api.Wire) error {
		request := reflect.New(shape.Request).Interface()
		if err := api.Decode(wire, request); err != nil {
			return err
		}
		body, err := once(ctx, who, route, wire, func(ctx context.Context) (json.RawMessage, error) {
			response, err := answer(ctx, who, request)
			if _, none := response.(api.None); none || err != nil {
				return nil, err
			}
			return jsontext.Marshal(response)
		})
		if err != nil {
			return err
		}
		if body == nil || string(body) == "null" {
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
		var request Req
		if err := api.Decode(wire, &request); err != nil {
			return err
		}
		events := newEventWriter(w)
		defer events.stopBeating()
		err := streamOnce(ctx, who, api.Route(op), wire, events.write, func(ctx context.Context) error { return answer(ctx, who, request, events.write) })
		events.stopBeating()
		if err != nil && events.started {
			_ = events.write(api.NewEvent(api.NewErrorEvent(exitcode.From(err)))) // The caller may have gone.
			return nil
		}
		return err
	}})
}

type eventWriter struct {
	mu      sync.Mutex
	w       http.ResponseWriter
	beat    *time.Timer // Nil once stopped.
	started bool
}

func newEventWriter(w http.ResponseWriter) *eventWriter {
	e := &eventWriter{w: w}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.beat = time.AfterFunc(heartbeat, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.beat != nil && e.flush([]byte(": alive\n\n")) == nil {
			e.beat.Reset(heartbeat)
		}
	})
	return e
}

func (e *eventWriter) stopBeating() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.beat != nil {
		e.beat.Stop()
		e.beat = nil
	}
}

func (e *eventWriter) write(event api.Event) error {
	message := &sse.Message{Type: sse.Type(event.Name)}
	if event.ID != "" {
		message.ID = sse.ID(event.ID)
	}
	message.AppendData(string(event.Data))
	// One write, so that an event crosses a pipe in one hand-over.
	const framing = 128
	wire := bytes.NewBuffer(make([]byte, 0, len(event.Data)+framing))
	if _, err := message.WriteTo(wire); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.flush(wire.Bytes())
}

func (e *eventWriter) flush(wire []byte) error {
	if !e.started {
		e.started = true
		e.w.Header().Set("Content-Type", "text/event-stream")
		e.w.Header().Set("Cache-Control", "no-store")
	}
	if _, err := e.w.Write(wire); err != nil {
		return err
	}
	return http.NewResponseController(e.w).Flush()
}
