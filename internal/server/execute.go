package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
)

// routeExecute serves the routes by which an application runs an agent. The one is the other's last event.
func (s *Server) routeExecute() {
	type request = api.AgentPayload[api.RunRequest]
	s.endpoints = append(s.endpoints, endpoint{api.Route(api.Execute), documentShape[request, api.RunResult](), onlyEnd(s.runDeployed)})
	s.addStream(api.Route(api.ExecuteStream), streamShape[request](), func(ctx context.Context, call call, emit runner.Emit) error {
		return s.runDeployed(ctx, call, runner.Watcher{Emit: emit})
	})
}

// onlyEnd answers with the last event of a run.
func onlyEnd(run func(context.Context, call, runner.Watcher) error) func(context.Context, http.ResponseWriter, call) error {
	return func(ctx context.Context, w http.ResponseWriter, call call) error {
		var last api.Event
		keepLast := func(event api.Event) error {
			last = event
			return nil
		}
		err := run(ctx, call, runner.Watcher{Emit: keepLast, AwaitsEnd: true})
		if err != nil {
			return err
		}
		if last.Name != (api.RunResult{}).EventName() {
			return api.RunFailure{Cause: api.FailureOf(last), Notes: notesIn(last)}
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(last.Data) // The caller may have gone.
		return nil
	}
}

// routeExecuteDraft serves what the official client's draft run --no-stream calls.
func (s *Server) routeExecuteDraft() {
	shape := documentShape[api.DraftPayload[api.RunRequest], api.RunResult]()
	s.endpoints = append(s.endpoints, endpoint{api.Route(api.ExecuteDraft), shape, onlyEnd(s.runDraft)})
}

func (s *Server) runDraft(ctx context.Context, call call, watcher runner.Watcher) error {
	var request api.DraftPayload[api.RunRequest]
	if err := api.Decode(call.wire, &request); err != nil {
		return err
	}
	return s.launchOnce(ctx, call, watcher, func(ctx context.Context, watcher runner.Watcher) error {
		return s.app.Execution.RunDraft(ctx, call.who, request, watcher)
	})
}

// runDeployed adds to however the run ends its ids, and the warnings about its request.
func (s *Server) runDeployed(ctx context.Context, call call, caller runner.Watcher) error {
	var request api.AgentPayload[api.RunRequest]
	if err := api.Decode(call.wire, &request); err != nil {
		return err
	}
	notes := api.RunNotes{Warnings: api.RunWarnings(call.wire.Body)}
	watcher := runner.Watcher{
		AwaitsEnd: caller.AwaitsEnd,
		Launched: func(run api.RunResult) {
			notes.ExecutionRecordID, notes.SessionID = run.ExecutionRecordID, run.SessionID
		},
		Emit: func(event api.Event) error { return caller.Emit(withNotes(event, notes)) },
	}
	err := s.launchOnce(ctx, call, watcher, func(ctx context.Context, watcher runner.Watcher) error {
		return s.app.Execution.Stream(ctx, call.who, request, watcher)
	})
	if err != nil {
		return api.RunFailure{Cause: err, Notes: notes}
	}
	return nil
}

func withNotes(event api.Event, notes api.RunNotes) api.Event {
	var result api.RunResult
	switch {
	case event.Name == (api.ErrorEvent{}).EventName():
		failed := api.NewErrorEvent(exitcode.From(api.FailureOf(event)))
		failed.RunNotes = notes
		event.Data = jsontext.Of(failed)
	case event.Name == result.EventName() && notes.Warnings != nil && json.Unmarshal(event.Data, &result) == nil:
		result.Warnings = notes.Warnings
		event.Data = jsontext.Of(result)
	}
	return event
}

func notesIn(failure api.Event) (notes api.RunNotes) {
	_ = json.Unmarshal(failure.Data, &notes) // withNotes wrote it.
	return notes
}

func notesOf(err error) api.RunNotes {
	failure, _ := errors.AsType[api.RunFailure](err)
	return failure.Notes
}
