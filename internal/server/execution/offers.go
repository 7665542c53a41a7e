package execution

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store"
)

// Offer is a deployed agent that responds to the caller.
type Offer struct {
	api.Agent
	Body    api.Body
	version store.Version
}

// Offer fails for an agent that Offers would leave out.
func (s Service) Offer(ctx context.Context, who api.Principal, id string) (offer Offer, err error) {
	if offer.Agent, err = s.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: id}); err != nil {
		return offer, err
	}
	if err := s.Door.MayRun(ctx, who, id); err != nil {
		return offer, err
	}
	if offer.version, err = s.Stores.Deployed(ctx, who, id); err != nil {
		return offer, err
	}
	offer.Body, err = api.ParseBody(offer.version.Body)
	return offer, err
}

// Offers lists the agents that the caller may run as production.
func (s Service) Offers(ctx context.Context, who api.Principal) (offers []Offer, err error) {
	query := api.AgentQuery{Paging: api.Paging{PageSize: api.MaxPageSize}}
	for {
		page, err := s.Stores.Agents.List(ctx, who, query)
		if err != nil {
			return nil, err
		}
		for _, agent := range page.Items {
			offer, err := s.Offer(ctx, who, agent.ID)
			switch {
			case err == nil:
				offers = append(offers, offer)
			case !exitcode.Is(err, exitcode.Auth) && !exitcode.Is(err, exitcode.NotFound) && !exitcode.Is(err, exitcode.Validation):
				return nil, err
			}
		}
		if query.PageToken = page.NextPageToken; query.PageToken == "" {
			return offers, nil
		}
	}
}
