package evaluation

import (
	"context"

	"fruxon/internal/api"
)

// EvaluateDraft is Evaluate, for a caller who may say which version of the draft it means.
func (s Service) EvaluateDraft(ctx context.Context, who api.Principal, request api.DraftEvaluation) (api.Evaluation, error) {
	if request.IfMatch != nil {
		draft, err := s.Stores.Drafts.Get(ctx, who, request.RevisionRef)
		if err != nil {
			return api.Evaluation{}, err
		}
		if draft != nil && draft.Version != *request.IfMatch {
			return api.Evaluation{}, api.StaleDraft(request.Agent, *request.IfMatch, draft.Version)
		}
	}
	request.Body.CandidateRevision = request.Revision
	return s.Evaluate(ctx, who, api.AgentPayload[api.EvaluationRequest]{Agent: request.Agent, Body: request.Body})
}
