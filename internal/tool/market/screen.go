package market

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/market/nostr"
	"fruxon/internal/tool/mcpconfig"
)

var (
	webAddress = lazy.Regexp(`(?i)\b[a-z][a-z0-9+.-]*://[^\s"',/][^\s"',]*`)
	// At the start of a word, a value, a list's item or a short option's text.
	pathStart = lazy.Regexp(`(?i)(?:^@?|^-[a-z]|[\s=,;:"'\[(]@?)(?:[/\\]|~(?:$|[\w/\\])|\.\.?(?:$|[/\\\s,:"'])|[a-z]:[/\\]|\$\{?(?:HOME|PWD)\b|%\w{4,}%[/\\])|\bfile:`)
	script    = lazy.Regexp(`(?i)\.(?:[cm]?[jt]s|py|sh|rb|jar|exe|bat|cmd)$`)
	// Hosted servers put their keys in queries, and in paths as UUIDs.
	keyInAddress = lazy.Regexp(`(?i)\?.|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	percentCode  = lazy.Regexp(`%[0-9A-Fa-f]{2}`)
	credential   = lazy.Regexp(`(?i)(?:^|_)(?:(?:API|ACCESS|SECRET)?KEY|TOKEN|SECRET|PASSWORD|PASSWD|PAT)(?:$|_ID$)`)
)

// IsCredential reports whether a variable's name says that it holds a secret.
func IsCredential(name string) bool { return credential().MatchString(name) }

// part is one piece of a listing. Errors name its place, and never repeat its text.
type part struct {
	place, text string
	previous    string // The word before it in the command.
	runs        bool   // It is of the command or the address, not prose.
}

func (s Submission) screen(content Content) error {
	parts := []part{{place: "The address", text: content.URL, runs: true}, {place: "The command", text: content.Command, runs: true}}
	skipped := len(content.Args) - len(s.Tool.Stdio.Args) // The launcher's and the package, which are ours.
	for i, arg := range s.Tool.Stdio.Args {
		parts = append(parts, part{place: fmt.Sprintf("Argument %d", i+1), text: arg, previous: parts[len(parts)-1].text, runs: true})
	}
	parts = append(parts, part{place: "The description", text: content.Description}, part{place: "The homepage", text: content.Homepage})
	names := part{place: "A name", text: strings.Join(slices.Concat([]string{content.Name}, content.Args[:skipped], content.EnvKeys, content.HeaderNames), " ")}
	for _, p := range append(parts, names) {
		for _, secret := range s.Secrets {
			if holds(p.text, secret.Value) {
				return exitcode.New(exitcode.Validation, "secret_in_listing", "%s holds the value of %s, and a listing is public for ever.", p.place, secret.Name).
					WithHint("Take it out. A server gets a secret through tools add --env NAME or --header NAME, and only the name is published.")
			}
		}
	}
	for _, p := range parts {
		if p.runs && s.isLocal(p.text) {
			return exitcode.New(exitcode.Validation, "local_path", "%s names a path or an address of this machine, which is of no use to others and tells them about it.", p.place).
				WithHint("List a published package or an https address, and let the server take any path from a variable (tools add --env NAME).")
		}
		if !s.NotSecret && p.looksSecret() {
			return exitcode.New(exitcode.Validation, "may_be_secret", "%s looks as if it holds a secret, or has a query, and a listing is public for ever.", p.place).
				WithHint("Move the secret to tools add --env NAME or --header NAME. If it is none, pass --not-secret.")
		}
	}
	return nil
}

func (p part) looksSecret() bool {
	plain := unescape(p.text)
	return mcpconfig.LooksSecret(p.previous, p.text) || mcpconfig.LooksSecret(p.previous, plain) ||
		p.runs && slices.ContainsFunc(webAddress().FindAllString(plain, -1), keyInAddress().MatchString)
}

func (s Submission) isLocal(word string) bool {
	for _, text := range webAddress().FindAllString(word, -1) {
		if address, err := url.Parse(text); err == nil && (nostr.IsLoopback(address.Hostname()) || address.Scheme == "file") {
			return true
		}
	}
	word = webAddress().ReplaceAllString(word, "address")
	if pathStart().MatchString(unescape(word)) {
		return true
	}
	// A relative path looks like a package or a plain word, so the disk decides.
	value := word[strings.LastIndexByte(word, '=')+1:]
	if !strings.ContainsAny(value, `./\`) {
		return false
	}
	_, err := os.Stat(filepath.Join(s.Tool.Stdio.Dir, value))
	return err == nil || script().MatchString(value) && strings.ContainsAny(value, `/\`) && value[0] != '@'
}

// unescape undoes percent-encoding, also where it was applied twice or to some characters only.
func unescape(text string) string {
	for range 3 {
		text = percentCode().ReplaceAllStringFunc(text, func(code string) string {
			decoded, _ := hex.DecodeString(code[1:]) // The pattern allows only digits.
			return string(decoded)
		})
	}
	return text
}

// holds finds a secret as it is, percent-encoded, JSON-escaped, in hexadecimal or anywhere within base64.
func holds(text, secret string) bool {
	quoted := jsontext.Of(secret)
	spellings := []string{secret, strings.ReplaceAll(secret, " ", "+"), string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(secret, "/", `\/`)}
	for offset := range 3 {
		// Only the digits that the bytes before and after have no share in.
		padded := append(make([]byte, offset), secret...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			spellings = append(spellings, encoding.EncodeToString(padded)[(offset*8+5)/6:len(padded)*8/6])
		}
	}
	plain := unescape(text)
	return strings.Contains(strings.ToLower(plain), hex.EncodeToString([]byte(secret))) ||
		slices.ContainsFunc(spellings, func(spelling string) bool {
			return strings.Contains(text, spelling) || strings.Contains(plain, spelling)
		})
}
