package httpapi

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/template"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// Invalid refuses a tool's definition.
func Invalid(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_tool", format, args...).WithHint("Correct the file. fruxon tools create --schema shows what it holds.")
}

// Unsupported refuses, by name, what only the hosted service has.
func Unsupported(feature string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "unsupported_capability", "Our engine does not have %s.", feature).WithHint("Leave it out, or use a hosted workspace.")
}

// Check refuses a tool that could not run, or whose arguments could steer its request.
func (t Tool) Check(settings []api.Parameter) error {
	descriptor := t.Descriptor.APITool
	switch {
	case descriptor == nil:
		return Invalid("The tool has no descriptor.apiTool or descriptor.codeTool.")
	case descriptor.ResultTransformExpression != "":
		return Unsupported("resultTransformExpression")
	case !slices.Contains([]string{"", "JSON", "STRING", "BOOLEAN", "INTEGER"}, descriptor.ResultType):
		return Unsupported("the resultType " + descriptor.ResultType)
	case !slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, descriptor.Method()):
		return Invalid("%q is not an httpMethod that a tool can use.", descriptor.HTTPMethod)
	case hasBody(descriptor) && len(descriptor.FormParameters) > 0:
		return Invalid("The tool has both a body and formParameters.")
	case strings.Contains(descriptor.URL, "#"):
		return Invalid("The url has a fragment, which is never sent.")
	}
	for name, text := range descriptor.Headers {
		if err := CheckHeaderName(name); err != nil {
			return err
		}
		if canonical := http.CanonicalHeaderKey(name); canonical == "Authorization" {
			return Invalid("A tool's headers are stored in the clear, so they cannot hold Authorization.").
				WithHint("Declare the auth in the integration's configMetadata.authMetadata, and store its value with fruxon integrations configs create.")
		} else if canonical == "Content-Type" && template.Names(text) != nil {
			return Invalid("Content-Type decides how values are escaped, so it cannot hold a placeholder.")
		}
	}
	if err := CheckParameters(slices.Concat(settings, t.ParametersMetadata)); err != nil {
		return err
	}
	if err := t.checkPlaceholders(Settings("", settings, nil)); err != nil {
		return err
	}
	return t.rehearse(settings)
}

// CheckHeaderName refuses what is no name, or would change where a request goes or ends.
func CheckHeaderName(name string) error {
	illegal := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	reserved := []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade", "Accept-Encoding"}
	if name == "" || strings.ContainsFunc(name, illegal) || slices.Contains(reserved, http.CanonicalHeaderKey(name)) {
		return exitcode.New(exitcode.Validation, "invalid_header", "%q is not a header that a tool can set.", name).WithHint("Remove it, or correct its name.")
	}
	return nil
}

// CheckParameters refuses parameters that placeholders could not tell apart or fill.
func CheckParameters(parameters []api.Parameter) error {
	seen := map[string]bool{}
	for _, parameter := range parameters {
		if !template.IsName(parameter.Name) || seen[parameter.Name] {
			return exitcode.New(exitcode.Validation, "invalid_parameter", "%q is not a name, or is declared twice.", parameter.Name).
				WithHint("Give each argument and each of the integration's settings its own name, of letters, digits and _.")
		}
		if _, supported := schemaOf(parameter); !supported {
			return Unsupported("parameters of type " + string(parameter.Type))
		}
		seen[parameter.Name] = true
	}
	return nil
}

func (t Tool) checkPlaceholders(settings Values) error {
	descriptor, arguments := t.Descriptor.APITool, Pick(t.ParametersMetadata, nil)
	root, _, query := splitURL(descriptor.URL)
	for _, name := range template.Names(root) {
		if _, isArgument := arguments[name]; isArgument {
			return exitcode.New(exitcode.Validation, "argument_in_host", "The argument %s would decide the url's scheme, host or port.", name).
				WithHint("Put it after a /, or make it a setting in the integration's configMetadata.parametersMetadata.")
		}
	}
	texts := []string{descriptor.URL, jsontext.Text(descriptor.Body)}
	fields, _ := url.ParseQuery(query) // The rehearsal reports a malformed one.
	keys := slices.Collect(maps.Keys(fields))
	for _, group := range []map[string]string{descriptor.Headers, descriptor.QueryParameters, descriptor.FormParameters} {
		keys, texts = slices.AppendSeq(keys, maps.Keys(group)), slices.AppendSeq(texts, maps.Values(group))
	}
	if names := template.Names(strings.Join(keys, "\x00")); names != nil {
		return Invalid("{{%s}} is in the name of a field, where nothing is filled in.", names[0])
	}
	known := slices.AppendSeq(slices.Collect(maps.Keys(arguments)), maps.Keys(settings))
	slices.Sort(known)
	for _, text := range texts {
		if strings.Contains(text, "\x00") {
			return Invalid("A template holds a NUL character.")
		}
		for _, name := range template.Names(text) {
			if !slices.Contains(known, name) {
				return exitcode.New(exitcode.Validation, "undeclared_placeholder", "{{%s}} is neither an argument of the tool nor a setting of its integration.", name).
					WithHint("%sWrite a parameter as {{name}}, with no param. before it, and declare it in parametersMetadata. A credential needs no placeholder.", suggest.Sentence(name, known))
			}
		}
	}
	return nil
}

// rehearse builds a request from sample values, so that a fault shows now and not in a run.
func (t Tool) rehearse(declared []api.Parameter) error {
	samples := Values{}
	for _, parameter := range slices.Concat(declared, t.ParametersMetadata) {
		samples[parameter.Name] = jsontext.Of("1")
	}
	descriptor := *t.Descriptor.APITool
	if root, _, _ := splitURL(descriptor.URL); strings.HasPrefix(root, "{{") {
		descriptor.URL = "https://example.com" + descriptor.URL[len(root):] // Only a config knows the real one.
	}
	t.Descriptor.APITool = &descriptor
	if _, err := t.request(context.Background(), Settings("acme", declared, samples), samples); err != nil {
		return Invalid("The tool cannot make a request: %w.", err)
	}
	return nil
}
