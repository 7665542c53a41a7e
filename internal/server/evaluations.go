package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routeEvaluations(r *runner.Runner) {
	s.routeDatasets(r)
	handle(s, api.Evaluate, r.Evaluate)
	handle(s, api.EvaluateDraft, r.EvaluateDraft)
	handle(s, api.PlanEvaluation, r.PlanEvaluation)
	handle(s, api.ListEvaluations, ofAgent(r, r.Evaluations.List))
	handle(s, api.GetEvaluation, ofAgent(r, r.Evaluations.Get))
	handle(s, api.ListEvaluatedSamples, ofAgent(r, r.Evaluations.Samples))
}
