package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/redact"
)

// Credential is a secret, and the one origin that may receive it.
type Credential struct {
	Method api.AuthMethod
	Value  string
	Origin string
}

func (c *Credential) sign(request *http.Request) error {
	if c == nil {
		return nil
	}
	if origin := originOf(request.URL); origin != c.Origin {
		return fmt.Errorf("the config's credential is bound to %s, and this tool calls %s", c.Origin, origin)
	}
	settings := c.Method.AuthSettings
	value := settings.ValuePrefix + c.Value
	switch place := settings.Parameters; {
	case c.Method.Type == api.BearerAuth:
		request.Header.Set(cmp.Or(place.HeaderName, "Authorization"), cmp.Or(settings.Scheme, "Bearer")+" "+value)
	case place.QueryName != "":
		query := request.URL.Query()
		query.Set(place.QueryName, value)
		request.URL.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	default:
		request.Header.Set(place.HeaderName, strings.TrimSpace(settings.Scheme+" "+value))
	}
	return nil
}

// SecretArguments are the values of one call's secret parameters.
func SecretArguments(parameters []api.Parameter, given Values) []redact.Secret {
	var secrets []redact.Secret
	values := Pick(parameters, given)
	for _, parameter := range parameters {
		if parameter.Secret {
			secrets = append(secrets, redact.Secret{Label: "[secret " + parameter.Name + "]", Value: values.text(parameter.Name)})
		}
	}
	return secrets
}

// masker hides the credential and the secret parameters of one call.
func (t Tool) masker(via Connection, given Values) *redact.Masker {
	secrets := SecretArguments(t.ParametersMetadata, given)
	if via.Credential != nil {
		secrets = append(secrets, redact.Secret{Label: "[secret of " + t.IntegrationID + "]", Value: via.Credential.Value})
	}
	return redact.New(secrets...)
}
