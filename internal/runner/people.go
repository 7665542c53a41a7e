package runner

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/engine"
)

// network is whom a run can reach.
type network struct {
	prompt string        // The roster and contacts, for the system prompt.
	tools  []engine.Tool // notify, if there is a contact.
	// route picks a question's advisor, and is nil if the agent has none. Not
	// finding one is a not-found or validation error, which the model is shown.
	route func(context.Context, question) (api.Consult, error)
}

func (r *run) openNetwork(_ context.Context) (network, error) { return network{}, nil }

// speakerOf finds a participant who may talk to an agent, by id or name. For "" and api.Tester it is the zero speaker.
func (r *Runner) speakerOf(_ context.Context, _ api.Principal, _, _ string) (speaker, error) {
	return speaker{}, nil
}

// announce tells the person whom a new gate is for, if they have an address. The run has already paused.
func (r *run) announce(_ context.Context, _ api.Gate) {}
