package runner

import (
	"context"

	"fruxon/internal/api"
)

// integrationTools offers the functions of each named tool that is an
// integration of the workspace. A name that is none is left out of the result.
func (r *Runner) integrationTools(_ context.Context, _ api.Principal, _ api.Body, _ []string) (map[string]source, error) {
	return nil, nil
}
