package command

import (
	"context"

	"fruxon/internal/agentmode"
	"fruxon/internal/cli/render"
)

// Dialogue is the terminal, for a command that talks with a person. Only its Printer writes to it.
type Dialogue struct {
	*render.Printer
	console *agentmode.Console
}

// Converse holds the terminal while talk runs, and restores it however that ends.
// With no person there it is exit 16: why says what needs one, and bypass what a program does instead.
func (c *Call) Converse(why, bypass string, talk func(Dialogue) error) error {
	console, err := c.driver.OpenConsole(c.Ctx, agentmode.Question{Text: why, Bypass: bypass})
	if err != nil {
		return err
	}
	defer console.Close()
	colour := wantsColour(c.Getenv)
	screen := render.Guard(console, colour)
	// Notices and debug lines come to the same terminal.
	usual, during := c.out, *c.out
	during.stderr, during.diagnostics, during.aside = screen, render.JSON{Out: screen}, render.NewPrinter(screen, colour)
	c.out = &during
	defer func() { c.out = usual }()
	return talk(Dialogue{Printer: during.aside, console: console})
}

// ReadLine lets the person edit a line, or takes one that they have typed ahead. Ctrl-D is io.EOF.
func (d Dialogue) ReadLine(ctx context.Context, prompt string) (string, error) {
	return d.console.ReadLine(ctx, render.Safe(prompt))
}

// Ask is ReadLine for a question, which nothing that was typed before it may answer.
func (d Dialogue) Ask(ctx context.Context, prompt string) (string, error) {
	d.console.DropTyped()
	return d.ReadLine(ctx, prompt)
}

// UntilCtrlC returns a context that the next Ctrl-C cancels.
func (d Dialogue) UntilCtrlC(ctx context.Context) (context.Context, context.CancelFunc) {
	return d.console.UntilCtrlC(ctx)
}

func wantsColour(getenv func(string) string) bool {
	return getenv("NO_COLOR") == "" && getenv("TERM") != "dumb"
}
