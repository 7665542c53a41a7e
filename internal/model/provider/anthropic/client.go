// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"context"
	"net/http"
	"path"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/toolschema"
	"fruxon/internal/model/provider/wire"
)

// WebSearch names the search tool that Anthropic runs itself.
const WebSearch = "web_search"

const apiVersion = "2023-06-01"

// Client is one model.
type Client struct {
	service   wire.Service
	model     string
	settings  model.Settings
	webSearch bool
	tools     toolschema.Catalog
}

// New returns a client. It sends nothing.
func New(service wire.Service, modelID string, settings model.Settings, webSearch bool) *Client {
	service.Header = http.Header{"Anthropic-Version": {apiVersion}, "X-Api-Key": {service.APIKey}}
	// Anthropic's base URL leaves the version out, but people write it both ways.
	if path.Base(service.BaseURL.Path) != "v1" {
		service.BaseURL = service.BaseURL.JoinPath("v1")
	}
	return &Client{service: service, model: modelID, settings: settings, webSearch: webSearch, tools: toolschema.Catalog{Dialect: toolschema.Anthropic}}
}

// Next implements model.Model.
func (c *Client) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	var warnings []string
	request.Tools, warnings = c.tools.Offer(request.Tools)
	answer := &assembler{service: c.service, onText: onText}
	if err := c.service.Stream(ctx, "messages", c.messagesRequest(request), answer); err != nil {
		return model.Turn{}, err
	}
	turn, err := answer.turn()
	if err != nil {
		return model.Turn{}, err
	}
	turn.Warnings = append(warnings, turn.Warnings...)
	return turn, nil
}

// Models lists the ids of the models that the key may use.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	return c.service.Models(ctx, "models", "after_id")
}
