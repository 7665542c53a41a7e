// Package retention deletes runs: one, those past an age, or an end user's. Spending and the audit log stay.
package retention

import (
	"context"
	"errors"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/access"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/runs"
)

// Service serves every workspace.
type Service struct {
	Stores *store.All
	Door   access.Door
}

// Delete deletes a run that has ended, with the runs of its advisors.
func (s Service) Delete(ctx context.Context, who api.Principal, ref api.RecordRef) (api.Removal, error) {
	record, err := s.Stores.Runs.Get(ctx, who, ref)
	if err != nil {
		return api.Removal{}, err
	}
	if asked, err := s.hasParent(ctx, who.Workspace, record); err != nil {
		return api.Removal{}, err
	} else if asked {
		return api.Removal{}, exitcode.New(exitcode.Conflict, "advisor_run", "This run answered another, and is deleted only with that.").
			WithHint("fruxon agents executions delete %s %s deletes both.", record.Parent.Agent, record.Parent.Record)
	}
	removal, err := s.remove(ctx, who.Workspace, []api.Record{record}, false)
	if err != nil {
		return removal, err
	}
	if removal.DeletedCount == 0 {
		return removal, exitcode.New(exitcode.Conflict, "run_open", "The run, or an advisor's, is in progress or waits for a person.").
			WithHint("Stop it first with fruxon agents executions cancel %s %s.", ref.Agent, ref.Record)
	}
	return removal, s.Stores.Attachments.Sweep(ctx, who.Workspace)
}

// Prune deletes one page of the runs that ended long enough ago.
func (s Service) Prune(ctx context.Context, who api.Principal, request api.Payload[api.Pruning]) (api.Pruned, error) {
	asked := request.Body
	pruned := api.Pruned{DryRun: asked.DryRun}
	if asked.OlderThanMs <= 0 || asked.Origin != "" && asked.Origin != api.Production && asked.Origin != api.Test {
		return pruned, exitcode.New(exitcode.Validation, "invalid_request", "The request does not say which runs to prune.").
			WithHint("Send olderThanMs above zero and, if you send origin, PRODUCTION or TEST.")
	}
	if err := s.Door.MayPrune(ctx, who, asked.AgentID); err != nil {
		return pruned, err
	}
	if asked.AgentID != "" {
		if _, err := s.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: asked.AgentID}); err != nil {
			return pruned, err
		}
	}
	chosen := runs.Selection{Agent: asked.AgentID, Origin: asked.Origin, Before: max(1, time.Now().UnixMilli()-asked.OlderThanMs)}
	var err error
	pruned.Removal, pruned.NextPageToken, err = s.removePage(ctx, who, chosen, asked.PageToken, asked.DryRun)
	// Also after a page that deleted nothing, in case an earlier attempt was cut off before its sweep.
	if err == nil && !asked.DryRun {
		err = s.Stores.Attachments.Sweep(ctx, who.Workspace)
	}
	return pruned, err
}

// Retain prunes every workspace for the server's operator, and counts the runs that went.
func (s Service) Retain(ctx context.Context, age time.Duration) (deleted int, err error) {
	workspaces, err := s.Stores.Runs.Workspaces(ctx)
	for _, workspace := range workspaces {
		operator := api.Principal{Workspace: workspace, Admin: true}
		request := api.Payload[api.Pruning]{Body: api.Pruning{OlderThanMs: age.Milliseconds()}}
		for more := true; more; more = request.Body.PageToken != "" {
			pruned, failure := s.Prune(ctx, operator, request)
			deleted, request.Body.PageToken, err = deleted+pruned.DeletedCount, pruned.NextPageToken, errors.Join(err, failure)
		}
	}
	return deleted, err
}
