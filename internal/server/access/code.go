package access

import (
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/integrations"
)

// MayCall decides whether the caller may call a function outside any run, where no gate could hold it.
func (d Door) MayCall(ctx context.Context, who api.Principal, function engine.Function) error {
	if who.Admin {
		return nil
	}
	approvals, missing, err := d.grantsOf(ctx, who, []string{function.Tool}, saved.Author{User: who.User})
	switch {
	case err != nil:
		return err
	case missing != nil:
		return api.NotGranted(who.User, who.User, function.Tool)
	case saved.Rights{Approvals: approvals}.DemandsApproval(function):
		return exitcode.New(exitcode.Auth, "approval_required", "A grant demands a person's approval for each call of %s.", function.Name).
			WithHint("Call it through an agent, whose run waits for that approval, or ask an admin to run it.")
	}
	return nil
}

// MayRunCode fails unless an admin has approved the packages and the network that a Python tool asks for.
// Packages stay approved when the code changes, and the network does not.
func (e Egress) MayRunCode(tool integrations.Tool) error {
	script, approval := tool.Descriptor.CodeTool, api.CodeApproval{}
	if tool.Approval != nil {
		approval = *tool.Approval
	}
	var lacking []string
	for _, requirement := range script.Packages {
		if !slices.Contains(approval.Packages, requirement) {
			lacking = append(lacking, "the package "+requirement)
		}
	}
	// What was approved for the local workspace says nothing of a server's private addresses.
	if script.Network && (approval.NetworkDigest != tool.Digest() || e.Guarded && !approval.PrivateAddresses) {
		lacking = append(lacking, "the network")
	}
	if lacking == nil {
		return nil
	}
	return exitcode.New(exitcode.Auth, api.ReasonCodeNotApproved,
		"The Python tool %s of %s needs an admin's approval for %s.", tool.ID, tool.IntegrationID, strings.Join(lacking, ", ")).
		WithHint("An admin can read and approve it: %s", e.approveCommand(tool))
}

func (e Egress) approveCommand(tool integrations.Tool) string {
	line := "fruxon tools approve " + tool.IntegrationID + " --tool " + tool.ID
	if e.Guarded && tool.Descriptor.CodeTool.Network {
		line += " --private-addresses"
	}
	return line
}

// ApproveCode gives the approval to store for a tool, if the caller may give it.
func (e Egress) ApproveCode(who api.Principal, tool integrations.Tool, asked api.NewCodeApproval) (*api.CodeApproval, error) {
	script := tool.Descriptor.CodeTool
	if err := MayJudgeCode(who); err != nil {
		return nil, err
	}
	switch {
	case script == nil || len(script.Packages) == 0 && !script.Network:
		return nil, exitcode.New(exitcode.Validation, "nothing_to_approve", "%s asks for no Python package and no network.", tool.ID).
			WithHint("It runs with no approval.")
	case asked.Digest != tool.Digest():
		return nil, integrations.Changed(tool)
	case script.Network && e.Guarded && !asked.PrivateAddresses:
		return nil, exitcode.New(exitcode.Validation, "reaches_private_addresses",
			"With the network, this script reaches every address that the server does, private ones included. Address grants do not hold it.").
			WithHint("Use an apiTool, which they do hold, or accept that: %s", e.approveCommand(tool))
	}
	approval := &api.CodeApproval{Packages: script.Packages, ApprovedBy: who.User, ApprovedAt: db.Now()}
	if script.Network {
		approval.NetworkDigest, approval.PrivateAddresses = tool.Digest(), asked.PrivateAddresses
	}
	return approval, nil
}

// MayJudgeCode lets only an admin give or withdraw a Python tool's approval.
func MayJudgeCode(who api.Principal) error {
	if who.Admin {
		return nil
	}
	return exitcode.New(exitcode.Auth, "admin_required", "Only an admin may approve a Python tool, or withdraw that.").
		WithHint("Ask an admin to do it.")
}
