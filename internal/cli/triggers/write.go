package triggers

import (
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

type createInput struct {
	File        string `flag:"file,f" required:"true" value:"FILE" help:"The trigger, as JSON or YAML; - for standard input."`
	Application string `flag:"application" value:"ID" help:"On the hosted service: the application that owns it."`
}

// read returns a file's trigger, if the workspace could store it.
func read(c *command.Call, file *document.Document) (given api.NewTrigger, err error) {
	if err := trigger.Decode(file, &given); err != nil {
		return given, err
	}
	given = given.WithAllBindings()
	workspace, err := c.Client()
	if err != nil {
		return given, err
	}
	// The hosted service has operators and paths of its own, and judges them itself.
	if hosted, err := workspace.Hosted(c.Ctx); err != nil || hosted {
		return given, err
	}
	report := trigger.Check(given)
	trigger.CheckForEngine(given.TriggerSettings, &report)
	report.Locate(file.Name, file.Line)
	return given, trigger.Error(report.Errors)
}

func createCommand() command.Command {
	return command.Spec[createInput, api.Trigger]{
		Path: "triggers create", Summary: "Create a trigger.", Effect: command.Write, Body: api.NewTrigger{}, Text: printTrigger, IDs: idOf,
		Help:     "A WEBHOOK trigger gets a secret webhookKey, which is shown only here. If it is lost, triggers update --rotate-key makes another. An event is a POST of JSON to /v1/tenants/WORKSPACE/webhooks/TRIGGER_ID/KEY on fruxon serve.",
		Examples: []command.Example{{Command: `echo '{"kind": "SCHEDULE", "displayName": "morning", "scheduleFrequency": "DAILY", "scheduleHour": 9}' | fruxon triggers create --file -`, Description: "Fire at 09:00 UTC each day"}},
		Run: func(c *command.Call, in createInput) (created api.Trigger, err error) {
			file, err := c.ReadDocument(in.File)
			if err != nil {
				return created, err
			}
			given, err := read(c, file)
			if err != nil {
				return created, err
			}
			if in.Application != "" {
				created, err = command.Do(c, api.CreateNetworkTrigger, api.NetworkTriggerCreation{Network: in.Application, Body: given})
			} else {
				created, err = command.Do(c, api.CreateTrigger, api.TriggerCreation{Body: given})
			}
			noteGaps(c, created.DisplayName, created.Bindings, nil)
			return created, err
		},
	}
}

type updateInput struct {
	triggerInput
	File      string `flag:"file,f" value:"FILE" help:"The settings to change; null clears one. - for standard input."`
	Active    *bool  `flag:"active" negatable:"true" help:"Switch the trigger on or off."`
	RotateKey bool   `flag:"rotate-key" help:"Replace a webhook's key, and show the new one."`
}

func updateCommand() command.Command {
	return command.Spec[updateInput, api.Trigger]{
		Path: "triggers update", Summary: "Change a trigger.", Effect: command.Write, Body: api.TriggerSettings{}, Text: printTrigger, IDs: idOf, Run: update,
		Examples: []command.Example{{Command: "fruxon triggers update tickets --no-active", Description: "Switch it off"}},
	}
}

func update(c *command.Call, in updateInput) (api.Trigger, error) {
	changes := api.TriggerChanges{}
	if in.File != "" {
		file, err := c.ReadDocument(in.File)
		if err == nil {
			_, err = file.Object()
		}
		if err == nil {
			err = json.Unmarshal(file.JSON, &changes)
		}
		if err != nil {
			return api.Trigger{}, err
		}
	}
	if in.Active != nil {
		changes["active"] = jsontext.Of(*in.Active)
	}
	if len(changes) == 0 && !in.RotateKey {
		return api.Trigger{}, exitcode.New(exitcode.Validation, "nothing_to_update", "Nothing was given to change.").WithHint("Pass --file, --active, --no-active or --rotate-key.")
	}
	found, err := in.find(c)
	if err == nil && len(changes) > 0 {
		found, err = command.Do(c, api.UpdateTrigger, api.TriggerPayload[api.TriggerChanges]{Trigger: found.ID, Body: changes})
	}
	if err == nil && in.RotateKey {
		return command.Do(c, api.RotateTriggerKey, api.TriggerRef{Trigger: found.ID})
	}
	return found, err
}
