// Package agents stores agents and their revisions.
package agents

import (
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's agents.
type Store struct{ DB *db.DB }

const agentColumns = "id, display_name, description, tags, type, respond_to, created_by, current_revision, created_at, modified_at"

func scanAgent(row db.Row) (api.Agent, error) {
	agent := api.Agent{Enabled: true}
	err := row.Scan(&agent.ID, db.JSON(&agent.DisplayName), db.JSON(&agent.Description), db.JSON(&agent.Tags), db.JSON(&agent.Type),
		db.JSON(&agent.RespondTo), &agent.Owner, &agent.CurrentRevision, &agent.CreatedAt, &agent.ModifiedAt)
	return agent, err
}

// Create adds an agent with no revision.
func (s Store) Create(ctx context.Context, who api.Principal, request api.Payload[api.NewAgent]) (api.Agent, error) {
	id := request.Body.ID
	if err := lint.AgentID(id); err != nil {
		return api.Agent{}, err
	}
	var agent api.Agent
	err := s.DB.Write(ctx, func(tx db.Querier) error {
		created, err := db.Changed(ctx, tx, `
			INSERT INTO agents (workspace, id, display_name, description, tags, type, created_by, created_at, modified_at)
			VALUES ($1, $2, $3, '""', '[]', '""', $4, $5, $5) ON CONFLICT DO NOTHING`,
			who.Workspace, id, db.JSON(id), who.User, db.Now())
		if err != nil {
			return err
		}
		if !created {
			return exitcode.New(exitcode.Conflict, "agent_exists", "The agent %q exists already.", id).
				WithHint("Choose another id, or change it with fruxon agents update %s.", id)
		}
		agent, err = update(ctx, tx, who, id, request.Body.AgentChanges)
		return err
	})
	return agent, err
}

// Update sets the fields that the request holds.
func (s Store) Update(ctx context.Context, who api.Principal, request api.AgentPayload[api.AgentChanges]) (api.Agent, error) {
	agent, err := update(ctx, s.DB, who, request.Agent, request.Body)
	return agent, s.explainMissing(ctx, who, request.Agent, err)
}

func update(ctx context.Context, q db.Querier, who api.Principal, id string, changes api.AgentChanges) (api.Agent, error) {
	if changes.RespondTo != nil {
		audience, err := api.ParseRespondTo(*changes.RespondTo)
		if err != nil {
			return api.Agent{}, err
		}
		changes.RespondTo = &audience
	}
	return scanAgent(q.QueryRowContext(ctx, `
		UPDATE agents SET
			display_name = COALESCE(NULLIF($3, 'null'), display_name),
			description = COALESCE(NULLIF($4, 'null'), description),
			tags = COALESCE(NULLIF($5, 'null'), tags),
			type = COALESCE(NULLIF($6, 'null'), type),
			respond_to = COALESCE(NULLIF($8, 'null'), respond_to),
			modified_at = $7
		WHERE workspace = $1 AND id = $2 RETURNING `+agentColumns,
		who.Workspace, id, db.JSON(changes.DisplayName), db.JSON(changes.Description), db.JSON(changes.Tags), db.JSON(changes.Type), db.Now(), db.JSON(changes.RespondTo)))
}

// Get returns one agent.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.AgentRef) (api.Agent, error) {
	agent, err := scanAgent(s.DB.QueryRowContext(ctx, "SELECT "+agentColumns+" FROM agents WHERE workspace = $1 AND id = $2", who.Workspace, ref.Agent))
	return agent, s.explainMissing(ctx, who, ref.Agent, err)
}

// List returns agents by id.
func (s Store) List(ctx context.Context, who api.Principal, query api.AgentQuery) (api.Page[api.Agent], error) {
	if query.Managed != "" && !strings.EqualFold(query.Managed, "ANY") {
		return api.Page[api.Agent]{}, exitcode.New(exitcode.Validation, "unsupported_capability", "This server has no managed agents to filter by.").
			WithHint("Leave managed out, or send ANY.")
	}
	agents, err := db.All(ctx, s.DB, scanAgent, "SELECT "+agentColumns+" FROM agents WHERE workspace = $1 AND id > $2 ORDER BY id", who.Workspace, query.PageToken)
	// The two databases fold case differently, and SQLite only in ASCII.
	agents = slices.DeleteFunc(agents, func(agent api.Agent) bool {
		return !strings.Contains(strings.ToLower(agent.ID+"\n"+agent.DisplayName+"\n"+agent.Description), strings.ToLower(query.Query))
	})
	return api.NewPage(agents, query.Paging, func(last api.Agent) string { return last.ID }), err
}

// Delete removes an agent and, through the schema's cascades, all that belongs to it.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.AgentRef) (api.None, error) {
	_, err := db.Single[string](s.DB.QueryRowContext(ctx, "DELETE FROM agents WHERE workspace = $1 AND id = $2 RETURNING id", who.Workspace, ref.Agent))
	return api.None{}, s.explainMissing(ctx, who, ref.Agent, err)
}

func (s Store) explainMissing(ctx context.Context, who api.Principal, id string, err error) error {
	if !db.Missing(err) {
		return err
	}
	ids, _ := db.All(ctx, s.DB, db.Single[string], "SELECT id FROM agents WHERE workspace = $1", who.Workspace) // Only for the hint.
	return exitcode.New(exitcode.NotFound, "agent_not_found", "There is no agent %q in this workspace.", id).
		WithHint("%sfruxon agents list shows the agents, and fruxon apply FILE creates one.", suggest.Sentence(id, ids))
}
