// Package runner starts, pauses and resumes runs. It gives the engine its model,
// tools and journal, and stands above the stores.
package runner

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/db"
	"fruxon/internal/keychain"
	"fruxon/internal/platform/agents"
	"fruxon/internal/platform/budgets"
	"fruxon/internal/platform/chats"
	"fruxon/internal/platform/drafts"
	"fruxon/internal/platform/evaluations"
	"fruxon/internal/platform/gates"
	"fruxon/internal/platform/integrations"
	"fruxon/internal/platform/memories"
	"fruxon/internal/platform/people"
	"fruxon/internal/platform/providers"
	"fruxon/internal/platform/runs"
	"fruxon/internal/platform/sandboxes"
	"fruxon/internal/platform/topics"
	"fruxon/internal/platform/triggers"
	"fruxon/internal/skills"
	"fruxon/internal/toolbox"
)

// Runner runs the agents of every workspace in one database.
type Runner struct {
	Agents       agents.Store
	Budgets      budgets.Store
	Chats        chats.Store
	Drafts       drafts.Store
	Evaluations  evaluations.Store
	Gates        gates.Store
	Integrations integrations.Store
	Memories     memories.Store
	People       people.Store
	Providers    providers.Store
	Runs         runs.Store
	Topics       topics.Store
	Triggers     triggers.Store
	Catalog      *toolbox.Catalog
	Skills       skills.Library
	sandboxes    sandboxes.Store[sandboxSettings]

	// Detach has a run adopted by something that outlives this request.
	Detach func(context.Context, runs.Ticket) error
	// Background is set under a server, where no request waits for a run that it does not stream.
	Background bool
	news       news
}

// New returns a runner whose tools and secrets are those of the state folder home.
func New(database *db.DB, owner *runs.Owner, home string, getenv func(string) string) *Runner {
	secrets := keychain.Open(home)
	r := &Runner{
		Agents: agents.Store{DB: database}, Budgets: budgets.Store{DB: database}, Chats: chats.Store{DB: database}, Drafts: drafts.Store{DB: database},
		Evaluations: evaluations.Store{DB: database}, Gates: gates.Store{DB: database}, Integrations: integrations.Store{DB: database, Secrets: secrets}, Memories: memories.Store{DB: database},
		People: people.Store{DB: database, Secrets: secrets}, Providers: providers.Store{DB: database, Secrets: secrets, Getenv: getenv},
		Topics: topics.Store{DB: database}, Triggers: triggers.Store{DB: database}, Catalog: toolbox.Open(home, secrets), Skills: skills.Open(home), sandboxes: sandboxes.Store[sandboxSettings]{DB: database},
	}
	r.Runs = runs.Store{DB: database, Owner: owner, BeforeRead: r.ExpireGates}
	return r
}

// Emit passes an event to whoever is watching a run.
type Emit = func(api.Event) error
