package agents

import (
	"cmp"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/cli/triggers"
	"fruxon/internal/exitcode"
)

type checkInput struct {
	agentInput
	Revision *int `flag:"revision,r" min:"1" help:"Audit this revision in place of the deployed one."`
}

// Checked is the audit of a deployed agent.
type Checked struct {
	Agent    string `json:"agent"`
	Revision int    `json:"revision"`
	checks.Audit
}

func checkCommand() command.Command {
	return command.Spec[checkInput, Checked]{
		Path: "agents check", Summary: "Audit a deployed agent's wiring.", Effect: command.Read,
		Help:     "What would stop a run is a fail, and exit 12. What a run would go on without is a warn, and exit 0. It starts the agent's tools, and calls none.",
		Examples: []command.Example{{Command: "fruxon agents check assistant", Description: "See whether it is ready to run"}},
		Run:      check, Text: func(p *render.Printer, checked Checked) { checked.Print(p) },
	}
}

func check(c *command.Call, in checkInput) (Checked, error) {
	agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: in.Agent})
	if err != nil {
		return Checked{}, err
	}
	checked := Checked{Agent: in.Agent, Revision: *cmp.Or(in.Revision, &agent.CurrentRevision)}
	if checked.Revision == 0 {
		missing := api.NotDeployed(in.Agent)
		checked.Add(checks.Check{Title: "Deployment", Status: checks.Fail, Code: missing.Reason, Detail: missing.Message, Hint: missing.Hint})
		return checked, checked.Verdict()
	}
	revision, err := command.Do(c, api.GetRevision, api.RevisionRef{Agent: in.Agent, Revision: checked.Revision})
	if err != nil {
		return checked, err
	}
	checked.Add(checks.Check{Title: "Deployment", Status: checks.OK, Detail: fmt.Sprintf("Revision %d is deployed.", agent.CurrentRevision)})
	checked.addGrants(c, revision.IsCurrent)
	report := lint.Body(revision.Body)
	aside, err := checks.Online(c, in.Agent, revision.Body, &report)
	if err != nil {
		return checked, err
	}
	report.Warnings = append(report.Warnings, aside.Unchecked...) // What nobody looked at is not in order.
	checked.addFindings(report)
	for _, tool := range aside.SlowTools {
		checked.Add(checks.Check{
			Title: "Tools", Status: checks.OK, Code: "slow_start", Detail: "The tool " + tool + " is slow to start, and each run starts it anew.",
			Hint: "If runs may share what it remembers, add it again with --reuse --replace, or put reuse: true in its tool file.",
		})
	}
	if body, err := api.ParseBody(revision.Body); err == nil { // The lint has reported one that does not parse.
		for _, found := range triggers.Checks(c, in.Agent, body) {
			checked.Add(found)
		}
	}
	checked.addBudgets(c)
	return checked, checked.Verdict()
}

// sections sorts findings by where in the body they are. The last takes the rest.
var sections = []struct {
	title    string
	pointers []string
}{
	{"Provider", []string{"/definition/provider"}},
	{"Tools", []string{"/definition/mcpServers", "/definition/tools", "/definition/approveWrites", "/definition/skills", "/integration"}},
	{"Network", []string{"/definition/network", "/slots"}},
	{"Body", []string{""}},
}

func sectionOf(finding lint.Finding) string {
	for _, section := range sections {
		for _, pointer := range section.pointers {
			if strings.HasPrefix(finding.Pointer, pointer) {
				return section.title
			}
		}
	}
	return ""
}

func (checked *Checked) addFindings(report lint.Report) {
	for _, section := range sections {
		before := len(checked.Checks)
		for i, finding := range append(report.Errors, report.Warnings...) {
			status := checks.Warn
			// A run goes on without a tool or a skill, and cannot without a key.
			if i < len(report.Errors) && finding.Code != "unknown_skill" && (finding.Code != "unknown_tool" || strings.HasSuffix(finding.Pointer, "/toolKey/id")) || finding.Code == "provider_auth" {
				status = checks.Fail
			}
			if sectionOf(finding) == section.title {
				checked.Add(checks.Check{Title: section.title, Status: status, Code: finding.Code, Detail: finding.Message, Hint: finding.Fix})
			}
		}
		if len(checked.Checks) == before {
			checked.Add(checks.Check{Title: section.title, Status: checks.OK, Detail: "No findings."})
		}
	}
}

func (checked *Checked) addBudgets(c *command.Call) {
	budgets, err := command.Do(c, api.ListBudgets, api.AgentRef{Agent: checked.Agent})
	if err != nil {
		checked.Add(checks.Check{Title: "Budget", Status: checks.Skip, Detail: err.Error(), Hint: exitcode.From(err).Hint})
	}
	for _, budget := range budgets {
		result := checks.Check{Title: "Budget", Status: checks.OK, Detail: fmt.Sprintf("%g%% of the %s %s budget is spent.", budget.UsagePercent, budget.Period, budget.Origin)}
		if budget.CurrentMonthlyCost >= budget.Amount {
			result.Status, result.Code, result.Hint = checks.Warn, "budget_exceeded", "Raise it with fruxon agents budget set, or wait for the next period."
			if budget.EnforceLimit && budget.Origin == api.Production {
				result.Status = checks.Fail
			}
		}
		checked.Add(result)
	}
}

// addGrants fails the deployed revision for a grant that its author lacks. Any other runs on its caller's, but cannot be deployed.
func (checked *Checked) addGrants(c *command.Call, deployed bool) {
	access, err := working.Access(c, checked.Agent, checked.Revision)
	if err != nil {
		checked.Add(checks.Check{Title: "Grants", Status: checks.Warn, Code: "catalog_unavailable", Detail: err.Error(), Hint: exitcode.From(err).Hint})
	}
	status := checks.Warn
	if deployed {
		status = checks.Fail
	}
	for _, tool := range access.MissingGrants {
		refusal := api.AuthorNotGranted(api.RevisionRef{Agent: checked.Agent, Revision: checked.Revision}, access.Author, tool)
		checked.Add(checks.Check{Title: "Grants", Status: status, Code: refusal.Reason, Detail: refusal.Message, Hint: refusal.Hint})
	}
}
