package catalog

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"fruxon/internal/base/otlp"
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
	if v.readsEnvironment() {
		return "Export " + v.Name + ", or pipe its value to: " + store
	}
	return "Pipe its value to: " + store
}

// readsEnvironment does not go by the record alone, which an older release may have written.
func (v Variable) readsEnvironment() bool { return v.FromEnvironment && !isWithheld(v.Name) }

// environmentValue treats empty as unset, as CI systems expand a lost secret to "".
func (v Variable) environmentValue() string {
	if !v.readsEnvironment() {
		return ""
	}
	return os.Getenv(v.Name)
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

// isWithheld is true of the variables whose values go only to a provider, or to the collector of spans.
func isWithheld(name string) bool { return isProviderKey(name) || otlp.IsHeadersVariable(name) }

// isOwnCredential is true of the variables that hold this program's secrets.
func isOwnCredential(name string) bool {
	isSecret := strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_PASSWORD")
	return isWithheld(name) || isOwnVariable(name) && isSecret
}

// EnvironmentWithoutOurs is the user's environment, less fruxon's variables, the model providers' keys and the collector's headers.
// It is for a package manager, whose registry settings may name any of the rest.
func EnvironmentWithoutOurs() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return isOwnVariable(name) || isWithheld(name)
	})
}
