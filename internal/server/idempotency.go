package server

import (
	"context"
	"encoding/json"
	"net/http"
	"runtime/debug"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/receipts"
)

type receiptsKey struct{}

// keepReceipts gives every write that is routed so far what once and streamOnce need.
func (s *Server) keepReceipts(r *runner.Runner) {
	for i, routed := range s.endpoints {
		if serve := routed.serve; routed.Method != http.MethodGet {
			s.endpoints[i].serve = func(ctx context.Context, w http.ResponseWriter, who api.Principal, wire api.Wire) error {
				return serve(context.WithValue(ctx, receiptsKey{}, r), w, who, wire)
			}
		}
	}
}

// once answers a request, and honours the Idempotency-Key of a write.
func once(ctx context.Context, who api.Principal, route api.Route, wire api.Wire, answer func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
	r, key := keyOf(ctx, who, wire)
	if key == "" {
		return answer(ctx)
	}
	return receipts.Store{DB: r.Runs.DB}.Once(ctx, who, key, identity(route, wire), func(ctx context.Context) (body json.RawMessage, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				err = exitcode.Panicked(fault, debug.Stack())
			}
		}()
		return answer(ctx)
	})
}

// streamOnce is once for a request that launches a run. Its receipt names that run, which a repeat follows.
func streamOnce(ctx context.Context, who api.Principal, route api.Route, wire api.Wire, emit runner.Emit, answer func(context.Context) error) error {
	r, key := keyOf(ctx, who, wire)
	if key == "" {
		return answer(ctx)
	}
	keep, earlier, err := receipts.Store{DB: r.Runs.DB}.Claim(ctx, who, key, identity(route, wire))
	if err != nil {
		return err
	}
	if keep == nil {
		var launched api.RunResult
		if err := json.Unmarshal(earlier, &launched); err != nil {
			return err
		}
		if launched.Status == api.RunDetached {
			return emit(api.NewEvent(launched))
		}
		return r.Follow(ctx, who, api.FollowRequest{RecordRef: api.RecordRef{Agent: wire.Path["agent"], Record: launched.ExecutionRecordID}}, emit)
	}
	// A caller that has gone will be back for its run, so leaving counts only once there is one.
	held, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	var kept sync.Once
	err = answer(runner.OnLaunch(held, func(launched api.RunResult) {
		kept.Do(func() {
			keep(jsontext.Of(launched), nil)
			context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
		})
	}))
	kept.Do(func() { keep(nil, err) })
	return err
}

// keyOf returns the Idempotency-Key of a write, if it has one that counts.
func keyOf(ctx context.Context, who api.Principal, wire api.Wire) (*runner.Runner, string) {
	r, isWrite := ctx.Value(receiptsKey{}).(*runner.Runner)
	if !isWrite || who.KeyID == "" {
		return nil, ""
	}
	return r, wire.Header.Get("Idempotency-Key")
}

// identity is what a repeat must have in common with the first request.
func identity(route api.Route, wire api.Wire) []byte {
	return append(jsontext.Of([]string{route.Method, route.Expand(wire.Path), wire.Query.Encode(), wire.Header.Get("If-Match")}), wire.Body...)
}
