package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

// server is a model with a window, on any provider's wire.
type server struct {
	random     *rand.Rand
	window     int
	density    float64 // Bytes of a request for each token.
	overflow   string  // Its refusal, with places for the tokens sent and the window.
	callsLeft  int
	calls      int
	refusals   int
	summaries  int
	violations []string
}

func (s *server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // A short body fails the stand-in's own check.
	request.Body = io.NopCloser(bytes.NewReader(body))
	tokens := int(float64(len(body)) / s.density)
	if tokens > s.window {
		s.refusals++
		words := strings.NewReplacer("SENT", strconv.Itoa(tokens), "WINDOW", strconv.Itoa(s.window)).Replace(s.overflow)
		http.Error(w, `{"error":{"type":"invalid_request_error","message":"`+words+`"}}`, http.StatusBadRequest)
		return
	}
	reply := providertest.Reply{Text: filler(s.random, 1+s.random.IntN(s.window/8)), Usage: model.Usage{InputTokens: int64(tokens), OutputTokens: 1}}
	if bytes.Contains(body, []byte("You keep notes")) {
		s.summaries++
		reply.Status = []int{0, 0, 0, http.StatusBadRequest}[s.random.IntN(4)]
	} else {
		for range min(s.callsLeft, 1+s.random.IntN(3)) {
			s.callsLeft, s.calls = s.callsLeft-1, s.calls+1
			reply.ToolCalls = append(reply.ToolCalls, providertest.ToolCall{Name: "shop__fetch", Arguments: fmt.Appendf(nil, `{"n":%d}`, s.calls)})
		}
	}
	standIn := providertest.New(reply)
	standIn.ServeHTTP(w, request)
	if refused := standIn.Requests()[0].Refused; refused != "" {
		s.violations = append(s.violations, refused)
	}
}

// filler is about that many bytes of prose, log or Japanese.
func filler(random *rand.Rand, size int) string {
	piece := []string{"the order has shipped ", "2026-12-01T10:00:07Z [warn] id=4711\n", "注文は発送されました。"}[random.IntN(3)]
	return strings.Repeat(piece, size/len(piece)+1)
}

// kept is a journal that keeps only what survives its storage format.
type kept struct{ engine.Earlier }

func (k *kept) Append(_ context.Context, entry engine.Entry) error {
	k.Entries = append(k.Entries, engine.Entry{})
	return json.Unmarshal(jsontext.Of(entry), &k.Entries[len(k.Entries)-1])
}

func (*kept) Text(string)                             {}
func (*kept) Retrying(*exitcode.Error, time.Duration) {}

// watched keeps the requests for the conversation's own turns that a model answered.
type watched struct {
	model.Model
	answered []model.Request
}

func (w *watched) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	turn, err := w.Model.Next(ctx, request, onText)
	if err == nil && !strings.HasPrefix(request.System, "You keep notes") {
		w.answered = append(w.answered, request)
	}
	return turn, err
}

func TestEveryConversationFitsItsWindow(t *testing.T) {
	wires := map[string]provider.Config{
		"chat":      {ID: "openai", Model: "fake-model"},
		"responses": {ID: "openai", Model: "gpt-6.3-astra", Settings: model.Settings{API: model.ResponsesAPI}},
		"messages":  {ID: "anthropic", Model: "claude-opus-5-6"},
	}
	for name, config := range wires {
		seen := map[engine.ShorteningKind]bool{}
		for seed := range uint64(12) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) { converse(t, config, seed, seen) })
		}
		if len(seen) != 4 {
			t.Errorf("%s: the conversations needed only %v", name, seen)
		}
	}
}

