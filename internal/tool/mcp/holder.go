package mcp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"fruxon/internal/tool/catalog"
)

// Holder keeps started servers between the runs that share a key: a sandbox's, or those that reuse a tool.
// It is safe for parallel use.
type Holder struct {
	Idle     time.Duration // How long a key's servers are kept with nobody using them.
	MostIdle int           // How many keys may be idle. Beyond that, the one that has been idle longest is dropped.

	mutex    sync.Mutex
	held     map[string]*holding
	idle     []*holding // Longest first.
	closed   bool
	stopping sync.WaitGroup
}

// holding is the servers of one key.
type holding struct {
	key   string
	users int
	timer *time.Timer

	starting sync.Mutex      // Held while servers start, so that each starts once.
	sets     map[string]*Set // By tool. It is guarded by the holder's mutex.

	reused *server // For the key of a reused tool, the one server in sets. It is set once, by the first user.
}

// Take gives the set of each named tool, and starts those that the key does not hold. A tool that
// is missing from its set is tried again next time. The caller calls release once, and closes no set.
func (h *Holder) Take(ctx context.Context, key string, tools *catalog.Catalog, names []string) (sets map[string]*Set, release func()) {
	own := h.enter(key)
	own.starting.Lock()
	defer own.starting.Unlock()
	h.mutex.Lock()
	sets = maps.Clone(own.sets)
	h.mutex.Unlock()
	wanted := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return sets[name] != nil })
	started := Start(ctx, tools, wanted)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, name := range wanted {
		if sets[name] = started; started.server(name) != nil {
			own.sets[name] = started
		}
	}
	return sets, func() { h.leave(own) }
}

// Holds reports whether a key has a tool's server from an earlier Take.
func (h *Holder) Holds(key, tool string) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.held[key] != nil && h.held[key].sets[tool] != nil
}

func (h *Holder) enter(key string) *holding {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.join(key)
}

// join adds a user to a key's holding, which it makes if need be. The mutex is held.
func (h *Holder) join(key string) *holding {
	own := h.held[key]
	if own == nil {
		own = &holding{key: key, sets: map[string]*Set{}}
	}
	if h.held == nil {
		h.held = map[string]*holding{}
	}
	if !h.closed {
		h.held[key] = own
	}
	own.users++
	h.wake(own)
	return own
}

// wake ends a holding's idleness. The mutex is held.
func (h *Holder) wake(own *holding) {
	if own.timer != nil {
		own.timer.Stop()
		own.timer, h.idle = nil, slices.DeleteFunc(h.idle, func(other *holding) bool { return other == own })
	}
}

func (h *Holder) leave(own *holding) {
	h.dropIf(func() *holding {
		if own.users--; own.users > 0 {
			return nil
		}
		if h.held[own.key] != own || len(own.sets) == 0 {
			return own
		}
		var timer *time.Timer
		timer = time.AfterFunc(h.Idle, func() {
			h.dropIf(func() *holding {
				if own.timer != timer {
					return nil // It was taken again as the time ran out.
				}
				return own
			})
		})
		if own.timer, h.idle = timer, append(h.idle, own); len(h.idle) > h.MostIdle {
			return h.idle[0]
		}
		return nil
	})
}

// Drop stops a key's servers: at once, or when their last user releases them.
func (h *Holder) Drop(key string) { h.dropIf(func() *holding { return h.held[key] }) }

// dropIf forgets the holding that choose picks under the mutex, and stops its servers outside it.
func (h *Holder) dropIf(choose func() *holding) {
	var sets []*Set
	h.mutex.Lock()
	if own := choose(); own != nil {
		if h.wake(own); h.held[own.key] == own {
			delete(h.held, own.key)
		}
		if own.users == 0 || h.closed {
			sets = slices.Collect(maps.Values(own.sets))
		}
	}
	if !h.closed {
		h.stopping.Add(1)
		defer h.stopping.Done()
	}
	h.mutex.Unlock()
	for _, set := range sets {
		set.Close()
	}
}

// Close stops every server before it returns. After it, nothing is kept beyond its release.
func (h *Holder) Close() {
	h.mutex.Lock()
	h.closed = true
	keys := slices.Collect(maps.Keys(h.held))
	h.mutex.Unlock()
	var dropping sync.WaitGroup
	for _, key := range keys {
		dropping.Go(func() { h.Drop(key) })
	}
	dropping.Wait()
	h.stopping.Wait()
}
