package eval

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

const (
	maxVariants   = 16
	maxNameLength = 64

	deployedSpec   = "deployed"
	draftSpec      = "draft"
	revisionPrefix = "revision:"
	gitPrefix      = "git:"
)

// Choice is a variant as it was asked for.
type Choice struct {
	Name  string
	Spec  string        // Empty for what each scenario names.
	Model *api.Provider // Nil for the body's own.
}

func invalid(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_flag_value", format, args...)
}

func modelName(chosen *api.Provider) string {
	if chosen == nil {
		return ""
	}
	return strings.TrimSuffix(chosen.ProviderID+"/"+chosen.Model, "/")
}

// Matrix gives each variant, written as NAME=SPEC, under each model. The first is the baseline.
func Matrix(variants []string, models []api.Provider) ([]Choice, error) {
	var bodies []Choice
	for _, written := range variants {
		choice, err := parseVariant(written)
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, choice)
	}
	if bodies == nil && len(models) == 0 {
		return []Choice{{Name: "default"}}, nil
	}
	if bodies == nil {
		bodies = []Choice{{}}
	}
	var all []Choice
	for _, body := range bodies {
		if len(models) == 0 {
			all = append(all, body)
		}
		for _, chosen := range models {
			all = append(all, Choice{Name: strings.TrimPrefix(body.Name+"@"+modelName(&chosen), "@"), Spec: body.Spec, Model: &chosen})
		}
	}
	if len(all) > maxVariants {
		return nil, invalid("That makes %d variants, and an eval takes %d.", len(all), maxVariants).WithHint("Compare fewer at once.")
	}
	for i, choice := range all {
		if slices.ContainsFunc(all[:i], func(earlier Choice) bool { return earlier.Name == choice.Name }) {
			return nil, invalid("Two variants are named %q.", choice.Name).
				WithHint("Give each --variant its own name, and each --model once.")
		}
	}
	return all, nil
}

func parseVariant(written string) (Choice, error) {
	const forms = "Write NAME=SPEC, where SPEC is deployed, draft, revision:N, git:REF or the path of an agent file."
	name, spec, _ := strings.Cut(written, "=")
	name, spec = strings.TrimSpace(name), strings.TrimSpace(spec)
	if name == "" || spec == "" || spec == gitPrefix {
		return Choice{}, invalid("%q is not a variant.", written).WithHint(forms)
	}
	if len(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return Choice{}, invalid("A variant's name is one line of at most %d bytes.", maxNameLength).WithHint("Shorten it.")
	}
	if number, isRevision := strings.CutPrefix(spec, revisionPrefix); isRevision {
		if revision, err := strconv.Atoi(number); err != nil || revision < 1 {
			return Choice{}, invalid("%q is not the number of a revision.", number).WithHint(forms)
		}
	}
	return Choice{Name: name, Spec: spec}, nil
}

// withModel puts another model in a body. It has no fallbacks, as their answers would count as its own.
func withModel(raw json.RawMessage, chosen api.Provider) (json.RawMessage, error) {
	body, err := api.ParseBody(raw)
	if err != nil {
		return nil, err
	}
	var keys, definition, context jsontext.Object
	// ParseBody has checked the shapes.
	_ = json.Unmarshal(raw, &keys)
	_ = json.Unmarshal(keys.Get("definition"), &definition)
	_ = json.Unmarshal(definition.Get("context"), &context)

	own := body.Definition.Provider
	summarizer := body.Definition.Context.Summarizer(own, provider.Exists)
	if context.Get("summaryModel") != nil && chosen.ProviderID != own.ProviderID && summarizer.ProviderID == own.ProviderID {
		definition = definition.With("context", jsontext.Of(context.Without("summaryModel")))
	}
	return jsontext.Of(keys.With("definition", jsontext.Of(definition.With("provider", jsontext.Of(inherit(own, chosen)))))), nil
}

// inherit gives a model those of the body's settings that it takes. From another provider, only what means the same everywhere.
func inherit(own, chosen api.Provider) api.Provider {
	settings := []func(*model.Settings){
		func(s *model.Settings) { s.MaxTokens = own.MaxTokens },
		func(s *model.Settings) { s.Temperature = own.Temperature },
	}
	if chosen.ProviderID == own.ProviderID {
		chosen.TenantConfigID, chosen.API, chosen.Script = own.TenantConfigID, own.API, own.Script
		settings = append(settings,
			func(s *model.Settings) { s.ReasoningEffort = own.ReasoningEffort },
			func(s *model.Settings) { s.ThinkingBudget = own.ThinkingBudget },
			func(s *model.Settings) { s.PromptCaching = own.PromptCaching },
		)
	}
	for _, set := range settings {
		tried := chosen.Settings
		if set(&tried); provider.Takes(chosen.ProviderID, chosen.Model, tried) {
			chosen.Settings = tried
		}
	}
	for _, tool := range own.BuiltInTools {
		if provider.Takes(chosen.ProviderID, chosen.Model, chosen.Settings, tool.ToolKey.ID) {
			chosen.BuiltInTools = append(chosen.BuiltInTools, tool)
		}
	}
	return chosen
}
