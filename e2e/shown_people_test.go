//go:build unix

package e2e

func init() {
	const files = `echo '{displayName: Dana, consultAllowed: true, agentIds: [assistant]}' > dana.yaml
echo '{roles: [finance]}' > roles.yaml
echo '{name: refunds}' > refunds.yaml
echo '{agentId: assistant, capability: refunds, participantId: Dana}' > pin.yaml
`
	const (
		person     = files + "fruxon participants create --file dana.yaml\n"
		capability = person + "fruxon capabilities create --file refunds.yaml\n"
		pin        = capability + "PIN=$(fruxon consult-pins create --file pin.yaml -o id)"
		slot       = person + `echo '{id: desk, slots: [{name: manager}], definition: {provider: {providerId: scripted}}}' > desk.agent.yaml
fruxon apply desk.agent.yaml`
	)
	for setUp, paths := range map[string][]string{
		files:      {"participants create", "capabilities create"},
		person:     {"participants get", "participants update", "participants enable", "participants disable", "participants delete", "participants bind", "participants unbind", "participants roster"},
		capability: {"capabilities get", "capabilities update", "capabilities delete", "consult-pins create"},
		pin:        {"consult-pins get", "consult-pins delete"},
		slot:       {"agents slots bind", "agents slots unbind"},
	} {
		for _, path := range paths {
			exampleSetUp[path] = setUp
		}
	}
}
