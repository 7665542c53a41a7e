package store

import (
	"context"

	"fruxon/internal/api"
)

// DeleteAgent removes an agent, all that belongs to it, and the attachments that only its runs had.
func (s *All) DeleteAgent(ctx context.Context, who api.Principal, ref api.AgentRef) (api.None, error) {
	if _, err := s.Agents.Delete(ctx, who, ref); err != nil {
		return api.None{}, err
	}
	return api.None{}, s.Attachments.Sweep(ctx, who.Workspace)
}
