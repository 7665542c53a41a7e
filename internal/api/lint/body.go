package lint

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/template"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/model/provider"
)

const (
	legacyFlow        = "legacy_flow_body"
	wrongType         = "wrong_type"
	missingDefinition = "missing_definition"
)

// Body returns every finding on a draft or revision body, in one pass.
func Body(raw json.RawMessage) Report {
	report := Report{Valid: true, Errors: []Finding{}, Warnings: []Finding{}}
	value, _ := jsontext.Decode(raw)
	object, isObject := value.(map[string]any)
	if !isObject {
		report.Fail(wrongType, "", "A body is an object, not "+withArticle(jsontext.Kind(value))+".", "fruxon agents draft schema shows its keys.")
		return report
	}
	for _, key := range []string{"flow", "steps", "edges"} {
		if object[key] != nil {
			report.Fail(legacyFlow, "/"+key, "This body is a flow of steps, a form that is no longer accepted.",
				"Put one agent under definition. fruxon agents revisions get AGENT N --as-draft converts a stored revision.")
			return report
		}
	}
	report.checkShape(object, reflect.TypeFor[api.Body](), "")
	misshapen := map[string]bool{}
	for _, finding := range report.Errors {
		misshapen[finding.Pointer] = finding.Code == wrongType
	}

	var body api.Body
	if err := json.Unmarshal(raw, &body); err != nil && report.Valid {
		report.Fail(wrongType, "", "A value does not fit its key: "+err.Error()+".", "fruxon agents draft schema shows the keys and their types.")
	} else if err != nil {
		body = api.Body{}
		_ = json.Unmarshal(jsontext.Of(object), &body) // What does not fit is reported already.
	}
	report.checkParameters(body.ParametersMetadata)
	indexed := index(body)
	report.checkSlots(indexed)
	if object["definition"] == nil {
		report.Fail(missingDefinition, "/definition", "The body has no definition.", "Add definition, with provider, systemPrompt and userPrompt in it.")
	} else {
		report.checkDefinition(indexed)
	}

	// A value of the wrong type also looks missing, which would be the same fault twice.
	report.Errors = slices.DeleteFunc(report.Errors, func(finding Finding) bool {
		at := finding.Pointer
		for at != "" && !misshapen[at] {
			at = at[:strings.LastIndexByte(at, '/')]
		}
		return at != "" && finding.Code != wrongType
	})
	return report
}

func (r *Report) checkDefinition(body indexedBody) {
	definition := body.Definition
	for rank, chosen := range definition.Provider.WithFallbacks(provider.Takes) {
		r.checkProvider(chosen, api.ProviderPointer(rank))
		r.checkAPI(chosen, api.ProviderPointer(rank))
		r.checkRefusedSettings(chosen, api.ProviderPointer(rank))
	}
	r.checkTemplate(body, definition.SystemPrompt.Template, "/definition/systemPrompt/template")
	r.checkTemplate(body, definition.UserPrompt.Template, "/definition/userPrompt/template")
	r.checkUnusedParameters(body)
	r.checkServers(definition.MCPServers)
	r.checkTools(body)
	r.checkApproveWrites(definition)
	r.checkSkills(definition)
	r.checkContext(definition)
	r.checkCapabilities(body.Body)
	if definition.MaxToolLoops < 0 {
		r.Fail("invalid_value", "/definition/maxToolLoops", "maxToolLoops is negative.", fmt.Sprintf("Give 1 or more, or leave it out for %d.", api.DefaultMaxToolLoops))
	}
	if contract := definition.OutputContract; contract != nil {
		schema, _ := jsontext.Decode(contract.Schema)
		switch format := strings.ToUpper(contract.Format); {
		case format != "JSON" && format != "TEXT":
			r.Fail("invalid_value", "/definition/outputContract/format", fmt.Sprintf("%q is not an output format.", contract.Format), "Write JSON or TEXT.")
		case schema != nil && format != "JSON":
			r.Fail("invalid_value", "/definition/outputContract/format", "A schema needs the format JSON.", "Write JSON, or remove schema.")
		case schema != nil && jsontext.Kind(schema) != "object":
			r.Fail(wrongType, "/definition/outputContract/schema", "The schema is not an object.", "Write a JSON Schema, without quotes around it.")
		}
	}
}

