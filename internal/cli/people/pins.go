package people

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

type pinInput struct {
	Pin string `arg:"pin" help:"The pin's id."`
}

type listPinsInput struct {
	Agent string `flag:"agent" help:"Only this agent's."`
}

func pinCommands() []command.Command {
	return []command.Command{
		command.Group{Path: "consult-pins", Summary: "Fix who is asked about a capability."},
		command.Spec[listPinsInput, []api.ConsultPin]{
			Path: "consult-pins list", Summary: "List pins.", Effect: command.Read, Text: printPins,
			Examples: example("fruxon consult-pins list --agent assistant", "See one agent's overrides"), IDs: command.Each(func(pin api.ConsultPin) string { return pin.ID }),
			Run: func(c *command.Call, in listPinsInput) ([]api.ConsultPin, error) {
				return listAll(c, api.ListConsultPins, in.Agent)
			},
		},
		command.Spec[pinInput, api.ConsultPin]{
			Path: "consult-pins get", Summary: "Show a pin.", Effect: command.Read, Text: printPin, IDs: pinID,
			Examples: example(`fruxon consult-pins get "$PIN"`, "See where it leads"),
			Run: func(c *command.Call, in pinInput) (api.ConsultPin, error) {
				return command.Do(c, api.GetConsultPin, api.ConsultPinRef(in))
			},
		},
		command.Spec[fileInput, api.ConsultPin]{
			Path: "consult-pins create", Summary: "Pin a capability to an advisor.", Effect: command.Write, Body: api.NewConsultPin{}, Text: printPin, IDs: pinID,
			Help:     "Every question of the agent that names the capability then goes to that member of its roster, or fails.",
			Examples: example("fruxon consult-pins create --file pin.yaml", "Send all questions on a subject to one advisor"),
			Run: func(c *command.Call, in fileInput) (api.ConsultPin, error) {
				pin, err := readBody[api.NewConsultPin](c, in)
				if err != nil {
					return api.ConsultPin{}, err
				}
				return command.Do(c, api.CreateConsultPin, api.Payload[api.NewConsultPin]{Body: pin})
			},
		},
		command.Spec[pinInput, command.Deleted]{
			Path: "consult-pins delete", Summary: "Delete a pin.", Effect: command.Destructive, Text: command.PrintDeleted, IDs: command.Deleted.IDs,
			Examples: example(`fruxon consult-pins delete "$PIN" --yes`, "Go back to routing by expertise"),
			Confirm:  func(in pinInput) string { return fmt.Sprintf("This removes the routing override %s.", in.Pin) },
			Run: func(c *command.Call, in pinInput) (command.Deleted, error) {
				_, err := command.Do(c, api.DeleteConsultPin, api.ConsultPinRef(in))
				return command.Deleted{ID: in.Pin, Deleted: true}, err
			},
		},
	}
}

func pinID(pin api.ConsultPin) []string { return []string{pin.ID} }

func printPins(p *render.Printer, pins []api.ConsultPin) {
	p.Table([]string{"id", "agent", "capability", "participant"}, command.Each(func(pin api.ConsultPin) render.Row {
		return render.Row{pin.ID, pin.AgentID, pin.Capability, pin.ParticipantID}
	})(pins))
}

func printPin(p *render.Printer, pin api.ConsultPin) { printPins(p, []api.ConsultPin{pin}) }
