package server

import (
	"fruxon/internal/api"
)

func (s *Server) routeEvaluations(app *App) {
	s.routeDatasets(app)
	handle(s, api.Evaluate, app.Evaluations.Evaluate)
	handle(s, api.EvaluateDraft, app.Evaluations.EvaluateDraft)
	handle(s, api.PlanEvaluation, app.Evaluations.PlanEvaluation)
	handle(s, api.ListEvaluations, app.Stores.Evaluations.List, s.agentExists)
	handle(s, api.GetEvaluation, app.Stores.Evaluations.Get, s.agentExists)
	handle(s, api.ListEvaluatedSamples, app.Evaluations.Samples, s.agentExists)
}
