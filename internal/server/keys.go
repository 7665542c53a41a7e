package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/keys"
)

func (s *Server) routeKeys(r *runner.Runner) {
	store := keys.Store{DB: r.Agents.DB}
	handle(s, api.AuthHealth, store.Identify)
	handle(s, api.CurrentKey, store.Current)
	handle(s, api.ListKeys, store.List)
	handle(s, api.CreateKey, store.Create)
	handle(s, api.RotateKey, store.Rotate)
	handle(s, api.DeleteKey, store.Delete)
	handle(s, api.ApproveLogin, store.Approve)
}
