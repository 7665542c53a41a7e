package prompt

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
)

// SecretLabel is what is shown in place of a secret parameter's value.
func SecretLabel(name string) string { return "[secret " + name + "]" }

// Secrets lists the values of a body's secret parameters.
func Secrets(body api.Body, values api.Values) []redact.Secret {
	var secrets []redact.Secret
	for _, parameter := range body.ParametersMetadata {
		if value := values[parameter.Name]; parameter.Secret && value != nil {
			secrets = append(secrets, redact.Secret{Label: SecretLabel(parameter.Name), Value: jsontext.Text(value)})
		}
	}
	return secrets
}

// HideSecrets replaces each secret parameter whole, however short it is.
func HideSecrets(body api.Body, values api.Values) api.Values {
	shown := api.Values{}
	for _, parameter := range body.ParametersMetadata {
		if value := values[parameter.Name]; value != nil && parameter.Secret {
			shown[parameter.Name] = jsontext.Of(SecretLabel(parameter.Name))
		} else if value != nil {
			shown[parameter.Name] = value
		}
	}
	return shown
}

// IsLabel reports whether a parameter was given its label in place of a value.
func IsLabel(name string, values api.Values) bool {
	return jsontext.Text(values[name]) == SecretLabel(name)
}

// HoldsLabel reports whether filled text has a label where a secret's value was meant, because only that was given.
func HoldsLabel(text string, values api.Values) bool {
	for name := range values {
		if IsLabel(name, values) && strings.Contains(text, SecretLabel(name)) {
			return true
		}
	}
	return false
}
