package daemon

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"

	"fruxon/internal/exitcode"
	"fruxon/schemas"
)

// swaggerPath is where the official client's --schema looks up a request body by its hosted name.
const swaggerPath = "/swagger/v1/swagger.json"

// hostedBodies pairs each such name with the command whose --schema describes that body here.
var hostedBodies = []struct{ name, command string }{
	{"AgentDraftPayload", "agents.revisions.create"},
	{"CreateAgent", "agents.create"},
	{"CreateCapabilityRequest", "capabilities.create"},
	{"CreateConsultPinRequest", "consult-pins.create"},
	{"CreateIntegration", "integrations.create"},
	{"CreateParticipantRequest", "participants.create"},
	{"CreateToolRequest", "tools.create"},
	{"CreateTriggerRequest", "triggers.create"},
	{"Tool", "tools.update"},
	{"ToolRunRequest", "tools.run"},
	{"UpdateCapabilityRequest", "capabilities.update"},
	{"UpdateConsultRosterRequest", "participants.roster"},
	{"UpdateParticipantRequest", "participants.update"},
	{"UpdateTenantIntegrationConfigRequest", "integrations.configs.update"},
	{"UpdateTriggerRequest", "triggers.update"},
}

type schemasByName = map[string]json.RawMessage

// swagger answers with those bodies alone. The routes are in /openapi.json.
func swagger(w http.ResponseWriter, request *http.Request) {
	bodies, err := hostedSchemas()
	if err != nil {
		refuse(w, request, http.StatusInternalServerError, exitcode.From(err))
		return
	}
	var document struct {
		Components struct {
			Schemas schemasByName `json:"schemas"`
		} `json:"components"`
	}
	document.Components.Schemas = bodies
	answer(w, http.StatusOK, document)
}

func hostedSchemas() (schemasByName, error) {
	all := schemasByName{}
	for _, body := range hostedBodies {
		content, err := schemas.Files.ReadFile("input/" + body.command + ".json")
		if err != nil {
			return nil, err
		}
		// A body's own definitions go under its name, as two bodies may give one name to different things.
		content = bytes.ReplaceAll(content, []byte(`"#/$defs/`), []byte(`"#/components/schemas/`+body.name+"."))
		var root, definitions schemasByName
		if err := json.Unmarshal(content, &root); err != nil {
			return nil, err
		}
		_ = json.Unmarshal(root["$defs"], &definitions) // A flat body has none.
		for name, definition := range definitions {
			all[body.name+"."+name] = definition
		}
		maps.DeleteFunc(root, func(key string, _ json.RawMessage) bool { return key == "$defs" || key == "$schema" })
		if all[body.name], err = json.Marshal(root); err != nil {
			return nil, err
		}
	}
	return all, nil
}
