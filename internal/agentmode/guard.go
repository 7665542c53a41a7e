package agentmode

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/term"

	"fruxon/internal/exitcode"
)

// Driver is whoever started the process.
type Driver struct {
	Agent  bool
	Stdin  *os.File
	Stderr *os.File
	Getenv func(string) string
}

// Question is something that only a person may answer.
type Question struct {
	Text    string // Shown on a terminal, so it must be free of control characters.
	Bypass  string // The hint that names the flag which avoids the question.
	Details any    // What is being decided, for the envelope.
}

// Require fails with exit 16 unless a person is there to answer.
func (d Driver) Require(question Question) error {
	if !d.Agent && IsTerminal(d.Stdin) && IsTerminal(d.Stderr) {
		return nil
	}
	err := exitcode.New(exitcode.Interactive, "needs_a_person", "%s", question.Text).WithHint("%s", question.Bypass)
	if question.Details != nil {
		return err.WithDetails(question.Details)
	}
	return err
}

// Confirm asks for a yes. Anything else cancels the command.
func (d Driver) Confirm(ctx context.Context, question Question) error {
	if err := d.Require(question); err != nil {
		return err
	}
	fmt.Fprintf(d.Stderr, "%s\nGo ahead? [y/N] ", question.Text)
	answer, err := Interruptible(ctx, func() (string, error) { return bufio.NewReader(d.Stdin).ReadString('\n') })
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		return nil
	}
	return exitcode.New(exitcode.Generic, "cancelled", "Cancelled. Nothing was changed.")
}

// AskSecret reads one line without showing it.
func (d Driver) AskSecret(ctx context.Context, question Question) (string, error) {
	if err := d.Require(question); err != nil {
		return "", err
	}
	fd := int(d.Stdin.Fd())
	// Ctrl-C abandons the read, which would leave the terminal without echo.
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }()
	fmt.Fprintf(d.Stderr, "%s\nValue (hidden): ", question.Text)
	defer fmt.Fprintln(d.Stderr)
	secret, err := Interruptible(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
	return string(secret), err
}

// Edit opens the person's editor on text, and returns what they saved.
func (d Driver) Edit(ctx context.Context, question Question, text string) (string, error) {
	if err := d.Require(question); err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "fruxon-*.txt")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	editor := d.editor(ctx, file.Name())
	editor.Stdin, editor.Stdout, editor.Stderr = d.Stdin, d.Stderr, d.Stderr
	if err := editor.Run(); err != nil {
		return "", exitcode.New(exitcode.Generic, "editor_failed", "The editor failed: %w.", err).
			WithHint("Set VISUAL or EDITOR. %s", question.Bypass)
	}
	saved, err := os.ReadFile(file.Name())
	return strings.TrimRight(string(saved), "\r\n"), err
}

func (d Driver) editor(ctx context.Context, path string) *exec.Cmd {
	chosen := strings.TrimSpace(d.Getenv("VISUAL"))
	if chosen == "" {
		chosen = strings.TrimSpace(d.Getenv("EDITOR"))
	}
	if runtime.GOOS == "windows" {
		if chosen == "" {
			chosen = "notepad"
		}
		return exec.CommandContext(ctx, "cmd", "/c", chosen, path)
	}
	if chosen == "" {
		chosen = "vi"
	}
	// The variable is a shell fragment by convention, as in `code --wait`.
	return exec.CommandContext(ctx, "sh", "-c", chosen+` "$1"`, "sh", path)
}

// Interruptible abandons a read that cannot itself be cancelled.
func Interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	finished := make(chan outcome, 1)
	go func() {
		value, err := read()
		finished <- outcome{value, err}
	}()
	select {
	case got := <-finished:
		return got.value, got.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
