package embedded

import (
	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/stack"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner/saved"
)

// warm has encoding/json study the types that most commands use, in the order of their use.
// That takes a tenth of a short command, and an idle core can do it while the database opens.
func warm() {
	stack.Reserve()
	jsontext.Of(struct {
		Agent   *api.Agent
		Draft   *api.Draft
		Body    *api.Body
		Request *api.RunRequest
		Input   *saved.Input
		Entry   *engine.Entry
		Result  *api.RunResult
	}{})
}
