//go:build unix

package e2e

func init() {
	const (
		withApproval = `fruxon tools add orders --command orders-server
cat > support.agent.yaml <<'EOF'
id: support
definition:
  tools: [{toolKey: {integrationId: orders, id: refund}, humanApproval: {}}]
  provider: {providerId: scripted, script: [toolCalls: [{name: refund, arguments: {order_id: A-1001, amount: 5}}], text: Done.]}
EOF
fruxon apply support.agent.yaml
fruxon agents draft run support
APPROVAL=$(fruxon agents approvals list support -o id)`
		withAdvisor = `echo '{id: support, definition: {provider: {providerId: scripted, script: [toolCalls: [{name: ask, arguments: {to: Dana, question: May I}}], text: Done.]}}}' > support.agent.yaml
fruxon apply support.agent.yaml
echo '{kind: PERSON, displayName: Dana, consultAllowed: true, agentIds: [support]}' > dana.yaml
fruxon participants create --file dana.yaml
`
		findConsult = "\nCONSULT=$(fruxon agents consults list support -o id)"
		withConsult = withAdvisor + "fruxon agents draft run support" + findConsult
		withSandbox = "SANDBOX=$(fruxon agents sandbox open assistant -o id)\n"
		withTopic   = `TOPIC=$(fruxon agents topics list assistant -n 1 -o id)
MESSAGE=$(fruxon agents topics messages assistant "$TOPIC" -n 1 -o id)`
		withMemory = `echo 'definition: {memoryConfig: {enabled: true}, provider: {providerId: scripted, script: [toolCalls: [{name: memory_write, arguments: {title: Drink, content: Tea}}], text: Noted.]}}' > memory.yaml
fruxon agents draft run assistant --file memory.yaml --restore --strict
MEMORY=$(fruxon agents memory list assistant -o id)`
	)
	for setUp, paths := range map[string][]string{
		withApproval: {"approvals list", "approvals get", "approvals respond", "approvals cancel", "approvals audit"},
		withConsult:  {"consults answer"},
		withTopic:    {"topics get", "topics messages", "sandbox fork"},
		withSandbox:  {"sandbox turn", "sandbox draft", "sandbox close"},
		withMemory:   {"memory list", "memory subjects", "memory get", "memory forget-subject"},
	} {
		for _, path := range paths {
			exampleSetUp["agents "+path] = setUp
		}
	}
	for _, verb := range []string{"get", "search", "documents", "delete"} {
		exampleSetUp["assets "+verb] = "ASSET=$(fruxon assets create --file prompt.md -o id)"
	}
	exampleSetUp["agents sandbox stream"] = withSandbox + `fruxon agents sandbox turn "$SANDBOX" --text Hello`
	exampleSetUp["agents sandbox answer"] = withAdvisor + `SANDBOX=$(fruxon agents sandbox open support -o id)
fruxon agents sandbox turn "$SANDBOX" --text Hello` + findConsult
	exampleSetUp["agents sandbox fire"] = withSandbox + `echo '{kind: WEBHOOK, displayName: Rehearsal, bindings: [{agentId: assistant, parameterMappings: [{parameterName: user_query, kind: LITERAL, value: Hello}]}]}' > trigger.yaml
TRIGGER=$(fruxon triggers create --file trigger.yaml -o id)`
}
