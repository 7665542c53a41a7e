package toolbox

import (
	"context"
	"net/http"
	"os"
	"runtime"
	"strings"

	"fruxon/internal/exitcode"
)

// Source is where a variable's value would come from.
type Source string

const (
	FromKeychain    Source = "keychain"
	FromEnvironment Source = "environment"
	Unset           Source = "unset"
)

// Source goes by the catalog's record, and does not ask the keychain.
func (v Variable) Source() Source {
	switch {
	case v.Stored:
		return FromKeychain
	case v.environmentValue() != "":
		return FromEnvironment
	}
	return Unset
}

// HowToSet is the next step for a variable of the tool that has no value.
func (v Variable) HowToSet(tool string) string {
	store := "fruxon tools secret set " + tool + " " + v.Name + " --stdin"
	if v.FromEnvironment {
		return "Export " + v.Name + ", or pipe its value to: " + store
	}
	return "Pipe its value to: " + store
}

// environmentValue treats empty as unset, as CI systems expand a lost secret to "".
func (v Variable) environmentValue() string {
	if !v.FromEnvironment {
		return ""
	}
	return os.Getenv(v.Name)
}

// grant is all that a server gets from this machine.
type grant struct {
	env     []string // The declared variables come last.
	headers http.Header
}

// grant also teaches the declared values to secrets.
func (c *Catalog) grant(ctx context.Context, tool Definition, secrets *masker) (grant, error) {
	given := grant{headers: http.Header{}}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); isBasicVariable(name) {
			given.env = append(given.env, entry)
		}
	}
	var unset []string
	for _, variable := range tool.Env {
		value, shortest := variable.environmentValue(), shortestDeclaredSecret
		if variable.Stored || value == "" {
			stored, err := c.readSecret(ctx, tool, variable)
			if err != nil {
				return grant{}, err
			}
			if stored != "" {
				value, shortest = stored, shortestStoredSecret
			}
		}
		if value == "" {
			unset = append(unset, variable.Name)
		}
		secrets.learn(variable.Name, value, shortest)
		if _, token, hasScheme := strings.Cut(strings.TrimSpace(value), " "); hasScheme && variable.Header != "" {
			secrets.learn(variable.Name, token, shortest) // Servers quote it without its Bearer.
		}
		if variable.Header != "" {
			given.headers.Set(variable.Header, strings.TrimSpace(value))
		}
		given.env = append(given.env, variable.Name+"="+value)
	}
	if len(unset) > 0 {
		return grant{}, exitcode.New(exitcode.Auth, ReasonNeedsSecret, "The tool %s has no value for %s.", tool.Name, strings.Join(unset, ", ")).
			WithHint("%s", tool.variable(unset[0]).HowToSet(tool.Name)).WithDetails(unset)
	}
	return given, nil
}

// isBasicVariable is true of what programs need in order to run at all. Proxy
// settings are left out, as they often hold a password.
func isBasicVariable(name string) bool {
	if runtime.GOOS == "windows" {
		name = strings.ToUpper(name)
	}
	switch name {
	case "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS":
		return true
	case "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
		"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE":
		return runtime.GOOS == "windows"
	}
	return false
}

func isOwnVariable(name string) bool {
	return strings.HasPrefix(strings.ToUpper(name), "FRUXON_")
}

// isProviderKey is true of the variables that pay for model calls. Their values
// go only to the provider, so a tool that declares one needs a stored secret.
func isProviderKey(name string) bool {
	switch strings.ToUpper(name) {
	case "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENROUTER_API_KEY",
		"GEMINI_API_KEY", "GOOGLE_API_KEY", "DEEPSEEK_API_KEY", "OLLAMA_API_KEY":
		return true
	}
	return false
}

// isOwnCredential is true of the variables that hold this program's secrets.
func isOwnCredential(name string) bool {
	isSecret := strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_PASSWORD")
	return isProviderKey(name) || isOwnVariable(name) && isSecret
}
