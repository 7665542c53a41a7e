package provider

import (
	"net/http"
	"net/url"
	"strings"

	"fruxon/internal/model/provider/wire"
)

// vendorRoot turns what people paste for OpenAI or Azure into the root of the
// API, and leaves any other address alone. An Azure address may name a
// deployment, which that root takes as the model.
func vendorRoot(address *url.URL) (root *url.URL, deployment string) {
	changed := *address
	switch {
	case wire.AtOpenAI(address):
		changed.Path, changed.RawPath = "/v1", ""
	case wire.AtAzureOpenAI(address):
		_, named, _ := strings.Cut(address.Path, "/deployments/")
		deployment, _, _ = strings.Cut(named, "/")
		query := address.Query()
		query.Del("api-version") // The v1 routes refuse a dated version.
		changed.Path, changed.RawPath, changed.RawQuery = "/openai/v1", "", query.Encode()
	}
	return &changed, deployment
}

// keyHeader carries a key to a server of OpenAI's kind. Azure has a header of
// its own for keys, and takes only an Entra ID token, which is a JWT, as a bearer.
func keyHeader(address *url.URL, key string) http.Header {
	isToken := strings.HasPrefix(key, "eyJ") && strings.Count(key, ".") == 2
	switch {
	case key == "":
		return http.Header{}
	case wire.AtAzureOpenAI(address) && !isToken:
		return http.Header{"Api-Key": {key}}
	}
	return http.Header{"Authorization": {"Bearer " + key}}
}
