package server

import (
	"bytes"
	"cmp"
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
	"fruxon/internal/server/runner"
)

// heartbeat is how often a stream shows clients and proxies that it is alive.
const heartbeat = 15 * time.Second

// check can refuse a request before it is answered.
type check func(context.Context, call) error

// agentExists keeps a mistyped id from looking like an empty list.
func (s *Server) agentExists(ctx context.Context, call call) error {
	id := cmp.Or(call.wire.Path["agent"], call.wire.Query.Get("agentId"))
	if id == "" && call.route.Path != api.ListRoster.Path {
		return nil
	}
	_, err := s.app.Stores.Agents.Get(ctx, call.who, api.AgentRef{Agent: id})
	return err
}

// handle serves an operation with a function of its own types.
func handle[Req, Resp any](s *Server, op api.Op[Req, Resp], answer func(context.Context, api.Principal, Req) (Resp, error), checks ...check) {
	s.addDocument(api.Route(op), documentShape[Req, Resp](), func(ctx context.Context, call call, request any) (any, error) {
		return answer(ctx, call.who, *request.(*Req))
	}, checks...)
}

// addDocument has no type parameters, so that the binary holds it once and not for each route. Inlining would undo that.
//
//go:noinline
func (s *Server) addDocument(route api.Route, shape Shape, answer func(context.Context, call, any) (any, error), checks ...check) {
	s.endpoints = append(s.endpoints, endpoint{route, shape, func(ctx context.Context, w http.ResponseWriter, call call) error {
		request := reflect.New(shape.Request).Interface()
		if err := api.Decode(call.wire, request); err != nil {
			return err
		}
		body, err := s.once(ctx, call, func(ctx context.Context) (json.RawMessage, error) {
			for _, check := range checks {
				if err := check(ctx, call); err != nil {
					return nil, err
				}
			}
			response, err := answer(ctx, call, request)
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

// stream serves an operation that only reads as server-sent events.
func stream[Req any](s *Server, op api.StreamOp[Req], answer func(context.Context, api.Principal, Req, runner.Emit) error) {
	launch(s, op, func(ctx context.Context, who api.Principal, request Req, watcher runner.Watcher) error {
		return answer(ctx, who, request, watcher.Emit)
	})
}

// launch serves an operation that makes a run go, as server-sent events.
func launch[Req any](s *Server, op api.StreamOp[Req], answer func(context.Context, api.Principal, Req, runner.Watcher) error) {
	s.addStream(api.Route(op), streamShape[Req](), func(ctx context.Context, call call, emit runner.Emit) error {
		var request Req
		if err := api.Decode(call.wire, &request); err != nil {
			return err
		}
		return s.launchOnce(ctx, call, runner.Watcher{Emit: emit}, func(ctx context.Context, watcher runner.Watcher) error {
			return answer(ctx, call.who, request, watcher)
		})
	})
}

// addStream answers a failure before the first event with an HTTP status, and after it with an error event.
func (s *Server) addStream(route api.Route, shape Shape, answer func(context.Context, call, runner.Emit) error) {
	s.endpoints = append(s.endpoints, endpoint{route, shape, func(ctx context.Context, w http.ResponseWriter, call call) error {
		events := newEventWriter(w)
		defer events.stopBeating()
		err := orStopping(ctx, answer(ctx, call, events.write))
		events.stopBeating()
		if refusal := orKeyEnded(ctx, nil); refusal != nil {
			ended := *exitcode.From(refusal) // The key's other requests share it.
			if events.started {
				ended.Message += " That closed this stream and cancelled nothing: a run that is under way goes on."
			}
			err = &ended
		}
		if err != nil && events.started {
			failed := api.NewErrorEvent(exitcode.From(err))
			failed.RunNotes = notesOf(err)
			_ = events.write(api.NewEvent(failed)) // The caller may have gone.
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
