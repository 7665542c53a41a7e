// Package python runs an integration's Python tools, always confined.
package python

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/httpapi"
)

const (
	usualSeconds = 60
	mostSeconds  = 120
	longestCode  = 256 << 10
	mostPackages = 32
)

// Tool is a definition with a codeTool.
type Tool api.NewIntegrationTool

// InputSchema describes the tool's arguments to a model.
func (t Tool) InputSchema() json.RawMessage { return httpapi.InputSchema(t.ParametersMetadata, nil) }

func (t Tool) timeout() time.Duration {
	if seconds := t.Descriptor.CodeTool.TimeoutSeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	return usualSeconds * time.Second
}

// Check refuses a tool that could not run. It needs no Python, and so leaves the syntax to Host.CheckSyntax.
func (t Tool) Check(settings []api.Parameter) error {
	script := t.Descriptor.CodeTool
	switch seconds := script.TimeoutSeconds; {
	case strings.TrimSpace(script.Code) == "":
		return httpapi.Invalid("The codeTool has no code.")
	case len(script.Code) > longestCode:
		return httpapi.Invalid("The code is longer than %d KB.", longestCode>>10)
	case seconds != nil && (*seconds < 1 || *seconds > mostSeconds):
		return httpapi.Invalid("timeoutSeconds is %d, and must be from 1 to %d.", *seconds, mostSeconds)
	case script.ResultType == "TOOL":
		return httpapi.Unsupported("the resultType TOOL")
	case !slices.Contains([]string{"", "STRING", "JSON", "BOOLEAN", "INTEGER"}, script.ResultType):
		return httpapi.Invalid("The resultType %.40q is none of STRING, JSON, BOOLEAN and INTEGER.", script.ResultType)
	case len(script.Packages) > mostPackages:
		return httpapi.Invalid("The tool lists more than %d packages.", mostPackages)
	}
	for _, requirement := range script.Packages {
		if err := checkPackage(requirement); err != nil {
			return err
		}
	}
	for _, parameter := range t.ParametersMetadata {
		if !isVariable(parameter.Name) {
			return exitcode.New(exitcode.Validation, "invalid_parameter", "%.80q cannot be a variable of a script.", parameter.Name).
				WithHint("Use letters, digits and _, begin with a letter, and avoid result and Python's keywords.")
		}
	}
	return httpapi.CheckParameters(slices.Concat(settings, t.ParametersMetadata))
}

func isVariable(name string) bool {
	const taken = "result False None True and as assert async await break class continue def del elif else except finally for from " +
		"global if import in is lambda nonlocal not or pass raise return try while with yield"
	return regexp.MustCompile(`^_?\pL[\pL\d_]*$`).MatchString(name) && !slices.Contains(strings.Fields(taken), name)
}

// checkPackage admits a name, extras and versions, and so no URL, path, marker or option.
func checkPackage(requirement string) error {
	const (
		name    = `[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?`
		version = ` *(==|~=|!=|<=|>=|<|>) *[0-9][A-Za-z0-9.*+!]*`
		whole   = `^` + name + `(\[` + name + `(, *` + name + `)*\])?(` + version + `( *,` + version + `)*)?$`
		archive = `(?i)\.(whl|zip|tar|gz|tgz|bz2|tbz|xz|txz|lz|tlz|lzma)($|\[)` // pip takes such a name for a file.
	)
	if len(requirement) <= 200 && regexp.MustCompile(whole).MatchString(requirement) && !regexp.MustCompile(archive).MatchString(requirement) {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_package", "%.200q is not the name of a package.", requirement).
		WithHint("Write a name, perhaps with a version, as in tabulate==0.9.0. It can be no URL, path or option.")
}

func (t Tool) mayWrite() bool { return api.NewIntegrationTool(t).MayWrite() }
