package anthropic

import (
	"context"
	"net/url"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/wire"
)

func TestAzureIsNotAskedForModels(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel() // Nothing can be dialled.
	service := wire.Service{BaseURL: &url.URL{Scheme: "https", Host: "shop.services.ai.azure.com", Path: "/"}}
	if _, err := New(service, "m", model.Settings{}, false).Models(ended); !exitcode.HasReason(err, "model_required") {
		t.Errorf("got %v", err)
	}
}

func TestAnAddressDecidesTheRouteAndTheKeysHeader(t *testing.T) {
	const plain, both, bearer = "k||", "k|k|", "||Bearer k"
	for _, c := range []struct{ host, path, root, auth string }{
		{"api.anthropic.com", "/", "/v1", plain},
		{"gateway.example", "/claude/v1", "/claude/v1", plain},
		{"shop.services.ai.azure.com", "/", "/anthropic/v1", both},
		{"Shop.Services.AI.Azure.com", "/anthropic", "/anthropic/v1", both},
		{"shop.services.ai.azure.com", "/anthropic/v1/messages", "/anthropic/v1", both},
		{"bedrock-mantle.us-east-1.api.aws", "/", "/anthropic/v1", bearer},
		{"bedrock-mantle.us-east-1.api.aws:443", "/anthropic", "/anthropic/v1", bearer},
		{"bedrock-runtime.eu-west-1.amazonaws.com", "/anthropic/v1", "/anthropic/v1", bearer},
		{"aws-external-anthropic.us-east-1.api.aws", "/", "/v1", plain},
		{"bedrock-mantle.us-east-1.api.aws.example", "/", "/v1", plain},
	} {
		base := &url.URL{Scheme: "https", Host: c.host, Path: c.path}
		header := headerFor(base, "k")
		auth := header.Get("X-Api-Key") + "|" + header.Get("Api-Key") + "|" + header.Get("Authorization")
		if root := apiRoot(base).Path; root != c.root || auth != c.auth {
			t.Errorf("%s: got %s and %s, want %s and %s", base, root, auth, c.root, c.auth)
		}
	}
}
