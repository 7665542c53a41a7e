package mcp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/oauth"
)

const (
	// slowStart is how long a start must take for reuse to be worth suggesting.
	slowStart = 500 * time.Millisecond
	// mostLapsed bounds the ended sessions that a reused server keeps, as they are closed only when it stops.
	mostLapsed = 16
)

// Share is Start, except that a tool which is defined with reuse has one server for all the runs of a scope.
// Each run still has its own masker, and its own list of functions.
func (h *Holder) Share(ctx context.Context, scope string, tools *catalog.Catalog, names []string) *Set {
	return start(ctx, tools, names, true, &sharing{holder: h, scope: scope})
}

// WouldGainFromReuse reports whether a tool is slow to start, and each run starts it anew.
func (s *Set) WouldGainFromReuse(tool string) bool {
	running := s.server(tool)
	return running != nil && running.slowStart && !running.tool.Reuse
}

// sharing is where the reused servers of one scope are held.
type sharing struct {
	holder *Holder
	scope  string
}

// settle gives a run's server, not yet started, the instance that is held for its tool.
// It drops one that the catalog no longer allows.
func (s *sharing) settle(name string, mine *server, failure error) {
	key := "reuse\x00" + s.scope + "\x00" + name
	switch {
	case failure == nil && mine.tool.Reuse:
		s.holder.lend(key, mine)
	case failure == nil || isWithdrawn(failure):
		s.holder.Drop(key)
	}
}

// isWithdrawn tells a tool that has lost its definition, approval or secret from one that could not be looked up just now.
func isWithdrawn(failure error) bool {
	withdrawn := []string{catalog.ReasonNoDefinition, catalog.ReasonNeedsApproval, catalog.ReasonNeedsSecret}
	return slices.Contains(withdrawn, exitcode.From(failure).Reason)
}

// lend replaces a held instance that would not serve as mine does. The old one stops when its last run ends.
func (h *Holder) lend(key string, mine *server) {
	own := h.enterWith(key, mine)
	for own.reused.instance != mine.instance && !own.reused.servesAs(mine) {
		h.dropIf(func() *holding {
			own.users--
			return own
		})
		own = h.enterWith(key, mine)
	}
	unfollow := func() {}
	if mine.instance = own.reused.instance; mine.tokens != nil {
		unfollow = mine.secrets.Follow(mine.tokenSecrets)
	}
	mine.giveBack = sync.OnceFunc(func() {
		unfollow()
		h.leave(own)
	})
}

// enterWith is enter. A key that holds nothing takes over the instance of mine.
func (h *Holder) enterWith(key string, mine *server) *holding {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	own := h.join(key)
	if own.reused == nil {
		own.reused = &server{tool: mine.tool, grant: mine.grant, instance: mine.instance}
		own.sets[mine.tool.Name] = &Set{servers: []*server{own.reused}}
	}
	return own
}

// servesAs reports whether s is sound, and has the definition, variables and login that other would start with.
func (s *server) servesAs(other *server) bool {
	return !s.spent.Load() &&
		slices.Equal(jsontext.Of(withoutLoginNotes(s.tool)), jsontext.Of(withoutLoginNotes(other.tool))) &&
		slices.Equal(s.grant.Env, other.grant.Env) && maps.EqualFunc(s.grant.Headers, other.grant.Headers, slices.Equal) &&
		(s.tokens == nil || s.tokens.SameLogin(other.tokens))
}

// withoutLoginNotes leaves out what a running server itself records in the catalog.
func withoutLoginNotes(tool catalog.Definition) catalog.Definition {
	tool.Login.Needed, tool.Login.Scopes = false, nil
	return tool
}

func (s *server) isShared() bool { return s.giveBack != nil }

// openLogin gives a reused tool's tokens a masker of their own, as they may outlast this run.
func (s *server) openLogin(ctx context.Context, tools *catalog.Catalog) (err error) {
	if !s.tool.Reuse {
		s.tokens, err = oauth.Open(ctx, tools, s.tool, s.secrets)
		return err
	}
	s.tokenSecrets = redact.New(s.grant.Secrets...)
	s.secrets.Follow(s.tokenSecrets)
	s.tokens, err = oauth.Open(ctx, tools, s.tool, s.tokenSecrets)
	return err
}

// maskOffered hides this run's secrets in a list that another run may have asked for.
func (s *server) maskOffered() {
	s.offered = slices.Clone(s.offered)
	for i := range s.offered {
		function := &s.offered[i]
		function.Title, function.Description = s.secrets.Document(function.Title), s.secrets.Document(function.Description)
		function.InputSchema = s.secrets.JSON(function.InputSchema)
		if function.OutputSchema != nil {
			function.OutputSchema = s.secrets.JSON(function.OutputSchema)
		}
	}
}
