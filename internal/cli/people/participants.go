package people

import (
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type participantInput struct {
	Participant string `arg:"participant" help:"Its id or display name."`
}

type listInput struct {
	Query string   `flag:"query,q" help:"Part of a name or address."`
	Kinds []string `flag:"kind,k" choices:"PERSON,GROUP,AI_AGENT" help:"Only this kind."`
	Tiers []string `flag:"tier" choices:"CURATED,AMBIENT" help:"Only this tier. Ours are all CURATED."`
	Agent string   `flag:"agent" help:"Only those bound to this agent."`
	paging.Options
}

type createInput struct {
	fileInput
	secretInput
}

type secretInput struct {
	Stdin bool `flag:"stdin" help:"Read the webhook's signing secret from standard input."`
}

type updateInput struct {
	participantInput
	File string `flag:"file,f" help:"The changes, as JSON or YAML; - for standard input."`
	secretInput
}

func participantCommands() []command.Command {
	return []command.Command{
		command.Group{Path: "participants", Summary: "Manage whom agents talk to, ask and notify."},
		command.Spec[listInput, []api.Participant]{
			Path: "participants list", Summary: "List participants.", Effect: command.Read,
			Examples: example("fruxon participants list --agent assistant", "See who is bound to an agent"),
			Run:      listParticipants, Text: printParticipants, IDs: command.Each(func(p api.Participant) string { return p.ID }),
		},
		simpleCommand("get", "Show a participant.", command.Read, api.GetParticipant),
		command.Spec[createInput, api.Participant]{
			Path: "participants create", Summary: "Add a person, group or agent.", Effect: command.Write, Body: api.ParticipantFields{},
			Help:     "A webhook address gets a signing secret: yours with --stdin, or else a generated one that only this result shows.",
			Examples: example("fruxon participants create --file dana.yaml", "Add a person"), Text: printParticipant, IDs: participantID,
			Run: func(c *command.Call, in createInput) (api.Participant, error) {
				request, err := readRequest(c, in.File, in.Stdin)
				if err != nil {
					return api.Participant{}, err
				}
				return withSecretNotice(c)(command.Do(c, api.CreateParticipant, api.Payload[api.ParticipantRequest]{Body: request}))
			},
		},
		command.Spec[updateInput, api.Participant]{
			Path: "participants update", Summary: "Change a participant.", Effect: command.Write, Body: api.ParticipantFields{},
			Help:     "What the file leaves out stays. A webhook that moves to another origin gets a new signing secret, and --stdin alone replaces the secret.",
			Examples: example("fruxon participants update Dana --file dana.yaml", "Set the file's fields"), Text: printParticipant, IDs: participantID,
			Run: func(c *command.Call, in updateInput) (api.Participant, error) {
				request, err := readRequest(c, in.File, in.Stdin)
				if err != nil {
					return api.Participant{}, err
				}
				return withSecretNotice(c)(command.Do(c, api.UpdateParticipant, api.ParticipantPayload{ParticipantRef: api.ParticipantRef(in.participantInput), Body: request}))
			},
		},
		simpleCommand("enable", "Let a participant back in.", command.Write, api.EnableParticipant),
		simpleCommand("disable", "Stop a participant's traffic.", command.Write, api.DisableParticipant),
		command.Spec[participantInput, command.Deleted]{
			Path: "participants delete", Summary: "Delete a participant.", Effect: command.Destructive, Text: command.PrintDeleted, IDs: command.Deleted.IDs,
			Examples: example("fruxon participants delete Dana --yes", "Remove a person from every roster"),
			Confirm: func(in participantInput) string {
				return fmt.Sprintf("This removes the participant %s from the network, with its bindings and pins.", in.Participant)
			},
			Run: func(c *command.Call, in participantInput) (command.Deleted, error) {
				found, err := command.Do(c, api.GetParticipant, api.ParticipantRef(in))
				if err == nil {
					_, err = command.Do(c, api.DeleteParticipant, api.ParticipantRef{Participant: found.ID})
				}
				return command.Deleted{ID: found.ID, Deleted: true}, err
			},
		},
	}
}

func simpleCommand(verb, summary string, effect command.Effect, op api.Op[api.ParticipantRef, api.Participant]) command.Command {
	return command.Spec[participantInput, api.Participant]{
		Path: "participants " + verb, Summary: summary, Effect: effect, Text: printParticipant, IDs: participantID,
		Examples: example("fruxon participants "+verb+" Dana", "Name it by its display name"),
		Run: func(c *command.Call, in participantInput) (api.Participant, error) {
			found, err := command.Do(c, op, api.ParticipantRef(in))
			return completed(found), err
		},
	}
}

// completed adds what the hosted service leaves to its clients.
func completed(p api.Participant) api.Participant {
	p.Enabled = p.DisabledAt == nil
	return p
}

func listParticipants(c *command.Call, in listInput) ([]api.Participant, error) {
	found, err := paging.List(c, in.Options, api.ListParticipants, func(page api.Paging) api.ParticipantQuery {
		return api.ParticipantQuery{Query: in.Query, Kinds: in.Kinds, Tiers: in.Tiers, Agent: in.Agent, Paging: page}
	})
	return command.Each(completed)(found), err
}

func readRequest(c *command.Call, path string, secretOnStdin bool) (request api.ParticipantRequest, err error) {
	if path != "" {
		request.ParticipantFields, err = readBody[api.ParticipantFields](c, fileInput{path})
	} else if !secretOnStdin {
		err = exitcode.New(exitcode.Validation, "nothing_to_change", "There is nothing to change.").WithHint("Pass --file, or --stdin with a new signing secret.")
	}
	if err != nil || !secretOnStdin {
		return request, err
	}
	secret, err := c.ReadStdin()
	if request.SigningSecret = strings.TrimSpace(string(secret)); err == nil && request.SigningSecret == "" {
		err = exitcode.New(exitcode.Validation, "invalid_signing_secret", "Standard input is empty.").WithHint("Pipe the signing secret in, or leave --stdin out.")
	}
	if err != nil {
		return request, err
	}
	workspace, err := c.Client()
	if err != nil {
		return request, err
	}
	return request, workspace.RequireEngine(c.Ctx, "signed webhooks")
}

func withSecretNotice(c *command.Call) func(api.Participant, error) (api.Participant, error) {
	return func(p api.Participant, err error) (api.Participant, error) {
		if p.SigningSecret != "" {
			c.Notice(command.Notice{Reason: "signing_secret_shown", Message: "This result's signingSecret is not shown again.", Hint: "Give it to the receiver, or replace it with fruxon participants update " + p.ID + " --stdin."})
		}
		return completed(p), err
	}
}

func participantID(p api.Participant) []string { return []string{p.ID} }

func printParticipants(p *render.Printer, all []api.Participant) {
	p.Table([]string{"id", "name", "kind", "enabled", "agents"}, command.Each(func(one api.Participant) render.Row {
		return render.Row{one.ID, one.DisplayName, one.Kind, one.Enabled, strings.Join(one.AgentIDs, ", ")}
	})(all))
}

func printParticipant(p *render.Printer, one api.Participant) {
	addresses := command.Each(func(a api.Address) string { return a.Provider + ":" + a.Address })(one.Addresses)
	p.Fields("id", one.ID, "name", one.DisplayName, "kind", one.Kind, "enabled", one.Enabled, "description", one.Description,
		"expertise", strings.Join(one.Expertise, ", "), "addresses", strings.Join(addresses, ", "), "agents", strings.Join(one.AgentIDs, ", "))
	if one.SigningSecret != "" {
		p.Line("Signing secret: %s", one.SigningSecret)
	}
}
