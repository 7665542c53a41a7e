package agents

import (
	"context"
	"encoding/json"
	"math"
	"strconv"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// CreateRevision stores a body that the engine can run. The first deploys itself.
func (s Store) CreateRevision(ctx context.Context, who api.Principal, request api.AgentPayload[json.RawMessage]) (api.Revision, error) {
	body, err := lint.Runnable(request.Body)
	if err != nil {
		return api.Revision{}, err
	}
	head := api.RevisionHead{AgentID: request.Agent, CreatedBy: who.User, CreatedAt: db.Now()}
	err = s.DB.Write(ctx, func(tx db.Querier) error {
		err := tx.QueryRowContext(ctx, "UPDATE agents SET last_revision = last_revision + 1 WHERE workspace = $1 AND id = $2 RETURNING last_revision",
			who.Workspace, request.Agent).Scan(&head.AgentRevision)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO revisions (workspace, agent, number, comment, created_by, created_at, body, by_admin) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
			who.Workspace, request.Agent, head.AgentRevision, db.JSON(body.Comment), who.User, head.CreatedAt, db.JSON(request.Body), who.Admin)
		if head.IsCurrent = head.AgentRevision == 1; err == nil && head.IsCurrent {
			_, err = deploy(ctx, tx, who, api.RevisionRef{Agent: request.Agent, Revision: 1})
		}
		return err
	})
	return api.Revision{RevisionHead: head, Body: request.Body}, s.explainMissing(ctx, who, request.Agent, err)
}

// Deploy makes a revision the one that runs.
func (s Store) Deploy(ctx context.Context, who api.Principal, ref api.RevisionRef) (api.Deployment, error) {
	if _, err := s.Revision(ctx, who, ref); err != nil {
		return api.Deployment{}, err
	}
	deployment := api.Deployment{Status: "SUCCESS"}
	err := s.DB.Write(ctx, func(tx db.Querier) (err error) {
		deployment.Agent, err = deploy(ctx, tx, who, ref)
		return err
	})
	return deployment, s.explainMissing(ctx, who, ref.Agent, err)
}

func deploy(ctx context.Context, tx db.Querier, who api.Principal, ref api.RevisionRef) (api.Agent, error) {
	args := []any{who.Workspace, ref.Agent, ref.Revision, db.Now()}
	agent, err := scanAgent(tx.QueryRowContext(ctx, "UPDATE agents SET current_revision = $3, modified_at = $4 WHERE workspace = $1 AND id = $2 RETURNING "+agentColumns, args...))
	if err == nil {
		_, err = tx.ExecContext(ctx, "UPDATE revisions SET last_deployed_at = $4 WHERE workspace = $1 AND agent = $2 AND number = $3", args...)
	}
	return agent, err
}

const revisionsOfAgent = " FROM revisions r JOIN agents a ON a.workspace = r.workspace AND a.id = r.agent WHERE r.workspace = $1 AND r.agent = $2 "

// Revision returns one revision with its body.
func (s Store) Revision(ctx context.Context, who api.Principal, ref api.RevisionRef) (api.Revision, error) {
	revision := api.Revision{RevisionHead: api.RevisionHead{AgentID: ref.Agent, AgentRevision: ref.Revision}}
	err := s.DB.QueryRowContext(ctx, "SELECT r.created_by, r.created_at, r.number = a.current_revision, r.body"+revisionsOfAgent+"AND r.number = $3",
		who.Workspace, ref.Agent, min(max(ref.Revision, 0), math.MaxInt32)).Scan(&revision.CreatedBy, &revision.CreatedAt, &revision.IsCurrent, db.JSON(&revision.Body))
	if !db.Missing(err) {
		return revision, err
	}
	if _, err := s.Get(ctx, who, api.AgentRef{Agent: ref.Agent}); err != nil {
		return revision, err
	}
	return revision, exitcode.New(exitcode.NotFound, "revision_not_found", "The agent %s has no revision %d.", ref.Agent, ref.Revision).
		WithHint("fruxon agents revisions list %s shows those that it has.", ref.Agent)
}

// Deployed returns the number and body of the revision that runs.
func (s Store) Deployed(ctx context.Context, who api.Principal, agent string) (number int, body json.RawMessage, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT number, body FROM revisions WHERE workspace = $1 AND agent = $2
		AND number = (SELECT current_revision FROM agents WHERE workspace = $1 AND id = $2)`, who.Workspace, agent).Scan(&number, db.JSON(&body))
	if !db.Missing(err) {
		return number, body, err
	}
	if _, err := s.Get(ctx, who, api.AgentRef{Agent: agent}); err != nil {
		return 0, nil, err
	}
	return 0, nil, api.NotDeployed(agent)
}

// Author returns who stored a revision.
func (s Store) Author(ctx context.Context, who api.Principal, ref api.RevisionRef) (author api.Principal, err error) {
	err = s.DB.QueryRowContext(ctx, "SELECT created_by, by_admin FROM revisions WHERE workspace = $1 AND agent = $2 AND number = $3", who.Workspace, ref.Agent, ref.Revision).
		Scan(&author.User, &author.Admin)
	return author, err
}

// Parameters returns the inputs of one revision.
func (s Store) Parameters(ctx context.Context, who api.Principal, ref api.RevisionRef) (api.Parameters, error) {
	revision, err := s.Revision(ctx, who, ref)
	if err != nil {
		return api.Parameters{}, err
	}
	body, err := api.ParseBody(revision.Body)
	return body.Parameters(), err
}

// Revisions lists an agent's revisions, newest first.
func (s Store) Revisions(ctx context.Context, who api.Principal, request api.AgentPage) (api.Page[api.RevisionSummary], error) {
	if _, err := s.Get(ctx, who, api.AgentRef{Agent: request.Agent}); err != nil {
		return api.Page[api.RevisionSummary]{}, err
	}
	before, err := strconv.ParseInt(request.PageToken, 10, 32)
	if err != nil {
		before = math.MaxInt32
	}
	scan := func(row db.Row) (r api.RevisionSummary, err error) {
		err = row.Scan(&r.AgentID, &r.AgentRevision, db.JSON(&r.Comment), &r.CreatedBy, &r.CreatedAt, &r.IsCurrent, &r.LastDeployedAt)
		return r, err
	}
	revisions, err := db.All(ctx, s.DB, scan,
		"SELECT r.agent, r.number, r.comment, r.created_by, r.created_at, r.number = a.current_revision, r.last_deployed_at"+
			revisionsOfAgent+"AND r.number < $3 ORDER BY r.number DESC LIMIT $4",
		who.Workspace, request.Agent, before, request.Size()+1)
	return api.NewPage(revisions, request.Paging, func(last api.RevisionSummary) string { return strconv.Itoa(last.AgentRevision) }), err
}
