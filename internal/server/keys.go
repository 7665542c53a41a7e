package server

import "fruxon/internal/runner"

func (s *Server) routeKeys(_ *runner.Runner) {}
