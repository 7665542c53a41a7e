//go:build unix

package e2e

func init() {
	const (
		files = `echo '{id: custom_shop, configMetadata: {authMetadata: [{id: token, type: BEARER_TOKEN}]}}' > shop.yaml
echo '{id: get_order, parametersMetadata: [name: id], descriptor: {apiTool: {url: "https://shop.example.com/orders/{{id}}"}}}' > get_order.yaml
echo example-key > key.txt
`
		withTool   = files + "fruxon integrations create --file shop.yaml\nfruxon tools create custom_shop --file get_order.yaml\n"
		withConfig = withTool + "fruxon integrations configs create custom_shop --name live --stdin < key.txt"
	)
	exampleSetUp["integrations create"] = files
	for _, path := range []string{"integrations get", "integrations delete", "integrations configs create", "tools create", "tools update", "tools delete"} {
		exampleSetUp[path] = withTool
	}
	for _, path := range []string{"tools approve", "tools revoke"} {
		exampleSetUp[path] = withTool +
			"echo '{id: rates, descriptor: {codeTool: {code: result = 1, network: true}}}' > rates.yaml\n" +
			"fruxon tools create custom_shop --file rates.yaml"
	}
	for _, path := range []string{"integrations configs list", "integrations configs get", "integrations configs delete"} {
		exampleSetUp[path] = withConfig
	}
	exampleSetUp["integrations configs update"] = withConfig + "\necho 'displayName: production' > changes.yaml"
}
