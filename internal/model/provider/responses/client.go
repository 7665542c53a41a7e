// Package responses speaks OpenAI's Responses API. It asks the server to store
// nothing, so each request holds the whole conversation, with the model's
// encrypted reasoning.
package responses

import (
	"context"
	"slices"
	"sync"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
	"fruxon/internal/model/provider/toolschema"
	"fruxon/internal/model/provider/wire"
)

// Server is what an address tells of the server behind it.
type Server struct {
	Vendor bool // It is OpenAI's or Azure's own.
	Router bool // It reports each turn's cost in USD.
}

// Client is one model of one server.
type Client struct {
	service  wire.Service
	server   Server
	model    string
	settings model.Settings
	tools    toolschema.Catalog

	mu     sync.Mutex
	learnt concessions
}

// StudyShapes is for whoever expects to use this API.
var StudyShapes = jsontext.Study((*request)(nil), (*event)(nil))

// New returns a client of a service whose Header holds the key. It sends nothing.
func New(service wire.Service, server Server, modelID string, settings model.Settings) *Client {
	return &Client{service: service, server: server, model: modelID, settings: settings}
}

// Next implements model.Model.
func (c *Client) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	request.Messages = content.WithTextFiles(request.Messages)
	if err := checkParts(c.service.Name, request.Messages); err != nil {
		return model.Turn{}, err
	}
	var warnings []string
	request.Tools, warnings = c.tools.Offer(request.Tools)
	c.mu.Lock()
	terms := terms{concessions: c.learnt}
	c.mu.Unlock()

	for {
		sent := c.request(request, terms)
		answer := &assembler{service: c.service, onText: onText, router: c.server.Router, finalOnly: request.Output != nil}
		err := c.service.Stream(ctx, "responses", sent, answer)
		if err != nil && answer.text.Len() == 0 && terms.concede(err, sent) {
			continue
		}
		if err != nil {
			return model.Turn{}, err
		}
		c.mu.Lock()
		c.learnt = terms.concessions
		c.mu.Unlock()

		turn, err := answer.turn(terms.noEarlierReasoning)
		if err != nil {
			return model.Turn{}, err
		}
		turn.Warnings = slices.Concat(warnings, c.omissions(request, sent, terms), turn.Warnings)
		return turn, nil
	}
}

// Models lists the ids of the server's models.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	return c.service.Models(ctx, "models", "after")
}
