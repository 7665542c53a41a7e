package main

import (
	"net/http"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
)

// adaptToProtocol corrects the description of a route that speaks OpenAI's protocol, or MCP.
func (d describer) adaptToProtocol(described *operation, route api.Route) {
	responses, plain := described.Responses, mediaType{d.schema(reflect.TypeFor[string]())}
	if strings.HasPrefix(route.Path, api.OpenAIPrefix) {
		for status, meaning := range failures {
			responses[status] = response{Description: meaning, Content: content{"application/json": {d.schema(reflect.TypeFor[api.OpenAIProblem]())}}}
		}
	}
	switch route.Method + route.Path {
	case api.Complete.Method + api.Complete.Path:
		responses[http.StatusOK].Content["text/event-stream"] = plain
	case api.SendMCP.Method + api.SendMCP.Path:
		described.Parameters = slices.DeleteFunc(described.Parameters, func(p parameter) bool { return p.Name == "Idempotency-Key" })
		responses[http.StatusOK].Content["text/event-stream"] = plain
		responses[http.StatusAccepted] = response{Description: "The message needs no answer."}
		for _, status := range []int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnsupportedMediaType} {
			refused := d.problem("The request is not one that MCP's Streamable HTTP allows.")
			refused.Content["text/plain"], refused.Content["application/json"] = plain, responses[http.StatusOK].Content["application/json"]
			responses[status] = refused
		}
	case api.ListenMCP.Method + api.ListenMCP.Path:
		delete(responses, http.StatusNoContent)
		responses[http.StatusMethodNotAllowed] = response{Description: "This server sends nothing unasked.", Content: content{"text/plain": plain}}
	}
}
