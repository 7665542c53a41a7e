package main

import (
	"encoding/json"
	"net/http"
	"reflect"

	"fruxon/internal/api"
	"fruxon/internal/server"
)

// Health is the answer to a probe.
type Health struct {
	Status string `json:"status"`
}

// Delivery is a webhook's request. The first of its headers that is set makes a repeat harmless.
type Delivery struct {
	IdempotencyKey string `header:"Idempotency-Key"`
	WebhookID      string `header:"Webhook-Id"`
	GitHubDelivery string `header:"X-GitHub-Delivery"`
	Body           json.RawMessage
}

// addKeyless describes the routes that are answered before the route table is reached.
func (d describer) addKeyless() {
	add := func(prefix, method, path string, request, response reflect.Type) map[int]response {
		return d.add(prefix, server.Operation{Route: api.Route{Method: method, Path: path}, Shape: server.Shape{Request: request, Response: response}}).Responses
	}
	none, health := reflect.TypeFor[api.None](), reflect.TypeFor[Health]()

	onlySuccess(add("", http.MethodGet, "/healthz", none, health))
	ready := add("", http.MethodGet, "/readyz", none, health)
	onlySuccess(ready)
	ready[http.StatusServiceUnavailable] = d.problem("The database does not answer.")
	add("", http.MethodGet, "/"+openAPIFile, none, reflect.TypeFor[json.RawMessage]())

	add("", http.MethodPost, api.LoginPath, reflect.TypeFor[api.Payload[api.LoginRequest]](), reflect.TypeFor[api.PendingLogin]())
	poll := add("", http.MethodGet, api.LoginPath+"/{deviceCode}", none, reflect.TypeFor[api.FinishedLogin]())
	poll[http.StatusAccepted] = response{Description: "No admin has approved it yet."}
	poll[http.StatusGone] = d.problem("The login has expired.")
	page := add("", http.MethodGet, "/login", reflect.TypeFor[struct {
		Code string `query:"code"`
	}](), nil)
	page[http.StatusOK] = response{Description: "A page that says how to finish a login.", Content: content{"text/html": {d.schema(reflect.TypeFor[string]())}}}

	webhook := add(workspacePrefix, http.MethodPost, "/webhooks/{trigger}/{webhookKey}", reflect.TypeFor[Delivery](), reflect.TypeFor[api.TriggerFiring]())
	webhook[http.StatusAccepted] = webhook[http.StatusOK]
	delete(webhook, http.StatusOK)
}

func onlySuccess(responses map[int]response) {
	for status := range failures {
		delete(responses, status)
	}
}
