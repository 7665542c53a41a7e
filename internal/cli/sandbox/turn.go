package sandbox

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

const accepted = "accepted"

// running is the options of every command that starts a turn.
type running struct {
	Draft  bool `flag:"draft" help:"Run your draft in place of the deployed revision."`
	Await  bool `flag:"await" help:"Let gates suspend the run. On our engine they always do."`
	Wait   bool `flag:"wait" help:"Also follow the turn, and print the frames of agents sandbox stream in place of the usual result."`
	Detach bool `flag:"detach" help:"On the local workspace: return at once, and let a worker run the turn."`
	runinput.Attaching
	following
}

// Accepted says that a turn has started. Its outcome is in the sandbox's stream.
type Accepted struct {
	Status  string `json:"status"`
	Session string `json:"session"`
	ndjson.Sent
	Trigger string `json:"trigger,omitempty"`
	api.TurnStarted
}

type starter func(api.TurnOptions) (api.TurnStarted, error)

// start begins a turn and, with --wait, follows it.
func (r running) start(c *command.Call, session string, confirmWrites bool, begin starter) (Accepted, error) {
	result := Accepted{Status: accepted, Session: session, Sent: ndjson.Sent{RevisionPolicy: api.PublishedPolicy, ConfirmWrites: confirmWrites}}
	options := api.TurnOptions{ConfirmToolCalls: confirmWrites}
	var err error
	if options.Attachments, err = r.Attachments(c); err != nil {
		return result, err
	}
	if r.Draft {
		options.RevisionPolicy, result.RevisionPolicy = api.DraftPolicy, api.DraftPolicy
	}
	if r.Await {
		options.AsyncExecutionMode = "FORCE_AWAIT"
	}
	send := func() (ndjson.Sent, error) {
		workspace, err := c.Client()
		if err == nil {
			options.Detach = r.Detach && workspace.Embedded()
			result.TurnStarted, err = begin(options)
		}
		return result.Sent, cmp.Or(err, c.Ctx.Err())
	}
	if r.Wait {
		return result, r.follow(c, session, send)
	}
	if r.Strict {
		return result, exitcode.New(exitcode.Usage, "missing_flag", "--strict judges a turn's outcome, which only --wait sees.").WithHint("Add --wait.")
	}
	_, err = send()
	return result, err
}

// Streams implements command.Streaming.
func (r running) Streams() bool { return r.Wait }

func printAccepted(p *render.Printer, a Accepted) {
	p.Line("Accepted. Next: fruxon agents sandbox stream %s", a.Session)
}

type confirming struct {
	ConfirmWrites bool `flag:"confirm-writes" help:"Hold every tool call that may write for approval. Reads run straight through."`
}

type turnInput struct {
	sessionInput
	Text string `flag:"text" required:"true" value:"TEXT" help:"What the participant says. It takes the place of the body's userPrompt."`
	As   string `flag:"as" value:"PARTICIPANT" help:"Who says it, by id or name. Left out, a built-in tester."`
	confirming
	running
}

func turnCommand() command.Command {
	return command.Spec[turnInput, Accepted]{
		Path: "agents sandbox turn", Summary: "Send the agent a message.", Effect: command.Spends, Text: printAccepted, Stream: turnStream(),
		Help:     "Accepted says nothing of how the turn went: agents sandbox stream, or --wait, does. On the local workspace it returns when the turn has ended or paused.",
		Examples: []command.Example{{Command: `fruxon agents sandbox turn "$SANDBOX" --text "Hello" --wait`, Description: "Say something, and see what the agent does"}},
		Run: func(c *command.Call, in turnInput) (Accepted, error) {
			return in.start(c, in.Session, in.ConfirmWrites, say(c, in.Session, in.As, in.Text))
		},
	}
}

func say(c *command.Call, session, participant, text string) starter {
	return func(options api.TurnOptions) (api.TurnStarted, error) {
		turn := api.SandboxTurn{ParticipantID: participant, Text: text, TurnOptions: options}
		return command.Do(c, api.SendTurn, api.SandboxPayload[api.SandboxTurn]{Session: session, Body: turn})
	}
}

type fireInput struct {
	sessionInput
	Trigger string   `flag:"trigger" required:"true" value:"ID" help:"A trigger that is bound to the agent."`
	Payload string   `flag:"sample-payload" value:"FILE" help:"The event, as JSON or YAML; - for standard input."`
	Set     []string `flag:"set" value:"NAME=VALUE" help:"Override a parameter that the trigger maps."`
	confirming
	running
}

