package store

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
)

// Version is one body of an agent, and where it came from.
type Version struct {
	Ref    api.RevisionRef // The revision that it is, or forks from.
	Body   json.RawMessage // Nil for revision 0.
	Source string          // api.FromRevision, api.FromDraft or api.FromFile.
}

// Revision returns a stored revision. Revision 0 is what the first draft forks from.
func (s *All) Revision(ctx context.Context, who api.Principal, ref api.RevisionRef) (Version, error) {
	version := Version{Ref: ref, Source: api.FromRevision}
	if ref.Revision == 0 {
		_, err := s.Agents.Get(ctx, who, api.AgentRef{Agent: ref.Agent})
		return version, err
	}
	revision, err := s.Agents.Revision(ctx, who, ref)
	version.Body = revision.Body
	return version, err
}

// Deployed returns the revision that production runs.
func (s *All) Deployed(ctx context.Context, who api.Principal, id string) (Version, error) {
	number, body, err := s.Agents.Deployed(ctx, who, id)
	if err != nil {
		return Version{}, err
	}
	return Version{Ref: api.RevisionRef{Agent: id, Revision: number}, Body: body, Source: api.FromRevision}, nil
}

// OfDraft is a draft's latest body.
func OfDraft(agent string, draft *api.Draft) Version {
	return Version{Ref: api.RevisionRef{Agent: agent, Revision: draft.BaseRevision}, Body: draft.HeadData, Source: api.FromDraft}
}

// LatestDraft returns the caller's draft on base or, with none named, the one that they last changed. It is nil if there is none.
func (s *All) LatestDraft(ctx context.Context, who api.Principal, id string, base *int) (draft *api.Draft, deployed int, err error) {
	agent, err := s.Agents.Get(ctx, who, api.AgentRef{Agent: id})
	if err == nil && base == nil {
		base, err = s.Drafts.LatestBase(ctx, who, id)
	}
	if err == nil && base != nil {
		draft, err = s.Drafts.Get(ctx, who, api.RevisionRef{Agent: id, Revision: *base})
	}
	return draft, agent.CurrentRevision, err
}
