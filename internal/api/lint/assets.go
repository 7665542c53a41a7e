package lint

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
)

// Assets finds the ASSET parameters whose value is no file, and would reach the model as mere text.
// It holds only on our engine: the hosted service takes an asset's id.
func Assets(values api.Values, declared []api.Parameter) (findings []ParameterFinding) {
	for _, parameter := range declared {
		value := values[parameter.Name]
		if parameter.Kind() != api.Asset || value == nil || string(value) == "null" || attached.IsFile(value) {
			continue
		}
		message := fmt.Sprintf("%[1]s takes a file, not its name: write -p %[1]s=@FILE, or send {name, contentType, data}.", parameter.Name)
		findings = append(findings, ParameterFinding{Parameter: parameter.Name, Code: "wrong_type", Expected: api.Asset, Message: message})
	}
	return findings
}
