// Package command turns declarations into a command line. Parsing, help,
// describe, completion, guards, output and exit codes all derive from a Spec,
// so no command prints, prompts or exits by itself.
package command

import (
	"fruxon/internal/cli/render"
	"fruxon/internal/ndjson"
)

// Effect says what running a command can do.
type Effect string

const (
	Read        Effect = "read"
	Write       Effect = "write"
	Destructive Effect = "destructive"
	Spends      Effect = "spends" // Calls a model or runs tools.
)

// Guard tells drivers when a command stops for a person, and how to go past.
type Guard struct {
	When   string `json:"when"`
	Bypass string `json:"bypass"`
}

// Example is a command line that can be pasted.
type Example struct {
	Command     string `json:"command"`
	Description string `json:"description"`
}

// Command is a Spec or a Group.
type Command interface {
	path() string
	declare() *declaration
}

// Group holds the commands whose paths begin with its own.
type Group struct {
	Path    string
	Summary string
	Aliases []string

	// Contents, if set, returns sentences that say what the group has to offer.
	// They are shown in help, and when the group is typed with no command.
	Contents func() string
}

// Spec declares a command. One with no arguments may have subcommands. The tagged fields of In are its command line:
//
//	arg:"name"      a positional argument: string, int, or a final []string
//	flag:"name,n"   an option: string, bool, int, float64, time.Duration,
//	                []string (repeatable), or a pointer that is nil when not given
//	help, default, choices ("a,b"), min
//	value           the placeholder in help; only a "TEXT" value may be empty,
//	                and only a "[NAME]" value left out
//	optional:"true" on an argument; required:"true" or negatable:"true" on an option
type Spec[In, Out any] struct {
	Path     string
	Summary  string // One short line.
	Help     string
	Effect   Effect
	Hidden   bool
	Examples []Example

	// Confirm makes the command ask before it runs, and gives it --yes. It
	// returns a sentence that says what will happen.
	Confirm func(In) string
	// Guard describes a question that Run asks in some cases only. If its
	// Bypass mentions --yes, the command gets that flag.
	Guard *Guard
	// Body is a value of the type that --file holds. It gives the command --schema.
	Body any

	Run func(*Call, In) (Out, error)

	// Text prints the result for people. Without it they get indented JSON.
	Text func(*render.Printer, Out)
	// IDs gives the lines of -o id.
	IDs func(Out) []string
	// Shapes holds a value of each type that Run can return, when Out is any.
	Shapes []any
	// Stream is set on a command that emits frames. Its Out is Streamed,
	// unless In implements Streaming and so streams only when asked to.
	Stream *Stream
}

// Streaming is the input of a command that has both a result and a stream.
type Streaming interface{ Streams() bool }

// Streamed is the result of a command whose output is its frames.
type Streamed struct{}

// Stream declares the frames that a command emits.
type Stream struct {
	Frames []ndjson.Frame
	// Text returns the function that shows frames to people: content on out,
	// progress on aside. Without it they get the JSON.
	Text func(out, aside *render.Printer) func(ndjson.Frame)
	// ID gives a frame's line for -o id, or "".
	ID func(ndjson.Frame) string
	// OutlivesReader keeps the command going when nobody reads its frames.
	OutlivesReader bool
}

// verdict is a failure whose result is still printed.
type verdict struct{ error }

func (v verdict) Unwrap() error { return v.error }

// Verdict marks err as a judgement on the result that Run returns with it: the
// result goes to stdout, and err decides the exit code.
func Verdict(err error) error {
	if err == nil {
		return nil
	}
	return verdict{err}
}
