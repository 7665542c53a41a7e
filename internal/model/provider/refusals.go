package provider

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/claude"
)

// Refusal is a setting that a model's vendor answers with HTTP 400.
type Refusal struct {
	Field   string // The JSON name, such as temperature.
	Problem string
	Hint    string
}

// RefusedSettings lists the settings that the vendor of a model refuses, each field once. It goes
// by the model's name alone, so a gateway may still take them, and a name that it does not know has none.
func RefusedSettings(providerID, modelName string, settings model.Settings) []Refusal {
	var rules []rule
	if named, isClaude := claude.Named(modelName); isClaude && providerID == anthropicID {
		rules = slices.Concat(claudeRules(named, settings), messagesRules(named, settings))
	} else if isClaude && providerID == openRouterID {
		rules = claudeRules(named, settings)
	} else if providerID == openAIID {
		rules = openAIRules(strings.ToLower(modelName), settings)
	}
	var refusals []Refusal
	for _, next := range rules {
		reported := slices.ContainsFunc(refusals, func(earlier Refusal) bool { return earlier.Field == next.field })
		if next.broken && !reported {
			refusals = append(refusals, Refusal{next.field, modelName + " " + next.problem + ".", next.hint})
		}
	}
	return refusals
}

type rule struct {
	broken               bool
	field, problem, hint string
}

// claudeRules hold by whichever API Claude is reached.
func claudeRules(named claude.Model, settings model.Settings) []rule {
	return []rule{
		{settings.Temperature != nil && named.RefusesTemperature(), "temperature",
			"refuses a temperature",
			"Remove temperature."},
		{settings.ReasoningEffort == "none" && named.AlwaysThinks(), "reasoningEffort",
			"always thinks, and refuses the effort none",
			"Set reasoningEffort to low, or remove it."},
	}
}

// messagesRules hold on Anthropic's own API. OpenRouter translates efforts, and is sent no budget.
func messagesRules(named claude.Model, settings model.Settings) []rule {
	const leastBudget = 1024
	temperature, budget := settings.Temperature, settings.ThinkingBudget
	hasEffort := settings.ReasoningEffort != "" && settings.ReasoningEffort != "none"
	return []rule{
		{temperature != nil && *temperature != 1 && (hasEffort || budget > 0), "temperature",
			"takes no temperature but 1 while it thinks",
			"Remove temperature, or remove reasoningEffort and thinkingBudget."},
		{temperature != nil && (*temperature < 0 || *temperature > 1), "temperature",
			"takes a temperature from 0 to 1",
			"Set temperature within that range."},
		{budget > 0 && named.RefusesBudget(), "thinkingBudget",
			"chooses how long to think, and refuses a budget",
			"Replace thinkingBudget with reasoningEffort, such as medium."},
		{budget > 0 && budget < leastBudget, "thinkingBudget",
			fmt.Sprintf("refuses a thinking budget under %d tokens", leastBudget),
			"Raise thinkingBudget, or remove it."},
		{settings.MaxTokens > 0 && budget >= settings.MaxTokens, "thinkingBudget",
			"needs a thinking budget below maxTokens, which counts the thinking too",
			"Lower thinkingBudget, or raise or remove maxTokens."},
		{hasEffort && budget <= 0 && !named.ThinksAdaptively(), "reasoningEffort",
			"has no adaptive thinking",
			"Replace reasoningEffort with thinkingBudget, such as 4096."},
		effortRule(settings.ReasoningEffort, named.Efforts(), hasEffort && named.ThinksAdaptively()),
	}
}

func openAIRules(name string, settings model.Settings) []rule {
	efforts, reasonsUnasked := openAIReasoning(name)
	effort := settings.ReasoningEffort
	reasons := efforts != nil && effort != "none" && (effort != "" || reasonsUnasked)
	return []rule{
		{settings.Temperature != nil && *settings.Temperature != 1 && reasons, "temperature",
			"takes no temperature but 1 while it reasons",
			"Remove temperature."},
		{effort != "" && (strings.HasPrefix(name, "gpt-4") || strings.HasPrefix(name, "gpt-3")), "reasoningEffort",
			"does not reason, and refuses an effort",
			"Remove reasoningEffort."},
		effortRule(effort, efforts, effort != "" && efforts != nil),
	}
}

func effortRule(effort string, taken []string, applies bool) rule {
	return rule{applies && !slices.Contains(taken, effort), "reasoningEffort",
		fmt.Sprintf("has no effort %q", effort),
		"Choose from: " + strings.Join(taken, ", ") + "."}
}

// openAIReasoning gives the efforts that a model may take, or nil where they are not known.
// Where only some refusals are known, the list has every other effort.
func openAIReasoning(name string) (efforts []string, reasonsUnasked bool) {
	is := func(families ...string) bool {
		return slices.ContainsFunc(families, func(family string) bool { return name == family || strings.HasPrefix(name, family+"-") })
	}
	switch {
	case strings.Contains(name, "-chat"), strings.Contains(name, "-codex"):
		return nil, false
	case is("gpt-5-pro"):
		return []string{"high"}, true
	case is("gpt-5.2-pro", "gpt-5.4-pro", "gpt-5.5-pro"):
		return []string{"medium", "high", "xhigh"}, true
	case is("gpt-6.1-sol", "gpt-6.2-sol"), strings.HasPrefix(name, "gpt-6") && strings.Contains(name, "-astra"):
		return []string{"low", "medium", "high", "xhigh", "max"}, true
	case is("gpt-5.5", "gpt-5.6"), strings.HasPrefix(name, "gpt-6"):
		return []string{"none", "low", "medium", "high", "xhigh", "max"}, true
	case is("gpt-5.1", "gpt-5.2", "gpt-5.3", "gpt-5.4"):
		return []string{"none", "low", "medium", "high", "xhigh"}, false
	case is("gpt-5"):
		return []string{"minimal", "low", "medium", "high"}, true
	case is("o1", "o3", "o4"):
		return []string{"low", "medium", "high"}, true
	}
	return nil, false
}
