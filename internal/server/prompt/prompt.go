// Package prompt turns a body and its parameters into what the model is asked, and checks the reply. It reads no store.
package prompt

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/api/template"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
)

// Opening stands in for an empty user message, which providers refuse.
const Opening = "Begin."

const longestPrompt = 32 << 20

// WithDefaults returns the declared parameters that have a value or a default.
func WithDefaults(given api.Values, declared []api.Parameter) api.Values {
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

// Fill puts parameters into a template.
func Fill(text string, values api.Values) string {
	return template.Expand(text, func(name string) string { return jsontext.Text(values[template.Parameter(name)]) })
}

// CheckSize refuses what would be too large once filled, as a placeholder may stand any number of times.
func CheckSize(body api.Body, values api.Values) error {
	templates := append(lastingTemplates(body), body.Definition.UserPrompt.Template)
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

// NeedsBesideMessage reports whether a parameter stands anywhere but in the userPrompt, which a message replaces.
func NeedsBesideMessage(body api.Body, parameter string) (needed bool) {
	for _, text := range lastingTemplates(body) {
		template.Expand(text, func(name string) string {
			needed = needed || template.Parameter(name) == parameter
			return ""
		})
	}
	return needed
}

func lastingTemplates(body api.Body) []string {
	templates := []string{body.Definition.SystemPrompt.Template}
	for _, tool := range body.Definition.Tools {
		for _, pinned := range tool.PinnedParameters {
			templates = append(templates, pinned.Value)
		}
	}
	return templates
}

// Render returns a run's prompt. A message, if there is one, takes the place of the body's userPrompt.
func Render(body api.Body, values api.Values, message string) engine.Prompt {
	definition := body.Definition
	prompt := engine.Prompt{System: Fill(definition.SystemPrompt.Template, values), User: Fill(definition.UserPrompt.Template, values)}
	if message != "" {
		prompt.User = message
	} else if definition.UserPrompt.Template == "" {
		prompt.User = listParameters(body.ParametersMetadata, values)
	}
	if instruction := contractInstruction(definition.OutputContract); instruction != "" {
		prompt.System = strings.TrimSpace(prompt.System + instruction)
	}
	if strings.TrimSpace(prompt.User) == "" {
		prompt.User = Opening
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
