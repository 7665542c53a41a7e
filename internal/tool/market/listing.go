// Package market reads and writes signed tool listings and install receipts,
// in the Nostr events that fez uses. A listing is a stranger's text: it can
// name a published package or an https address, and never a command.
package market

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/plaintext"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/market/nostr"
	"fruxon/internal/tool/source"
)

// The kinds of event. Relays keep every version of both.
const (
	KindListing = 40200
	KindReceipt = 40201
)

const (
	artifactTool = "mcp"
	mostNames    = 32 // Of variables, and of headers.
	longestText  = 500
)

// Content is a listing's JSON. Version and HeaderNames are our additions, which fez passes over.
type Content struct {
	Name        string   `json:"name"`
	Artifact    string   `json:"artifact"`
	Description string   `json:"description"`
	Command     string   `json:"command,omitempty"`
	Args        []string `json:"args,omitempty"`
	Version     string   `json:"version,omitempty"`
	Type        string   `json:"type,omitempty"`
	URL         string   `json:"url,omitempty"`
	EnvKeys     []string `json:"envKeys"`
	HeaderNames []string `json:"headerNames,omitempty"`
	InstallCmd  string   `json:"installCmd"`
	Homepage    string   `json:"homepage,omitempty"`
	GitHub      string   `json:"github,omitempty"`
	NPM         string   `json:"npm,omitempty"`
	Source      string   `json:"source,omitempty"`
}

// Listing is an author's newest word on a name. Its text is safe to show anywhere.
type Listing struct {
	Name        string   `json:"name"`
	Author      string   `json:"author"` // The public key that signed it.
	ID          string   `json:"id"`
	PublishedAt int64    `json:"publishedAt"` // Unix milliseconds, by the author's word.
	Artifact    string   `json:"artifact"`    // mcp for a tool; else persona, skill, extension, or the author's word.
	Description string   `json:"description,omitempty"`
	Homepage    string   `json:"homepage,omitempty"`
	Runs        string   `json:"runs,omitempty"`   // The command, or the address.
	Source      string   `json:"source,omitempty"` // What is installed or imported.
	Env         []string `json:"env"`
	Headers     []string `json:"headers,omitempty"`
	Installs    int      `json:"installs"` // Distinct keys that signed a receipt.
	Installable bool     `json:"installable"`
	Reason      string   `json:"reason,omitempty"` // Why tools install refuses it.
	Hint        string   `json:"hint,omitempty"`   // The next step.

	key      string // The name as signed, which receipts repeat.
	warnings []string
}

// Warnings are what an approval should say beyond the definition.
func (l Listing) Warnings() []string { return l.warnings }

// Read makes a listing of any event, and says in it what is wrong.
func Read(event nostr.Event) Listing {
	key := event.Tag("d")
	l := Listing{Name: shown(key, 80), Author: event.Author, ID: event.ID, PublishedAt: event.CreatedAt * 1000, Artifact: "unknown", Env: []string{}, key: key}
	var content Content
	if json.Unmarshal([]byte(event.Content), &content) != nil {
		l.Reason = "Its content is not a listing's JSON."
		return l
	}
	l.Artifact, l.Description = shown(cmp.Or(content.Artifact, artifactTool), 20), Plain(content.Description)
	if page := cmp.Or(content.Homepage, content.GitHub); strings.HasPrefix(page, "https://") {
		l.Homepage = shown(page, longestText)
	}
	switch content.Artifact {
	case "", artifactTool:
		l.readTool(content)
	case "skill":
		l.Reason = "It is a pack of skills, not a tool."
		l.offerImport(content.Source)
	case "extension":
		l.Reason = "It is an extension package, which may hold tools, skills and personas."
		l.offerImport("npm:" + content.NPM)
	case "persona":
		l.Reason = "It is a persona, not a tool, and fruxon installs no agent from a relay."
		l.Hint = "Ask its author for the file, and read it before you apply it."
	case "pi-package":
		l.Reason = "It is a package for the pi harness, which fruxon does not run."
	default:
		l.Reason = "It is of a kind that fruxon does not know."
	}
	return l
}

