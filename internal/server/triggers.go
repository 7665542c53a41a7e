package server

import "fruxon/internal/runner"

func (s *Server) routeTriggers(_ *runner.Runner) {}
