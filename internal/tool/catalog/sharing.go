package catalog

import (
	"context"
	"os"
	"strings"
)

// CheckDeclarations fails where planning would for the names in a proposal. It asks no package manager.
func CheckDeclarations(proposal Proposal) error {
	_, err := describe(proposal)
	if err == nil && len(proposal.Headers) > 0 {
		_, err = DefineAddress(proposal, proposal.From)
	}
	return err
}

// Secret is a value that must not be made public, and the variable that holds it.
type Secret struct{ Name, Value string }

// KnownSecrets returns the values of every tool's variables, and of the
// environment's credentials. It asks the keychain, and fails if that does.
func (c *Catalog) KnownSecrets(ctx context.Context, isCredential func(name string) bool) ([]Secret, error) {
	var secrets []Secret
	learn := func(name, value string, shortest int) {
		if value = strings.TrimSpace(value); len(value) >= shortest {
			secrets = append(secrets, Secret{name, value})
		}
	}
	all, err := c.All()
	if err != nil {
		return nil, err
	}
	for _, tool := range all {
		tokens, err := c.loginSecrets(ctx, tool)
		if err != nil {
			return nil, err
		}
		for _, token := range tokens {
			learn("the login of "+tool.Name, token, shortestStoredSecret)
		}
		for _, variable := range tool.Env {
			stored, _, err := c.secrets.Get(ctx, tool.account(variable.Name))
			if err != nil {
				return nil, err
			}
			for value, shortest := range map[string]int{stored: shortestStoredSecret, os.Getenv(variable.Name): shortestDeclaredSecret} {
				learn(variable.Name, value, shortest)
				if _, token, hasScheme := strings.Cut(strings.TrimSpace(value), " "); hasScheme && variable.Header != "" {
					learn(variable.Name, token, shortest)
				}
			}
		}
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); isOwnCredential(name) || isCredential(name) {
			learn(name, value, shortestOwnCredential)
		}
	}
	return secrets, nil
}
