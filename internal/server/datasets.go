package server

import (
	"context"

	"fruxon/internal/api"
)

func (s *Server) routeDatasets(app *App) {
	store := app.Stores.Datasets
	handle(s, api.CreateDataset, store.Create)
	handle(s, api.ReplaceDataset, store.Replace)
	handle(s, api.ListDatasets, store.List)
	handle(s, api.GetDataset, store.Get)
	handle(s, api.DeleteDataset, store.Delete)
	handle(s, api.ListDatasetSamples, store.Samples)
	handle(s, api.AddSample, store.Add)
	// The official client asks under an agent. Ours belong to the workspace, so each agent has them all.
	handle(s, api.ListAgentDatasets, func(ctx context.Context, who api.Principal, _ api.AgentRef) ([]api.Dataset, error) {
		return store.List(ctx, who, api.None{})
	}, s.agentExists)
	handle(s, api.GetAgentDataset, func(ctx context.Context, who api.Principal, ref api.AgentDatasetRef) (api.Dataset, error) {
		return store.Get(ctx, who, api.DatasetRef{Dataset: ref.Dataset})
	}, s.agentExists)
	handle(s, api.ListMetrics, store.Metrics)
	handle(s, api.CreateMetric, app.Evaluations.CreateMetric)
	handle(s, api.SimulateUser, app.Evaluations.SimulateUser)
	handle(s, api.ScoreReply, app.Evaluations.ScoreReply)
}
