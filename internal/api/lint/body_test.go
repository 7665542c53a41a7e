package lint

import (
	"slices"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// body adds keys to the top level and the definition of a sound body.
func body(top, definition string) string {
	text := "{" + top + `,"definition":{"provider":{"providerId":"scripted"},` + definition + "}}"
	return strings.NewReplacer("{,", "{", `"},}}`, `"}}}`, "GUID1", `"11111111-1111-1111-1111-111111111111"`, "GUID2", `"22222222-2222-2222-2222-222222222222"`).Replace(text)
}

func withProvider(keys string) string   { return `{"definition":{"provider":{` + keys + "}}}" }
func withParameters(list string) string { return body(`"parametersMetadata":[`+list+"]", "") }

const (
	crmSlots = `"integrationSlots":[{"id":GUID1,"integrationId":"crm"},{"id":GUID2,"integrationId":"crm"}]`
	crmKey   = `"toolKey":{"integrationId":"crm","id":"f"}`
)

// Each body has exactly these findings: errors, then warnings, which start with ~.
var bodies = []struct{ body, findings string }{
	{body(`"parametersMetadata":[{"name":"q"}]`, `"userPrompt":{"template":"{{q}} {{param.q}} {x}"},"memoryConfig":{"enabled":false},"skills":[]`), ""},
	{"[]", "wrong_type@"},
	{"{}", "missing_definition@/definition"},
	{`{"flow":{},"comment":1}`, "legacy_flow_body@/flow"},
	{`{"definition":{"provider":"openai"}}`, "wrong_type@/definition/provider"},
	{body("", `"tools":[7],"maxToolLoops":1.5`), "wrong_type@/definition/maxToolLoops wrong_type@/definition/tools/0"},
	{body("", `"maxToolLoops":99999999999999999999`), "wrong_type@"},
	{body(`"a/b":1`, ""), "~unknown_key@/a~1b"},
	{body(`"parameters":[]`, ""), "wrong_parameters_key@/parameters"},
	{body("", `"parametersMetadata":[]`), "parameters_in_definition@/definition/parametersMetadata"},

	{withProvider(""), "missing_provider_config@/definition/provider"},
	{withProvider(`"model":"m"`), "missing_provider_field@/definition/provider/providerId"},
	{withProvider(`"providerId":"ollama","model":"m","api":"responses"`), ""},
	{withProvider(`"providerId":"google","model":"m","api":"chat"`), ""},
	{withProvider(`"providerId":"google","model":"m","api":"responses"`), "invalid_value@/definition/provider/api"},
	{withProvider(`"providerId":"openai","model":"m","api":"Responses"`), "invalid_value@/definition/provider/api"},
	{withProvider(`"providerId":"openai","model":"m","fallbacks":[{"providerId":"anthropic","model":"m","api":"chat"}]`),
		"invalid_value@/definition/provider/fallbacks/0/api"},
	{withProvider(`"providerId":"openai"`), "missing_provider_field@/definition/provider/model"},
	{withProvider(`"providerId":"opnai","model":"m"`), "~unsupported_capability@/definition/provider/providerId"},
	{withProvider(`"providerId":"openai","model":"m","script":[{}]`), "~script_unused@/definition/provider/script"},
	{withProvider(`"providerId":"scripted","script":[{},{"toolCalls":[{"name":"f","arguments":"{}"}]}]`),
		"invalid_script@/definition/provider/script/0 invalid_script@/definition/provider/script/1/toolCalls/0/arguments"},

	{withParameters(`{"name":"a b"}`), "invalid_parameter_name@/parametersMetadata/0/name"},
	{withParameters(`{"name":"a"},{"name":"a"}`), "duplicate_parameter@/parametersMetadata/1/name"},
	{withParameters(`{"name":"a","type":"INT"}`), "unknown_parameter_type@/parametersMetadata/0/type"},
	{withParameters(`{"name":"a","type":"option"}`), "missing_options@/parametersMetadata/0/options"},
	{withParameters(`{"name":"a","type":"INTEGER","defaultValue":"5"},{"name":"b","type":"INTEGER","defaultValue":"x"}`), "invalid_default@/parametersMetadata/1/defaultValue"},
	{body(`"parametersMetadata":[{"name":"q"}]`, `"userPrompt":{"template":"{{r}} {{secret.key}}"}`),
		"undeclared_template_name@/definition/userPrompt/template ~unsupported_capability@/definition/userPrompt/template ~unused_parameter@/parametersMetadata/0/name"},

	{body("", `"mcpServers":["npx server","a","a=npm:a"]`), "invalid_tool_name@/definition/mcpServers/0 duplicate_tool@/definition/mcpServers/2"},
	{body("", `"tools":[{},{"toolKey":{"id":"web_search"}},{`+crmKey+"},{"+crmKey+"}]"),
		"missing_tool_key@/definition/tools/0/toolKey builtin_in_tools@/definition/tools/1 duplicate_tool@/definition/tools/3"},
	{body(`"integrationSlots":[{"id":"crm"},{"id":GUID1},{"id":GUID1}]`, ""), "slot_id_not_guid@/integrationSlots/0/id duplicate_slot@/integrationSlots/2/id"},
	{body(crmSlots+`,"integrationBindings":{"crm":"x","erp":GUID1}`, ""), "binding_not_a_slot@/integrationBindings/crm binding_key_mismatch@/integrationBindings/erp"},
	{body(crmSlots+`,"integrationBindings":{"crm":GUID2}`, `"tools":[{`+crmKey+"}]"), ""},
	{body(crmSlots, `"tools":[{`+crmKey+"}]"), "tool_config_unresolvable@/definition/tools/0/integrationConfigId"},
	{body("", `"tools":[{`+crmKey+`,"integrationConfigId":GUID1}]`), "tool_config_not_a_slot@/definition/tools/0/integrationConfigId"},

	{body("", `"maxToolLoops":-1,"outputContract":{"format":"XML"}`), "invalid_value@/definition/maxToolLoops invalid_value@/definition/outputContract/format"},
	{body("", `"outputContract":{"format":"json","schema":"{}"}`), "wrong_type@/definition/outputContract/schema"},
	{body("", `"judge":{"enabled":true}`), "~unsupported_capability@/definition/judge"},

	// A value of the wrong type hides no other fault.
	{`{"comment":1,"parametersMetadata":[{"name":"1"}],"definition":{"systemPrompt":"Hi","provider":{"providerId":"openai"},"mcpServers":[""],"extra":1}}`,
		"wrong_type@/comment wrong_type@/definition/systemPrompt invalid_parameter_name@/parametersMetadata/0/name " +
			"missing_provider_field@/definition/provider/model invalid_tool_name@/definition/mcpServers/0 ~unknown_key@/definition/extra"},
	{withParameters(`{"name":"a","integerRange":{"min":"low"}},{"name":"a"}`), "wrong_type@/parametersMetadata/0/integerRange/min duplicate_parameter@/parametersMetadata/1/name"},
}

func findings(report Report) (list []string) {
	for _, finding := range report.Errors {
		list = append(list, finding.Code+"@"+finding.Pointer)
	}
	for _, finding := range report.Warnings {
		list = append(list, "~"+finding.Code+"@"+finding.Pointer)
	}
	return list
}

func TestFindings(t *testing.T) {
	for _, c := range bodies {
		if got := strings.Join(findings(Body([]byte(c.body))), " "); got != c.findings {
			t.Errorf("%s\n got %s\nwant %s", c.body, got, c.findings)
		}
	}
}

func TestAnApproverNeedsItsSlot(t *testing.T) {
	for top, warned := range map[string]bool{"": true, `"slots":[{"name":"ops"}]`: false} {
		got := findings(Body([]byte(body(top, `"tools":[{`+crmKey+`,"humanApproval":{"slotName":"ops"}}]`))))
		if slices.Contains(got, "~approver_slot_undeclared@/definition/tools/0/humanApproval/slotName") != warned {
			t.Errorf("with %q: got %v", top, got)
		}
	}
}

func TestAKeyInTheWrongCaseIsNotCalledIdle(t *testing.T) {
	raw := []byte(body("", `"MaxToolLoops":3`))
	parsed, err := Runnable(raw)
	if warnings := Body(raw).Warnings; err != nil || parsed.Definition.MaxToolLoops != 3 || len(warnings) != 1 || !strings.Contains(warnings[0].Message, "read as maxToolLoops") {
		t.Errorf("%d loops, %v, %+v", parsed.Definition.MaxToolLoops, err, warnings)
	}
}

func TestWhatMayBeStoredAndRun(t *testing.T) {
	for _, c := range []struct{ body, store, run string }{
		{body(`"extra":1`, ""), "", ""},
		{withProvider(""), "", "invalid_body"},
		{body("", `"judge":true`), "", Unsupported},
		{body(`"comment":1`, ""), "invalid_body", "invalid_body"},
		{`{"steps":[]}`, legacyFlow, legacyFlow},
	} {
		_, run := Runnable([]byte(c.body))
		fits := func(err error, reason string) bool {
			return err == nil && reason == "" || exitcode.HasReason(err, reason)
		}
		if store := Storable([]byte(c.body)); !fits(store, c.store) || !fits(run, c.run) {
			t.Errorf("%s: storing gave %v, and running %v", c.body, store, run)
		}
	}
	report := Body([]byte(body("", `"judge":true`)))
	if report.For(true); !report.Valid || len(report.Warnings) > 0 {
		t.Errorf("a hosted feature on the hosted service: %+v", report)
	}
}

func FuzzBody(f *testing.F) {
	for _, c := range bodies {
		f.Add([]byte(c.body))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		report := Body(raw)
		if report.Valid != (len(report.Errors) == 0) {
			t.Errorf("valid is %v with %+v", report.Valid, report.Errors)
		}
		for _, finding := range append(report.Errors, report.Warnings...) {
			if finding.Message == "" || finding.Fix == "" {
				t.Errorf("%+v teaches nothing", finding)
			}
		}
		if _, err := api.ParseBody(raw); err != nil && Storable(raw) == nil {
			t.Errorf("it can be stored, but not read: %v", err)
		}
	})
}

func TestTextThatACommaCutIsToldToBeQuoted(t *testing.T) {
	report := Body([]byte(body("", `"systemPrompt":{"template":"If not","say so.":null}`)))
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0].Fix, "quotes") {
		t.Errorf("%+v", report)
	}
}
