// Package anthropic speaks Anthropic's Messages API, at Anthropic, Azure, Bedrock or a gateway.
package anthropic

import (
	"context"
	"slices"
	"sync"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/claude"
	"fruxon/internal/model/provider/toolschema"
	"fruxon/internal/model/provider/wire"
)

// WebSearch names the search tool that Anthropic runs itself.
const WebSearch = "web_search"

// Client is one model.
type Client struct {
	service   wire.Service
	model     string
	traits    claude.Model
	settings  model.Settings
	webSearch bool
	tools     toolschema.Catalog

	mu     sync.Mutex
	learnt concessions
}

var studyShapes = jsontext.Study((*messagesRequest)(nil), (*event)(nil))

// New returns a client. It sends nothing.
func New(service wire.Service, modelID string, settings model.Settings, webSearch bool) *Client {
	studyShapes()
	service.Header = headerFor(service.BaseURL, service.APIKey)
	service.BaseURL = apiRoot(service.BaseURL)
	traits, _ := claude.Named(modelID)
	return &Client{
		service: service, model: modelID, traits: traits, settings: settings, webSearch: webSearch,
		tools: toolschema.Catalog{Dialect: toolschema.Anthropic},
	}
}

// Next implements model.Model.
func (c *Client) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	var warnings []string
	request.Tools, warnings = c.tools.Offer(request.Tools)
	c.mu.Lock()
	terms := c.learnt
	c.mu.Unlock()

	var discarded model.Usage
	for {
		sent := c.messagesRequest(request, terms)
		// An answer under a schema may have to be discarded at its end, so its text waits until then.
		enforced := sent.OutputConfig.Format != nil
		answer := &assembler{service: c.service, onText: onText}
		if enforced {
			answer.onText = func(string) {}
		}
		if err := c.service.Stream(ctx, "messages", sent, answer); err != nil {
			if len(answer.blocks) == 0 && terms.concede(err, sent) {
				continue
			}
			return model.Turn{Usage: discarded.Add(answer.usage.tokens())}, err
		}
		if enforced && answer.stopReason == enforcementFailed {
			discarded = answer.usage.tokens()
			terms.noFormat = "the model failed to keep to it, and that answer was discarded"
			continue
		}
		turn, err := answer.turn()
		if err != nil {
			return model.Turn{}, err
		}
		if enforced && turn.Text != "" {
			onText(turn.Text)
		}
		turn.Opaque = sent.record(answer.kept(), terms.noThinkingBlocks)
		turn.Usage = turn.Usage.Add(discarded)
		turn.Warnings = slices.Concat(warnings, sent.warnings, turn.Warnings)
		c.learn(terms)
		return turn, nil
	}
}

func (c *Client) learn(terms concessions) {
	c.mu.Lock()
	defer c.mu.Unlock()
	terms.noThinkingBlocks = false // It is a fact about one conversation, whose turn has recorded it.
	c.learnt = terms
}

// Models lists the ids of the models that the key may use.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	if host := platformOf(c.service.BaseURL); host != direct {
		return nil, exitcode.New(exitcode.Validation, model.ReasonModelRequired, "%s does not list its Claude models at this address.", host).
			WithHint("Take the name from its console, and try it with fruxon llm-providers configs test anthropic CONFIG --model NAME.")
	}
	return c.service.Models(ctx, "models", "after_id")
}
