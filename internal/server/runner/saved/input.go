// Package saved is what is stored of a run, so that any process can go on with it, or tell of it.
// The JSON of its types is a storage format.
package saved

import (
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/redact"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/model"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/store/runs"
)

// Input is all that a run was given.
type Input struct {
	Body       json.RawMessage `json:"body"`
	Parameters api.Values      `json:"parameters"`
	// Message, in a conversation, takes the place of the body's userPrompt.
	Message     string       `json:"message,omitempty"`
	Speaker     Speaker      `json:"speaker,omitzero"`
	Limits      api.Limits   `json:"limits"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Session is fixed when the run starts, so that a resumption or a fork sees the same.
	Session *Session `json:"session,omitempty"`
	// History is the runs that a fork began with. An older release listed the session's here.
	History        []runs.Prior `json:"history,omitempty"`
	UnknownSession bool         `json:"unknownSession,omitempty"`
	// CallerHistory comes before all those runs. Each run of a session has a copy.
	CallerHistory CallerHistory `json:"callerHistory,omitempty"`
	// Inherited are the secrets of the runs before or above this one, which its model may repeat.
	Inherited []redact.Secret `json:"inherited,omitempty"`
	Sandbox   *Containment    `json:"sandbox,omitempty"`
	Overrides api.Overrides   `json:"overrides,omitzero"` // They hold only in a sandbox.
	Rights    Rights          `json:"access,omitzero"`
	// Folder is where the run was started, and Project the root of the project that held it then, if one did.
	// Its tools are that project's, wherever it goes on.
	Folder  string `json:"folder,omitempty"`
	Project string `json:"project,omitempty"`
	Depth   int    `json:"depth,omitempty"` // How many consults led here.
	// Traceparent and Tracestate name the span of whoever started the run.
	Traceparent string `json:"traceparent,omitempty"`
	Tracestate  string `json:"tracestate,omitempty"`
}

// Caller is the span under which the run's own belong.
func (i Input) Caller() tracecontext.Parent { return tracecontext.Parse(i.Traceparent, i.Tracestate) }

// Attachment is a file that a run was given. Its bytes are in the store of attachments.
type Attachment struct {
	api.AttachmentRef
	MediaType string     `json:"mediaType"`
	Sent      model.Part `json:"sent"` // What the model gets: of a large image, a smaller copy.
	SentBytes int        `json:"sentBytes"`
	Loss      string     `json:"loss,omitempty"` // What scaling did to an image, if it took away much.
}

// Speaker is whom the agent is talking to. Its ID is empty for nobody in particular.
type Speaker struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Containment is how a sandbox holds a run back.
type Containment struct {
	ID            string `json:"id,omitempty"` // The sandbox, which holds its runs' tool servers. With none, each run has its own.
	KeepMemory    bool   `json:"keepMemory,omitempty"`
	ConfirmWrites bool   `json:"confirmWrites,omitempty"`
}

// Wait is why a call of ask cannot answer yet.
type Wait struct {
	Consult api.Consult     `json:"consult"`
	Subtask *api.WaitingFor `json:"subtask,omitempty"`
}

// Run is a run's input, with its body parsed.
type Run struct {
	Input Input
	Body  api.Body
}

// Secrets lists all that must not be shown of the run, the newest last.
func (r Run) Secrets() []redact.Secret {
	// A session that sends a new token each turn must not store them all again with each run.
	const most = 64
	own := prompt.Secrets(r.Body, r.Input.Parameters)
	inherited := slices.DeleteFunc(slices.Clone(r.Input.Inherited), func(secret redact.Secret) bool { return slices.Contains(own, secret) })
	return append(inherited[max(0, len(inherited)-most):], own...)
}

// Masker hides the run's secrets. The journal keeps them, as a resumed run needs its real prompt.
func (r Run) Masker() *redact.Masker { return redact.New(r.Secrets()...) }

// ShownParameters is the run's parameters, without its secrets.
func (r Run) ShownParameters() api.Values {
	return redact.Value(r.Masker(), prompt.HideSecrets(r.Body, r.Input.Parameters))
}

// ShownAttachments names the run's files.
func (r Run) ShownAttachments() (refs []api.AttachmentRef) {
	for _, file := range r.Input.Attachments {
		file.Name = r.Masker().Text(file.Name)
		refs = append(refs, file.AttachmentRef)
	}
	return refs
}

// ShownPrompt is the run's user message, without its secrets.
func (r Run) ShownPrompt() string {
	return prompt.Render(r.Body, r.ShownParameters(), r.Masker().Text(r.Input.Message)).User
}

// AdvisorRunID follows from the call that asked, so that asking again after a crash or a pause finds the same run.
func AdvisorRunID(run, call string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(run+"\x00"+call)).String()
}
