// Package triggers holds the commands on triggers.
package triggers

import (
	"slices"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns them.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "triggers", Summary: "Run agents on schedules and webhooks."},
		listCommand(), getCommand(), createCommand(), updateCommand(), bindCommand(), unbindCommand(), fireCommand(), eventsCommand(), deleteCommand(),
	}
}

type triggerInput struct {
	Trigger string `arg:"trigger" help:"The trigger's id or display name."`
}

// find looks a name up here, as the hosted service knows triggers by id only.
func (in triggerInput) find(c *command.Call) (api.Trigger, error) {
	if uuid.Validate(in.Trigger) == nil {
		return command.Do(c, api.GetTrigger, api.TriggerRef(in))
	}
	all, err := command.Do(c, api.ListTriggers, api.None{})
	if err != nil {
		return api.Trigger{}, err
	}
	found, exists, err := named(all, in.Trigger)
	if err == nil && !exists {
		err = trigger.NotFound(in.Trigger, command.Each(func(t api.Trigger) string { return t.DisplayName })(all))
	}
	return found, err
}

func named(all []api.Trigger, name string) (found api.Trigger, exists bool, err error) {
	matches := slices.DeleteFunc(slices.Clone(all), func(t api.Trigger) bool { return t.ID != name && t.DisplayName != name })
	switch len(matches) {
	case 0:
		return found, false, nil
	case 1:
		return matches[0], true, nil
	}
	return found, false, exitcode.New(exitcode.Validation, "ambiguous_trigger", "%d triggers are named %q.", len(matches), name).WithHint("Pass an id from fruxon triggers list.")
}

func timeOrNothing(at *int64) any {
	if at == nil {
		return ""
	}
	return render.Time(*at)
}

func idOf(t api.Trigger) []string { return []string{t.ID} }

func printTrigger(p *render.Printer, t api.Trigger) {
	p.Fields("id", t.ID, "name", t.DisplayName, "kind", t.Kind, "active", t.IsActive(), "next", timeOrNothing(t.NextFireAt), "last fired", timeOrNothing(t.LastFiredAt))
	if t.Kind == api.ScheduleTrigger {
		p.Line("schedule: %s", string(jsontext.Of(t.TriggerSchedule)))
	}
	if t.Filter != nil {
		p.Line("filter: %s", string(jsontext.Of(t.Filter)))
	}
	for _, binding := range t.Bindings {
		printBinding(p, binding)
	}
	if t.WebhookKey != "" {
		p.Line("Webhook key, shown only now: %s", t.WebhookKey)
	}
}

func printBinding(p *render.Printer, binding api.TriggerBinding) {
	p.Line("Runs %s", binding.AgentID)
	for _, mapping := range binding.ParameterMappings {
		p.Line("  %s = %s %s", mapping.ParameterName, jsontext.Text(mapping.Value), p.Dim(mapping.Kind))
	}
}

func listCommand() command.Command {
	return command.Spec[struct{}, []api.Trigger]{
		Path: "triggers list", Summary: "List triggers.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon triggers list", Description: "See what starts agents"}},
		Run: func(c *command.Call, _ struct{}) ([]api.Trigger, error) {
			return command.Do(c, api.ListTriggers, api.None{})
		},
		IDs: command.Each(func(t api.Trigger) string { return t.ID }),
		Text: func(p *render.Printer, all []api.Trigger) {
			p.Table([]string{"id", "name", "kind", "active", "agents", "next"}, command.Each(func(t api.Trigger) render.Row {
				return render.Row{t.ID, t.DisplayName, t.Kind, t.IsActive(), t.AgentIDs, timeOrNothing(t.NextFireAt)}
			})(all))
		},
	}
}

func getCommand() command.Command {
	return command.Spec[triggerInput, api.Trigger]{
		Path: "triggers get", Summary: "Show a trigger.", Effect: command.Read, Text: printTrigger, IDs: idOf,
		Examples: []command.Example{{Command: "fruxon triggers get tickets", Description: "See its filter and mappings"}},
		Run:      func(c *command.Call, in triggerInput) (api.Trigger, error) { return in.find(c) },
	}
}

type eventsInput struct {
	triggerInput
	paging.Options
}

func eventsCommand() command.Command {
	return command.Spec[eventsInput, []api.TriggerEvent]{
		Path: "triggers events", Summary: "List a trigger's firings.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon triggers events tickets", Description: "See what fired, was filtered out or failed"}},
		Run: func(c *command.Call, in eventsInput) ([]api.TriggerEvent, error) {
			found, err := in.find(c)
			if err != nil {
				return nil, err
			}
			return paging.List(c, in.Options, api.ListTriggerEvents, func(page api.Paging) api.TriggerEventsRequest {
				return api.TriggerEventsRequest{Trigger: found.ID, Limit: page.PageSize, Paging: page}
			})
		},
		IDs: command.Each(func(e api.TriggerEvent) string { return e.ID }),
		Text: func(p *render.Printer, events []api.TriggerEvent) {
			p.Table([]string{"time", "source", "outcome", "agents", "error"}, command.Each(func(e api.TriggerEvent) render.Row {
				return render.Row{render.Time(e.CreatedAt), e.Source, e.Outcome, e.FiredAgentIDs, e.ErrorMessage}
			})(events))
		},
	}
}

func deleteCommand() command.Command {
	return command.Spec[triggerInput, command.Deleted]{
		Path: "triggers delete", Summary: "Delete a trigger.", Effect: command.Destructive, Text: command.PrintDeleted,
		Examples: []command.Example{{Command: "fruxon triggers delete tickets --yes", Description: "Delete it with its bindings and events"}},
		Confirm: func(in triggerInput) string {
			return "This deletes the trigger " + in.Trigger + ", with its bindings and events."
		},
		Run: func(c *command.Call, in triggerInput) (command.Deleted, error) {
			found, err := in.find(c)
			if err == nil {
				_, err = command.Do(c, api.DeleteTrigger, api.TriggerRef{Trigger: found.ID})
			}
			return command.Deleted{ID: found.ID, Deleted: true}, err
		},
	}
}
