package openai

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"fruxon/internal/model"
)

func checkTokens(t *testing.T, fields string, want model.Usage) {
	t.Helper()
	var reported usage
	if err := json.Unmarshal([]byte("{"+fields+"}"), &reported); err != nil {
		t.Fatal(err)
	}
	if got := reported.tokens(); got != want {
		t.Errorf("%s:\n got %+v\nwant %+v", fields, got, want)
	}
}

func tokens(input, output, cached, written, thinking int64) model.Usage {
	return model.Usage{InputTokens: input, OutputTokens: output, CachedTokens: cached, CacheWriteTokens: written, ThinkingTokens: thinking}
}

func TestTokenBuckets(t *testing.T) {
	const base = `"prompt_tokens":100,"completion_tokens":10,`
	for fields, want := range map[string]model.Usage{
		base + `"total_tokens":110,"reasoning_tokens":4`:                                       tokens(100, 10, 0, 0, 4),
		base + `"total_tokens":114,"reasoning_tokens":4`:                                       tokens(100, 14, 0, 0, 4),
		base + `"reasoning_tokens":40`:                                                         tokens(100, 50, 0, 0, 40),
		base + `"total_tokens":110,"reasoning_tokens":12`:                                      tokens(100, 10, 0, 0, 10),
		base + `"total_tokens":140,"cached_tokens":60`:                                         tokens(100, 40, 60, 0, 30),
		base + `"total_tokens":170,"cached_tokens":60`:                                         tokens(160, 10, 60, 0, 0),
		base + `"total_tokens":110,"cache_read_input_tokens":900`:                              tokens(1000, 10, 900, 0, 0),
		base + `"total_tokens":110,"cache_read_input_tokens":90`:                               tokens(100, 10, 90, 0, 0),
		base + `"prompt_tokens_details":{"cached_tokens":90},"cache_creation_input_tokens":50`: tokens(150, 10, 90, 50, 0),
		base + `"total_tokens":2147483647,"cached_tokens":-5,"reasoning_tokens":1e30`:          tokens(100, 10, 0, 0, 0),
		base + `"total_tokens":3,"cached_tokens":null`:                                         tokens(100, 10, 0, 0, 0),
		`"input_tokens":100,"output_tokens":10,"cache_read_input_tokens":20`:                   tokens(120, 10, 20, 0, 0),
		`"prompt_tokens":"100","completion_tokens":10.0`:                                       tokens(100, 10, 0, 0, 0),
		`"prompt_tokens":100,"completion_tokens":-1,"total_tokens":99`:                         {},
		`"total_tokens":110`: {},
	} {
		checkTokens(t, fields, want)
	}
}

func TestEveryWayOfCountingGivesTheSameTurn(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	some := func() int64 { return random.Int64N(2) * random.Int64N(100_000) }
	for range 2000 {
		fresh, read, written, said, thought := 1+some(), some(), some(), 1+some(), some()
		want := tokens(fresh+read+written, said+thought, read, written, thought)
		prompt := []int64{want.InputTokens, fresh + read, fresh}[random.IntN(3)]
		completion := []int64{want.OutputTokens, said}[random.IntN(2)]
		cache := []string{
			`"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}`, `"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d`,
		}[random.IntN(2)]
		fields := fmt.Sprintf(cache+`,"prompt_tokens":%d,"completion_tokens":%d,"completion_tokens_details":{"reasoning_tokens":%d}`,
			read, written, prompt, completion, thought)
		checkTokens(t, fmt.Sprintf(`%s,"total_tokens":%d`, fields, want.InputTokens+want.OutputTokens), want)

		// Without a true total some reports can be read in two ways, but no reading adds to what was reported.
		var reported usage
		if err := json.Unmarshal([]byte("{"+fields+"}"), &reported); err != nil {
			t.Fatal(err)
		}
		got := reported.tokens()
		if got.InputTokens < prompt || got.InputTokens > prompt+read+written || got.CachedTokens+got.CacheWriteTokens > got.InputTokens ||
			got.OutputTokens < completion || got.OutputTokens > want.OutputTokens || got.ThinkingTokens > got.OutputTokens {
			t.Errorf("%s gave %+v", fields, got)
		}
	}
}
