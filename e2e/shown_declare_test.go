//go:build unix

package e2e

func init() {
	exampleSetUp["tools install"] = withListing + "\n" + `echo '{id: helper, definition: {provider: {providerId: scripted}, mcpServers: [wiki]}}' > helper.agent.yaml`
	exampleSetUp["tools import"] = `echo '{"mcpServers": {"orders": {"command": "orders-server", "env": {"ORDERS_KEY": "example-key"}}}}' > .mcp.json` + "\n" + withSkillFolder
	exampleSetUp["tools find"] = `mkdir stand-ins
printf '#!/bin/sh\necho []\n' > stand-ins/npm
chmod +x stand-ins/npm
PATH=$PWD/stand-ins:$PATH`
}
