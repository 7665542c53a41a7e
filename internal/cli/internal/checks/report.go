// Package checks looks up what a body names in a workspace, and holds the
// verdict that the commands which audit something share.
package checks

import (
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Status is how a check came out.
type Status string

const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Check is one thing that was looked at.
type Check struct {
	Title  string `json:"title"`
	Status Status `json:"status" jsonschema:"enum=ok,enum=warn,enum=fail,enum=skip"`
	Code   string `json:"code,omitempty"` // A stable slug for what is wrong.
	Detail string `json:"detail"`
	Hint   string `json:"hint"` // The fix.
}

// Audit is a list of checks, and the worst of them.
type Audit struct {
	Overall Status  `json:"overall" jsonschema:"enum=ok,enum=warn,enum=fail"`
	Checks  []Check `json:"checks"`
}

// Add appends a check.
func (a *Audit) Add(check Check) {
	a.Checks = append(a.Checks, check)
	switch {
	case check.Status == Fail, check.Status == Warn && a.Overall != Fail:
		a.Overall = check.Status
	case a.Overall == "":
		a.Overall = OK
	}
}

// Verdict is exit 12 if any check failed.
func (a Audit) Verdict() error {
	var failed []Check
	var details []string
	for _, check := range a.Checks {
		if check.Status == Fail {
			failed, details = append(failed, check), append(details, check.Detail)
		}
	}
	if failed == nil {
		return nil
	}
	return command.Verdict(exitcode.New(exitcode.Validation, "checks_failed", "%s", strings.Join(details, " ")).WithHint("%s", failed[0].Hint).WithDetails(failed))
}

// Print shows an audit to people.
func (a Audit) Print(p *render.Printer) {
	marks := map[Status]render.Styled{OK: p.Good("✓"), Warn: p.Warn("!"), Fail: p.Bad("✗"), Skip: p.Dim("-")}
	for _, check := range a.Checks {
		p.Line("%s %s %s", marks[check.Status], p.Bold(check.Title+":"), check.Detail)
		if check.Hint != "" {
			p.Line("  %s", p.Dim(check.Hint))
		}
	}
}
