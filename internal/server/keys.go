package server

import (
	"fruxon/internal/api"
)

func (s *Server) routeKeys(app *App) {
	store := app.Stores.Keys
	handle(s, api.AuthHealth, store.Identify)
	handle(s, api.CurrentKey, store.Current)
	handle(s, api.ListKeys, store.List)
	handle(s, api.CreateKey, store.Create)
	handle(s, api.RotateKey, store.Rotate)
	handle(s, api.DeleteKey, store.Delete)
	handle(s, api.ApproveLogin, store.Approve)
}
