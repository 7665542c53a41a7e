// Package lint checks run parameters and agent bodies. It is pure, so the CLI
// and the server reach the same findings.
package lint

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// longestNumber bounds the arithmetic on a number, which is quadratic in its digits.
const longestNumber = 1000

// ParameterFinding is one thing wrong with a run's parameters.
type ParameterFinding struct {
	Parameter string `json:"parameter"`
	Code      string `json:"code" jsonschema:"enum=missing_required,enum=unknown_parameter,enum=wrong_type,enum=invalid_option,enum=out_of_range"`
	Message   string `json:"message"`
	Expected  any    `json:"expected"`      // A type, a range, or the list of what is allowed.
	Got       string `json:"got,omitempty"` // The type or option that was given.
}

// Parameters returns every fault of values. A null counts as left out.
func Parameters(values api.Values, declared []api.Parameter) []ParameterFinding {
	findings := []ParameterFinding{}
	names := api.Body{ParametersMetadata: declared}.Parameters().Parameters
	slices.Sort(names)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// Each of these lists every name, so they are as few as the guesses.
		if _, known := slices.BinarySearch(names, name); !known && len(findings) < mostGuesses {
			message := strings.TrimSpace(fmt.Sprintf("The agent has no parameter %q. %s", name, suggest.Sentence(name, names)))
			findings = append(findings, ParameterFinding{Parameter: name, Code: "unknown_parameter", Message: message, Expected: names})
		}
	}
	for _, parameter := range declared {
		value, _ := jsontext.Decode(values[parameter.Name])
		if value == nil && parameter.Required {
			findings = append(findings, ParameterFinding{
				Parameter: parameter.Name, Code: "missing_required", Message: parameter.Name + " is required.", Expected: strings.ToLower(string(parameter.Kind())),
			})
		}
		if finding := checkValue(parameter, value); finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

// ParameterError reports findings as one failure, or returns nil for none.
func ParameterError(agent string, findings []ParameterFinding) error {
	if len(findings) == 0 {
		return nil
	}
	messages := make([]string, len(findings))
	for i, finding := range findings {
		messages[i] = finding.Message
	}
	return exitcode.New(exitcode.Validation, "invalid_parameters", "%s", summarise(messages)).
		WithHint("fruxon agents schema %s shows the parameters. Pass each as -p name=value, and a file as -p name=@FILE.", agent).
		WithDetails(findings)
}

func summarise(messages []string) string {
	const shown = 8
	if len(messages) > shown {
		messages = append(messages[:shown:shown], fmt.Sprintf("And %d more.", len(messages)-shown))
	}
	return strings.Join(messages, " ")
}

func checkValue(parameter api.Parameter, value any) *ParameterFinding {
	if value == nil {
		return nil
	}
	found := func(code string, expected any, got, format string, args ...any) *ParameterFinding {
		return &ParameterFinding{Parameter: parameter.Name, Code: code, Expected: expected, Got: got, Message: parameter.Name + " " + fmt.Sprintf(format, args...)}
	}
	kind, got := parameter.Kind(), jsontext.Kind(value)
	if !hasType(kind, value) {
		return found("wrong_type", kind, got, "must be of type %s, and this %s is not.", kind, got)
	}
	if kind == api.OneOf && len(parameter.Options) > 0 {
		var options []string
		for _, option := range parameter.Options {
			options = append(options, option.Value)
		}
		if slices.Contains(options, value.(string)) {
			return nil
		}
		if got = value.(string); parameter.Secret {
			got = ""
		}
		slices.Sort(options)
		return found("invalid_option", options, got, "must be one of: %s.", strings.Join(options, ", "))
	}
	if bounds := map[api.ParameterType]*api.Range{api.Integer: parameter.IntegerRange, api.Float: parameter.FloatRange}[kind]; bounds != nil {
		if exceeds(bounds.Min, value.(json.Number)) {
			return found("out_of_range", bounds, "", "must be at least %s.", bounds.Min)
		}
		if exceeds(value.(json.Number), bounds.Max) {
			return found("out_of_range", bounds, "", "must be at most %s.", bounds.Max)
		}
	}
	return nil
}

func hasType(kind api.ParameterType, value any) bool {
	got := jsontext.Kind(value)
	number, _ := value.(json.Number)
	switch kind {
	case api.String, api.OneOf:
		return got == "string"
	case api.Integer:
		return got == "integer" && len(number) <= longestNumber
	case api.Float:
		return number != "" && len(number) <= longestNumber
	case api.Boolean:
		return got == "boolean"
	case api.StringArray:
		items, isList := value.([]any)
		return isList && !slices.ContainsFunc(items, func(item any) bool { return jsontext.Kind(item) != "string" })
	}
	return true
}

// exceeds reports a > b, and false if either is absent.
func exceeds(a, b json.Number) bool {
	return a != "" && b != "" && magnitude(a).Cmp(magnitude(b)) > 0
}

func magnitude(number json.Number) *big.Float {
	const bits = 256
	if len(number) <= longestNumber {
		if precise, ok := new(big.Float).SetPrec(bits).SetString(string(number)); ok {
			return precise
		}
	}
	rounded, _ := number.Float64() // If the exponent overflows, this is infinite or zero.
	return big.NewFloat(rounded)
}

// Convert reads text as a value of the given type. What does not fit stays a
// string, for Parameters to report.
func Convert(kind api.ParameterType, text string) json.RawMessage {
	if kind == api.String || kind == api.OneOf {
		return jsontext.Of(text)
	}
	trimmed := strings.TrimSpace(text)
	if jsontext.FileExtent.Check([]byte(trimmed)) != nil {
		trimmed = ""
	}
	value, notJSON := jsontext.Decode([]byte(trimmed))
	switch kind {
	case api.Integer, api.Float:
		if len(trimmed) > longestNumber {
			break
		}
		if notJSON == nil && hasType(kind, value) {
			return json.RawMessage(trimmed)
		}
		if whole, ok := new(big.Int).SetString(trimmed, 10); ok {
			return json.RawMessage(whole.String())
		}
		if number, err := strconv.ParseFloat(trimmed, 64); kind == api.Float && err == nil && strings.Trim(trimmed, "+-.0123456789eE") == "" {
			return jsontext.Of(number)
		}
	case api.Boolean:
		switch strings.ToLower(trimmed) {
		case "true", "yes", "1":
			return jsontext.Of(true)
		case "false", "no", "0":
			return jsontext.Of(false)
		}
	case api.StringArray:
		if _, isList := value.([]any); !isList {
			return jsontext.Of([]string{text})
		}
		return json.RawMessage(trimmed)
	default:
		if notJSON == nil {
			return json.RawMessage(trimmed)
		}
	}
	return jsontext.Of(text)
}

// Default is a parameter's default as a value of its type, or nil. Hosted
// bodies write every default as a string.
func Default(parameter api.Parameter) json.RawMessage {
	value, _ := jsontext.Decode(parameter.DefaultValue)
	if value == nil || value == "" {
		return nil
	}
	return Convert(parameter.Kind(), jsontext.Text(parameter.DefaultValue))
}

// ConvertAll reads each value that is text as its declared type, as -p does. It changes values, and returns them.
func ConvertAll(values api.Values, declared []api.Parameter) api.Values {
	for _, parameter := range declared {
		var text string
		if json.Unmarshal(values[parameter.Name], &text) == nil {
			values[parameter.Name] = Convert(parameter.Kind(), text)
		}
	}
	return values
}
