package server

import "fruxon/internal/platform/integrations"

func (s *Server) routeIntegrations(_ integrations.Store) {}
