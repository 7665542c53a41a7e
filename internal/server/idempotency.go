package server

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/receipts"
)

// once answers a request, and honours the Idempotency-Key of a write.
func (s *Server) once(ctx context.Context, call call, answer func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
	key := call.idempotencyKey()
	if key == "" {
		return answer(ctx)
	}
	return s.app.Stores.Receipts.Once(ctx, call.who, key, call.identity(), func(held context.Context) (body json.RawMessage, err error) {
		held, release := endWithKey(held, ctx)
		defer release()
		err = exitcode.Catch(func() (err error) {
			body, err = answer(held)
			return err
		})
		return body, err
	})
}

// launchOnce is once for a request that launches a run. Its receipt names that run, which a repeat follows.
func (s *Server) launchOnce(ctx context.Context, call call, watcher runner.Watcher, answer func(context.Context, runner.Watcher) error) error {
	key := call.idempotencyKey()
	if key == "" {
		return answer(ctx, watcher)
	}
	keep, earlier, err := s.claimLaunch(ctx, call, key)
	if run := api.UnfinishedOf(err); run != nil {
		return s.followEarlier(ctx, call, jsontext.Of(run), watcher)
	}
	if err != nil {
		return err
	}
	if keep == nil {
		return s.followEarlier(ctx, call, earlier, watcher)
	}
	// A caller that has gone will be back for its run, so leaving counts only once there is one.
	held, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	kept := false
	err = answer(held, runner.Watcher{Emit: watcher.Emit, AwaitsEnd: watcher.AwaitsEnd, Launched: func(launched api.RunResult) {
		keep(jsontext.Of(launched), nil)
		kept = true
		tellLaunched(watcher, launched)
		context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	}})
	if !kept {
		keep(nil, err)
	}
	return err
}

// claimLaunch takes a key again if what was tried under it failed for a reason that may pass, and can have written nothing.
func (s *Server) claimLaunch(ctx context.Context, call call, key string) (receipts.Keep, json.RawMessage, error) {
	store := s.app.Stores.Receipts
	keep, earlier, refusal := store.Claim(ctx, call.who, key, call.identity())
	// A failure is kept only of a request that launched no run.
	again := refusal != nil && exitcode.From(refusal).Retryable
	var launched api.RunResult
	var err error
	if json.Unmarshal(earlier, &launched) == nil {
		again, err = s.app.Runner.Repeatable(ctx, call.who, call.runOf(launched))
	}
	if err != nil || !again {
		return keep, earlier, cmp.Or(err, refusal)
	}
	if err := store.Release(ctx, call.who, key, earlier, refusal); err != nil {
		return nil, nil, err
	}
	return store.Claim(ctx, call.who, key, call.identity())
}

func (c call) runOf(launched api.RunResult) api.RecordRef {
	return api.RecordRef{Agent: c.wire.Path["agent"], Record: launched.ExecutionRecordID}
}

func tellLaunched(watcher runner.Watcher, launched api.RunResult) {
	if watcher.Launched != nil {
		watcher.Launched(launched)
	}
}

func (s *Server) followEarlier(ctx context.Context, call call, receipt json.RawMessage, watcher runner.Watcher) error {
	var launched api.RunResult
	if err := json.Unmarshal(receipt, &launched); err != nil {
		return err
	}
	tellLaunched(watcher, launched)
	if launched.Status == api.RunDetached {
		return watcher.Emit(api.NewEvent(launched))
	}
	return s.app.History.Follow(ctx, call.who, api.FollowRequest{RecordRef: call.runOf(launched)}, watcher.Emit)
}

// idempotencyKey returns that of a write, if it has one that counts.
func (c call) idempotencyKey() string {
	if c.route.Method == http.MethodGet || c.who.KeyID == "" {
		return ""
	}
	return c.wire.Header.Get("Idempotency-Key")
}

// identity is what a repeat must have in common with the first request.
func (c call) identity() []byte {
	head := []string{c.route.Method, c.route.Expand(c.wire.Path), c.wire.Query.Encode(), c.wire.Header.Get("If-Match")}
	return append(jsontext.Of(head), c.wire.Body...)
}
