// Package openai speaks the Chat Completions API, as OpenAI and the many
// servers that imitate it do.
package openai

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/toolschema"
	"fruxon/internal/model/provider/wire"
)

// Client is one model of one server.
type Client struct {
	service  wire.Service
	preset   Preset
	model    string
	settings model.Settings
	tools    toolschema.Catalog

	mu     sync.Mutex
	learnt concessions
}

// New returns a client. It sends nothing.
func New(service wire.Service, preset Preset, modelID string, settings model.Settings) *Client {
	service.Header = http.Header{}
	if service.APIKey != "" {
		service.Header.Set("Authorization", "Bearer "+service.APIKey)
	}
	return &Client{
		service: service, preset: preset, model: modelID, settings: settings,
		tools:  toolschema.Catalog{Dialect: preset.Dialect},
		learnt: concessions{noImages: preset.textOnly, newLimitName: strings.HasSuffix(service.BaseURL.Hostname(), "api.openai.com")},
	}
}

// Next implements model.Model.
func (c *Client) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	var warnings []string
	request.Tools, warnings = c.tools.Offer(request.Tools)
	c.mu.Lock()
	terms := c.learnt
	c.mu.Unlock()

	for {
		answer := &assembler{service: c.service, preset: c.preset, onText: onText}
		err := c.service.Stream(ctx, "chat/completions", c.chatRequest(request, terms), answer)
		if err != nil {
			if !answer.started && terms.concede(err, request, c.settings) {
				continue
			}
			return model.Turn{}, err
		}
		c.mu.Lock()
		c.learnt = terms
		c.mu.Unlock()

		turn, err := answer.turn()
		if err != nil {
			return model.Turn{}, err
		}
		turn.Warnings = append(warnings, suspicions(request, turn, terms)...)
		return turn, nil
	}
}

// Models lists the ids of the server's models.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	ids, err := c.service.Models(ctx, "models", "after")
	for i, id := range ids {
		ids[i] = strings.TrimPrefix(id, c.preset.modelPrefix)
	}
	return ids, err
}
