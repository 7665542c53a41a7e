package runner

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/api/template"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
)

// opening stands in for an empty user message, which providers refuse.
const opening = "Begin."

const longestPrompt = 32 << 20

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

// checkFilledSize refuses what would be too large once filled, as a placeholder may stand any number of times.
func checkFilledSize(body api.Body, values api.Values) error {
	templates := []string{body.Definition.SystemPrompt.Template, body.Definition.UserPrompt.Template}
	for _, tool := range body.Definition.Tools {
		for _, pinned := range tool.PinnedParameters {
			templates = append(templates, pinned.Value)
		}
	}
	lengths, size := map[string]int{}, 0
	for name, value := range values {
		lengths[name] = len(jsontext.Text(value))
	}
	for _, text := range templates {
		literal := template.Expand(text, func(name string) string {
			size += lengths[template.Parameter(name)]
			return ""
		})
		size += len(literal)
	}
	if size > longestPrompt {
		return exitcode.New(exitcode.Validation, "prompt_too_large", "With their parameters, the prompts come to more than %d MiB.", longestPrompt>>20).
			WithHint("Pass less, name a large parameter only once, or give the agent a tool that reads the data.")
	}
	return nil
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
