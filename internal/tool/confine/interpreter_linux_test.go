package confine

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/tool/process"
)

func TestMain(m *testing.M) {
	if exit, handled := RunHelper(os.Args[1:]); handled {
		os.Exit(exit)
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func output(t *testing.T, spec process.Spec) (string, error) {
	var stdout, stderr bytes.Buffer
	spec.ReadStdout = func(r io.Reader) { _, _ = io.Copy(&stdout, r) }
	spec.ReadStderr = func(r io.Reader) { _, _ = io.Copy(&stderr, r) }
	err := process.Run(t.Context(), spec)
	return strings.TrimSpace(stdout.String() + stderr.String()), err
}

func TestInterpretersFindWhatTheyNeed(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Dir(write(t, root+"/tool/near.py", "word = 'ok'\n"))
	for _, flags := range [][]string{{"--symlinks", root + "/linked"}, {"--copies", root + "/copied"}} {
		must(t, exec.Command("python3", append([]string{"-m", "venv", "--without-pip"}, flags...)...).Run())
		sites, _ := filepath.Glob(flags[1] + "/lib/*/site-packages")
		write(t, sites[0]+"/far.py", "word = 'ok'\n")
	}
	// The layouts of nvm, conda and pyenv, each with a program that reads a file of its installation.
	write(t, root+"/nvm/v22/lib/word", "ok")
	write(t, root+"/nvm/v22/bin/in-nvm", "#!/bin/sh\ncat "+root+"/nvm/v22/lib/word")
	write(t, root+"/conda/conda-meta/history", "")
	write(t, root+"/conda/ssl/word", "ok")
	write(t, root+"/conda/bin/in-conda", "#!/bin/sh\ncat "+root+"/conda/ssl/word")
	write(t, root+"/.python-version", "ok")
	write(t, root+"/pyenv/versions/3/bin/real", "#!/bin/sh\ncat ../.python-version")
	write(t, root+"/pyenv/shims/shim", "#!/bin/sh\nexec "+root+"/pyenv/versions/3/bin/real")
	env := []string{"PATH=" + root + "/nvm/v22/bin:" + root + "/conda/bin:/usr/bin:/bin"}

	for name, command := range map[string][]string{
		"virtualenv":        {root + "/linked/bin/python", "-c", "import near, far, ssl; print(far.word)"},
		"copied virtualenv": {root + "/copied/bin/python", "-c", "import near, far, ssl; print(far.word)"},
		"shebang":           {write(t, dir+"/a", "#!"+root+"/linked/bin/python\nimport far; print(far.word)")},
		"env in a shebang":  {write(t, dir+"/b", "#!/usr/bin/env -S A=b in-nvm\n")},
		"env":               {"env", "A=b", "in-conda"},
		"shim":              {root + "/pyenv/shims/shim"},
		"node":              {"node", "-e", "new WebAssembly.Memory({initial: 1}); console.log('' + child_process.execSync('echo ok'))"},
	} {
		spec, release, err := Wrap(process.Spec{Path: command[0], Args: command[1:], Dir: dir, Env: env}, Policy{}, root+"/home")
		must(t, err)
		if said, err := output(t, spec); said != "ok" || err != nil {
			t.Errorf("%s: %v: %s", name, err, said)
		}
		release()
	}
}
