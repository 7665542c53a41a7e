package runner

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
)

// triggerInput maps a payload to the parameters of an agent that the trigger is bound to. The values are never nil.
func (r *Runner) triggerInput(_ context.Context, _ api.Principal, trigger, _ string, _ api.Body, _ json.RawMessage) (api.Values, *api.RecordTrigger, error) {
	return api.Values{}, &api.RecordTrigger{ID: trigger}, nil
}
