package anthropic

import (
	"net/http"
	"net/url"
	"path"
	"strings"
)

const apiVersion = "2023-06-01"

// platform is who serves the Messages API at an address.
type platform string

const (
	direct  platform = "" // Anthropic, or a gateway that imitates it.
	azure   platform = "Azure"
	bedrock platform = "Bedrock"
)

func platformOf(base *url.URL) platform {
	host := strings.TrimSuffix(strings.ToLower(base.Hostname()), ".")
	onAWS := strings.HasSuffix(host, ".api.aws") || strings.HasSuffix(host, ".amazonaws.com")
	switch {
	case onAWS && (strings.Contains("."+host, ".bedrock-mantle") || strings.Contains("."+host, ".bedrock-runtime")):
		return bedrock
	case strings.HasSuffix(host, ".ai.azure.com"), strings.HasSuffix(host, ".openai.azure.com"),
		strings.HasSuffix(host, ".cognitiveservices.azure.com"):
		return azure
	}
	return direct
}

// apiRoot ends in /v1. People write an address with and without that, and Azure's portal shows the whole route.
func apiRoot(base *url.URL) *url.URL {
	if strings.HasSuffix(base.Path, "/v1/messages") {
		return base.JoinPath("..")
	}
	if platformOf(base) != direct && strings.Trim(base.Path, "/") == "" {
		base = base.JoinPath("anthropic")
	}
	if path.Base(base.Path) != "v1" {
		base = base.JoinPath("v1")
	}
	return base
}

func headerFor(base *url.URL, key string) http.Header {
	header := http.Header{"Anthropic-Version": {apiVersion}}
	switch platformOf(base) {
	case bedrock:
		header.Set("Authorization", "Bearer "+key)
	case azure:
		header.Set("Api-Key", key)
		header.Set("X-Api-Key", key)
	case direct:
		header.Set("X-Api-Key", key)
	}
	return header
}
