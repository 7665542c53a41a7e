package server

import "fruxon/internal/runner"

func (s *Server) routeMemories(_ *runner.Runner) {}
