package command

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/agentmode"
	"fruxon/internal/base/buildinfo"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// stdout remembers a failed write, so that lost output is never exit 0.
type stdout struct {
	io.Writer
	err error
}

func (s *stdout) Write(data []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.Writer.Write(data)
	if err != nil {
		s.err = outputClosed(err)
	}
	return n, s.err
}

func outputClosed(cause error) error {
	return exitcode.New(exitcode.Generic, "output_closed", "Cannot write the output: %w.", cause).
		WithHint("Check the reader or the disk that it goes to. What the command changed stays changed, so look before you repeat it.")
}

// output is where and how one call's results and diagnostics are written.
type output struct {
	format      string    // text, json or id
	machine     bool      // stderr carries JSON lines only
	final       bool      // With --final, --jq is meant for the closing frame.
	stdout      *stdout   // Unguarded, so only json writes to it.
	screen      io.Writer // stdout, for all else.
	stderr      io.Writer
	json        render.JSON
	diagnostics render.JSON
	text, aside *render.Printer
	meter       io.Writer     // Stderr, if it is a terminal that a person watches.
	guest       *GuestRequest // Takes the frames and notices, if the call is a guest's.
}

// newOutput reads the line leniently, as it also serves to report a bad one.
func newOutput(process Process, agent bool, l line) *output {
	o := &output{format: "text", final: l.has("final"), stdout: &stdout{Writer: process.Stdout}}
	if agent || l.has("jq") || l.has("fields") {
		o.format = "json"
	}
	if asked, found := l.value("output"); found {
		o.format = strings.Replace(strings.ToLower(asked), "table", "text", 1)
	}
	o.machine = agent || o.format == "json"
	colour := !agent && wantsColour(process.Getenv)
	terminal := agentmode.IsTerminal(process.Stdout)
	o.json = render.JSON{Out: o.stdout, Indented: !agent, Terminal: terminal}
	colourOut, colourErr := colour && terminal, colour && agentmode.IsTerminal(process.Stderr)
	o.screen, o.stderr = render.Guard(o.stdout, colourOut), render.Guard(process.Stderr, colourErr)
	o.diagnostics = render.JSON{Out: o.stderr}
	o.text, o.aside = render.NewPrinter(o.screen, colourOut), render.NewPrinter(o.stderr, colourErr)
	if o.machine {
		o.aside = render.NewPrinter(io.Discard, false)
	} else if agentmode.IsTerminal(process.Stderr) {
		o.meter = process.Stderr
	}
	return o
}

// configure checks the output options before the command can change anything.
func (o *output) configure(g globals, d *declaration) (err error) {
	invalid := func(format string, args ...any) *exitcode.Error {
		return exitcode.New(exitcode.Validation, "invalid_flag_value", format, args...)
	}
	if (g.JQ != "" || g.Fields != "") && o.format != "json" {
		return invalid("--jq and --fields work on JSON, not on -o %s.", o.format).WithHint("Leave out -o.")
	}
	if o.format == "id" && d.ids == nil && (d.stream == nil || d.stream.ID == nil) {
		return invalid("%s has no ids to print.", d.invocation()).WithHint("Use -o json, or --jq to pick a value.")
	}
	if g.JQ != "" {
		if o.json.Query, err = render.CompileQuery(g.JQ); err != nil {
			return err
		}
	}
	if d.stream != nil {
		o.json.Indented = false
		o.machine = o.machine || d.stream.Text == nil
	}
	if g.Fields == "" {
		return nil
	}
	if d.stream != nil {
		o.json.Fields = []string{"type"}
	}
	known := d.outputKeys()
	for field := range strings.SplitSeq(g.Fields, ",") {
		field = strings.TrimSpace(field)
		if known != nil && !slices.Contains(known, field) {
			return invalid("The output of %s has no field %q.", d.invocation(), field).
				WithHint("%sIts fields: %s.", suggest.Sentence(field, known), strings.Join(known, ", "))
		}
		o.json.Fields = append(o.json.Fields, field)
	}
	return nil
}

