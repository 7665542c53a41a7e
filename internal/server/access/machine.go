package access

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/allowances"
)

// WithheldTools says, by name, which of these catalog tools the operator keeps from the caller's workspace, its admins included.
func (d Door) WithheldTools(ctx context.Context, who api.Principal, tools []string) (map[string]*exitcode.Error, error) {
	names, err := d.Stores.Allowances.Withheld(ctx, who.Workspace, allowances.Tool, tools...)
	refusals := map[string]*exitcode.Error{}
	for _, name := range names {
		refusals[name] = allowances.Refusal(who.Workspace, allowances.Tool, name)
	}
	return refusals, err
}
