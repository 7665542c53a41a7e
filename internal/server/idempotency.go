package server

import (
	"context"
	"encoding/json"
	"net/http"
	"runtime/debug"

	"fruxon/internal/api"
	"fruxon/internal/db"
	"fruxon/internal/exitcode"
	"fruxon/internal/jsontext"
	"fruxon/internal/platform/receipts"
)

type receiptsKey struct{}

// keepReceipts gives every write that is routed so far the store that once needs.
func (s *Server) keepReceipts(database *db.DB) {
	for i, routed := range s.endpoints {
		if serve := routed.serve; routed.Method != http.MethodGet {
			s.endpoints[i].serve = func(ctx context.Context, w http.ResponseWriter, who api.Principal, wire api.Wire) error {
				return serve(context.WithValue(ctx, receiptsKey{}, receipts.Store{DB: database}), w, who, wire)
			}
		}
	}
}

// once answers a request, and honours the Idempotency-Key of a write.
func once(ctx context.Context, who api.Principal, route api.Route, wire api.Wire, answer func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
	store, isWrite := ctx.Value(receiptsKey{}).(receipts.Store)
	key := wire.Header.Get("Idempotency-Key")
	if !isWrite || key == "" || who.KeyID == "" {
		return answer(ctx)
	}
	request := append(jsontext.Of([]string{route.Method, route.Expand(wire.Path), wire.Query.Encode(), wire.Header.Get("If-Match")}), wire.Body...)
	return store.Once(ctx, who, key, request, func(ctx context.Context) (body json.RawMessage, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				err = exitcode.Panicked(fault, debug.Stack())
			}
		}()
		return answer(ctx)
	})
}
