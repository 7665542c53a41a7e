package server

import "fruxon/internal/api"

func (s *Server) routeIntegrations(app *App) {
	store := app.Stores.Integrations
	handle(s, api.ListIntegrations, store.List)
	handle(s, api.GetIntegration, store.Get)
	handle(s, api.CreateIntegration, store.Create)
	handle(s, api.DeleteIntegration, store.Delete)
	handle(s, api.FilterIntegrationTools, store.Tools)
	handle(s, api.CreateIntegrationTool, store.CreateTool)
	handle(s, api.GetIntegrationTool, store.GetTool)
	handle(s, api.RunIntegrationTool, app.Tools.RunTool)
	handle(s, api.ApproveCodeTool, app.Tools.ApproveCode)
	handle(s, api.RevokeCodeApproval, app.Tools.RevokeCodeApproval)
	handle(s, api.ReplaceCodeTool, store.ReplaceTool)
	handle(s, api.ReplaceIntegrationTool, store.ReplaceTool)
	handle(s, api.DeleteIntegrationTool, store.DeleteTool)
	handle(s, api.ListIntegrationConfigs, store.Configs)
	handle(s, api.GetIntegrationConfig, store.GetConfig)
	handle(s, api.CreateIntegrationConfig, store.CreateConfig)
	handle(s, api.UpdateIntegrationConfig, store.UpdateConfig)
	handle(s, api.PublishIntegrationConfig, store.PublishConfig)
	handle(s, api.DeleteIntegrationConfig, store.DeleteConfig)
}
