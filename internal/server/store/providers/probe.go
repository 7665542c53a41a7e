package providers

import (
	"context"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

const (
	probeLimit  = time.Minute
	probeTokens = 64
)

// Test tries a config. What the provider refuses is the verdict, not a failed request.
func (s Store) Test(ctx context.Context, who api.Principal, request api.ProviderTestRequest) (api.ProviderTest, error) {
	config, err := s.find(ctx, who, request.ProviderConfigRef)
	if err != nil {
		return api.ProviderTest{}, err
	}
	if config.ProviderID == openRouter && request.Model == "" {
		return api.ProviderTest{}, exitcode.New(exitcode.Validation, "model_required", "OpenRouter lists its models without a key, so only a reply tests one.").
			WithHint("Pass --model, with a name from fruxon llm-providers models openrouter.")
	}
	limited, cancel := context.WithTimeoutCause(ctx, probeLimit,
		exitcode.New(exitcode.Server, "timeout", "The provider did not answer within %s.", probeLimit).WithHint("Try again, or check the config's address.").AsRetryable())
	defer cancel()
	verdict := api.ProviderTest{Checked: "models"}
	if request.Model == "" {
		err = s.askForModels(limited, who, request.ProviderConfigRef)
	} else {
		verdict.Checked = "reply"
		err = s.askForReply(limited, who, request)
	}
	if verdict.Success = err == nil; !verdict.Success {
		if limited.Err() != nil {
			err = context.Cause(limited)
		}
		verdict.Failure = exitcode.From(err)
		verdict.Error = &verdict.Failure.Message
	}
	return verdict, ctx.Err()
}

func (s Store) askForModels(ctx context.Context, who api.Principal, ref api.ProviderConfigRef) error {
	target, err := s.resolve(ctx, who, ref)
	if err != nil {
		return err
	}
	endpoint, err := s.endpoint(ctx, who, target.info, target.config)
	if err != nil {
		return err
	}
	ids, err := provider.ListModels(ctx, target.info.ID, endpoint)
	if err == nil && len(ids) == 0 {
		return exitcode.New(exitcode.NotFound, "model_not_found", "The server at %s lists no models.", plain(endpoint.BaseURL)).
			WithHint("Check that this is the root of the API, or pass --model to ask for a reply instead.")
	}
	return target.explain(err)
}

func (s Store) askForReply(ctx context.Context, who api.Principal, request api.ProviderTestRequest) error {
	chosen := api.Provider{ProviderID: request.Provider, TenantConfigID: request.Config, Model: request.Model, Settings: model.Settings{MaxTokens: probeTokens}}
	opened, err := s.Open(ctx, who, chosen)
	if err == nil {
		_, err = opened.Model.Next(ctx, model.Request{Messages: []model.Message{model.UserText("Reply with OK.")}}, func(string) {})
	}
	return err
}
