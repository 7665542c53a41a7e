package market

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"

	"fruxon/internal/tool/market/nostr"
	"fruxon/internal/tool/source"
)

// sources holds a listing's fields beside its name, and what it installs, if anything.
var sources = map[string]string{
	`"command":"npx","args":["-y","@a/b"]`:                          "npm:@a/b",
	`"command":"npx","args":["-y","b@latest"]`:                      "npm:b",
	`"command":"npx","args":["-y","b@1.2.3"],"version":"1.2.3"`:     "npm:b@1.2.3",
	`"command":"uvx","args":["b"],"version":"2.0"`:                  "uvx:b@2.0",
	`"command":"pipx","args":["run","b==1.0"],"artifact":"mcp"`:     "pipx:b@1.0",
	`"url":"https://a.example/mcp","command":"sh","envKeys":["=1"]`: "https://a.example/mcp",
	`"command":"npx","args":["b"]`:                                  "",
	`"command":"npx","args":["-y"]`:                                 "",
	`"command":"npx","args":["-y","b","--stdio"]`:                   "",
	`"command":"npx","args":["-y","--call=sh"]`:                     "",
	`"command":"npx","args":["-y","o/repository"]`:                  "",
	`"command":"npx","args":["-y","b@npm:c"]`:                       "",
	`"command":"npx","args":["-y","b "]`:                            "",
	`"command":"npx","args":["-y","b@1.2.3"],"version":"2.0.0"`:     "",
	`"command":"npx","args":["-y","b"],"version":"^1"`:              "",
	`"command":"/tmp/npx","args":["-y","b"]`:                        "",
	`"command":"uvx","args":["--from","c","b"]`:                     "",
	`"command":"uvx","args":["b.whl"]`:                              "",
	`"command":"uvx","args":["b"],"envKeys":["FRUXON_TOKEN"]`:       "",
	`"command":"uvx","args":["b"],"envKeys":["A=1"]`:                "",
	`"command":"uvx","args":["b"],"name":"other"`:                   "",
	`"command":"uvx","args":["b"],"artifact":"persona"`:             "",
	`"command":"uvx","args":"b"`:                                    "",
	`"url":"http://127.0.0.1/mcp"`:                                  "",
	`"url":"npm:b"`:                                                 "",
	`"url":"https://u:p@a.example"`:                                 "",
	`"url":"https://a.example","type":"sse"`:                        "",
	`"url":"https://a.example","headerNames":["Host"]`:              "",
	`"artifact":"skill","source":"git:github.com/o/r;reboot"`:       "",
	`"description":"\u001b[2J\u202e\n"`:                             "",
}

func read(name, content string) Listing {
	return Read(nostr.Event{Tags: [][]string{{"d", name}}, Content: content})
}

func TestWhatAListingMayInstall(t *testing.T) {
	for fields, want := range sources {
		if got := read("t", `{"name":"t",`+fields+`}`); got.Source != want || got.Installable != (want != "") || got.Installable != (got.Reason == "") {
			t.Errorf("%s: got %+v, want %q", fields, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for fields := range sources {
		f.Add("t", `{"name":"t",`+fields+`}`)
	}
	f.Add("\x9b\n", "null")
	f.Fuzz(func(t *testing.T, name, content string) {
		l := read(name, content)
		text := strings.Join(append(append(l.Env, l.Headers...), l.Name, l.Artifact, l.Description, l.Homepage, l.Runs, l.Source, l.Reason, l.Hint), "")
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }) {
			t.Errorf("%q can drive a terminal", text)
		}
		if l.Installable == (l.Reason != "") {
			t.Errorf("%+v is refused with no reason, or the reverse", l)
		}
		if !l.Installable {
			return
		}
		var fields Content
		spec, err := source.Parse(l.Source)
		if err != nil || json.Unmarshal([]byte(content), &fields) != nil || spec.Scheme == source.HTTP || l.Name != name ||
			spec.URL == "" && (len(fields.Args) > 2 || !strings.Contains(l.Runs, spec.Package)) {
			t.Errorf("%+v installs something else than it shows", l)
		}
	})
}

func TestNewestDoesNotDependOnOrder(t *testing.T) {
	now := time.Unix(1000, 0)
	version := func(id string, at int64) nostr.Event {
		return nostr.Event{ID: id, Author: "a", CreatedAt: at, Tags: [][]string{{"d", "t"}}}
	}
	events := []nostr.Event{version("0", 900), version("2", 1001), version("1", 1001), version("3", 9000)}
	for range events {
		events = append(events[1:], events[0])
		if current, postdated := newest(events, now); current[subject{"a", "t"}].ID != "1" || postdated != 1 {
			t.Errorf("%v: got %v and %d postdated", events, current, postdated)
		}
	}
}