// outputKeys lists the keys that --fields can name, or nil if they are open-ended.
func (d *declaration) outputKeys() []string {
	keys := map[string]reflect.Type{}
	shapes := slices.Clone(d.shapes)
	if d.stream != nil {
		keys["type"] = nil
		for _, frame := range d.stream.Frames {
			shapes = append(shapes, frame)
		}
	}
	for _, shape := range shapes {
		kind := reflect.TypeOf(shape)
		if kind.Kind() == reflect.Slice {
			kind = kind.Elem()
		}
		if _, custom := reflect.Zero(kind).Interface().(json.Marshaler); custom || kind.Kind() != reflect.Struct {
			return nil
		}
		maps.Copy(keys, jsontext.Fields(kind))
	}
	return slices.Sorted(maps.Keys(keys))
}

func (o *output) result(ctx context.Context, d *declaration, result any) error {
	switch {
	case d.stream != nil && d.stream.OutlivesReader:
		return nil
	case d.stream != nil:
	case o.format == "id":
		for _, id := range d.ids(result) {
			o.text.Line("%s", id)
		}
	case o.format == "text" && d.text != nil:
		d.text(o.text, result)
	default:
		if list := reflect.ValueOf(result); list.Kind() == reflect.Slice && list.IsNil() {
			result = []struct{}{}
		}
		document, err := jsontext.Marshal(result)
		if err != nil {
			return err
		}
		writer := o.json
		writer.Indented = writer.Indented || o.format == "text"
		return writer.Write(ctx, document)
	}
	return o.stdout.err
}

// frames returns the writer of a streaming command's frames.
func (o *output) frames(ctx context.Context, stream *Stream) func(ndjson.Frame) error {
	if o.guest != nil {
		return func(frame ndjson.Frame) error {
			o.guest.Frame(frame)
			return nil
		}
	}
	if o.format == "json" || stream.Text == nil {
		return func(frame ndjson.Frame) error {
			document, err := ndjson.Encode(frame)
			if err != nil {
				return err
			}
			// The closing frame of a cancelled command still has to pass --jq.
			err = o.json.Write(context.WithoutCancel(ctx), document)
			// What --jq can make of start is still printed, as scripts count on those lines.
			if err != nil && o.final && frame.FrameType() == "start" && exitcode.From(err).Reason == render.QueryFailed {
				return nil
			}
			return err
		}
	}
	show := stream.Text(o.text, o.aside)
	if o.format == "id" {
		show = func(frame ndjson.Frame) {
			if id := stream.ID(frame); id != "" {
				o.text.Line("%s", id)
			}
		}
	}
	return func(frame ndjson.Frame) error {
		show(frame)
		return o.stdout.err
	}
}

// Notice is a remark on stderr that does not change the exit code.
type Notice struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

func (o *output) notice(notice Notice) {
	if o.guest != nil {
		o.guest.Notice(notice)
		return
	}
	if o.machine {
		o.diagnostic(map[string]Notice{"notice": notice})
		return
	}
	o.aside.Line("%s %s", o.aside.Warn("Note:"), strings.TrimSpace(notice.Message+" "+notice.Hint))
}

func (o *output) failure(failure *exitcode.Error) {
	if o.machine {
		o.diagnostic(failure.Envelope())
		return
	}
	o.aside.Line("%s %s", o.aside.Bad("Error:"), failure.Message)
	if failure.Hint != "" {
		o.aside.Line("%s", failure.Hint)
	}
}

func (o *output) diagnostic(value any) {
	// With stderr gone there is nowhere left to report to.
	_ = o.diagnostics.Write(context.Background(), jsontext.Of(value))
}

func (o *output) version(ctx context.Context, build buildinfo.Build) error {
	if o.format != "json" {
		_, err := fmt.Fprintln(o.screen, build)
		return err
	}
	return o.json.Write(ctx, jsontext.Of(build))
}
