package providertest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// createdAt is the time of every answer, so that two runs send the same bytes.
const createdAt = 1767225600

// responseStream writes one answer of the Responses API.
type responseStream struct {
	out      io.Writer
	sequence int
	items    []string // Those that are done.
}

// writeResponse answers a request. As at OpenAI, ciphertext holds only for the
// key that it was made for, and a summary comes only when it is asked for.
func writeResponse(out io.Writer, reply Reply, number int) {
	var asked responsesRequest
	_ = json.Unmarshal(reply.request.Body, &asked) // The rules report a body that does not fit.
	stream := &responseStream{out: out}
	stream.event("created", `"response":%s`, stream.response(number, "in_progress", "null"))
	stream.event("in_progress", `"response":%s`, stream.response(number, "in_progress", "null"))
	if reply.Thinking != "" || isNewestGPT(asked.Model) && asked.Reasoning.Effort != "none" {
		id, summary := fmt.Sprintf("rs_%d", number), reply.Thinking
		if isNewestGPT(asked.Model) && asked.Reasoning.Summary == "" {
			summary = ""
		}
		stream.reasoning(id, summary, ciphertext(id, reply.request.Auth))
	}
	if reply.Text != "" {
		stream.message(fmt.Sprintf("msg_%d", number), reply)
	}
	if reply.Hang {
		return
	}
	for i, call := range reply.ToolCalls {
		stream.call(fmt.Sprintf("%d_%d", number, i+1), call)
	}
	u := reply.Usage
	usage := fmt.Sprintf(`{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},`+
		`"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":%d},"total_tokens":%d}`,
		u.InputTokens, u.CachedTokens, u.CacheWriteTokens, u.OutputTokens, u.ThinkingTokens, u.InputTokens+u.OutputTokens)
	stream.event("completed", `"response":%s`, stream.response(number, "completed", usage))
}

func ciphertext(itemID, auth string) string {
	return fmt.Sprintf("gAAAA%x", sha256.Sum256([]byte(itemID+" "+auth)))
}

func (s *responseStream) event(name, fields string, values ...any) {
	fmt.Fprintf(s.out, "event: response.%s\ndata: {\"type\":\"response.%s\",\"sequence_number\":%d,%s}\n\n",
		name, name, s.sequence, fmt.Sprintf(fields, values...))
	s.sequence++
}

// within writes an event of the item that is under way.
func (s *responseStream) within(id, name, fields string, values ...any) {
	s.event(name, `"item_id":%q,"output_index":%d,%s`, id, len(s.items), fmt.Sprintf(fields, values...))
}

func (s *responseStream) added(item string) {
	s.event("output_item.added", `"output_index":%d,"item":%s`, len(s.items), item)
}

func (s *responseStream) done(item string) {
	s.event("output_item.done", `"output_index":%d,"item":%s`, len(s.items), item)
	s.items = append(s.items, item)
}

func (s *responseStream) response(number int, status, usage string) string {
	return fmt.Sprintf(`{"id":"resp_%d","object":"response","created_at":%d,"status":%q,"model":%q,"error":null,"incomplete_details":null,`+
		`"output":[%s],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":%s}`,
		number, createdAt, status, Model, strings.Join(s.items, ","), usage)
}

func (s *responseStream) reasoning(id, summary, encrypted string) {
	const item = `{"id":%q,"type":"reasoning","summary":[%s],"encrypted_content":%q}`
	s.added(fmt.Sprintf(item, id, "", encrypted[:len(encrypted)/2]))
	var part string
	if summary != "" {
		part = `{"type":"summary_text","text":` + quote(summary) + `}`
		s.within(id, "reasoning_summary_part.added", `"summary_index":0,"part":{"type":"summary_text","text":""}`)
		s.within(id, "reasoning_summary_text.delta", `"summary_index":0,"delta":%s`, quote(summary))
		s.within(id, "reasoning_summary_text.done", `"summary_index":0,"text":%s`, quote(summary))
		s.within(id, "reasoning_summary_part.done", `"summary_index":0,"part":%s`, part)
	}
	s.done(fmt.Sprintf(item, id, part, encrypted))
}

func (s *responseStream) message(id string, reply Reply) {
	const item = `{"id":%q,"type":"message","role":"assistant","status":%q,"phase":%q,"content":[%s]}`
	const part = `{"type":"output_text","annotations":[],"logprobs":[],"text":%s}`
	phase := "final_answer"
	if len(reply.ToolCalls) > 0 {
		phase = "commentary"
	}
	s.added(fmt.Sprintf(item, id, "in_progress", phase, ""))
	s.within(id, "content_part.added", `"content_index":0,"part":`+part, `""`)
	reply.eachDelta(func(text string, times int) {
		for range times {
			s.within(id, "output_text.delta", `"content_index":0,"logprobs":[],"delta":%s`, quote(text))
		}
	})
	if reply.Hang {
		return
	}
	whole := quote(strings.Repeat(reply.Text, max(reply.Repeat, 1)))
	s.within(id, "output_text.done", `"content_index":0,"logprobs":[],"text":%s`, whole)
	s.within(id, "content_part.done", `"content_index":0,"part":`+part, whole)
	s.done(fmt.Sprintf(item, id, "completed", phase, fmt.Sprintf(part, whole)))
}

func (s *responseStream) call(suffix string, call ToolCall) {
	const item = `{"id":%q,"type":"function_call","call_id":"call_%s","status":%q,"name":%s,"arguments":%s}`
	id, arguments := "fc_"+suffix, quote(cmp.Or(string(call.Arguments), "{}"))
	s.added(fmt.Sprintf(item, id, suffix, "in_progress", quote(call.Name), `""`))
	for _, half := range call.halves() {
		s.within(id, "function_call_arguments.delta", `"delta":%s`, quote(half))
	}
	s.within(id, "function_call_arguments.done", `"name":%s,"arguments":%s`, quote(call.Name), arguments)
	s.done(fmt.Sprintf(item, id, suffix, "completed", quote(call.Name), arguments))
}
