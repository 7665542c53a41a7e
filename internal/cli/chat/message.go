package chat

import (
	"cmp"
	"maps"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// usualMessageParam is the starter's and every persona's.
const usualMessageParam = "user_query"

// prepare finds what would fail every turn before the person has typed anything.
func (ch *chat) prepare() (err error) {
	if ch.request, err = ch.Request(ch.call, api.Launch{}); err != nil {
		return err
	}
	declared, known, err := ch.declared()
	if err != nil {
		return err
	}
	if ch.request.Parameters, err = ch.Read(ch.call, declared); err != nil {
		return err
	}
	if !known {
		ch.messageKey = cmp.Or(ch.MessageParam, usualMessageParam)
		return nil
	}
	if ch.messageKey = cmp.Or(ch.MessageParam, messageParam(declared, ch.request.Parameters)); ch.messageKey == "" {
		return exitcode.New(exitcode.Validation, "no_message_parameter", "The agent %s has no text parameter that is free for your messages.", ch.Agent).
			WithHint("Declare one in parametersMetadata, such as %s, and put {{param.%[1]s}} in its userPrompt. Or name one with --message-param.",
				usualMessageParam)
	}
	schemaOf := ch.Agent
	if ch.Draft {
		schemaOf += " --draft"
	}
	return runinput.Check(ch.call, schemaOf, ch.saying("Hello").Parameters, declared)
}

func (ch *chat) declared() (declared []api.Parameter, known bool, err error) {
	if !ch.Draft {
		return runinput.Deployed(ch.call, ch.Agent)
	}
	draft, err := working.Open(ch.call, ch.Agent, nil)
	if err != nil {
		return nil, false, err
	}
	if draft.Saved == nil && draft.Hosted() {
		return nil, false, exitcode.New(exitcode.NotFound, "no_draft", "You have no draft of %s.", ch.Agent).
			WithHint("Save one with fruxon agents draft push, or leave out --draft.")
	}
	raw, err := draft.RequireBody()
	if err != nil {
		return nil, false, err
	}
	draft.NoteIfBehind()
	body, err := api.ParseBody(raw)
	return body.ParametersMetadata, true, err
}

// messageParam chooses among the text parameters that have no value: the usual one, else a required one, else any.
func messageParam(declared []api.Parameter, given api.Values) string {
	free := slices.DeleteFunc(slices.Clone(declared), func(p api.Parameter) bool {
		return p.Kind() != api.String || p.Secret || given[p.Name] != nil
	})
	if len(free) == 0 {
		return ""
	}
	if slices.ContainsFunc(free, func(p api.Parameter) bool { return p.Name == usualMessageParam }) {
		return usualMessageParam
	}
	required := slices.IndexFunc(free, func(p api.Parameter) bool { return p.Required })
	return free[max(required, 0)].Name
}

func (ch *chat) saying(message string) api.RunRequest {
	request := ch.request
	request.Parameters = maps.Clone(request.Parameters)
	request.Parameters[ch.messageKey] = jsontext.Of(message)
	return request
}

// send starts a run. The draft is found afresh, so that a push from another window counts at once.
func (ch *chat) send(live *runview.Live, message string) (ndjson.Done, error) {
	request := ch.saying(message)
	if !ch.Draft {
		return runview.Watch(ch.call, live, api.ExecuteStream, api.AgentPayload[api.RunRequest]{Agent: ch.Agent, Body: request})
	}
	draft, err := working.Open(ch.call, ch.Agent, nil)
	if err != nil {
		return ndjson.Done{}, err
	}
	return runview.Watch(ch.call, live, api.RunDraft, api.DraftPayload[api.RunRequest]{DraftRef: draft.AsSeen(), Body: request})
}
