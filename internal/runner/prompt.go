package runner

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/jsontext"
	"fruxon/internal/lint"
	"fruxon/internal/template"
)

// opening stands in for an empty user message, which providers refuse.
const opening = "Begin."

func withDefaults(given api.Values, declared []api.Parameter) api.Values {
	values := api.Values{}
	for _, parameter := range declared {
		value := given[parameter.Name]
		if value == nil || string(value) == "null" {
			value = lint.Default(parameter)
		}
		if value != nil {
			values[parameter.Name] = value
		}
	}
	return values
}

func fill(text string, values api.Values) string {
	return template.Expand(text, func(name string) string { return jsontext.Text(values[template.Parameter(name)]) })
}

func renderPrompt(body api.Body, given input) engine.Prompt {
	definition, values := body.Definition, given.Parameters
	prompt := engine.Prompt{System: fill(definition.SystemPrompt.Template, values), User: fill(definition.UserPrompt.Template, values)}
	if given.Message != "" {
		prompt.User = given.Message
	} else if definition.UserPrompt.Template == "" {
		prompt.User = listParameters(body.ParametersMetadata, values)
	}
	if instruction := contractInstruction(definition.OutputContract); instruction != "" {
		prompt.System = strings.TrimSpace(prompt.System + instruction)
	}
	if strings.TrimSpace(prompt.User) == "" {
		prompt.User = opening
	}
	return prompt
}

// listParameters is the user message of a body that has no userPrompt.
func listParameters(declared []api.Parameter, values api.Values) string {
	if len(declared) == 1 {
		return jsontext.Text(values[declared[0].Name])
	}
	var lines []string
	for _, parameter := range declared {
		if value := values[parameter.Name]; value != nil {
			lines = append(lines, parameter.Name+": "+jsontext.Text(value))
		}
	}
	return strings.Join(lines, "\n")
}