// converse holds a random session. With an even seed the window is known, and otherwise only refusals tell of it.
func converse(t *testing.T, config provider.Config, seed uint64, seen map[engine.ShorteningKind]bool) {
	random := rand.New(rand.NewPCG(seed, 1))
	known := seed%2 == 0
	fake := &server{random: random, window: 2000 + random.IntN(6000), density: 4, overflow: []string{
		"prompt is too long: SENT tokens > WINDOW maximum",
		"This model's maximum context length is WINDOW tokens. However, your messages resulted in SENT tokens.",
		"Your input exceeds the context window of this model.",
	}[random.IntN(3)]}
	chosen := engine.Model{Choice: engine.Choice{Provider: config.ID, Model: config.Model}, Price: func(model.Turn) model.Cost { return model.Cost{} }}
	if known {
		chosen.Window = int64(fake.window)
	} else {
		fake.density = 2 + 3*random.Float64()
	}
	listening := httptest.NewServer(fake)
	defer listening.Close()
	config.Endpoint = provider.Endpoint{BaseURL: listening.URL + "/v1", APIKey: "test-key"}
	results := map[string]string{}
	for n := range 100 {
		results[fmt.Sprintf(`{"n":%d}`, n)] = filler(random, random.IntN(fake.window<<random.IntN(6)))
	}
	fetch := engine.Tool{Function: engine.Function{Tool: "shop", Name: "fetch"}, InputSchema: json.RawMessage(`{"type":"object"}`)}
	fetch.Call = func(_ context.Context, arguments json.RawMessage) engine.Output {
		return engine.Output{Text: results[string(arguments)]}
	}

	var history []engine.Earlier
	for number := range 6 {
		client, err := provider.New(config)
		if err != nil {
			t.Fatal(err)
		}
		sent, run := &watched{Model: client}, &kept{engine.Earlier{ID: fmt.Sprint("run", number)}}
		chosen.Client, fake.callsLeft = sent, random.IntN(12)
		task := fmt.Sprint("Task ", number, ": ", filler(random, random.IntN(fake.window/2)))
		loop := &engine.Loop{
			ID: run.ID, Models: []engine.Model{chosen}, Tools: []engine.Tool{fetch}, Journal: run, Sink: run, MaxToolLoops: 20,
			Prompt: engine.Prompt{System: "Be kind.", User: task}, History: stillShown(history),
			Context: engine.Context{Strategy: []engine.Strategy{"", engine.Trim}[seed/2%2]},
		}
		if _, err := loop.Run(t.Context(), nil); err != nil {
			t.Fatalf("run %d: %v", number, err)
		}
		// The whole journals give what the model was sent, although the run read only some of them.
		for i, derived := range engine.Requests(history, run.Earlier) {
			checkRequest(t, sent.answered[i], derived.Request, task)
		}
		for _, entry := range run.Entries {
			if entry.Shortening != nil {
				seen[entry.Shortening.Kind] = true
			}
		}
		history = append(history, run.Earlier)
	}
	for n := 1; n <= fake.calls; n++ {
		if text, _ := engine.FindResult(history, fmt.Sprint("r", n)); text != results[fmt.Sprintf(`{"n":%d}`, n)] {
			t.Errorf("the handle r%d does not give its whole result", n)
		}
	}
	if known && fake.refusals > 0 || fake.refusals > 12 || fake.violations != nil {
		t.Errorf("%d requests did not fit, and these broke a rule: %q", fake.refusals, fake.violations)
	}
}

// stillShown leaves out the runs that a server would not read.
func stillShown(history []engine.Earlier) []engine.Earlier {
	for _, run := range slices.Backward(history) {
		if from, drops := engine.KeepsFrom(run.Entries); drops {
			return history[slices.IndexFunc(history, func(other engine.Earlier) bool { return other.ID == from }):]
		}
	}
	return history
}

func checkRequest(t *testing.T, sent, derived model.Request, task string) {
	t.Helper()
	if !jsontext.Equal(jsontext.Of(sent.Messages), jsontext.Of(derived.Messages)) {
		t.Fatalf("the model was sent\n%s\nand the journal gives\n%s", jsontext.Of(sent.Messages), jsontext.Of(derived.Messages))
	}
	hasTask := slices.ContainsFunc(sent.Messages, func(message model.Message) bool { return strings.HasSuffix(message.Text(), task) })
	if !hasTask || !sent.Messages[0].FromUser() {
		t.Fatal("the request lacks its task, or does not begin with the user")
	}
	var open []model.ToolCall
	for _, message := range sent.Messages {
		if !slices.EqualFunc(open, message.Results, func(call model.ToolCall, result model.ToolResult) bool { return call.ID == result.CallID }) {
			t.Fatalf("the calls %v are followed by %d results", open, len(message.Results))
		}
		open = nil
		if message.Turn != nil {
			open = message.Turn.ToolCalls
		}
	}
}
