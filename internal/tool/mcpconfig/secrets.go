package mcpconfig

import (
	"slices"
	"strings"

	"fruxon/internal/base/lazy"
)

const secretWord = `(?:key|token|secret|password|passwd|pwd|credentials?|authorization|signature)`

var (
	secretName   = lazy.Regexp(`(?i)` + secretWord + `$|(?:^|[_-])(?:pat|pass|auth)$`)
	secretOption = lazy.Regexp(`(?i)^--?(?:[\w.-]*` + secretWord + `|pat|pass|bearer)$`)
	// An assignment, header or JSON member; a query's short names; a password in a URL; a known issuer's prefix.
	secretText = lazy.Regexp(`(?i:` + secretWord + `["']?\s*(?:=|:\s|:["'])\s*["']?[^\s"'/~.]|[\w-]*api[_-]?key:\S|[?&](?:auth|sig|code|pass)=[^&]|\b(?:bearer|basic) \S{8}|\s--?[\w-]*` + secretWord + ` +[^\s-])` +
		`|://[^/\s:@]*:[^/\s]+@|https?://[^/\s@]+@` +
		`|\b(?:[sr]k[-_][\w-]{16}|gh[pousr]_\w{16}|github_pat_|glpat-|xox[a-z]-|AKIA[A-Z0-9]{16}|AIza[\w-]{30}|eyJ[\w-]{10,}\.)`)
	digest     = lazy.Regexp(`sha256:[0-9a-f]{64}|[@#][0-9a-f]{40}\b`)
	unbroken   = lazy.Regexp(`[A-Za-z0-9]{28,}`)
	localPlace = lazy.Regexp(`^(?:[/~.]|[A-Za-z]:[\\/])\S*$`)
)

// LooksSecret judges a word of a command line, or an address, by its form and by the word before it.
func LooksSecret(previous, word string) bool {
	switch {
	case secretText().MatchString(word):
		return true
	case word == "" || localPlace().MatchString(word):
		return false
	case secretOption().MatchString(previous) && word[0] != '-':
		return true
	}
	return slices.ContainsFunc(unbroken().FindAllString(digest().ReplaceAllString(word, ""), -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789") && strings.Trim(run, "0123456789") != ""
	})
}

// repeatsSecret reports whether a word holds one of the server's own inline secrets.
func (s *Server) repeatsSecret(word string) bool {
	const shortest = 6
	return slices.ContainsFunc(slices.Concat(s.Env, s.Headers), func(value Value) bool {
		secret := strings.TrimPrefix(value.Inline, "Bearer ")
		return len(secret) >= shortest && secretName().MatchString(value.Name) && strings.Contains(word, secret)
	})
}
