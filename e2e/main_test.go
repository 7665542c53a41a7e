//go:build unix

// Package e2e drives the real binary with the scripts in ../testdata.
package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/tool/mcp/testserver"
)

// root is the checkout, and programs the folder of the binaries built from it.
var root, programs string

type suite struct{ *testing.M }

func (s suite) Run() int {
	var err error
	if programs, err = os.MkdirTemp("", "fruxon-e2e"); err == nil {
		defer os.RemoveAll(programs)
		err = build()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return s.M.Run()
}

func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){"testserver": testserver.Main, "testrelay": relayMain})
}

func build() (err error) {
	if root, err = filepath.Abs(".."); err != nil {
		return err
	}
	for name, source := range map[string]string{"fruxon": "./cmd/fruxon", "orders-server": "./examples/orders/server"} {
		args := []string{"build", "-ldflags=-s -w", "-o", filepath.Join(programs, name)}
		if os.Getenv("FRUXON_TEST_RACE") != "" {
			args = append(args, "-race")
		}
		compile := exec.Command("go", append(args, source)...)
		compile.Dir = root
		if output, err := compile.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", name, err, output)
		}
	}
	return nil
}

// environment gives a script an agent-mode shell with a home of its own.
func environment(work string) []string {
	return []string{
		"PATH=" + programs + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + filepath.Join(work, ".home"),
		"FRUXON_AGENT_MODE=1", "FRUXON_KEYRING=file", "FRUXON_KEYRING_PASSWORD=test", "TZ=UTC", "ROOT=" + root,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
}

func TestScripts(t *testing.T) {
	folders, err := filepath.Glob("../testdata/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			runScripts(t, testscript.Params{Dir: folder}, false)
		})
	}
}

// A script that says "[served] team" runs twice: on local, and here through a server.
func TestScriptsServed(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("../testdata/*/*.txtar") // With none, Run fails.
	runScripts(t, testscript.Params{Files: slices.DeleteFunc(files, func(file string) bool {
		text, err := os.ReadFile(file)
		return err == nil && !bytes.Contains(text, []byte("[served] team"))
	})}, true)
}

func setUpScript(env *testscript.Env) error {
	env.Vars = append(env.Vars, environment(env.WorkDir)...)
	env.Values[scriptKey{}] = &script{jobs: map[string]*job{}}
	return os.Mkdir(filepath.Join(env.WorkDir, ".home"), 0o700)
}

func runScripts(t *testing.T, params testscript.Params, served bool) {
	params.Cmds, params.RequireUniqueNames, params.Setup = verbs(), true, setUpScript
	params.Condition = func(name string) (bool, error) {
		if name != "served" {
			return false, fmt.Errorf("unknown condition %q", name)
		}
		return served, nil
	}
	testscript.Run(t, params)
}
