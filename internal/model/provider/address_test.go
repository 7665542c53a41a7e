package provider

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

func TestWhatAnAddressDecides(t *testing.T) {
	const azure = "https://r.openai.azure.com/openai/v1 responses map[Api-Key:[k]]"
	const bearer = " map[Authorization:[Bearer k]]"
	for pasted, want := range map[string]string{
		"https://api.openai.com":                                                                "https://api.openai.com/v1 responses" + bearer,
		"https://EU.api.openai.com:443/v1/responses":                                            "https://EU.api.openai.com:443/v1 responses" + bearer,
		"https://r.openai.azure.com/":                                                           azure,
		"https://r.openai.azure.com/openai":                                                     azure,
		"https://r.openai.azure.com/openai/v1/":                                                 azure,
		"https://r.services.ai.azure.com/api/projects/p":                                        "https://r.services.ai.azure.com/openai/v1 responses map[Api-Key:[k]]",
		"https://r.cognitiveservices.azure.com/openai/responses?api-version=2025-04-01-preview": strings.Replace(azure, "openai.", "cognitiveservices.", 1),
		"https://r.openai.azure.com/openai/deployments/prod/chat/completions?api-version=1":     azure + " prod",

		"http://localhost:8080/v1?api-version=1": "http://localhost:8080/v1?api-version=1 chat" + bearer,
		"https://api.openai.com.example.com/x":   "https://api.openai.com.example.com/x chat" + bearer,
		"https://example.com/r.openai.azure.com": "https://example.com/r.openai.azure.com chat" + bearer,
	} {
		address, err := url.Parse(pasted)
		if err != nil {
			t.Fatal(err)
		}
		root, deployment := vendorRoot(address)
		if got := strings.TrimSpace(fmt.Sprintln(root, FirstAPI("", root), keyHeader(root, "k"), deployment)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", pasted, got, want)
		}
		for _, chosen := range []model.API{model.ChatAPI, model.ResponsesAPI} {
			if got := FirstAPI(chosen, root); got != chosen {
				t.Errorf("%s: chose %s, got %s", pasted, chosen, got)
			}
		}
	}
}

func TestAzureTakesATokenAsABearerAndNeedsAKey(t *testing.T) {
	address := &url.URL{Scheme: "https", Host: "r.openai.azure.com"}
	if got := fmt.Sprint(keyHeader(address, "eyJa.b.c")); got != "map[Authorization:[Bearer eyJa.b.c]]" {
		t.Errorf("got %s", got)
	}
	info, _ := Lookup(openAIID)
	if _, err := info.service(Endpoint{BaseURL: address.String()}); !exitcode.HasReason(err, "provider_auth") {
		t.Errorf("got %v", err)
	}
}
