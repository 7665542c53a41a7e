package executions

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/render"
)

// Approval is how a person settled a call's gate.
type Approval struct {
	Outcome string `json:"outcome"` // The decision, such as APPROVE or REJECT, or what became of a request that got none.
	By      string `json:"by,omitempty"`
}

func approvalOf(step api.Step) *Approval {
	var approval Approval
	if json.Unmarshal(step.HITLTrace, &approval) != nil || approval.Outcome == "" {
		return nil
	}
	return &approval
}

func (a *Approval) text() string {
	switch {
	case a == nil:
		return ""
	case a.By == "":
		return a.Outcome
	}
	return a.Outcome + " by " + a.By
}

// printWhole shows what --step asked for, with nothing cut short.
func printWhole(p *render.Printer, step api.Step) {
	summary := summarise(step, 0)
	p.Line("%s %s %s", p.Bold(summary.Name), summary.Status, p.Dim(figuresOf(summary)))
	section := func(title, text string) {
		if text != "" {
			p.Line("%s", p.Dim(title+":"))
			printIndented(p, text)
		}
	}
	if turn := step.LLMStepTrace; turn != nil {
		if turn.LLMMessages == nil {
			section("system", jsontext.Text(turn.SystemInstructions))
		}
		section("user", turn.UserMessage)
		section("attachments", strings.Join(summary.Attachments, "\n"))
		section("thinking", turn.Thinking)
	}
	if call := step.ToolTrace; call != nil {
		section("arguments", string(call.Parameters))
	}
	section("gate", summary.Approval.text())
	if step.Result != nil {
		section("output", cmp.Or(step.Result.StrValue, string(step.Result.JSONValue)))
	}
	section("error", jsontext.Text(step.Error))
	var under []string
	for _, child := range step.Steps {
		under = append(under, child.ID+" "+summarise(child, 0).Name)
	}
	section("steps", strings.Join(under, "\n"))
	printSent(p, step)
}

func printIndented(p *render.Printer, text string) {
	for line := range strings.Lines(text) {
		p.Line("  %s", strings.TrimRight(line, "\r\n"))
	}
}

func figuresOf(step StepSummary) string {
	figures := []string{step.ID, render.Duration(step.DurationMs)}
	if step.Kind == "llm" || step.TotalCost > 0 {
		figures = append(figures, render.Cost(step.TotalCost, step.CostUnknown), tokens(step.InputTokens, step.OutputTokens))
	}
	return strings.Join(figures, " · ")
}
