package trigger

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
)

var placeholder = lazy.Regexp(`\{\{\s*([^{}]*?)\s*\}\}`)

// Map gives each mapped parameter its value, in its declared type. One whose path finds nothing is left out.
func Map(mappings []api.ParameterMapping, declared []api.Parameter, event Event) api.Values {
	values := api.Values{}
	for _, mapping := range mappings {
		value := valueOf(mapping, event)
		if isNull(value) {
			continue
		}
		at := slices.IndexFunc(declared, func(p api.Parameter) bool { return p.Name == mapping.ParameterName })
		// A payload's string is a JSON value already, whatever it spells.
		if at >= 0 && (declared[at].Kind() != api.JSON || mapping.Kind != api.PathMapping) {
			value = lint.Convert(declared[at].Kind(), jsontext.Text(value))
		}
		values[mapping.ParameterName] = value
	}
	return values
}

func valueOf(mapping api.ParameterMapping, event Event) json.RawMessage {
	switch mapping.Kind {
	case api.PathMapping:
		return event.at(jsontext.Text(mapping.Value))
	case api.TemplateMapping:
		return jsontext.Of(placeholder().ReplaceAllStringFunc(jsontext.Text(mapping.Value), func(found string) string {
			return jsontext.Text(event.at(strings.TrimSpace(found[2 : len(found)-2])))
		}))
	}
	return mapping.Value
}

// pathsOf lists the paths that a mapping reads.
func pathsOf(mapping api.ParameterMapping) (paths []string) {
	switch mapping.Kind {
	case api.PathMapping:
		paths = append(paths, jsontext.Text(mapping.Value))
	case api.TemplateMapping:
		for _, found := range placeholder().FindAllStringSubmatch(jsontext.Text(mapping.Value), -1) {
			paths = append(paths, found[1])
		}
	}
	return paths
}

// Gap is a fault in a binding that would fail every firing.
type Gap struct{ Code, Message, Hint string }

// Gaps holds a binding against the parameters that its agent declares.
func Gaps(name string, binding api.TriggerBinding, declared []api.Parameter) (gaps []Gap) {
	mappingOf := map[string]api.ParameterMapping{}
	for _, mapping := range binding.ParameterMappings {
		mappingOf[mapping.ParameterName] = mapping
	}
	values := Map(binding.ParameterMappings, declared, Event{})
	for parameter, mapping := range mappingOf {
		if mapping.Kind != api.LiteralMapping {
			values[parameter] = jsontext.Of("")
		}
	}
	for _, finding := range lint.Parameters(values, declared) {
		gap := Gap{Code: "invalid_trigger_literal", Message: fmt.Sprintf("The trigger %q cannot run %s: %s", name, binding.AgentID, finding.Message)}
		gap.Hint = fmt.Sprintf("Map it with fruxon triggers bind TRIGGER %s --map %s=PATH, or --set it.", binding.AgentID, finding.Parameter)
		switch {
		case finding.Code == "missing_required":
			gap.Code = "unmapped_trigger_parameter"
		case finding.Code == "unknown_parameter":
			gap.Code, gap.Hint = "unknown_trigger_parameter", fmt.Sprintf("Drop it with fruxon triggers bind TRIGGER %s --unset %s.", binding.AgentID, finding.Parameter)
		case mappingOf[finding.Parameter].Kind != api.LiteralMapping, IsMasked(mappingOf[finding.Parameter]):
			continue // Only a payload, or the real value, can tell.
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
