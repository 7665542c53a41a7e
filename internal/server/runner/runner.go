// Package runner starts, pauses and resumes runs. It gives the engine its model,
// tools and journal, and stands above the stores.
package runner

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/server/store/agents"
	"fruxon/internal/server/store/budgets"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/drafts"
	"fruxon/internal/server/store/evaluations"
	"fruxon/internal/server/store/gates"
	"fruxon/internal/server/store/integrations"
	"fruxon/internal/server/store/memories"
	"fruxon/internal/server/store/people"
	"fruxon/internal/server/store/providers"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/sandboxes"
	"fruxon/internal/server/store/topics"
	"fruxon/internal/server/store/triggers"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/toolbox"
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
