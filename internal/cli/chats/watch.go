package chats

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/ndjson"
)

type watchInput struct {
	agentInput
	Timeout time.Duration `flag:"timeout" value:"TIME" help:"Stop after this long. Left out, it runs until it is interrupted."`
}

func watchCommand() command.Command {
	return command.Spec[watchInput, command.Streamed]{
		Path: "agents tests watch", Summary: "Stream the changes to your test chats.", Effect: command.Read,
		Help:     "The stream is start, stream_live, an event for each change, and stopped on Ctrl-C or --timeout, which is exit 0.",
		Examples: []command.Example{{Command: "fruxon agents tests watch assistant --timeout 1", Description: "Watch for one second"}},
		Stream:   &command.Stream{Frames: ndjson.WatchFrames(), Text: printChanges},
		Run: func(c *command.Call, in watchInput) (command.Streamed, error) {
			return command.Streamed{}, watch(c, in)
		},
	}
}

func watch(c *command.Call, in watchInput) error {
	out := c.Stream()
	if err := out.Emit(ndjson.Start{SchemaVersion: 1, Agent: in.Agent, Stream: "test_chats"}); err != nil {
		return err
	}
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(c.Ctx)
	defer stop()
	if in.Timeout > 0 {
		defer time.AfterFunc(in.Timeout, stop).Stop()
	}
	live := false
	for event, err := range client.Subscribe(ctx, workspace, api.WatchChats, api.AgentRef(in.agentInput)) {
		var change api.ChatEvent
		switch {
		case errors.Is(context.Cause(ctx), context.Canceled):
			return out.Emit(ndjson.Stopped{})
		case err != nil:
		case json.Unmarshal(event.Data, &change) != nil, change.ChangeKind == "": // Only a sign of life.
		case change.ChangeKind != "sync":
			err = out.Emit(ndjson.ChatChange{Kind: change.ChangeKind, ConversationID: change.ConversationID})
		case live:
			c.Notice(command.Notice{Reason: "reconnected", Message: "The connection was cut, and changes made meanwhile are not shown.", Hint: "fruxon agents tests list " + in.Agent + " shows the chats as they are."})
		default:
			live, err = true, out.Emit(ndjson.StreamLive{})
		}
		if err != nil {
			return err
		}
	}
	return client.BrokenStream()
}

func printChanges(out, aside *render.Printer) func(ndjson.Frame) {
	return func(frame ndjson.Frame) {
		switch frame := frame.(type) {
		case ndjson.StreamLive:
			aside.Line("%s", aside.Dim("Watching. Ctrl-C stops."))
		case ndjson.ChatChange:
			out.Line("%s %s", frame.Kind, frame.ConversationID)
		}
	}
}
