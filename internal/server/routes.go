package server

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

// New returns a server for the stores and runs of one runner.
func New(version string, r *runner.Runner) *Server {
	s := &Server{version: version}
	handle(s, api.GetEngine, func(context.Context, api.Principal, api.None) (api.EngineInfo, error) {
		return api.EngineInfo{Version: version}, nil
	})
	s.routeAgents(r)
	s.routeDrafts(r)
	s.routeProviders(r.Providers)
	s.routeRuns(r)
	s.routeKeys(r)
	s.routeSharing(r)
	s.routeEvaluations(r)
	s.routeNetwork(r)
	s.routeIntegrations(r.Integrations)
	handle(s, api.ResolvedTools, r.ResolvedTools)
	handle(s, api.InspectTools, r.InspectTools)
	handle(s, api.InspectSkills, r.InspectSkills)
	s.keepReceipts(r) // Last, as it covers the routes above.
	return s
}

func (s *Server) routeAgents(r *runner.Runner) {
	handle(s, api.ListAgents, r.Agents.List)
	handle(s, api.CreateAgent, r.Agents.Create)
	handle(s, api.GetAgent, r.Agents.Get)
	handle(s, api.UpdateAgent, r.UpdateAgent)
	handle(s, api.DeleteAgent, r.Agents.Delete)
	handle(s, api.ListRevisions, r.Agents.Revisions)
	handle(s, api.CreateRevision, r.CreateRevision)
	handle(s, api.GetRevision, r.Agents.Revision)
	handle(s, api.DeployRevision, r.Agents.Deploy)
	handle(s, api.GetParameters, r.Agents.Parameters)
}

func (s *Server) routeDrafts(r *runner.Runner) {
	handle(s, api.GetDraft, onBase(r, ignoringBase(r.Drafts.Get)))
	handle(s, api.PutDraft, onBase(r, r.Drafts.Put))
	handle(s, api.UndoDraft, onBase(r, ignoringBase(r.Drafts.Undo)))
	handle(s, api.RedoDraft, onBase(r, ignoringBase(r.Drafts.Redo)))
	handle(s, api.ResetDraft, onBase(r, r.Drafts.Reset))
	handle(s, api.DiscardDraft, onBase(r, ignoringBase(r.Drafts.Discard)))
	stream(s, api.RunDraft, r.RunDraft)
}

type aboutRevision interface{ Ref() api.RevisionRef }

// onBase finds the revision that a draft forks from, which the draft store cannot see.
func onBase[Req aboutRevision, Resp any](r *runner.Runner, answer func(context.Context, api.Principal, Req, json.RawMessage) (Resp, error)) func(context.Context, api.Principal, Req) (Resp, error) {
	return func(ctx context.Context, who api.Principal, request Req) (Resp, error) {
		base, err := r.Base(ctx, who, request.Ref())
		if err != nil {
			return *new(Resp), err
		}
		return answer(ctx, who, request, base)
	}
}

func ignoringBase[Req, Resp any](answer func(context.Context, api.Principal, Req) (Resp, error)) func(context.Context, api.Principal, Req, json.RawMessage) (Resp, error) {
	return func(ctx context.Context, who api.Principal, request Req, _ json.RawMessage) (Resp, error) {
		return answer(ctx, who, request)
	}
}
