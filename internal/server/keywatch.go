package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/keys"
)

const (
	// recheckEvery is how long a request can outlive its key.
	recheckEvery = time.Second
	recheckLimit = 10 * time.Second
)

// keyWatch ends the open requests of a key that has stopped being good. It asks the
// database, so it holds on every replica, and once for each key, however many requests that has.
type keyWatch struct {
	store keys.Store
	mutex sync.Mutex
	inUse map[string]*watchedKey // By token.
}

type watchedKey struct {
	requests int
	timer    *time.Timer
	good     context.Context // Its cause says why the key is not.
	end      context.CancelCauseFunc
}

// hold returns a context that ends with the key. The request calls release when it is over.
func (w *keyWatch) hold(ctx context.Context, token string) (_ context.Context, release func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	key := w.inUse[token]
	if key == nil {
		key = &watchedKey{}
		key.good, key.end = context.WithCancelCause(context.Background())
		key.timer = time.AfterFunc(recheckEvery, func() { w.recheck(key, token) })
		w.inUse[token] = key
	}
	key.requests++
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(key.good, func() { cancel(context.Cause(key.good)) })
	return ctx, func() {
		stop()
		cancel(nil)
		w.mutex.Lock()
		defer w.mutex.Unlock()
		key.requests--
		if key.requests == 0 {
			key.timer.Stop()
			key.end(nil)
			delete(w.inUse, token)
		}
	}
}

func (w *keyWatch) recheck(key *watchedKey, token string) {
	ctx, cancel := context.WithTimeout(key.good, recheckLimit)
	defer cancel()
	// A database that does not answer says nothing about the key.
	if _, err := w.store.Authenticate(ctx, token); err != nil && exitcode.Is(err, exitcode.Auth) {
		key.end(keyEnded{exitcode.From(err)})
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if key.requests > 0 {
		key.timer.Reset(recheckEvery)
	}
}

// keyEnded is the cause with which a request's context ends.
type keyEnded struct{ refusal *exitcode.Error }

func (k keyEnded) Error() string { return k.refusal.Error() }

// orKeyEnded returns err, unless the request's key has ended, which is then what the caller must hear.
func orKeyEnded(ctx context.Context, err error) error {
	var ended keyEnded
	if errors.As(context.Cause(ctx), &ended) {
		return ended.refusal
	}
	return err
}

// endWithKey ends work that outlives its caller's leaving, if the caller's key ends.
func endWithKey(work, request context.Context) (_ context.Context, release func()) {
	work, cancel := context.WithCancelCause(work)
	stop := context.AfterFunc(request, func() {
		if refusal := orKeyEnded(request, nil); refusal != nil {
			cancel(refusal)
		}
	})
	return work, func() {
		stop()
		cancel(nil)
	}
}
