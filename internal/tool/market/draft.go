package market

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/market/nostr"
	"fruxon/internal/tool/source"
)

const longestContent = 16 << 10

// Submission is a tool, and what its publisher says of it.
type Submission struct {
	Tool                  catalog.Definition
	Description, Homepage string
	Secrets               []catalog.Secret
	NotSecret             bool // The publisher vouches for what only looks like a secret.
}

// Draft is a listing before it is dated and signed.
type Draft struct {
	Tags    [][]string
	Content string
	Refusal string // Why our own install would not take it, or "".
}

// Draft refuses what would give away a secret, or work only on this machine.
func (s Submission) Draft() (Draft, error) {
	content, err := s.content()
	if err != nil {
		return Draft{}, err
	}
	draft := Draft{Tags: [][]string{{"d", content.Name}}, Content: string(jsontext.Of(content))}
	if len(draft.Content) > longestContent || utf8.RuneCountInString(s.Description) > longestText || !utf8.ValidString(s.Description) {
		return Draft{}, invalidListing("A listing holds at most %d KiB, and its description %d characters of UTF-8.", longestContent>>10, longestText).
			WithHint("Give a shorter --description, and put the rest on a --homepage.")
	}
	if err := s.screen(content); err != nil {
		return Draft{}, err
	}
	draft.Refusal = Read(nostr.Event{Tags: draft.Tags, Content: draft.Content}).Reason
	return draft, nil
}

func (s Submission) content() (Content, error) {
	tool := s.Tool
	content := Content{
		Name: tool.Name, Artifact: artifactTool, Description: s.Description, Homepage: s.Homepage, EnvKeys: []string{},
		InstallCmd: "fruxon tools install " + shellescape.Quote(tool.Name),
	}
	if page, err := url.Parse(s.Homepage); s.Homepage != "" && (err != nil || page.Scheme != "https" || page.Host == "" || page.User != nil || !utf8.ValidString(s.Homepage)) {
		return content, invalidListing("The homepage is not an https address with no user or password.").WithHint("Write it as https://HOST/PATH.")
	}
	for _, variable := range tool.Env {
		if variable.Header != "" {
			content.HeaderNames = append(content.HeaderNames, variable.Header)
		} else {
			content.EnvKeys = append(content.EnvKeys, variable.Name)
		}
	}
	switch {
	case tool.URL != "":
		content.Type, content.URL = "http", tool.URL
	case tool.Source == "":
		content.Command, content.Args = tool.Stdio.Program, tool.Stdio.Args
	default:
		// The stored command is a path into our own installation. The version goes
		// in a field of its own, as a package's name in fez cannot hold one.
		spec, err := source.Parse(tool.Source)
		if err != nil {
			return content, err
		}
		words := slices.Concat(launcher(spec.Scheme), []string{spec.Package}, tool.Stdio.Args)
		content.Command, content.Args, content.Version = words[0], words[1:], tool.Version
		if strings.HasPrefix(tool.Source, "npm:") {
			content.NPM = spec.Package
		}
	}
	return content, nil
}

func invalidListing(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_listing", format, args...)
}
