package agentmode

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

const (
	ctrlC  = 3
	escape = 27

	pasteModeOn, pasteModeOff = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd      = "\x1b[200~", "\x1b[201~"
	// pastedBreak stands in the editor for a line break that was pasted, so that only the person's own Enter sends anything.
	pastedBreak = '␤'

	mostKeysAhead = 1 << 16
)

// Console is a terminal that a command holds for a dialogue. It stays raw until it is closed,
// so Ctrl-C is a key, and signals neither this process nor the tools that it has started.
type Console struct {
	out     *os.File
	keys    chan rune
	history term.History
	restore func()

	mu        sync.Mutex
	interrupt context.CancelFunc
}

// OpenConsole takes the terminal. It is given back by Close or when ctx ends, as a cancelled command may be abandoned.
func (d Driver) OpenConsole(ctx context.Context, question Question) (*Console, error) {
	if err := d.Require(question); err != nil {
		return nil, err
	}
	fd := int(d.Stdin.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	c := &Console{out: d.Stderr, keys: make(chan rune, mostKeysAhead), history: term.NewTerminal(nil, "").History, interrupt: func() {}}
	// With the terminal gone, there is nothing to set or to restore.
	_, _ = c.out.WriteString(pasteModeOn)
	c.restore = sync.OnceFunc(func() {
		_ = term.Restore(fd, state)
		_, _ = c.out.WriteString(pasteModeOff)
	})
	context.AfterFunc(ctx, c.restore)
	go c.readKeys(bufio.NewReader(d.Stdin))
	return c, nil
}

// Close puts the terminal back as it was.
func (c *Console) Close() { c.restore() }

// Write shows text. A raw terminal does not return its cursor at a line's end by itself.
func (c *Console) Write(text []byte) (int, error) {
	if _, err := c.out.Write(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// UntilCtrlC returns a context that the next Ctrl-C cancels, in place of any earlier one.
func (c *Console) UntilCtrlC(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.interrupt = cancel
	return ctx, cancel
}

// DropTyped forgets the keys that no line has read yet.
func (c *Console) DropTyped() {
	for {
		select {
		case _, open := <-c.keys:
			if !open {
				return
			}
		default:
			return
		}
	}
}

func (c *Console) readKeys(in *bufio.Reader) {
	defer close(c.keys)
	pasting, recent := false, ""
	for {
		key, _, err := in.ReadRune()
		if err != nil {
			return
		}
		afterReturn := strings.HasSuffix(recent, "\r")
		recent += string(key)
		recent = recent[max(0, len(recent)-len(pasteStart)):]
		pasting = recent == pasteStart || pasting && recent != pasteEnd
		switch {
		case key == ctrlC:
			pasting = false
			c.DropTyped()
			c.mu.Lock()
			c.interrupt()
			c.mu.Unlock()
		case key == '\n' && afterReturn:
		case key == utf8.RuneError: // The editor would stall on it.
		case pasting && (key == '\r' || key == '\n'):
			c.keys <- pastedBreak
		case pasting && unicode.IsControl(key) && key != '\t' && key != escape: // The editor would echo it.
		default:
			c.keys <- key
		}
	}
}

// ReadLine lets the person edit a line. It fails with io.EOF on Ctrl-D, or as ctx does. prompt must be free of control characters.
func (c *Console) ReadLine(ctx context.Context, prompt string) (string, error) {
	// An editor cannot drop a half-written line, so each line gets its own.
	editor := term.NewTerminal(editorLink{ctx, c}, prompt)
	editor.History = c.history
	if width, height, err := term.GetSize(int(c.out.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // It writes nothing before the prompt.
	}
	line, err := editor.ReadLine()
	if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
		_, _ = c.Write([]byte("\n")) // The read's failure says more.
		return "", err
	}
	return strings.ReplaceAll(line, string(pastedBreak), "\n"), nil
}

// editorLink gives an editor one key at a time, so that it takes none that belongs to the next line.
type editorLink struct {
	ctx     context.Context
	console *Console
}

func (l editorLink) Write(data []byte) (int, error) { return l.console.out.Write(data) }

func (l editorLink) Read(buffer []byte) (int, error) {
	if len(buffer) < utf8.UTFMax {
		return 0, io.ErrShortBuffer // An escape sequence that never ends has filled it.
	}
	select {
	case <-l.ctx.Done():
		return 0, context.Cause(l.ctx)
	case key, open := <-l.console.keys:
		if !open {
			return 0, io.EOF
		}
		return utf8.EncodeRune(buffer, key), nil
	}
}
