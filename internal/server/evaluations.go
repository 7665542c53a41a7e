package server

import "fruxon/internal/runner"

func (s *Server) routeEvaluations(_ *runner.Runner) {}
