// Package agenttools offers a caller's agents as MCP tools, over Streamable HTTP. It keeps no session, so any replica can answer.
package agenttools

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"fruxon/internal/api"
	"fruxon/internal/server/execution"
	"fruxon/internal/server/history"
)

const instructions = "Each tool runs an agent, which may act on the world. If a result says that it is not done yet, " +
	"do not call the agent again: pass the result's run to " + outcomeTool + "."

// Server serves every workspace.
type Server struct {
	Version   string
	Execution execution.Service
	History   history.Service
}

// Serve answers one request, whose body has been read.
func (s Server) Serve(w http.ResponseWriter, request *http.Request, who api.Principal, body []byte) error {
	protocol := mcp.NewServer(&mcp.Implementation{Name: "fruxon", Version: s.Version}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	protocol.AddReceivingMiddleware(keepListPrivate)
	calls := caller{Server: s, ctx: request.Context(), who: who}
	switch message := gjson.ParseBytes(body); {
	case message.Get("method").Str == "tools/call":
		// The door says better than "unknown tool" why an agent cannot be run.
		protocol.AddTool(&mcp.Tool{Name: message.Get("params.name").Str, InputSchema: json.RawMessage(`{"type":"object"}`)}, calls.handler(calls.run))
	case message.Get("method").Str == "tools/list", message.IsArray():
		offers, err := s.Execution.Offers(request.Context(), who)
		if err != nil {
			return err
		}
		for _, offer := range offers {
			protocol.AddTool(toolOf(offer), calls.handler(calls.run))
		}
	}
	protocol.AddTool(describeOutcome(), calls.handler(calls.lookUp))
	request = request.WithContext(request.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return protocol }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: -1,
		// That check would refuse a reverse proxy on this machine. A page that rebinds a name has no key.
		DisableLocalhostProtection: true,
	}).ServeHTTP(w, request)
	return nil
}

// keepListPrivate stops a shared cache from showing one key's agents to another.
func keepListPrivate(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, isList := result.(*mcp.ListToolsResult); isList && list != nil {
			list.CacheScope = "private"
		}
		return result, err
	}
}
