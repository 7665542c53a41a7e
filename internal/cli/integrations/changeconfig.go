package integrations

import (
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

type updateConfigInput struct {
	configInput
	File string `flag:"file,f" required:"true" help:"JSON or YAML with only the fields to change; - for standard input, which keeps a credential off the disk."`
}

func updateConfigCommand() command.Command {
	return command.Spec[updateConfigInput, api.IntegrationConfig]{
		Path: "integrations configs update", Summary: "Change a config.", Effect: command.Write, Body: api.IntegrationConfigChanges{},
		Help: "On our engine the next run uses the change. A hosted workspace keeps it as a draft until configs publish. " +
			"The credential stays unless the file has auth, and is never printed.",
		Examples: []command.Example{
			{Command: "fruxon integrations configs update custom_shop live --file changes.yaml", Description: "Change its name or settings"},
		},
		Run:  updateConfig,
		IDs:  func(config api.IntegrationConfig) []string { return []string{config.ID} },
		Text: printConfig,
	}
}

func updateConfig(c *command.Call, in updateConfigInput) (api.IntegrationConfig, error) {
	file, err := c.ReadDocument(in.File)
	if err != nil {
		return api.IntegrationConfig{}, err
	}
	if _, err := file.Object(); err != nil {
		return api.IntegrationConfig{}, err
	}
	request := api.IntegrationConfigPayload[json.RawMessage]{IntegrationConfigRef: api.IntegrationConfigRef(in.configInput), Body: file.JSON}
	return command.Do(c, api.UpdateIntegrationConfig, request)
}

type publishConfigInput struct {
	configInput
	Note string `flag:"note" value:"TEXT" help:"What changed. Only a hosted workspace keeps it."`
}

// publishConfigCommand is hidden, as our engine has no use for it.
func publishConfigCommand() command.Command {
	return command.Spec[publishConfigInput, api.IntegrationConfigRevision]{
		Path: "integrations configs publish", Summary: "Put a hosted draft to use.", Effect: command.Write, Hidden: true,
		Help:     "On our engine a config has no draft, so this changes nothing and succeeds if the config exists.",
		Examples: []command.Example{{Command: "fruxon integrations configs publish custom_shop live --yes", Description: "Follow an update"}},
		Confirm: func(in publishConfigInput) string {
			return fmt.Sprintf("This publishes the config %q of %s to every agent that uses it.", in.Config, in.Integration)
		},
		Run: func(c *command.Call, in publishConfigInput) (api.IntegrationConfigRevision, error) {
			return publishConfig(c, api.IntegrationConfigRef(in.configInput), in.Note)
		},
		IDs: func(revision api.IntegrationConfigRevision) []string { return []string{revision.ID} },
		Text: func(p *render.Printer, revision api.IntegrationConfigRevision) {
			p.Fields("Config", revision.ConfigID, "Revision", revision.ID)
		},
	}
}

func publishConfig(c *command.Call, config api.IntegrationConfigRef, note string) (api.IntegrationConfigRevision, error) {
	request := api.IntegrationConfigPayload[api.PublishNote]{IntegrationConfigRef: config, Body: api.PublishNote{Note: note}}
	return command.Do(c, api.PublishIntegrationConfig, request)
}
