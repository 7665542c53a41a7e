package people

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
)

type capabilityInput struct {
	Capability string `arg:"capability" help:"Its id or name."`
}

type capabilityChangeInput struct {
	capabilityInput
	fileInput
}

func capabilityCommands() []command.Command {
	return []command.Command{
		command.Group{Path: "capabilities", Summary: "Name the subjects that route questions."},
		command.Spec[struct{}, []api.Capability]{
			Path: "capabilities list", Summary: "List capabilities.", Effect: command.Read, Text: printCapabilities,
			Examples: example("fruxon capabilities list", "See the subjects"), IDs: command.Each(func(c api.Capability) string { return c.ID }),
			Run: func(c *command.Call, _ struct{}) ([]api.Capability, error) {
				return paging.List(c, paging.Options{All: true}, api.ListCapabilities, func(page api.Paging) api.Paging { return page })
			},
		},
		command.Spec[capabilityInput, api.Capability]{
			Path: "capabilities get", Summary: "Show a capability.", Effect: command.Read, Text: printCapability, IDs: capabilityID,
			Examples: example("fruxon capabilities get refunds", "Find one by name"),
			Run: func(c *command.Call, in capabilityInput) (api.Capability, error) {
				return command.Do(c, api.GetCapability, api.CapabilityRef(in))
			},
		},
		command.Spec[fileInput, api.Capability]{
			Path: "capabilities create", Summary: "Add a capability.", Effect: command.Write, Body: api.CapabilityFields{}, Text: printCapability, IDs: capabilityID,
			Help:     "A participant has a capability when its expertise lists the name.",
			Examples: example("fruxon capabilities create --file refunds.yaml", "Add a subject"),
			Run: func(c *command.Call, in fileInput) (api.Capability, error) {
				fields, err := readBody[api.CapabilityFields](c, in)
				if err != nil {
					return api.Capability{}, err
				}
				return command.Do(c, api.CreateCapability, api.Payload[api.CapabilityFields]{Body: fields})
			},
		},
		command.Spec[capabilityChangeInput, api.Capability]{
			Path: "capabilities update", Summary: "Change a capability.", Effect: command.Write, Body: api.CapabilityFields{}, Text: printCapability, IDs: capabilityID,
			Help:     "A new name also replaces the old in pins, and in every participant's expertise.",
			Examples: example("fruxon capabilities update refunds --file refunds.yaml", "Set the file's fields"),
			Run: func(c *command.Call, in capabilityChangeInput) (api.Capability, error) {
				fields, err := readBody[api.CapabilityFields](c, in.fileInput)
				if err != nil {
					return api.Capability{}, err
				}
				return command.Do(c, api.UpdateCapability, api.CapabilityPayload{CapabilityRef: api.CapabilityRef(in.capabilityInput), Body: fields})
			},
		},
		command.Spec[capabilityInput, command.Deleted]{
			Path: "capabilities delete", Summary: "Delete a capability.", Effect: command.Destructive, Text: command.PrintDeleted, IDs: command.Deleted.IDs,
			Examples: example("fruxon capabilities delete refunds --yes", "Stop routing by a subject"),
			Confirm: func(in capabilityInput) string {
				return fmt.Sprintf("This removes the capability %s from the routing vocabulary, from everyone's expertise, and its pins.", in.Capability)
			},
			Run: func(c *command.Call, in capabilityInput) (command.Deleted, error) {
				_, err := command.Do(c, api.DeleteCapability, api.CapabilityRef(in))
				return command.Deleted{ID: in.Capability, Deleted: true}, err
			},
		},
	}
}

func capabilityID(c api.Capability) []string { return []string{c.ID} }

func printCapabilities(p *render.Printer, all []api.Capability) {
	p.Table([]string{"id", "name", "area", "description"}, command.Each(func(c api.Capability) render.Row { return render.Row{c.ID, c.Name, c.Area, c.Description} })(all))
}

func printCapability(p *render.Printer, one api.Capability) {
	printCapabilities(p, []api.Capability{one})
}
