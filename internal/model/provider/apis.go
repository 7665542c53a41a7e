package provider

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/openai"
	"fruxon/internal/model/provider/responses"
	"fruxon/internal/model/provider/wire"
)

// APIs lists what definition.provider.api may choose for the provider.
func (i Info) APIs() []model.API {
	switch i.ID {
	case openAIID, openRouterID, ollamaID:
		return []model.API{model.ResponsesAPI, model.ChatAPI}
	case googleID, deepSeekID:
		return []model.API{model.ChatAPI}
	}
	return nil
}

// FirstAPI is the API that a conversation begins on.
func FirstAPI(chosen model.API, address *url.URL) model.API {
	if chosen == "" && wire.AtVendor(address) {
		return model.ResponsesAPI
	}
	return cmp.Or(chosen, model.ChatAPI)
}

// connectOpenAI returns the client of a provider that has OpenAI's APIs, or one of them.
func connectOpenAI(info Info, service wire.Service, config Config) (client, error) {
	var deployment string
	service.BaseURL, deployment = vendorRoot(service.BaseURL)
	service.Header = keyHeader(service.BaseURL, service.APIKey)
	name, chosen := cmp.Or(deployment, config.Model), config.Settings.API
	chat := openai.New(service, presetOf(info.ID), name, config.Settings)
	if !slices.Contains(info.APIs(), model.ResponsesAPI) {
		openai.StudyShapes()
		return chat, nil
	}
	if chosen != "" && !slices.Contains(info.APIs(), chosen) {
		return nil, exitcode.New(exitcode.Validation, "unsupported_capability", "%s has no API %q.", info.Name, chosen).
			WithHint("Set definition.provider.api to responses or chat, or leave it out.")
	}
	server := responses.Server{Vendor: wire.AtVendor(service.BaseURL), Router: info.ID == openRouterID}
	both := &eitherAPI{config: config, chat: chat, responses: responses.New(service, server, name, config.Settings)}
	if FirstAPI(chosen, service.BaseURL) == model.ResponsesAPI {
		both.onResponses.Store(true)
		responses.StudyShapes()
	} else {
		openai.StudyShapes()
	}
	return both, nil
}

// eitherAPI asks by Chat Completions or by Responses, and changes to the other when a refusal says to.
type eitherAPI struct {
	config          Config
	chat, responses client
	onResponses     atomic.Bool
	settled         atomic.Bool // A turn has been answered, so the conversation need not be searched for a referral.
}

func (e *eitherAPI) Models(ctx context.Context) ([]string, error) { return e.chat.Models(ctx) }

func (e *eitherAPI) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	heard := false
	listen := func(delta string) {
		heard = true
		onText(delta)
	}
	referred := !e.settled.Load() && e.wasReferred(request.Messages)
	first, second, leadsOn := e.chat, e.responses, pointsToResponses
	if referred || e.onResponses.Load() {
		first, second, leadsOn = e.responses, e.chat, e.leavesOnlyChat
	}
	turn, err := first.Next(ctx, request, listen)
	if refusal := err; refusal != nil && !heard && leadsOn(refusal) {
		turn, err = second.Next(ctx, request, onText)
		if isMissing(err) {
			err = refusal // It says more than that the other route is not there.
		}
		if err == nil && second == e.responses {
			e.noteReferral(&turn)
		}
	}
	if err == nil {
		e.onResponses.Store(turn.API == model.ResponsesAPI)
		e.settled.Store(true)
	}
	return turn, err
}

func (e *eitherAPI) noteReferral(turn *model.Turn) {
	responses.MarkReferred(turn)
	if e.config.Settings.API == model.ChatAPI {
		turn.Warnings = append(turn.Warnings, "The server refused Chat Completions for this model, so the Responses API was used. "+
			"Remove definition.provider.api, or set it to responses.")
	}
}

// wasReferred reports whether Chat Completions has sent this model's part of the conversation to Responses.
func (e *eitherAPI) wasReferred(messages []model.Message) bool {
	for _, message := range slices.Backward(messages) {
		turn := message.Turn
		if turn == nil || turn.Provider != e.config.ID || turn.Model != "" && turn.Model != e.config.Model {
			continue
		}
		if turn.API != model.ResponsesAPI {
			return false
		}
		if responses.Referred(*turn) {
			return true
		}
	}
	return false
}

func pointsToResponses(err error) bool {
	return refusalSays(err, "v1/responses", "responses api", "responses endpoint", "chatcompletion operation does not work")
}

// leavesOnlyChat reports whether the model or the server has no Responses API, and the agent does not insist on it.
func (e *eitherAPI) leavesOnlyChat(err error) bool {
	lacksIt := isMissing(err) || refusalSays(err, "with the responses api", "by responses api", "v1/chat/completions",
		"operation is unsupported", "operation does not work", "model not supported")
	return lacksIt && e.config.Settings.API != model.ResponsesAPI
}

func isMissing(err error) bool { return exitcode.HasReason(err, model.ReasonModelNotFound) }

func refusalSays(err error, phrases ...string) bool {
	failure := exitcode.From(err)
	message := strings.ToLower(failure.Message)
	says := func(phrase string) bool { return strings.Contains(message, phrase) }
	return (failure.Reason == model.ReasonRejected || isMissing(err)) && slices.ContainsFunc(phrases, says)
}
