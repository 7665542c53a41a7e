package allowances

import (
	"strings"

	"fruxon/internal/base/lazy"
	"fruxon/internal/exitcode"
)

var (
	variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)
	toolName     = lazy.Regexp(`^[[:graph:]]{1,200}$`)
	// ownVariable matches those of fruxon, its database and its process, and addresses, which may hold a password. Windows ignores case.
	ownVariable = lazy.Regexp(`(?i)^(FRUXON_.*|PG.*|POSTGRES.*|DATABASE_.*|DB_.*|OTEL_.*|SSL_CERT_.*|SSH_.*|DBUS_.*|XDG_.*|` +
		`.*_DATABASE_URL|.*_BASE_URL|(HTTPS?|ALL|NO)_PROXY|HOME|PATH|PWD|USER|HOSTNAME)$`)
)

// CheckVariable refuses a name that no workspace may be allowed. It does not quote a bad one, as a key is easily pasted in its place.
func CheckVariable(name string) error {
	if !variableName().MatchString(name) {
		return exitcode.New(exitcode.Validation, "invalid_key_env", "The key's variable is not a name of letters, digits and _.").
			WithHint("Give the name, such as GATEWAY_KEY, with no $. The key itself goes in with --key-stdin.")
	}
	if ownVariable().MatchString(name) {
		return ownRefusal(name)
	}
	return nil
}

// checkValue refuses a database's address, under whatever name the machine keeps it.
func checkValue(name, value string) error {
	if strings.Contains(value, "postgres://") || strings.Contains(value, "postgresql://") {
		return ownRefusal(name)
	}
	return nil
}

func ownRefusal(name string) error {
	return exitcode.New(exitcode.Validation, "key_not_allowed", "%s is one of fruxon's own variables, which never go to a provider.", name).
		WithHint("Put the key in a variable of another name, such as GATEWAY_KEY, or store it with --key-stdin.")
}

// CheckTool refuses what cannot be the name of a tool. The catalog need not have it yet.
func CheckTool(name string) error {
	if !toolName().MatchString(name) {
		return exitcode.New(exitcode.Validation, "invalid_name", "%.80q cannot be the name of a tool.", name).
			WithHint("fruxon tools list shows the catalog's names.")
	}
	return nil
}
