// Package store opens every resource's store on one database.
package store

import (
	"context"
	"net"

	"fruxon/internal/machine/keychain"
	"fruxon/internal/server/store/agents"
	"fruxon/internal/server/store/allowances"
	"fruxon/internal/server/store/applies"
	"fruxon/internal/server/store/assets"
	"fruxon/internal/server/store/attachments"
	"fruxon/internal/server/store/budgets"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/datasets"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/drafts"
	"fruxon/internal/server/store/evaluations"
	"fruxon/internal/server/store/gates"
	"fruxon/internal/server/store/grants"
	"fruxon/internal/server/store/integrations"
	"fruxon/internal/server/store/keys"
	"fruxon/internal/server/store/memories"
	"fruxon/internal/server/store/people"
	"fruxon/internal/server/store/providers"
	"fruxon/internal/server/store/receipts"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/topics"
	"fruxon/internal/server/store/triggers"
	"fruxon/internal/tool/python"
)

// All is the stores of every workspace in one database.
type All struct {
	DB           *db.DB
	Agents       agents.Store
	Allowances   allowances.Store
	Applies      applies.Store
	Assets       assets.Store
	Attachments  attachments.Store
	Budgets      budgets.Store
	Chats        chats.Store
	Datasets     datasets.Store
	Drafts       drafts.Store
	Evaluations  evaluations.Store
	Gates        gates.Store
	Grants       grants.Store
	Integrations integrations.Store
	Keys         keys.Store
	Memories     memories.Store
	People       people.Store
	Providers    providers.Store
	Receipts     receipts.Store
	Runs         runs.Store
	Topics       topics.Store
	Triggers     triggers.Store
}

// Options is what the stores need of this process and machine.
type Options struct {
	Served  bool       // This process is a server.
	Runs    runs.Store // It holds the database.
	Secrets *keychain.Keychain
	Python  *python.Host
	Getenv  func(string) string
	// Dialer opens the connections of a workspace's API tools and webhooks. It gives nil for the default way.
	Dialer func(workspace string) func(ctx context.Context, network, address string) (net.Conn, error)
}

// Open reads nothing.
func Open(options Options) *All {
	database, secrets := options.Runs.DB, options.Secrets
	allowed := allowances.Store{DB: database}
	return &All{
		DB:           database,
		Agents:       agents.Store{DB: database},
		Allowances:   allowed,
		Applies:      applies.Store{DB: database},
		Assets:       assets.Store{DB: database},
		Attachments:  attachments.Store{DB: database},
		Budgets:      budgets.Store{DB: database},
		Chats:        chats.Store{DB: database},
		Datasets:     datasets.Store{DB: database},
		Drafts:       drafts.Store{DB: database},
		Evaluations:  evaluations.Store{DB: database, Served: options.Served},
		Gates:        gates.Store{DB: database},
		Grants:       grants.Store{DB: database},
		Integrations: integrations.Store{DB: database, Secrets: secrets, Python: options.Python, Dialer: options.Dialer},
		Keys:         keys.Store{DB: database},
		Memories:     memories.Store{DB: database},
		People:       people.Store{DB: database, Secrets: secrets, Dialer: options.Dialer},
		Providers:    providers.Store{DB: database, Secrets: secrets, Getenv: options.Getenv, MayRead: allowed.MayRead},
		Receipts:     receipts.Store{DB: database},
		Runs:         options.Runs,
		Topics:       topics.Store{DB: database},
		Triggers:     triggers.Store{DB: database},
	}
}
