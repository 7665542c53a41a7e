package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

const secret = "hunter2"

type step struct {
	line, stdin string
	exit        exitcode.Code
	want        []string
}

// play runs the steps in agent mode, in one state folder. No step may show the secret.
func play(t *testing.T, steps ...step) {
	t.Setenv("FRUXON_HOME", t.TempDir())
	t.Setenv("FRUXON_AGENT_MODE", "1")
	t.Setenv("FRUXON_KEYRING", "file")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "password")
	t.Setenv("TOKEN", "")
	app := command.App{Commands: Commands()}
	for _, s := range steps {
		stdin, output := tempFile(t, s.stdin), tempFile(t, "")
		exit := app.Run(t.Context(), command.Process{Args: strings.Fields(s.line), Stdin: stdin, Stdout: output, Stderr: output, Getenv: os.Getenv})
		shown, err := os.ReadFile(output.Name())
		if err != nil || exit != s.exit || strings.Contains(string(shown), secret) {
			t.Fatalf("%s: exit %d, want %d: %s %v", s.line, exit, s.exit, shown, err)
		}
		for _, part := range s.want {
			if !strings.Contains(string(shown), part) {
				t.Errorf("%s: %s lacks %s", s.line, shown, part)
			}
		}
	}
}

func tempFile(t *testing.T, content string) *os.File {
	path := filepath.Join(t.TempDir(), "stream")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestAddListRemove(t *testing.T) {
	const add = "tools add t --command go --arg a,b --args -y,pkg --arg --yes"
	play(t,
		step{line: "tools list", want: []string{"[]"}},
		step{line: add, want: []string{`"args":["-y","pkg","a,b","--yes"]`, `"status":"ready"`, `"change":"added"`}},
		step{line: add, want: []string{`"change":"unchanged"`}},
		step{line: "tools add t --command absent-program", exit: exitcode.Conflict, want: []string{"--replace"}},
		step{line: "tool add t --command absent-program --replace", want: []string{`"status":"no_executable"`, `"change":"replaced"`}},
		step{line: "tools list -o text", want: []string{"no_executable", "Install absent-program"}},
		step{line: "tools add t", exit: exitcode.Usage},
		step{line: "tools remove t", want: []string{`"deleted":true`}},
		step{line: "tools remove t", exit: exitcode.NotFound},
	)
}

func TestSecrets(t *testing.T) {
	play(t,
		step{line: "tools add t --command go --env TOKEN=" + secret, exit: exitcode.Validation, want: []string{"secret_in_argument"}},
		step{line: "tools add t --command go --env TOKEN -o text", want: []string{"else from the environment", "needs_secret", "tools secret set t TOKEN --stdin"}},
		step{line: "tools secret set t TOKEN", stdin: secret, exit: exitcode.Interactive, want: []string{"--stdin"}},
		step{line: "tools secret set t TOKEN " + secret, exit: exitcode.Usage},
		step{line: "tools secret set t TOKEN=" + secret, exit: exitcode.Validation},
		step{line: "tools secret set t " + secret + " --stdin", exit: exitcode.Validation},
		step{line: "tools secret set other TOKEN --stdin", exit: exitcode.NotFound},
		step{line: "tools secret set t TOKEN --stdin", stdin: "\r\n", exit: exitcode.Validation},
		step{line: "tools secret set t TOKEN --stdin", stdin: secret + "\n", want: []string{`"store":"file"`}},
		step{line: "tools list", want: []string{`"allowsEnvironment":true,"source":"keychain"`, `"status":"ready"`}},
		step{line: "tools remove t", exit: exitcode.Interactive, want: []string{"--yes", "TOKEN"}},
		step{line: "tools remove t --yes", want: []string{`"deletedSecrets":["TOKEN"]`}},
	)
}
