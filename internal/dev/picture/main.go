// Picture draws a real session on a pseudo-terminal as an SVG, for the README.
// Run it with make picture, which builds the programs first.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/creack/pty"
)

const columns = 100

// setUp is run but not drawn, as its output names the scratch folder.
var setUp = []string{"fruxon init", "fruxon tools add orders --command orders-server"}

// session is what the picture shows.
var session = []string{
	`fruxon apply orders.agent.yaml`,
	`fruxon agents schema orders`,
	`fruxon agents validate orders -p user_query="Where is order A-1001?"`,
	`fruxon agents draft run orders -p user_query="Where is order A-1001?"`,
	`fruxon agents sandbox test lookup.test.yaml`,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("Usage: picture BIN_DIR OUT.svg")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal("picture: ", err)
	}
}

func run(bin, out string) error {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "fruxon-picture-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(scratch, os.DirFS("examples/orders")); err != nil {
		return err
	}
	shown, err := record(bin, scratch)
	switch {
	case err != nil:
		return err
	case strings.Contains(shown, filepath.Base(scratch)), strings.Contains(shown, bin):
		return fmt.Errorf("the session names a folder of this machine:\n%s", shown)
	case !strings.Contains(shown, `"customer":`): // Only the server knows an order's customer.
		return fmt.Errorf("the session holds no result of an MCP call:\n%s", shown)
	}
	rows, err := layOut(shown, columns)
	if err != nil {
		return err
	}
	return os.WriteFile(out, draw(rows, columns), 0o644)
}

// record returns what a terminal received during the session, with a prompt before each line.
func record(bin, home string) (string, error) {
	for _, line := range setUp {
		if _, err := onTerminal(bin, home, line); err != nil {
			return "", err
		}
	}
	var steps []string
	for _, line := range session {
		output, err := onTerminal(bin, home, line)
		if err != nil {
			return "", err
		}
		steps = append(steps, "\x1b[34m$\x1b[m \x1b[1m"+line+"\x1b[m\r\n"+output)
	}
	return strings.Join(steps, "\r\n"), nil
}

func onTerminal(bin, home, line string) (string, error) {
	shell := exec.Command("sh", "-c", line)
	shell.Dir = home
	shell.Env = []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + home, "TERM=xterm-256color", "FRUXON_KEYRING=file"}
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 50, Cols: columns})
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	output, err := io.ReadAll(terminal)
	if err != nil && !errors.Is(err, syscall.EIO) { // That is how Linux reports the end.
		return "", err
	}
	if err := shell.Wait(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	return string(output), nil
}
