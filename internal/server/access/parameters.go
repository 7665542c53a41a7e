package access

import (
	"context"

	"fruxon/internal/api"
)

// RunParameters tells whoever may run an agent what its deployed revision takes.
// The defaults are left out, as they are part of a body that the caller may not be allowed to read.
func (d Door) RunParameters(ctx context.Context, who api.Principal, ref api.AgentRef) (api.Parameters, error) {
	if err := d.MayRun(ctx, who, ref.Agent); err != nil {
		return api.Parameters{}, err
	}
	version, err := d.Stores.Deployed(ctx, who, ref.Agent)
	if err != nil {
		return api.Parameters{}, err
	}
	body, err := api.ParseBody(version.Body)
	listed := body.Parameters()
	for i := range listed.Metadata {
		listed.Metadata[i].DefaultValue = nil
	}
	return listed, err
}
