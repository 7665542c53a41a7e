package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/store/integrations"
)

func (s *Server) routeIntegrations(store integrations.Store) {
	handle(s, api.ListIntegrations, store.List)
	handle(s, api.GetIntegration, store.Get)
	handle(s, api.CreateIntegration, store.Create)
	handle(s, api.DeleteIntegration, store.Delete)
	handle(s, api.ListIntegrationTools, store.Tools)
	handle(s, api.CreateIntegrationTool, store.CreateTool)
	handle(s, api.ReplaceIntegrationTool, store.ReplaceTool)
	handle(s, api.DeleteIntegrationTool, store.DeleteTool)
	handle(s, api.ListIntegrationConfigs, store.Configs)
	handle(s, api.CreateIntegrationConfig, store.CreateConfig)
	handle(s, api.DeleteIntegrationConfig, store.DeleteConfig)
}
