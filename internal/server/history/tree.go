package history

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/db"
)

const subjectLength = 80

// Tree returns the whole tree of consults that a run is part of.
func (s Service) Tree(ctx context.Context, who api.Principal, ref api.RecordRef) (tree api.RunTree, err error) {
	root, err := s.Stores.Runs.Get(ctx, who, ref)
	if err != nil {
		return tree, err
	}
	for root.Parent != nil {
		parent, err := s.Stores.Runs.Get(ctx, who, api.RecordRef(*root.Parent))
		if exitcode.Is(err, exitcode.NotFound) {
			tree.Totals.TruncatedByRetention = true
			break
		} else if err != nil {
			return tree, err
		}
		root = parent
	}
	tree.RootExecutionID = root.ID
	if err := s.addBranch(ctx, who, &tree, root, nil, 0); err != nil {
		return tree, err
	}
	end := root.StartTime
	for _, node := range tree.Nodes {
		if node.EndTime == nil {
			return tree, nil
		}
		end = max(end, *node.EndTime)
	}
	tree.Totals.ElapsedMs = new(end - root.StartTime)
	return tree, nil
}

func (s Service) addBranch(ctx context.Context, who api.Principal, tree *api.RunTree, record api.Record, askedBy *string, depth int) error {
	run, err := s.reader(who).Run(ctx, record.ID)
	if err != nil {
		return err
	}
	node := nodeOf(record, run)
	node.ParentAsyncOperationID, node.Depth = askedBy, depth
	tree.Nodes = append(tree.Nodes, node)
	count(&tree.Totals, record)
	calls, err := s.calls(ctx, who, record)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, call := range calls {
		if call.function.Tool != api.BuiltInTools || seen[call.id] {
			continue
		}
		seen[call.id] = true
		advisor, err := s.advisorRun(ctx, who, record.ID, call.id)
		if db.Missing(err) || exitcode.Is(err, exitcode.NotFound) {
			continue
		} else if err != nil {
			return err
		}
		if err := s.addBranch(ctx, who, tree, advisor, &call.id, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// advisorRun first learns which agent was asked, as only Get knows who may see a run.
func (s Service) advisorRun(ctx context.Context, who api.Principal, run, call string) (api.Record, error) {
	found, err := s.Stores.Runs.Read(ctx, s.Stores.DB, who.Workspace, saved.AdvisorRunID(run, call))
	if err != nil {
		return api.Record{}, err
	}
	return s.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: found.Record.AgentID, Record: found.Record.ID})
}

func nodeOf(record api.Record, run saved.Run) api.TreeNode {
	node := api.TreeNode{
		ID: record.ID, AgentID: record.AgentID, RunType: record.RunType(), Status: record.Status,
		StartTime: record.StartTime, EndTime: record.EndTime, DurationMs: record.DurationMs, CostUnknown: record.CostUnknown,
		Subject: plaintext.Excerpt(run.ShownPrompt(), subjectLength), Trigger: api.Values{},
	}
	if record.Parent != nil {
		node.ParentExecutionRecordID = &record.Parent.Record
	} else {
		node.Trigger["type"] = jsontext.Of(triggerType(record))
	}
	if record.Trigger != nil {
		node.Trigger["id"] = jsontext.Of(record.Trigger.ID)
	}
	if record.EndTime != nil {
		node.TotalCost = &record.TotalCost
	}
	return node
}

func count(totals *api.TreeTotals, record api.Record) {
	totals.Runs++
	if record.Status == api.Failed {
		totals.Failed++
	}
	sum := record.Cost.Add(model.Cost{TotalCost: totals.Cost, CostUnknown: totals.CostUnknown})
	totals.Cost, totals.CostUnknown = sum.TotalCost, sum.CostUnknown
}
