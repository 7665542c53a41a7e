package server

import (
	"context"
	"encoding/json"
	"net/http"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/agenttools"
)

func (s *Server) routeMCP(app *App) {
	tools := agenttools.Server{Version: s.version, Execution: app.Execution, History: app.History}
	serve := func(_ context.Context, w http.ResponseWriter, call call) error {
		if new(http.CrossOriginProtection).Check(call.request) != nil {
			return exitcode.New(exitcode.Auth, "foreign_origin", "This request comes from a web page of another origin.").
				WithHint("Connect from a program, and not from a browser.")
		}
		return tools.Serve(w, call.request, call.who, call.wire.Body)
	}
	s.endpoints = append(s.endpoints,
		endpoint{api.Route(api.SendMCP), documentShape[api.Payload[json.RawMessage], json.RawMessage](), serve},
		endpoint{api.Route(api.ListenMCP), documentShape[api.None, api.None](), serve},
	)
}
