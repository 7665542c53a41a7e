package source

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/exitcode"
)

// LinkKind is what a GitHub link points at.
type LinkKind string

const (
	Repository LinkKind = "repository"
	Directory  LinkKind = "directory"
	OneSkill   LinkKind = "skill"
)

// Link is a place on GitHub.
type Link struct {
	Kind        LinkKind
	Owner, Repo string
	// Steps follow tree/ or blob/: a ref, then a path. Only the repository can tell where the ref ends.
	Steps []string
	Ref   string // What follows #, which overrules the ref in Steps.
}

const rawHost = "raw.githubusercontent.com"

var (
	isRepoWord  = pattern(`[\w.][\w.-]{0,99}`)
	isLineRange = pattern(`L\d+(C\d+)?(-L\d+(C\d+)?)?`)
)

// githubAddress reads the ways in which people write an address on GitHub. It is nil for any other text.
func githubAddress(text string) *url.URL {
	text = strings.TrimSpace(text)
	for _, form := range [][2]string{{"git@github.com:", "github.com/"}, {"git+", ""}, {"ssh://git@", ""}, {"github:", "github.com/"}, {"git://", ""}, {"git:", ""}, {"https://", ""}, {"http://", ""}} {
		if len(text) >= len(form[0]) && strings.EqualFold(text[:len(form[0])], form[0]) {
			text = form[1] + text[len(form[0]):]
		}
	}
	address, err := url.Parse("https://" + text)
	if err != nil {
		return nil
	}
	address.Host = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(address.Host), ":443"), "."), "www.")
	if address.Host != "github.com" && address.Host != rawHost {
		return nil
	}
	return address
}

// IsGitHub reports whether text is an address on GitHub, be it one that ParseLink takes or not.
func IsGitHub(text string) bool { return githubAddress(text) != nil }

// ParseLink reads a link to a repository, a directory or a SKILL.md. Its errors never repeat the text.
func ParseLink(text string) (Link, error) {
	address := githubAddress(text)
	if address == nil || len(text) > longestURL {
		return Link{}, invalidLink("This is not a link to github.com.")
	}
	if address.User != nil {
		return Link{}, invalidLink("A link cannot hold a user or a token.").WithHint("Leave it out. git uses your own credential helper.")
	}
	steps := strings.Split(strings.Trim(address.Path, "/"), "/")
	if len(steps) < 2 || slices.ContainsFunc(steps, isBadStep) {
		return Link{}, invalidLink("The link does not name a repository, or a path within one.")
	}
	if address.Host == rawHost {
		steps = slices.Insert(steps, 2, "blob")
	}
	link := Link{Kind: Repository, Owner: steps[0], Repo: strings.TrimSuffix(steps[1], ".git"), Ref: address.Fragment}
	switch isSkill := len(steps) > 4 && strings.EqualFold(steps[len(steps)-1], "SKILL.md"); {
	case !isRepoWord(link.Owner) || !isRepoWord(link.Repo) || isBadStep(link.Repo) || strings.HasSuffix(link.Repo, ".git"):
		return Link{}, invalidLink("The link does not name a repository.")
	case len(steps) == 2:
	case isSkill && (steps[2] == "blob" || steps[2] == "tree" || steps[2] == "raw"):
		link.Kind, link.Steps = OneSkill, steps[3:]
	case len(steps) > 3 && steps[2] == "tree":
		link.Kind, link.Steps = Directory, steps[3:]
	default:
		return Link{}, invalidLink("The link is not that of a repository, a directory or a SKILL.md.")
	}
	if link.Ref == "readme" || link.Kind == OneSkill && isLineRange(link.Ref) {
		link.Ref = "" // A place on the page.
	}
	if link.Ref != "" && slices.ContainsFunc(strings.Split(link.Ref, "/"), isBadStep) {
		return Link{}, invalidLink("What follows # is not a branch, a tag or a commit.")
	}
	return link, nil
}

func isBadStep(step string) bool {
	return step == "" || step == "." || step == ".." || !utf8.ValidString(step) || strings.ContainsFunc(step, func(r rune) bool { return r == '\\' || !unicode.IsPrint(r) })
}

func invalidLink(message string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_link", "%s", message).
		WithHint("fruxon tools import takes github.com/OWNER/REPO, and then perhaps /tree/REF/DIR, /blob/REF/DIR/SKILL.md or #REF.")
}

// Remote is the address that git fetches.
func (l Link) Remote() string { return "https://github.com/" + l.Owner + "/" + l.Repo + ".git" }

// String is the link in the form that ParseLink reads back.
func (l Link) String() string {
	view := map[LinkKind]string{Directory: "tree", OneSkill: "blob"}[l.Kind]
	return (&url.URL{Scheme: "https", Host: "github.com", Path: path.Join("/", l.Owner, l.Repo, view, path.Join(l.Steps...)), Fragment: l.Ref}).String()
}

// notAServer refuses a GitHub link where a tool's source is wanted.
func notAServer(text string) error {
	shown := "LINK"
	if link, err := ParseLink(text); err == nil {
		shown = shellescape.Quote(link.String())
	}
	return exitcode.New(exitcode.Validation, "github_link", "A GitHub link is not the address of an MCP server.").
		WithHint("To review the package or skills there, run: fruxon tools import %s", shown)
}
