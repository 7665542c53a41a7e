package spans

import (
	"cmp"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/otlp"
	"fruxon/internal/engine"
	"fruxon/internal/model"
)

func (s *Stretch) chat(asked engine.Choice, start int64, entry engine.Entry) otlp.Span {
	span := s.span("chat", asked.Model, otlp.Client, start, entry.At)
	s.addModel(&span, asked)
	addSpending(&span, entry.Spent())
	return span
}

func (s *Stretch) sendTurn(entry engine.Entry) {
	turn := entry.Turn
	span := s.chat(engine.Choice{Provider: turn.Provider, Model: turn.Model}, turn.StartedAt, entry)
	span.Text("gen_ai.response.model", s.name(turn.Model))
	span.List("gen_ai.response.finish_reasons", finishReason(turn.Turn))
	span.Int("fruxon.attempts", int64(turn.Attempts))
	s.content.addToTurn(&span, turn.Turn)
	s.send(span)
}

func finishReason(turn model.Turn) string {
	switch {
	case turn.Stop == model.StopRefused:
		return "content_filter"
	case turn.Stop == "" && len(turn.ToolCalls) > 0:
		return "tool_call"
	}
	return cmp.Or(string(turn.Stop), "stop")
}

func (s *Stretch) addModel(span *otlp.Span, asked engine.Choice) {
	if asked.Provider == "google" {
		asked.Provider = "gcp.gemini"
	}
	span.Text("gen_ai.provider.name", s.name(asked.Provider))
	span.Text("gen_ai.request.model", s.name(asked.Model))
}

func addSpending(span *otlp.Span, spent engine.Spent) {
	span.Int("gen_ai.usage.input_tokens", spent.Usage.InputTokens)
	span.Int("gen_ai.usage.output_tokens", spent.Usage.OutputTokens)
	span.Int("gen_ai.usage.cache_read.input_tokens", spent.Usage.CachedTokens)
	span.Int("gen_ai.usage.cache_creation.input_tokens", spent.Usage.CacheWriteTokens)
	span.Int("gen_ai.usage.reasoning.output_tokens", spent.Usage.ThinkingTokens)
	span.Float("fruxon.cost_usd", spent.Cost.TotalCost)
	span.Flag("fruxon.cost_unknown", spent.Cost.CostUnknown)
}

func (s *Stretch) tool(id string, made *call, start, end int64) otlp.Span {
	intent := cmp.Or(made.intent, &engine.Intent{})
	name := strings.TrimPrefix(intent.Function.Key(), "__")
	span := s.span("execute_tool", name, otlp.Internal, start, end)
	span.ID = made.span
	span.Text("gen_ai.tool.name", s.name(name))
	span.Text("gen_ai.tool.call.id", s.name(id))
	if intent.Function.Tool == api.BuiltInTools {
		span.Text("gen_ai.tool.type", "function")
	} else {
		span.Text("gen_ai.tool.type", "extension")
	}
	s.content.addArguments(&span, intent.Arguments)
	return span
}

func (s *Stretch) sendResult(entry engine.Entry) {
	result := entry.Result
	span := s.tool(result.CallID, s.call(result.CallID), result.StartedAt, entry.At)
	delete(s.calls, result.CallID)
	span.Failed = result.IsError
	span.Text("error.type", errorType(*result))
	span.Flag("fruxon.stubbed", result.Stubbed)
	s.content.addResult(&span, result.Output)
	s.send(span)
}

func errorType(result engine.Result) string {
	switch {
	case !result.IsError:
		return ""
	case result.Cancelled:
		return "cancelled"
	case result.Refused:
		return "refused"
	case result.Invalid:
		return "invalid_call"
	case result.Unknown:
		return "outcome_unknown"
	}
	return "tool_error"
}
