package executions

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

// Tree is the runs that one request set going.
type Tree struct {
	api.RunTree
	asked string
}

func treeCommand() command.Command {
	return command.Spec[recordInput, Tree]{
		Path: "agents executions tree", Summary: "Show a run and its advisors' runs.", Effect: command.Read,
		Help:     "Any run of the tree gives the whole of it.",
		Examples: []command.Example{{Command: "fruxon agents executions tree assistant last", Description: "See whom your latest run asked"}},
		Run: func(c *command.Call, in recordInput) (Tree, error) {
			ref, err := in.resolve(c)
			if err != nil {
				return Tree{}, err
			}
			tree, err := command.Do(c, api.GetRunTree, ref)
			return Tree{tree, ref.Record}, err
		},
		IDs: func(tree Tree) []string {
			return command.Each(func(node api.TreeNode) string { return node.ID })(tree.Nodes)
		},
		Text: printTree,
	}
}

func printTree(p *render.Printer, tree Tree) {
	p.Table([]string{"agent", "id", "status", "took", "cost", "subject"}, command.Each(func(node api.TreeNode) render.Row {
		name, cost := node.AgentID, ""
		if node.Depth > 0 {
			name = strings.Repeat("│  ", node.Depth-1) + "└─ " + name
		}
		if node.ID == tree.asked {
			name += " ←"
		}
		if node.TotalCost != nil {
			cost = render.Cost(*node.TotalCost, node.CostUnknown)
		}
		return render.Row{name, node.ID, styledStatus(p, node.Status), duration(node.DurationMs), cost, render.Excerpt(node.Subject, 40)}
	})(tree.Nodes))
	totals := tree.Totals
	p.Line("%s, %d failed · %s", render.Count(totals.Runs, "run"), totals.Failed, render.Cost(totals.Cost, totals.CostUnknown))
	if totals.TruncatedByRetention {
		p.Line("%s", p.Warn("The run that asked the first of these is gone."))
	}
}
