package source

import (
	"reflect"
	"testing"

	"fruxon/internal/exitcode"
)

// links gives each link's plain form, or "" if it is refused.
var links = map[string]string{
	"github.com/o/r": "https://github.com/o/r",
	" HTTPS://WWW.GitHub.com/o/r.git/?tab=x#readme":       "https://github.com/o/r",
	"git@github.com:o/r.git":                              "https://github.com/o/r",
	"git+ssh://git@github.com/o/r":                        "https://github.com/o/r",
	"git:github.com/o/r#release/1":                        "https://github.com/o/r#release/1",
	"github:o/r":                                          "https://github.com/o/r",
	"github.com/o/r/tree/a/b/my%20skills/":                "https://github.com/o/r/tree/a/b/my%20skills",
	"github.com/o/r/blob/main/pdf/SKILL.md#L1-L4":         "https://github.com/o/r/blob/main/pdf/SKILL.md",
	"raw.githubusercontent.com/o/r/refs/heads/x/skill.md": "https://github.com/o/r/blob/refs/heads/x/skill.md",
	"github.com/o":                                        "",
	"github.com/o/r/tree":                                 "",
	"github.com/o/r/pull/1":                               "",
	"github.com/o/r/blob/SKILL.md":                        "",
	"github.com/o/r/blob/main/README.md":                  "",
	"github.com/o/r/tree/main/%2e%2e/x":                   "",
	"github.com/o/r/tree/main/%1b":                        "",
	"github.com/-o/r":                                     "",
	"github.com/o/..git":                                  "",
	"https://token@github.com/o/r":                        "",
}

func TestLinksAreReadAndAreNeverAServer(t *testing.T) {
	for text, want := range links {
		if link, err := ParseLink(text); (err == nil) != (want != "") || err == nil && link.String() != want {
			t.Errorf("%q: got %s and %v, want %q", text, link, err, want)
		}
		if _, err := Parse(text); !exitcode.HasReason(err, "github_link") {
			t.Errorf("%q as a source: got %v", text, err)
		}
	}
	for _, server := range []string{"https://api.githubcopilot.com/mcp/", "https://github.com.example.com/o/r", "https://example.com/github.com/o/r"} {
		if _, err := Parse(server); err != nil {
			t.Errorf("%s: %v", server, err)
		}
	}
}

func FuzzParseLink(f *testing.F) {
	for text := range links {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		link, err := ParseLink(text)
		if err != nil || len(link.String()) > longestURL {
			return
		}
		if again, err := ParseLink(link.String()); err != nil || !reflect.DeepEqual(again, link) {
			t.Errorf("%q gives %#v, and then %#v and %v", text, link, again, err)
		}
	})
}
