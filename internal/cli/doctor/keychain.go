package doctor

import (
	"fmt"
	"slices"

	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
)

const (
	keychainTitle = "Keychain"
	// probeAccount is never stored. Looking for it shows that the store answers.
	probeAccount = "doctor/probe"
)

func (e *exam) checkKeychain() {
	if _, _, err := e.secrets.Get(e.call.Ctx, probeAccount); err != nil {
		status := checks.Warn
		if e.hasStoredSecrets() || exitcode.Is(err, exitcode.Validation) {
			status = checks.Fail
		}
		// Each secret would wait out the same time limit.
		e.report(keychainTitle, status, err)
		return
	}
	e.Add(describeStore(e.secrets.Backend(), e.secrets.LacksCgo(), e.call.Getenv("FRUXON_KEYRING") != ""))
	for i, tool := range e.tools {
		tool, err := catalog.Open(e.home, e.secrets).Discover(e.call.Ctx, tool)
		if e.tools[i] = tool; err != nil {
			e.report("Secrets of "+tool.Name, checks.Fail, err)
		}
		for _, variable := range tool.Env {
			if variable.Stored {
				e.checkSecret(tool, variable)
			}
		}
	}
}

func (e *exam) hasStoredSecrets() bool {
	return slices.ContainsFunc(e.tools, func(tool catalog.Definition) bool {
		return slices.ContainsFunc(tool.Env, func(variable catalog.Variable) bool { return variable.Stored })
	})
}

// describeStore judges a store that has answered.
func describeStore(backend keychain.Backend, lacksCgo, filesChosen bool) checks.Check {
	check := checks.Check{Title: keychainTitle, Status: checks.Warn}
	switch {
	case lacksCgo:
		check.Code, check.Detail, check.Hint = "built_without_cgo", keychain.NoCgoMessage, keychain.NoCgoHint
	case backend == keychain.None && filesChosen:
		check.Code, check.Detail = keychain.ReasonNoStore, "The encrypted file store is chosen, but has no password."
		check.Hint = "Set FRUXON_KEYRING_PASSWORD."
	case backend == keychain.None:
		check.Code, check.Detail = keychain.ReasonNoStore, "There is no store for secrets, so tools get theirs only from the environment."
		check.Hint = "To store secrets, set FRUXON_KEYRING=file and FRUXON_KEYRING_PASSWORD."
	case backend == keychain.EncryptedFile:
		check.Status, check.Detail = checks.OK, "Secrets are kept in encrypted files in the state folder."
	default:
		check.Status, check.Detail = checks.OK, fmt.Sprintf("Secrets are kept in the system's store (%s), which answers.", backend)
	}
	return check
}

func (e *exam) checkSecret(tool catalog.Definition, variable catalog.Variable) {
	title := "Secret " + tool.Name + " " + variable.Name
	found, err := catalog.Open(e.home, e.secrets).HasSecret(e.call.Ctx, tool, variable)
	switch {
	case err != nil:
		e.report(title, checks.Fail, err)
	case found:
		e.note(title, checks.OK, "It can be read.")
	default:
		lost := checks.Check{
			Title: title, Status: checks.Fail, Code: "secret_lost",
			Detail: fmt.Sprintf("%s was stored for the tool %s, but the store in use does not hold it.", variable.Name, tool.Name),
			Hint:   fmt.Sprintf("Go back to the store that held it (FRUXON_KEYRING), or pipe its value to: fruxon tools secret set %s %s --stdin", tool.Name, variable.Name),
		}
		if variable.FromEnvironment && e.call.Getenv(variable.Name) != "" {
			lost.Status, lost.Detail = checks.Warn, lost.Detail+" Runs use the exported value."
		}
		e.Add(lost)
	}
}
