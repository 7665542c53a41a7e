package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routeMemories(r *runner.Runner) {
	handle(s, api.ListMemories, ofAgent(r, r.ListMemories))
	handle(s, api.ListMemorySubjects, ofAgent(r, r.Memories.Subjects)) // Ahead of GetMemory, whose id would match it.
	handle(s, api.GetMemory, ofAgent(r, r.Memories.Get))
	handle(s, api.ForgetSubject, ofAgent(r, r.ForgetSubject))
}
