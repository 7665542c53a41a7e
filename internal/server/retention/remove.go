package retention

import (
	"context"
	"slices"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/sandboxes"
	"fruxon/internal/server/store/topics"
)

const (
	pageSize = 1000
	// batchSize keeps a transaction short, and breather lets another process write between two.
	batchSize = 50
	breather  = 5 * time.Millisecond
)

// family is a run and the runs of the advisors that it asked. They go together:
// a run that is resumed without its advisor's would ask again, and repeat that one's writes.
type family []api.Record

func isOpen(run api.Record) bool { return run.Status == api.InProgress || run.Status == api.Waiting }

// removePage returns the id after which the next page begins, or "" after the last and after a failure.
func (s Service) removePage(
	ctx context.Context, who api.Principal, chosen runs.Selection, after string, dryRun bool,
) (removal api.Removal, next string, err error) {
	page, err := s.Stores.Runs.Select(ctx, who, chosen, after, pageSize)
	if err != nil {
		return removal, "", err
	}
	var heads []api.Record
	for _, record := range page {
		asked, err := s.hasParent(ctx, who.Workspace, record)
		if err == nil && record.Status == api.InProgress {
			// Get notices an owner that has died.
			record, err = s.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: record.AgentID, Record: record.ID})
		}
		if err != nil {
			return removal, "", err
		}
		if !asked {
			heads = append(heads, record)
		}
	}
	if removal, err = s.remove(ctx, who.Workspace, heads, dryRun); err == nil && len(page) == pageSize {
		next = page[pageSize-1].ID
	}
	return removal, next, err
}

func (s Service) hasParent(ctx context.Context, workspace string, run api.Record) (bool, error) {
	if run.Parent == nil {
		return false, nil
	}
	_, err := s.Stores.Runs.Read(ctx, s.Stores.DB, workspace, run.Parent.Record)
	if db.Missing(err) {
		return false, nil
	}
	return err == nil, err
}

func (s Service) familyOf(ctx context.Context, workspace string, head api.Record) (family, error) {
	members := family{head}
	for i := 0; i < len(members); i++ {
		for _, id := range members[i].AdvisorRuns {
			advisor, err := s.Stores.Runs.Read(ctx, s.Stores.DB, workspace, id)
			if err == nil {
				members = append(members, advisor.Record)
			} else if !db.Missing(err) {
				return nil, err
			}
		}
	}
	return members, nil
}

// remove deletes the family of each head, unless one of its runs is open.
func (s Service) remove(ctx context.Context, workspace string, heads []api.Record, dryRun bool) (removal api.Removal, err error) {
	var ended []family
	for _, head := range heads {
		members, err := s.familyOf(ctx, workspace, head)
		switch {
		case err != nil:
			return removal, err
		case slices.ContainsFunc(members, isOpen):
			removal.KeptOpen++
		case dryRun:
			removal.DeletedCount += len(members)
		default:
			ended = append(ended, members)
		}
	}
	for batch := range slices.Chunk(ended, batchSize) {
		done, err := s.removeBatch(ctx, workspace, batch)
		if err != nil {
			return removal, err
		}
		removal.DeletedCount, removal.KeptOpen = removal.DeletedCount+done.DeletedCount, removal.KeptOpen+done.KeptOpen
		time.Sleep(breather)
	}
	return removal, nil
}

func (s Service) removeBatch(ctx context.Context, workspace string, batch []family) (removal api.Removal, err error) {
	err = s.Stores.DB.Write(ctx, func(tx db.Querier) error {
		var gone []api.Record
		kept := 0
		for _, members := range batch {
			removed, err := runs.Remove(ctx, tx, workspace, members)
			if err != nil {
				return err
			}
			if removed {
				gone = append(gone, members...)
			} else {
				kept++
			}
		}
		removal = api.Removal{DeletedCount: len(gone), KeptOpen: kept}
		if err := removeMessages(ctx, tx, workspace, gone); err != nil {
			return err
		}
		return sandboxes.ForgetTurns(ctx, tx, workspace, gone)
	})
	return removal, err
}

// removeMessages takes runs out of their topics, and of the test chats that mirror those.
func removeMessages(ctx context.Context, tx db.Querier, workspace string, gone []api.Record) error {
	remainders, err := topics.Remove(ctx, tx, workspace, gone, chats.Name)
	for _, left := range remainders {
		if run := left.Of; err == nil && run.Origin == api.Test && run.UserID == "" {
			author := api.Principal{Workspace: workspace, User: run.StartedBy}
			err = chats.Recount(ctx, tx, author, api.ChatRef{Agent: run.AgentID, Chat: run.SessionID}, left.Goal, left.Messages)
		}
	}
	return err
}
