package command

import (
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// officialWords are subcommands and options that the official client has under a path, and we do not declare.
type officialWords struct {
	path, words string
	// instead is the nearest thing that we have. With none, the words are the hosted service's alone.
	instead string
	// means is our option that does the same, or alwaysSo. Without it the words are refused.
	means string
}

// alwaysSo is the meaning of a switch that asks for what we do anyway.
const alwaysSo = "always so"

// official is read only once a word is unknown, and is no part of help or describe.
var official = []officialWords{
	{words: "applications conversation-imports dash environments escalations messages pipelines storage"},
	{words: "knowledge-bases", instead: "fruxon assets create stores documents for an agent to search"},
	{words: "secrets", instead: "fruxon tools secret stores a tool's secret"},
	{words: "--install-completion --show-completion", instead: "fruxon completion SHELL prints the script"},

	{path: "agents", words: "activate channels deactivate endpoints improvements inbox reply-style restore system-blocks"},
	{path: "agents list", words: "--application --managed"},
	{path: "agents list", words: "--include-disabled -a", means: alwaysSo},
	{path: "agents draft", words: "watch"},
	{path: "agents draft evaluate", words: "--revision", means: "--base-revision"},
	{path: "agents draft run", words: "--no-stream", instead: "--final emits only the first frame and the last"},
	{path: "agents draft run", words: "--replay --stages"},
	{path: "agents draft run", words: "--stream", means: alwaysSo},
	{path: "agents draft run", words: "--verbose -v", instead: "With -o json, the frames hold each call's arguments and result"},
	{path: "agents evaluations", words: "cancel"},
	{path: "agents evaluations samples", words: "--outcome", instead: "--worse keeps the samples that got worse"},
	{path: "agents executions", words: "cancel-wait", instead: "fruxon agents executions cancel also ends a run that waits"},
	{path: "agents executions cancel", words: "--no-wait --reason"},
	{path: "agents executions cancel", words: "--wait", means: alwaysSo},
	{path: "agents executions trace", words: "--show-system -S", means: "--show-io"},
	{path: "agents executions trace", words: "--show-thinking -T", means: alwaysSo},
	{path: "agents revisions", words: "deploys"},
	{path: "agents sandbox", words: "resolve-input"},
	{path: "agents sandbox fire", words: "--background --proposal"},
	{path: "agents sandbox fork", words: "--background"},
	{path: "agents sandbox stream", words: "--poll --since"},
	{path: "agents sandbox turn", words: "--background --proposal"},
	{path: "agents tests cost", words: "--environment"},
	{path: "agents topics", words: "origin search sessions"},

	{path: "assets", words: "chunks embedding-models operations supported-types"},
	{path: "assets wait", words: "--operation"},
	{path: "assets search", words: "--explain --fts-weight --rrf-k --vector-weight"},
	{path: "config", words: "unset", instead: "fruxon config set changes a setting, and fruxon logout forgets a key"},
	{path: "doctor", words: "--verbose -v", instead: "-o json prints each check whole"},
	{path: "integrations", words: "authorize mcp open triggers update"},
	{path: "integrations", words: "connect", instead: "fruxon integrations configs create stores a credential"},
	{path: "integrations", words: "verify", instead: "fruxon tools run tries a tool with a config"},
	{path: "integrations list", words: "--has-channels --has-triggers --tag --type"},
	{path: "keys", words: "history scopes"},
	{path: "keys", words: "mint", instead: "fruxon keys create makes a key"},
	{path: "keys", words: "revoke", instead: "fruxon keys delete revokes a key for good"},
	{path: "llm-providers", words: "connect link-status", instead: "fruxon llm-providers configs create stores a key"},
	{path: "llm-providers", words: "get", instead: "fruxon llm-providers list and models show a provider"},
	{path: "llm-providers configs", words: "get", instead: "fruxon llm-providers configs list shows each config"},
	{path: "llm-providers configs", words: "publish", instead: "fruxon llm-providers configs create publishes the config that it makes"},
	{path: "metrics list", words: "--include-deprecated", means: alwaysSo},
	{path: "participants list", words: "--environment-id"},
	{path: "skills", words: "create delete update", instead: "Our skills are a machine's, and fruxon skills --help lists their commands"},
	{path: "tools list", words: "--include-internal --no-include-internal", means: alwaysSo},
	{path: "triggers", words: "budget check doors ledger preview-shape questions revisions set-digest set-stages test-source"},
	{path: "triggers fire", words: "--close-gathering --max-admit --max-dispatch --stage"},
}

func findOfficial(d *declaration, word string) (officialWords, bool) {
	for _, entry := range official {
		if entry.path == d.path && slices.Contains(strings.Fields(entry.words), word) {
			return entry, true
		}
	}
	return officialWords{}, false
}

func (o officialWords) refusal(d *declaration, word string) error {
	const raw = "On a hosted workspace, fruxon api METHOD PATH reaches any route."
	if o.instead == "" {
		return exitcode.New(exitcode.Validation, "unsupported_capability", "%s %s is hosted-only.", d.invocation(), word).WithHint(raw)
	}
	return exitcode.New(exitcode.Validation, "unsupported_capability", "Only the hosted service's own client has %s %s.", d.invocation(), word).
		WithHint("%s. %s", o.instead, raw)
}

// checkOfficial deals with an option that the command does not declare, and returns the words after it.
func (s *screening) checkOfficial(word string, rest []string) []string {
	spelling, value, attached := strings.Cut(word, "=")
	entry, found := findOfficial(s.command(), spelling)
	switch {
	case !found:
		s.refuse(s.unknownOption(spelling))
	case entry.means == "":
		s.refuse(entry.refusal(s.command(), spelling))
	case entry.means != alwaysSo && attached:
		return s.checkOption(entry.means+"="+value, rest)
	case entry.means != alwaysSo:
		return s.checkOption(entry.means, rest)
	case attached:
		s.refuse(usageError("unexpected_value", "%s takes no value.", spelling).WithHint("Pass %s alone.", spelling))
	}
	return rest
}
