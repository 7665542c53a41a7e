package server

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
)

// New returns a server of every route.
func New(version string, app *App) *Server {
	s := &Server{version: version, app: app}
	handle(s, api.GetEngine, func(context.Context, api.Principal, api.None) (api.EngineInfo, error) {
		return api.EngineInfo{Version: version}, nil
	})
	s.routeAgents(app)
	s.routeDrafts(app)
	s.routeProviders(app.Stores.Providers)
	s.routeRuns(app)
	s.routeOpenAI(app)
	s.routeMCP(app)
	s.routeKeys(app)
	s.routeSharing(app)
	s.routeEvaluations(app)
	s.routeNetwork(app)
	s.routeAssets(app)
	s.routeIntegrations(app)
	handle(s, api.ResolvedTools, app.Tools.ResolvedTools)
	handle(s, api.InspectTools, app.Tools.InspectTools)
	handle(s, api.InspectSkills, app.Tools.InspectSkills)
	handle(s, api.ListSkills, app.Tools.ListSkills)
	handle(s, api.GetSkill, app.Tools.GetSkill)
	return s
}

// listApplications gives one that stands for the whole workspace. The official client creates no trigger without it.
func listApplications(context.Context, api.Principal, api.Paging) (api.Page[api.Application], error) {
	whole := api.Application{ID: "00000000-0000-4000-8000-000000000000", IsDefault: true}
	return api.Page[api.Application]{Items: []api.Application{whole}}, nil
}

func (s *Server) routeAgents(app *App) {
	handle(s, api.ListApplications, listApplications)
	handle(s, api.ListAgents, app.Stores.Agents.List)
	handle(s, api.CreateAgent, app.Stores.Agents.Create)
	handle(s, api.GetAgent, app.Stores.Agents.Get)
	handle(s, api.UpdateAgent, app.Door.UpdateAgent)
	handle(s, api.DeleteAgent, app.Stores.DeleteAgent)
	handle(s, api.ListRevisions, app.Stores.Agents.Revisions)
	handle(s, api.CreateRevision, app.Door.CreateRevision)
	handle(s, api.GetRevision, app.Stores.Agents.Revision)
	handle(s, api.DeployRevision, app.Tools.Deploy)
	handle(s, api.GetParameters, app.Stores.Agents.Parameters)
	handle(s, api.TakeApplyTurn, app.Stores.Applies.Take)
	handle(s, api.RenewApplyTurn, app.Stores.Applies.Renew)
	handle(s, api.EndApplyTurn, app.Stores.Applies.End)
}

func (s *Server) routeDrafts(app *App) {
	handle(s, api.GetDraft, onBase(app, ignoringBase(app.Stores.Drafts.Get)))
	handle(s, api.PutDraft, onBase(app, app.Stores.Drafts.Put))
	handle(s, api.UndoDraft, onBase(app, ignoringBase(app.Stores.Drafts.Undo)))
	handle(s, api.RedoDraft, onBase(app, ignoringBase(app.Stores.Drafts.Redo)))
	handle(s, api.ResetDraft, onBase(app, app.Stores.Drafts.Reset))
	handle(s, api.DiscardDraft, onBase(app, ignoringBase(app.Stores.Drafts.Discard)))
	s.routeExecuteDraft()
	launch(s, api.RunDraft, app.Execution.RunDraft)
}

type aboutRevision interface{ Ref() api.RevisionRef }

// onBase finds the revision that a draft forks from, which the draft store cannot see.
func onBase[Req aboutRevision, Resp any](
	app *App, answer func(context.Context, api.Principal, Req, json.RawMessage) (Resp, error),
) func(context.Context, api.Principal, Req) (Resp, error) {
	return func(ctx context.Context, who api.Principal, request Req) (Resp, error) {
		base, err := app.Stores.Revision(ctx, who, request.Ref())
		if err != nil {
			return *new(Resp), err
		}
		return answer(ctx, who, request, base.Body)
	}
}

func ignoringBase[Req, Resp any](answer func(context.Context, api.Principal, Req) (Resp, error)) func(context.Context, api.Principal, Req, json.RawMessage) (Resp, error) {
	return func(ctx context.Context, who api.Principal, request Req, _ json.RawMessage) (Resp, error) {
		return answer(ctx, who, request)
	}
}