func (r *Report) checkParameters(parameters []api.Parameter) {
	seen := map[string]bool{}
	for i, parameter := range parameters {
		at := jsontext.Pointer("/parametersMetadata", i)
		switch name := parameter.Name; {
		case !template.IsName(name):
			r.Fail("invalid_parameter_name", at+"/name", fmt.Sprintf("%q cannot be a parameter's name.", name), "Start it with a letter, and go on with letters, digits, _ or -.")
		case seen[name]:
			r.Fail("duplicate_parameter", at+"/name", fmt.Sprintf("The parameter %s is declared twice.", name), "Remove or rename one.")
		}
		seen[parameter.Name] = true
		if !slices.Contains(api.ParameterTypes, parameter.Kind()) {
			types := strings.Fields(strings.Trim(fmt.Sprint(api.ParameterTypes), "[]"))
			r.Fail("unknown_parameter_type", at+"/type", fmt.Sprintf("%q is not a parameter type.", parameter.Type),
				suggest.Sentence(string(parameter.Type), types)+"Choose from: "+strings.Join(types, ", ")+".")
		}
		if parameter.Kind() == api.OneOf && len(parameter.Options) == 0 {
			r.Fail("missing_options", at+"/options", "An OPTION parameter has no options.", `Add options: [{"value": "a"}, {"value": "b"}].`)
		}
		fallback, _ := jsontext.Decode(Default(parameter))
		unreadOptions := slices.ContainsFunc(parameter.Options, func(option api.Option) bool { return option.Value == "" })
		if finding := checkValue(parameter, fallback); finding != nil && !unreadOptions {
			r.Fail("invalid_default", at+"/defaultValue", "The default does not fit: "+finding.Message, "Change or remove defaultValue.")
		}
	}
}

// hostedPlaceholders are the namespaces that only the hosted service fills.
var hostedPlaceholders = []string{"secret", "sender", "venue", "turn", "tenant"}

func (r *Report) checkTemplate(body indexedBody, text, pointer string) {
	// Only a warning, since such a prompt runs here, and may be about another template language.
	for _, call := range template.Calls(text) {
		r.Warn("hosted_placeholder", pointer, fmt.Sprintf("Only the hosted service calls {{%.100s}}. On our engine the model reads it as text.", call),
			`Give the agent the tool, or pass its result as a parameter. To keep the text, write its opening braces as {{"{{"}}.`)
	}
	for _, placeholder := range template.Names(text) {
		name := template.Parameter(placeholder)
		namespace, _, dotted := strings.Cut(placeholder, ".")
		switch {
		case body.parameters[name]:
		case dotted && slices.Contains(hostedPlaceholders, namespace):
			r.Warn(Unsupported, pointer, fmt.Sprintf("Only the hosted service fills {{%s}}.", placeholder), "Pass the value as a parameter.")
		default:
			r.Fail("undeclared_template_name", pointer, fmt.Sprintf("{{%s}} names no parameter.", placeholder),
				fmt.Sprintf("%sDeclare %s in parametersMetadata, or remove the braces.", r.Guess(name, body.parameterNames), name))
		}
	}
}

// checkUnusedParameters catches an input that the model would never see.
func (r *Report) checkUnusedParameters(body indexedBody) {
	definition := body.Definition
	if definition.UserPrompt.Template == "" {
		return
	}
	texts := []string{definition.SystemPrompt.Template, definition.UserPrompt.Template}
	for _, tool := range definition.Tools {
		for _, pinned := range tool.PinnedParameters {
			texts = append(texts, pinned.Value)
		}
	}
	used := map[string]bool{}
	for _, placeholder := range template.Names(strings.Join(texts, "\n}}")) {
		used[template.Parameter(placeholder)] = true
	}
	for i, parameter := range body.ParametersMetadata {
		if !used[parameter.Name] && template.IsName(parameter.Name) {
			r.Warn("unused_parameter", jsontext.Pointer("/parametersMetadata", i)+"/name", fmt.Sprintf("No prompt uses the parameter %s.", parameter.Name),
				fmt.Sprintf("Write {{param.%s}} in a prompt, or remove the parameter.", parameter.Name))
		}
	}
}
