package server

import "fruxon/internal/runner"

func (s *Server) routePeople(_ *runner.Runner) {}
