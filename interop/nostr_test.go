//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"fruxon/internal/tool/market/nostr/relaytest"
)

// awkward is what JSON encoders disagree on.
const awkward = "<b>&\"\\/ \u2028\u2029 é 🙂 \u007f\u0085\ufeff"

// nostrRelay starts PyPI's relay. It gives five events an answer, and settings follow its own.
func nostrRelay(t *testing.T, settings string) (address string) {
	program := filepath.Join(pipInstall(t, "nostr-relay==1.14"), "nostr-relay")
	s := newSandbox(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	host := free.Addr().String()
	must(t, free.Close())
	config := s.write("relay.yaml", fmt.Sprintf(`
storage:
  sqlalchemy.url: sqlite+aiosqlite:///relay.sqlite3
  validators: [nostr_relay.validators.is_signed]
gunicorn: {bind: "%s"}
max_limit: 5
authentication: {relay_urls: ["ws://%[1]s"], %s}
`, host, settings))
	serve(t, s.server(program, "-c", config, "serve", "--use-uvicorn"), func() bool {
		connection, err := net.Dial("tcp", host)
		return err == nil && connection.Close() == nil
	})
	return "ws://" + host
}

// nostrTools runs the peer that is built on the npm package.
func (s *sandbox) nostrTools(args ...string) output {
	s.t.Helper()
	if _, err := os.Lstat(filepath.Join(s.home, "node_modules")); err != nil {
		must(s.t, os.Symlink(filepath.Dir(npmInstall(s.t, "nostr-tools@2.26.1", "ws@8.18.3")), filepath.Join(s.home, "node_modules")))
	}
	script, err := os.ReadFile("testdata/nostr_peer.mjs")
	must(s.t, err)
	return s.run(0, s.command("node", append([]string{s.write("peer.mjs", string(script))}, args...)...))
}

type nostrAuthor struct {
	Author, Npub string
	IDs          []string
}

// writeAsNewAuthor has nostr-tools sign and send events, with a key of their own.
func (s *sandbox) writeAsNewAuthor(relay string, templates ...object) (author nostrAuthor) {
	s.t.Helper()
	encoded, err := json.Marshal(templates)
	must(s.t, err)
	s.nostrTools(relay, "write", string(encoded)).decode(&author)
	return author
}

func eventTemplate(kind int, age int64, content string, tags ...[]string) object {
	return object{"kind": kind, "created_at": time.Now().Unix() - age, "content": content, "tags": tags}
}

type marketListing struct {
	Name, Author, ID, Runs string
	Installs               int
}

func TestNostrToolsVerifiesOurEvents(t *testing.T) {
	t.Parallel()
	relay := nostrRelay(t, "enabled: false")
	publisher, user := newSandbox(t), newSandbox(t)
	publisher.fruxon(0, "tools", "add", "wiki", "--from", "https://wiki.example.com/mcp", "--description", awkward+"\x01\x1b\n\t")
	var first, again struct {
		ID, Author string
		Relays     []struct{ Outcome string }
	}
	publisher.fruxon(0, "tools", "publish", "wiki", "--relay", relay, "--yes").decode(&first)
	publisher.fruxon(0, "tools", "publish", "wiki", "--relay", relay, "--yes").decode(&again)
	if first.Relays[0].Outcome != "accepted" || again.Relays[0].Outcome != "held" || again.ID != first.ID {
		t.Errorf("published %+v, and then %+v", first, again)
	}
	wantContains(t, user.fruxon(0, "tools", "install", "wiki", "--relay", relay, "--yes").stdout, `"status":"sent"`)

	var events []struct {
		Kind     int
		Content  string
		Tags     [][]string
		Verified bool
	}
	user.nostrTools(relay, "read").decode(&events)
	if len(events) != 2 || !events[0].Verified || !events[1].Verified {
		t.Fatalf("nostr-tools read %+v", events)
	}
	if events[0].Kind == 40201 {
		slices.Reverse(events)
	}
	var content struct{ Description string }
	must(t, json.Unmarshal([]byte(events[0].Content), &content))
	if content.Description != awkward+"\x01\x1b\n\t" {
		t.Errorf("the description arrived as %q", content.Description)
	}
	wantContains(t, fmt.Sprint(events[1].Tags), "[skill wiki] [p "+first.Author+"]")
}

func TestNostrToolsListingsAreReadPastTheRelaysCap(t *testing.T) {
	t.Parallel()
	relay, s := nostrRelay(t, "enabled: false"), newSandbox(t)
	var templates []object
	for i := range 12 {
		name := fmt.Sprint("tool-", i)
		content := `{"name":"` + name + `","artifact":"mcp","description":"\u2028","type":"http","url":"https://wiki.example.com/mcp","envKeys":[],"installCmd":"fez tool install"}`
		templates = append(templates, eventTemplate(40200, int64(100+i/3), content, []string{"d", name}))
	}
	author := s.writeAsNewAuthor(relay, templates...)
	for user := range 3 {
		var replays []object
		for replay := range 4 {
			replays = append(replays, eventTemplate(40201, int64(user*20+replay), "", []string{"skill", "tool-11"}, []string{"p", author.Author}))
		}
		s.writeAsNewAuthor(relay, replays...)
	}
	var listings []marketListing
	read := s.fruxon(0, "tools", "market", "--author", author.Npub, "--relay", relay)
	read.decode(&listings)
	if want := (marketListing{"tool-11", author.Author, author.IDs[11], "https://wiki.example.com/mcp", 3}); len(listings) != 12 || listings[0] != want || read.stderr != "" {
		t.Fatalf("got %+v and %s, want 12, led by %+v", listings, read.stderr, want)
	}
	s.fruxon(0, "tools", "install", "tool-11", "--author", author.Npub, "--relay", relay, "--yes")
	wantContains(t, s.fruxon(0, "tools", "market", "tool-11", "--relay", relay).stdout, `"installs":4`)
}

// Our own relay stands between, so that only the two serialisations are compared. It takes no event that we cannot verify.
func TestNostrToolsIDsAgreeOnAwkwardText(t *testing.T) {
	t.Parallel()
	relay, s := new(relaytest.Relay).Start(t.Cleanup), newSandbox(t)
	text := awkward
	for control := range rune(' ') {
		text += string(control)
	}
	author := s.writeAsNewAuthor(relay.URL, eventTemplate(40200, 0, text, []string{"d", text}, []string{"alt", "", text}))
	var listings []marketListing
	s.fruxon(0, "tools", "market", "--relay", relay.URL).decode(&listings)
	if len(listings) != 1 || listings[0].ID != author.IDs[0] {
		t.Errorf("got %+v, want %s", listings, author.IDs[0])
	}
}

func TestNostrRelayThatDemandsAuthentication(t *testing.T) {
	t.Parallel()
	relay, s := nostrRelay(t, "enabled: true, actions: {save: w, query: a}"), newSandbox(t)
	s.fruxon(0, "tools", "add", "wiki", "--from", "https://wiki.example.com/mcp")
	wantContains(t, s.fruxon(14, "tools", "publish", "wiki", "--relay", relay, "--yes").stderr, "restricted")
}
