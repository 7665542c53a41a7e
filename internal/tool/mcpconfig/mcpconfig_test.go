package mcpconfig

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

func only(t *testing.T, entry string) Server {
	t.Helper()
	servers, err := Parse("mcp.json", []byte(`{"servers": {"one": `+entry+`}}`), t.TempDir())
	if err != nil || len(servers) != 1 {
		t.Fatalf("%s: got %v, %v", entry, servers, err)
	}
	return servers[0]
}

func TestArgumentsThatHoldSecrets(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"--api-key|hunter2", "--access-token=hunter2", "-e|GITHUB_TOKEN=hunter2", "postgres://me:hunter2@db/x", "--header|Authorization: Bearer hunter2",
			"https://example.com/mcp?apiKey=hunter2", `{"apiKey":"hunter2"}`, "-c|server --token hunter2", "ghp_hunter2hunter2hunter2",
			"https://example.com/s/hunter2hunter2hunter2hunter2hunter2/mcp",
		},
		false: {
			"--key-file|key.pem", "--key|/etc/key.pem", "-e|GITHUB_TOKEN|image", "postgres://me@db/x", "--max-tokens|100", "--no-token|--verbose",
			"image@sha256:" + strings.Repeat("a1", 32), "@acme/task-runner-for-everything@1.2.3", "--keyboard=us", "https://example.com:8443/mcp?team=a",
		},
	} {
		for _, line := range lines {
			fault := only(t, fmt.Sprintf(`{"command": "x", "args": %s}`, jsontext.Of(strings.Split(line, "|")))).Fault
			if exitcode.HasReason(fault, "secret_in_argument") != want || fault != nil && strings.Contains(fault.Error(), "hunter2") {
				t.Errorf("%s: got %v", line, fault)
			}
		}
	}
}

func TestLaunchersBecomeSources(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @a/b@latest x": "npm:@a/b [x] true", "cmd /c npx.cmd --yes b@1.0.0": "npm:b@1.0.0 [] true", "/bin/uvx b --tz UTC": "uvx:b [--tz UTC] true",
		"pipx run b": "pipx:b [] true", "uvx --from a b": " [] true", "node b": " [] false",
	} {
		words := strings.Fields(line)
		spec, args, launched := Server{Program: words[0], Args: words[1:]}.Package()
		if got := fmt.Sprintf("%s %v %v", spec, args, launched); got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestValues(t *testing.T) {
	got := only(t, `{"command": "x", "args": null, "env": {"A": "pa$$word", "B": "${env:C}", "D": "x ${E}", "F": 8080, "G": "${input:g}"}}`)
	want := []Value{{Name: "A", Inline: "pa$$word"}, {Name: "B", Refers: "C"}, {Name: "D", Composed: true}, {Name: "F", Inline: "8080"}, {Name: "G"}}
	if got.Fault != nil || !slices.Equal(got.Env, want) {
		t.Errorf("got %+v", got)
	}
}

func TestASyntaxErrorQuotesNothing(t *testing.T) {
	_, err := Parse("mcp.json", []byte("{\n\"env\": {\"KEY\": hunter2}}"), ".")
	if err == nil || err.Error() != "mcp.json, line 2: invalid syntax." {
		t.Errorf("got %v", err)
	}
}

// FuzzParse wants each server to be usable or to say why not, and a value of env to stay out of every message.
func FuzzParse(f *testing.F) {
	const secret = "hunter2-hunter2"
	for _, entry := range []string{
		`"command": "npx", "args": ["-y", "a@1", "${workspaceFolder}", 7], "cwd": "~/a"`, `"type": "sse", "url": "https://example.com"`,
		`"command": "cmd", "args": ["/c"]`, `"serverUrl": "${HOST}/mcp", "headers": {"A": "Bearer ${input:a}"}`, `"command": [`,
	} {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		servers, err := Parse("mcp.json", []byte(`{"servers": {"a": {"env": {"KEY": "`+secret+`"}, `+entry+`}}}`), "/project")
		faults := []error{err}
		for _, server := range servers {
			if faults = append(faults, server.Fault); server.Fault == nil && !server.Disabled && (server.URL == "") == (server.Program == "") {
				t.Errorf("%s gave %+v", entry, server)
			}
			if spec, _, launched := server.Package(); !launched && spec != "" {
				t.Errorf("%s names %s, but launches nothing", entry, spec)
			}
		}
		for _, fault := range faults {
			if fault != nil && (exitcode.From(fault).Hint == "" || !strings.Contains(entry, secret) && strings.Contains(string(jsontext.Of(exitcode.From(fault))), secret)) {
				t.Errorf("%s: %+v", entry, exitcode.From(fault))
			}
		}
	})
}
