package server

import (
	"fruxon/internal/api"
	"fruxon/internal/platform/datasets"
	"fruxon/internal/runner"
)

func (s *Server) routeDatasets(r *runner.Runner) {
	store := datasets.Store{DB: r.Runs.DB}
	handle(s, api.CreateDataset, store.Create)
	handle(s, api.ListDatasets, store.List)
	handle(s, api.GetDataset, store.Get)
	handle(s, api.DeleteDataset, store.Delete)
	handle(s, api.ListDatasetSamples, store.Samples)
	handle(s, api.AddSample, store.Add)
	handle(s, api.ListMetrics, store.Metrics)
	handle(s, api.CreateMetric, r.CreateMetric)
	handle(s, api.ScoreReply, r.ScoreReply)
}