func fireCommand() command.Command {
	return command.Spec[fireInput, Accepted]{
		Path: "agents sandbox fire", Summary: "Run the agent as a trigger would.", Effect: command.Spends, Text: printAccepted, Stream: turnStream(),
		Examples: []command.Example{{Command: `fruxon agents sandbox fire "$SANDBOX" --trigger "$TRIGGER" --wait`, Description: "Rehearse a trigger"}},
		Run: func(c *command.Call, in fireInput) (Accepted, error) {
			result, err := in.start(c, in.Session, in.ConfirmWrites, func(options api.TurnOptions) (api.TurnStarted, error) {
				fire, err := in.read(c)
				if err != nil {
					return api.TurnStarted{}, err
				}
				fire.TurnOptions = options
				return command.Do(c, api.FireInSandbox, api.SandboxPayload[api.SandboxFire]{Session: in.Session, Body: fire})
			})
			result.Trigger = in.Trigger
			return result, err
		},
	}
}

func (in fireInput) read(c *command.Call) (api.SandboxFire, error) {
	fire := api.SandboxFire{TriggerID: in.Trigger, ParameterOverrides: api.Values{}}
	for _, pair := range in.Set {
		name, value, assigned := strings.Cut(pair, "=")
		if !assigned || name == "" {
			return fire, exitcode.New(exitcode.Validation, "invalid_flag_value", "A --set has no name= before its value.").WithHint("Write --set name=value.")
		}
		fire.ParameterOverrides[name] = jsontext.Of(value)
	}
	if in.Payload == "" {
		return fire, nil
	}
	payload, err := c.ReadDocument(in.Payload)
	if err == nil {
		fire.SamplePayload = payload.JSON
	}
	return fire, err
}

type forkInput struct {
	Agent         string `arg:"agent" help:"The agent's id."`
	Message       string `arg:"message-id" help:"An id from agents topics messages: the reply that went wrong, or the message before it."`
	Send          bool   `flag:"send" help:"Also send that message again."`
	ConfirmWrites bool   `flag:"confirm-writes" default:"true" negatable:"true" help:"With --send: hold every tool call that may write for approval."`
	running
}

// Forked is a sandbox that has gone back to some message.
type Forked struct {
	api.Fork
	ResendText string `json:"resendText"` // The message as it was typed: send this one.
	WasSent    bool   `json:"sent"`
	*ndjson.Sent
}

func forkCommand() command.Command {
	return command.Spec[forkInput, Forked]{
		Path: "agents sandbox fork", Summary: "Open a session at a past message.", Effect: command.Spends, Stream: turnStream(),
		Examples: []command.Example{{Command: `fruxon agents sandbox fork assistant "$MESSAGE" --send --draft`, Description: "Try your draft on the message that went wrong"}},
		Run:      fork,
		IDs:      func(forked Forked) []string { return []string{forked.SessionID} },
		Text: func(p *render.Printer, forked Forked) {
			p.Fields("Session", forked.SessionID, "Copied", render.Count(forked.CopiedMessages, "message"), "Message", forked.ResendText, "Sent", forked.WasSent)
		},
	}
}

func fork(c *command.Call, in forkInput) (Forked, error) {
	if !in.Send && (in.Draft || in.Wait || in.Await || in.Detach || in.Strict || in.Attach != nil) {
		return Forked{}, exitcode.New(exitcode.Usage, "missing_flag", "These options are for the turn that --send starts.").WithHint("Add --send.")
	}
	if strings.Trim(in.Message, "0123456789") != "" || in.Message[0] == '0' {
		return Forked{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "%q is not a message's id, which is a number.", in.Message).
			WithHint("Pass an id from fruxon agents topics messages %s TOPIC.", in.Agent)
	}
	opened, err := command.Do(c, api.ForkSandbox, api.Payload[api.NewFork]{Body: api.NewFork{AgentID: in.Agent, AnchorMessageID: json.Number(in.Message)}})
	if err != nil {
		return Forked{}, err
	}
	forked := Forked{Fork: opened, ResendText: opened.PrefillText}
	workspace, _ := c.Client() // It has just answered.
	// The hosted service puts a line that names the sender above each message.
	if hosted, _ := workspace.Hosted(c.Ctx); hosted {
		if header, typed, framed := strings.Cut(opened.PrefillText, " UTC:\n"); framed && !strings.Contains(header, "\n") {
			forked.ResendText = typed
		}
	}
	if !in.Send {
		return forked, nil
	}
	started, err := in.start(c, opened.SessionID, in.ConfirmWrites, resend(c, forked))
	if err != nil {
		return forked, command.Verdict(err)
	}
	forked.WasSent, forked.Sent = true, &started.Sent
	return forked, nil
}

// resend says a fork's message again, with its files before any new ones.
func resend(c *command.Call, forked Forked) starter {
	return func(options api.TurnOptions) (api.TurnStarted, error) {
		var files []api.Attachment
		for _, ref := range forked.Attachments {
			run := api.RecordRef(*forked.AttachedTo)
			file, err := command.Do(c, api.GetAttachment, api.AttachmentQuery{RecordRef: run, Digest: ref.Digest})
			if err != nil {
				return api.TurnStarted{}, err
			}
			file.Name = ref.Name
			files = append(files, file)
		}
		options.Attachments = append(files, options.Attachments...)
		return say(c, forked.SessionID, forked.ParticipantID, forked.ResendText)(options)
	}
}
