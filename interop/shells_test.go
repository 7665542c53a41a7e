//go:build interop

package interop

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/creack/pty"
)

// wantCompletions loads the installed completions as docs/install.md says to, and uses them.
func (s *sandbox) wantCompletions() {
	s.t.Helper()
	page, err := os.ReadFile(filepath.Join(repository, "docs", "install.md"))
	must(s.t, err)
	shells := condaInstall(s.t, "zsh=5.9", "fish=4.6.0")
	const onPath = `export PATH="$HOME/.local/bin:$PATH"`
	for _, shell := range [][]string{{"bash", "--norc"}, {filepath.Join(shells, "zsh"), "--no-rcs"}} {
		load := regexp.MustCompile(`(?m)^\| ` + filepath.Base(shell[0]) + " \\| `(.+?)`").FindSubmatch(page)
		if load == nil {
			s.t.Fatalf("docs/install.md has no row for %s", shell[0])
		}
		// Only a line that TAB has completed is a command, and only its output has this key.
		s.typeInto(shell, `"output_schema"`, onPath, string(load[1]), "fruxon descr\tagents draft run --outp\tjs\t")
	}
	wantContains(s.t, s.bash(onPath+"; '"+shells+`/fish' -c 'complete -C "fruxon agents dra"'`), "draft\n")
}

// typeInto enters lines in an interactive shell, which must then show want.
func (s *sandbox) typeInto(shell []string, want string, lines ...string) {
	s.t.Helper()
	cmd := s.command(shell[0], shell[1:]...)
	cmd.Env = append(cmd.Env, "TERM=xterm")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	must(s.t, err)
	defer terminal.Close()
	_, err = io.WriteString(terminal, strings.Join(lines, "\n")+"\nexit\n")
	must(s.t, err)
	shown, _ := io.ReadAll(terminal) // A terminal ends with an error.
	if err := cmd.Wait(); err != nil || !strings.Contains(string(shown), want) {
		s.t.Errorf("%s ended with %v, and should have shown %s:\n%s", shell[0], err, want, shown)
	}
}