func (l *Listing) readTool(content Content) {
	l.Runs = shown(content.runs(), 2048)
	if content.URL != "" && len(content.EnvKeys) > 0 {
		l.warnings = []string{"The listing names variables, which an address does not get. Give a secret header with --header NAME."}
	}
	if content.URL != "" {
		content.EnvKeys = nil
	} else {
		content.HeaderNames = nil
	}
	spec, err := content.spec()
	switch {
	case err != nil:
		l.Reason = "It cannot be installed: " + err.Error() + "."
		l.Hint = "If you trust what it runs, define that yourself with fruxon tools add."
	case content.Name != l.key:
		l.Reason = "Its content has another name than its tag."
	case len(content.EnvKeys) > mostNames || len(content.HeaderNames) > mostNames:
		l.Reason = fmt.Sprintf("It asks for more than %d variables or headers.", mostNames)
	default:
		if err := catalog.CheckDeclarations(catalog.Proposal{Name: l.key, Env: content.EnvKeys, Headers: content.HeaderNames}); err != nil {
			l.Reason = "It cannot be installed. " + Plain(err.Error())
			return
		}
		l.Installable, l.Source = true, spec.String()
		l.Env, l.Headers = append(l.Env, sortedSet(content.EnvKeys)...), sortedSet(content.HeaderNames)
	}
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (c Content) runs() string {
	if c.URL != "" || c.Command == "" {
		return c.URL
	}
	return shellescape.QuoteCommand(append([]string{c.Command}, c.Args...))
}

// launcher is the one command line that stands for a scheme, less the package.
func launcher(scheme source.Scheme) []string {
	switch scheme {
	case source.NPM:
		return []string{"npx", "-y"}
	case source.UVX:
		return []string{"uvx"}
	}
	return []string{"pipx", "run"}
}

// spec is the source that a tool's listing stands for. An address wins over a command, as in fez.
func (c Content) spec() (source.Spec, error) {
	if c.URL != "" {
		spec, err := source.Parse(c.URL)
		if err != nil || spec.Scheme != source.HTTPS {
			return spec, errors.New("its address is not a plain https one")
		}
		if c.Type != "" && c.Type != "http" {
			return spec, errors.New("its server does not speak Streamable HTTP")
		}
		return spec, nil
	}
	words := append([]string{c.Command}, c.Args...)
	for _, scheme := range []source.Scheme{source.NPM, source.UVX, source.Pipx} {
		if last := len(words) - 1; slices.Equal(words[:last], launcher(scheme)) {
			return c.packageSpec(scheme, words[last])
		}
	}
	return source.Spec{}, errors.New("its command is not exactly npx -y PACKAGE, uvx PACKAGE or pipx run PACKAGE, with no arguments")
}

func (c Content) packageSpec(scheme source.Scheme, word string) (source.Spec, error) {
	unusable := errors.New("it names no published package, or no single exact version of one")
	spec, err := source.Parse(string(scheme) + ":" + strings.TrimSuffix(word, "@latest"))
	if err != nil || strings.ContainsFunc(word+c.Version, unicode.IsSpace) {
		return spec, unusable
	}
	if c.Version == "" || c.Version == spec.Version {
		return spec, nil
	}
	pinned, err := source.Parse(spec.String() + "@" + c.Version)
	if err != nil || pinned.Package != spec.Package {
		return spec, unusable
	}
	return pinned, nil
}

// offerImport points to tools import, if the source is one that can be put in a command.
func (l *Listing) offerImport(from string) {
	if spec, err := source.Parse(from); err == nil && spec.Scheme == source.NPM {
		l.Source = spec.String()
	} else if path, found := strings.CutPrefix(from, "git:github.com/"); found && isRepository(path) {
		l.Source = "github.com/" + path
	} else {
		l.Reason += " It names no npm package or GitHub repository."
		return
	}
	l.Hint = shellescape.QuoteCommand([]string{"fruxon", "tools", "import", l.Source})
}

func isRepository(path string) bool {
	steps := strings.Split(path, "/")
	return len(steps) == 2 && len(path) <= 140 && !slices.ContainsFunc(steps, func(step string) bool {
		return strings.Trim(step, ".") == "" || strings.Trim(strings.ToLower(step), "abcdefghijklmnopqrstuvwxyz0123456789._-") != ""
	})
}

// Plain puts a stranger's prose on one short line that cannot drive a terminal.
func Plain(text string) string { return shown(plaintext.Excerpt(text, longestText), longestText) }

// shown spells out whatever is invisible, or reorders what follows.
func shown(text string, limit int) string {
	const nonJoiner, joiner = 0x200c, 0x200d // Persian and emoji need them.
	var safe strings.Builder
	for _, r := range text {
		switch limit--; {
		case limit < 0:
			return safe.String() + "…"
		case unicode.IsGraphic(r) || r == nonJoiner || r == joiner:
			safe.WriteRune(r)
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}
