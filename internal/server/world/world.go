// Package world settles whether a run is live, in a sandbox or a replay. Nothing else asks which it is.
package world

import (
	"context"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/providers"
	"fruxon/internal/server/toolset"
)

// Worlds makes the world of each run.
type Worlds struct {
	Providers providers.Store
	Kinds     toolset.Kinds
}

// world implements runner.World. A sandbox changes parts of the live one, and a replay parts of a sandbox.
type world struct {
	kinds       toolset.Kinds
	traits      runner.Traits
	stage       toolset.Stage
	models      func(ctx context.Context, run *runner.Run, warn func(api.StatusEvent)) ([]engine.Model, error)
	announces   bool
	open        func(ctx context.Context, who api.Principal, chosen api.Provider, rank int) (engine.Model, error)
	shortenings func(turn int) []engine.Shortening // Set if they are a recording's.
}

// Of returns the world that an input asks for.
func (w Worlds) Of(input saved.Input) runner.World {
	if input.Sandbox != nil {
		w.Kinds = w.Kinds.HeldFor(input.Sandbox.ID)
	} else {
		w.Kinds = w.Kinds.Reusing()
	}
	made := &world{
		kinds: w.Kinds, traits: runner.Traits{ReachesTools: true}, stage: w.Kinds.Live(),
		models: w.liveModels, open: w.open, announces: true,
	}
	if input.Sandbox == nil {
		return made
	}
	if replay := input.Overrides.Replay; replay != nil {
		made.freeze(*replay)
	}
	made.contain(*input.Sandbox, input.Overrides)
	return made
}

func (w *world) Traits() runner.Traits { return w.traits }

func (w *world) Models(ctx context.Context, run *runner.Run, warn func(api.StatusEvent)) ([]engine.Model, error) {
	return w.models(ctx, run, warn)
}

func (w *world) Tools(ctx context.Context, run *runner.Run) (*runner.Toolset, error) {
	return w.kinds.Assemble(ctx, run, w.stage)
}

func (w *world) Announce(ctx context.Context, run *runner.Run, gate api.Gate) {
	if w.announces {
		w.kinds.Announce(ctx, run, gate)
	}
}

// liveModels fails if the agent's own model cannot be had. A fallback that
// cannot is a warning, so that it is known before the outage that needs it.
func (w Worlds) liveModels(ctx context.Context, run *runner.Run, warn func(api.StatusEvent)) ([]engine.Model, error) {
	var models []engine.Model
	for rank, chosen := range run.Body.Definition.Provider.WithFallbacks(provider.Takes) {
		opened, err := w.open(ctx, run.Who, chosen, rank)
		if err != nil && rank == 0 {
			return nil, err
		}
		if err != nil {
			cause := exitcode.From(err)
			message := fmt.Sprintf("The fallback %s cannot take over: %s", opened, cause.Message)
			warn(api.StatusEvent{Status: "warning", Reason: "fallback_unavailable", Message: message, Hint: cause.Hint})
			continue
		}
		models = append(models, opened)
	}
	return models, nil
}

// open returns a model that has its name even if it cannot be had.
func (w Worlds) open(ctx context.Context, who api.Principal, chosen api.Provider, rank int) (engine.Model, error) {
	opened, err := w.Providers.Open(ctx, who, chosen)
	return engine.Model{
		Choice: engine.Choice{Rank: rank, Provider: chosen.ProviderID, Model: chosen.Model},
		Client: opened.Model, Priced: opened.Priced, Price: opened.Cost, Window: opened.Window, Scripted: chosen.ProviderID == api.ScriptedProvider,
		MaxTokens: chosen.MaxTokens,
	}, err
}
