package integrations

import (
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
)

type approvedTool struct {
	integrationInput
	Tool string `flag:"tool,t" value:"ID" required:"true" help:"The Python tool's id."`
}

func (in approvedTool) ref() api.IntegrationToolRef {
	return api.IntegrationToolRef{Integration: in.Integration, Tool: in.Tool}
}

type approveInput struct {
	approvedTool
	PrivateAddresses bool   `flag:"private-addresses" help:"Accept that, on a server, the script's network includes private addresses."`
	Digest           string `flag:"digest" value:"HEX" help:"Approve only the definition with this digest, which tools get shows."`
}

func approveToolCommand() command.Command {
	return command.Spec[approveInput, api.IntegrationTool]{
		Path: "tools approve", Summary: "Allow a Python tool's packages and network.", Effect: command.Write,
		Help:     "It needs an admin's key, and installs the packages. A new package, or changed code that uses the network, needs approving again.",
		Guard:    &command.Guard{When: "the tool asks for packages or the network", Bypass: "--yes"},
		Examples: []command.Example{{Command: "fruxon tools approve custom_shop --tool rates --yes", Description: "Approve a script that you have read"}},
		Run:      approveTool, IDs: toolIDs, Text: printTool,
	}
}

func approveTool(c *command.Call, in approveInput) (api.IntegrationTool, error) {
	tool, err := command.Do(c, api.GetIntegrationTool, in.ref())
	if err != nil {
		return tool, err
	}
	approval := api.NewCodeApproval{Digest: in.Digest, PrivateAddresses: in.PrivateAddresses}
	if approval.Digest == "" {
		approval.Digest = tool.Digest
	}
	// The workspace refuses a tool that asks for nothing.
	if script := tool.Definition().Descriptor.CodeTool; script != nil && (script.Network || len(script.Packages) > 0) {
		bypass := "Read the code, then pass --digest " + tool.Digest + " --yes."
		if err := c.ConfirmOr(consequenceOf(tool, *script), bypass, script); err != nil {
			return tool, err
		}
	}
	return command.Do(c, api.ApproveCodeTool, api.CodeApprovalPayload{IntegrationToolRef: in.ref(), Body: approval})
}

func consequenceOf(tool api.IntegrationTool, script api.CodeTool) string {
	var allowed []string
	if len(script.Packages) > 0 {
		allowed = append(allowed, "install and use "+strings.Join(script.Packages, ", ")+", with their dependencies")
	}
	if script.Network {
		allowed = append(allowed, "reach any address that the machine can, private ones included")
	}
	return fmt.Sprintf("This lets the Python tool %[1]s of %[2]s %[3]s. fruxon tools get %[2]s --tool %[1]s shows its code.",
		tool.ID, tool.IntegrationID, strings.Join(allowed, ", and "))
}

func revokeToolCommand() command.Command {
	return command.Spec[approvedTool, api.IntegrationTool]{
		Path: "tools revoke", Summary: "Withdraw a Python tool's approval.", Effect: command.Destructive,
		Examples: []command.Example{{Command: "fruxon tools revoke custom_shop --tool rates --yes", Description: "Take the network from a script"}},
		Confirm: func(in approvedTool) string {
			return fmt.Sprintf("This withdraws the approval of %s. Agents that offer it will run without %s.", in.Tool, in.Integration)
		},
		Run: func(c *command.Call, in approvedTool) (api.IntegrationTool, error) {
			return command.Do(c, api.RevokeCodeApproval, in.ref())
		},
		IDs: toolIDs, Text: printTool,
	}
}
