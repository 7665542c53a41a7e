package directory

import (
	"context"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// ListMemories lists an agent's memories, of a subject that may be given by name.
func (d Directory) ListMemories(ctx context.Context, who api.Principal, query api.MemoryQuery) (_ api.Page[api.Memory], err error) {
	if query.Subject != "" {
		if query.Subject, err = d.subjectKey(ctx, who, query.Agent, query.Subject); err != nil {
			return api.Page[api.Memory]{}, err
		}
	}
	return d.Stores.Memories.List(ctx, who, query)
}

// ForgetSubject erases an agent's memories of one subject.
func (d Directory) ForgetSubject(ctx context.Context, who api.Principal, request api.Forgetting) (api.Forgotten, error) {
	if strings.TrimSpace(request.Body.Subject) == "" {
		return api.Forgotten{}, exitcode.New(exitcode.Validation, "invalid_request", "No subject is named.").
			WithHint("fruxon agents memory subjects %s shows them.", request.Agent)
	}
	key, err := d.subjectKey(ctx, who, request.Agent, request.Body.Subject)
	if err != nil {
		return api.Forgotten{}, err
	}
	return d.Stores.Memories.Forget(ctx, who, request.Agent, key)
}

// subjectKey reads a key or a name. Memories outlive their participant, so the names in them count too.
func (d Directory) subjectKey(ctx context.Context, who api.Principal, agent, named string) (string, error) {
	known, err := d.Stores.Memories.Subjects(ctx, who, api.AgentRef{Agent: agent})
	if err != nil {
		return "", err
	}
	current, err := d.Stores.People.Get(ctx, who, api.ParticipantRef{Participant: named})
	if err != nil && !exitcode.Is(err, exitcode.NotFound) {
		return "", err
	}
	var keys []string
	for _, subject := range known.Subjects {
		if subject.Subject == named {
			return named, nil
		}
		if subject.Subject == current.ID || strings.EqualFold(subject.DisplayName, named) {
			keys = append(keys, subject.Subject)
		}
	}
	if len(keys) > 1 {
		return "", exitcode.New(exitcode.Validation, "ambiguous_subject", "%d subjects have gone by the name %q.", len(keys), named).
			WithHint("Pass one of %s.", strings.Join(keys, ", "))
	}
	if len(keys) == 0 {
		return named, nil
	}
	return keys[0], nil
}
