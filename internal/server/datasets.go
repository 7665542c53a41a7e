package server

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/datasets"
)

func (s *Server) routeDatasets(r *runner.Runner) {
	store := datasets.Store{DB: r.Runs.DB}
	handle(s, api.CreateDataset, store.Create)
	handle(s, api.ListDatasets, store.List)
	handle(s, api.GetDataset, store.Get)
	handle(s, api.DeleteDataset, store.Delete)
	handle(s, api.ListDatasetSamples, store.Samples)
	handle(s, api.AddSample, store.Add)
	// The official client asks under an agent. Ours belong to the workspace, so each agent has them all.
	handle(s, api.ListAgentDatasets, func(ctx context.Context, who api.Principal, ref api.AgentRef) ([]api.Dataset, error) {
		if _, err := r.Agents.Get(ctx, who, ref); err != nil {
			return nil, err
		}
		return store.List(ctx, who, api.None{})
	})
	handle(s, api.GetAgentDataset, func(ctx context.Context, who api.Principal, ref api.AgentDatasetRef) (api.Dataset, error) {
		if _, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: ref.Agent}); err != nil {
			return api.Dataset{}, err
		}
		return store.Get(ctx, who, api.DatasetRef{Dataset: ref.Dataset})
	})
	handle(s, api.ListMetrics, store.Metrics)
	handle(s, api.CreateMetric, r.CreateMetric)
	handle(s, api.ScoreReply, r.ScoreReply)
}
