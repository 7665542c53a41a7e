package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routeSharing(r *runner.Runner) {
	handle(s, api.Execute, r.Execute)
	stream(s, api.ExecuteStream, r.ExecuteStream)
	handle(s, api.ListGrants, r.Grants().List)
	handle(s, api.PutGrant, r.Grants().Put)
	handle(s, api.DeleteGrant, r.Grants().Delete)
}
