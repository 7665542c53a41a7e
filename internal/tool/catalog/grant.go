package catalog

import (
	"context"
	"net/http"
	"os"
	"strings"

	"fruxon/internal/base/otlp"
	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
)

// Masking a short value would garble ordinary text, so the less sure it is
// that a value is secret, the longer it must be.
const (
	shortestStoredSecret   = redact.Shortest
	shortestDeclaredSecret = 6  // A declared variable may be a setting, such as "true".
	shortestOwnCredential  = 12 // Local model servers take a placeholder, such as "ollama".
)

// Grant is all that a tool gets from this machine.
type Grant struct {
	Env     []string // The declared variables come last.
	Headers http.Header
	Home    string          // $FRUXON_HOME, which a confined tool is kept out of.
	Secrets []redact.Secret // What to mask in all that the tool says.
}

// Grant reads the values that a tool declares. If it fails, the result holds only the Secrets that it read.
func (c *Catalog) Grant(ctx context.Context, tool Definition) (Grant, error) {
	if err := tool.CheckFile(); err != nil {
		return Grant{}, err
	}
	if err := tool.CheckConfinement(); err != nil {
		return Grant{}, err
	}
	given := Grant{Home: c.Home(), Headers: http.Header{}}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); isBasicVariable(name) {
			given.Env = append(given.Env, entry)
		}
	}
	var unset []string
	for _, variable := range tool.Env {
		value, shortest := variable.environmentValue(), shortestDeclaredSecret
		if variable.Stored || value == "" {
			stored, err := c.readSecret(ctx, tool, variable)
			if err != nil {
				return Grant{Secrets: given.Secrets}, err
			}
			if stored != "" {
				value, shortest = stored, shortestStoredSecret
			}
		}
		if value == "" {
			unset = append(unset, variable.Name)
		}
		given.Secrets = appendSecret(given.Secrets, variable.Name, value, shortest)
		if _, token, hasScheme := strings.Cut(strings.TrimSpace(value), " "); hasScheme && variable.Header != "" {
			given.Secrets = appendSecret(given.Secrets, variable.Name, token, shortest) // Servers quote it without its Bearer.
		}
		if variable.Header != "" {
			given.Headers.Set(variable.Header, strings.TrimSpace(value))
		}
		given.Env = append(given.Env, variable.Name+"="+value)
	}
	if len(unset) > 0 {
		return Grant{Secrets: given.Secrets}, exitcode.New(exitcode.Auth, ReasonNeedsSecret, "The tool %s has no value for %s.",
			tool.Name, strings.Join(unset, ", ")).
			WithHint("%s", tool.variable(unset[0]).HowToSet(tool.Name)).WithDetails(unset)
	}
	return given, nil
}

// OwnSecrets are this program's keys, which a tool may come across in a file.
func OwnSecrets() (secrets []redact.Secret) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if isOwnCredential(name) {
			secrets = appendSecret(secrets, name, value, shortestOwnCredential)
		}
		if otlp.IsHeadersVariable(name) {
			for _, header := range otlp.HeaderValues(value) {
				secrets = appendSecret(secrets, name, header, shortestOwnCredential)
			}
		}
	}
	return secrets
}

func appendSecret(secrets []redact.Secret, name, value string, shortest int) []redact.Secret {
	label, trimmed := "[secret "+name+"]", strings.TrimSpace(value)
	if len(trimmed) < shortest {
		return secrets
	}
	if trimmed != value { // The space around a value changes its base64.
		for _, encoded := range redact.Base64(value) {
			secrets = append(secrets, redact.Secret{Label: label, Value: encoded})
		}
	}
	return append(secrets, redact.Secret{Label: label, Value: trimmed})
}
