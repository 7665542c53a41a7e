package server

import "fruxon/internal/runner"

func (s *Server) routeSharing(_ *runner.Runner) {}
