package lint

import (
	"fmt"
	"slices"

	"fruxon/internal/api"
)

func (r *Report) checkContext(definition api.Definition) {
	const at = "/definition/context"
	context := definition.Context
	r.checkSize(context.MaxTokens, at+"/maxTokens")
	r.checkSize(context.MaxResultTokens, at+"/maxResultTokens")
	for i, binding := range definition.Tools {
		r.checkSize(binding.MaxResultTokens, fmt.Sprintf("/definition/tools/%d/maxResultTokens", i))
	}
	if !slices.Contains([]string{"", "summarize", "trim", "none"}, context.Strategy) {
		r.Fail("invalid_value", at+"/strategy", fmt.Sprintf("%q is not a strategy.", context.Strategy), "Write summarize, trim or none.")
	}
}

func (r *Report) checkSize(tokens int64, pointer string) {
	if tokens < 0 {
		r.Fail("invalid_value", pointer, "A number of tokens cannot be negative.", "Give 1 or more, or leave it out.")
	}
}
