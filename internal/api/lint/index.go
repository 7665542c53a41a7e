package lint

import (
	"slices"

	"fruxon/internal/api"
)

// indexedBody finds a body's parts by name, so that a check of each reference is not a search.
type indexedBody struct {
	api.Body
	parameterNames   []string
	parameters       map[string]bool
	slots            map[string]bool
	integrationSlots map[string]api.IntegrationSlot // By id.
	slotsOf          map[string]int                 // By integration.
	serverNames      []string
	servers          map[string]bool
}

func index(body api.Body) indexedBody {
	indexed := indexedBody{
		Body: body, parameters: map[string]bool{}, slots: map[string]bool{},
		integrationSlots: map[string]api.IntegrationSlot{}, slotsOf: map[string]int{}, servers: map[string]bool{},
	}
	for _, declaration := range body.Definition.MCPServers {
		name := api.ServerName(declaration)
		indexed.serverNames, indexed.servers[name] = append(indexed.serverNames, name), true
	}
	for _, parameter := range body.ParametersMetadata {
		indexed.parameterNames, indexed.parameters[parameter.Name] = append(indexed.parameterNames, parameter.Name), true
	}
	for _, slot := range body.Slots {
		indexed.slots[slot.Name] = true
	}
	for _, slot := range slices.Backward(body.IntegrationSlots) { // The first of an id holds.
		indexed.integrationSlots[slot.ID] = slot
		indexed.slotsOf[slot.IntegrationID]++
	}
	return indexed
}
