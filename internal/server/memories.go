package server

import (
	"fruxon/internal/api"
)

func (s *Server) routeMemories(app *App) {
	handle(s, api.ListMemories, app.Directory.ListMemories, s.agentExists)
	handle(s, api.ListMemorySubjects, app.Stores.Memories.Subjects, s.agentExists) // Ahead of GetMemory, whose id would match it.
	handle(s, api.GetMemory, app.Stores.Memories.Get, s.agentExists)
	handle(s, api.ForgetSubject, app.Directory.ForgetSubject, s.agentExists)
}
