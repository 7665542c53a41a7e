// Package openai speaks the Chat Completions API, as OpenAI and the many
// servers that imitate it do.
package openai

import (
	"context"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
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

// StudyShapes is for whoever expects to use this API.
var StudyShapes = jsontext.Study((*chatRequest)(nil), (*chunk)(nil), (*opaqueFields)(nil))

// New returns a client of a service whose Header holds the key. It sends nothing.
func New(service wire.Service, preset Preset, modelID string, settings model.Settings) *Client {
	return &Client{
		service: service, preset: preset, model: modelID, settings: settings,
		tools: toolschema.Catalog{Dialect: preset.Dialect},
		learnt: concessions{
			noImages: !preset.TakesImages(modelID), noFiles: preset.noFiles, noSchema: preset.noSchema,
			newLimitName: strings.HasSuffix(service.BaseURL.Hostname(), "api.openai.com"),
		},
	}
}

// Next implements model.Model.
func (c *Client) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	request.Messages = content.WithTextFiles(request.Messages)
	var warnings []string
	request.Tools, warnings = c.tools.Offer(request.Tools)
	if err := c.service.CheckToolCount(len(request.Tools)); err != nil {
		return model.Turn{}, err
	}
	c.mu.Lock()
	terms := c.learnt
	c.mu.Unlock()

	for {
		if err := c.checkParts(request, terms); err != nil {
			return model.Turn{}, err
		}
		sent := c.chatRequest(request, terms)
		answer := &assembler{service: c.service, preset: c.preset, onText: onText}
		err := c.service.Stream(ctx, "chat/completions", sent, answer)
		if err != nil {
			if !answer.started && terms.concede(err, request, sent) {
				continue
			}
			return model.Turn{Usage: answer.usage.tokens()}, err
		}
		c.mu.Lock()
		gaveUpFormat := terms.noSchema != c.learnt.noSchema || terms.noJSONMode != c.learnt.noJSONMode
		c.learnt = terms
		c.mu.Unlock()
		if gaveUpFormat {
			warnings = append(warnings, "The server refused the output schema, so only the prompt describes it.")
		}

		turn, err := answer.turn()
		if err != nil {
			return model.Turn{}, err
		}
		turn.Warnings = slices.Concat(warnings, turn.Warnings, suspicions(request, turn, terms))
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
