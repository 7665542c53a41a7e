package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/store/providers"
)

func (s *Server) routeProviders(store providers.Store) {
	handle(s, api.ListProviders, store.List)
	handle(s, api.GetProvider, store.Get)
	handle(s, api.ListProviderConfigs, store.Configs)
	handle(s, api.CreateProviderConfig, store.Create)
	handle(s, api.TestProviderConfig, store.Test)
	handle(s, api.DeleteProviderConfig, store.Delete)
}
