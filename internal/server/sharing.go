package server

import (
	"fruxon/internal/api"
)

func (s *Server) routeSharing(app *App) {
	handle(s, api.GetRunParameters, app.Door.RunParameters)
	s.routeExecute()
	handle(s, api.GetAgentAccess, app.Door.AgentAccess)
	handle(s, api.ListGrants, app.Stores.Grants.List)
	handle(s, api.PutGrant, app.Stores.Grants.Put)
	handle(s, api.DeleteGrant, app.Stores.Grants.Delete)
}
