package mcp

import (
	"strings"

	"fruxon/internal/cli/command"
)

// offered lists every command that a model may run, with its flags. A new
// command or flag is withheld until it is added here. None may define a tool,
// touch a key, secret, address, grant, budget or setting, read standard input,
// or run without end. "+body" marks a --file whose text can come with the call.
const offered = `
apply: dry-run strict model draft schema
agents list: query limit all
agents get:
agents create: file schema +body
agents update: name description tag
agents delete:
agents schema: draft revision
agents validate: draft revision params param
agents run: params param session as final strict timeout max-cost max-tokens detach
agents check: revision
agents export: out draft
agents roster:
agents revisions list: limit all
agents revisions create: file model deploy schema +body
agents revisions get: current as-draft
agents revisions deploy:
agents draft run: params param session as final strict timeout max-cost max-tokens detach deployed file model restore base-revision schema +body
agents draft pull: file revision schema
agents draft push: file model if-match base-revision schema +body
agents draft status: file base-revision schema
agents draft diff: file base-revision deployed schema +body
agents draft validate: file model online schema +body
agents draft schema:
agents draft undo: base-revision
agents draft redo: base-revision
agents draft reset: base-revision
agents draft discard: base-revision
agents draft evaluate: dataset metric min-score parallel dry-run base-revision
agents executions list: status origin since until revision session limit all
agents executions get:
agents executions trace: step brief
agents executions result:
agents executions wait: timeout final strict
agents executions resume: final strict timeout max-cost max-tokens detach
agents executions cancel:
agents executions capture: out
agents tests list: limit all
agents tests show: limit all
agents tests cost: revision
agents tests delete:
agents budget list:
agents budget get: origin period
agents sandbox open: keep-memory
agents sandbox turn: text as confirm-writes draft await wait detach timeout strict
agents sandbox fire: trigger sample-payload set confirm-writes draft await wait detach timeout strict
agents sandbox stream: timeout strict
agents sandbox answer: text decline run-advisor
agents sandbox draft:
agents sandbox fork: send confirm-writes draft await wait detach timeout strict
agents sandbox close:
agents sandbox test: filter parallel transcripts record live live-model allow-stale strict schema
agents evaluations list: limit all
agents evaluations get: wait
agents evaluations samples: worse limit all
agents approvals list: status limit all
agents approvals get:
agents approvals respond: approve reject text reason detach strict
agents approvals cancel: reason
agents approvals audit: limit all
agents consults list: status limit all
agents consults answer: text decline detach strict
agents topics list: participant state limit all
agents topics get:
agents topics messages: limit all
agents memory list: subject query realm scope limit all
agents memory subjects:
agents memory get:
agents memory forget-subject:
agents slots list:
datasets create: file +body
datasets list:
datasets get: limit all
datasets add: expected
datasets delete:
metrics list:
capabilities list:
capabilities get:
consult-pins list: agent
consult-pins get:
triggers list:
triggers get:
triggers events: limit all
triggers fire: payload sample-payload file detach +body
tools list:
tools status: file +body
tools run: tool params param config result-select
skills list:
skills show:
integrations list: query limit all
llm-providers models: limit all
guides list:
guides show:
`

// Offers reads that list.
func Offers() map[string]command.Offer {
	offers := map[string]command.Offer{}
	for line := range strings.Lines(strings.TrimSpace(offered)) {
		path, flags, _ := strings.Cut(strings.TrimSpace(line), ":")
		flags, body := strings.CutSuffix(flags, "+body")
		offers[path] = command.Offer{Flags: strings.Fields(flags), Body: body}
	}
	return offers
}
