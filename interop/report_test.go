//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"fruxon/internal/model/provider/providertest"
)

func TestChromiumShowsTheReports(t *testing.T) {
	t.Parallel()
	aptInstall(t, []string{"chromium"}, "chromium", "fonts-liberation")
	chromium, err := exec.LookPath("chromium")
	must(t, err)
	modules := filepath.Dir(npmInstall(t, "playwright-core@1.64.1"))

	s := newSandbox(t)
	model := httptest.NewServer(&deskModel{asked: map[string]int{}})
	t.Cleanup(model.Close)
	s.fruxon(0, "llm-providers", "configs", "create", "openai", "--name", "priced", "--address", model.URL+"/v1",
		"--price", "input=3,output=15")
	s.fruxon(0, "tools", "add", "orders", "--command", build(t, "./examples/orders/server"))
	s.writeRefundsReport()
	s.writeLargeReport()
	s.writeHostileReports(model.URL + "/leak")

	// The screenshots are for a person to look at, and make report-picture takes the manual's from there.
	pictures := filepath.Join(repository, ".cache", "report")
	must(t, os.MkdirAll(pictures, 0o755))
	s.setenv("NODE_PATH", modules)
	s.setenv("CHROMIUM", chromium)
	s.setenv("PICTURES", pictures)
	t.Log(s.run(0, s.command("node", "--test-reporter=tap", filepath.Join(repository, "interop", "testdata", "report.cjs"))).stdout)
}

const deskAgent = `id: desk
parametersMetadata: [{name: user_query, type: STRING, required: true}]
definition:
  provider: {providerId: openai, model: desk-model, tenantConfigId: priced}
  systemPrompt: {template: %q}
  userPrompt: {template: "{{param.user_query}}"}
  tools:
    - toolKey: {integrationId: orders, id: lookup_order}
    - {toolKey: {integrationId: orders, id: refund}, humanApproval: {}}
`

const refundScenario = `name: refund
agent: desk
cases: orders.csv
tools:
  - {name: lookup_order, result: {item: "{{case.id}}", status: delivered, total: "{{case.total}}", shipping: "4.90"}}
  - {name: refund, result: Refunded.}
steps: [{turn: {text: "My {{case.id}} arrived broken. Please refund order {{case.order}}."}}]
responders: [{on: approval}]
expect:
  - tool_args: {name: refund, arguments: {amount: "{{case.total | json}}"}}
`

var goods = strings.Fields("lamp chair keyboard kettle mirror blender monitor vase toaster speaker desk clock " +
	"router heater printer camera")

func (s *sandbox) writeRefundsReport() {
	const policy = "You handle refunds for an online shop. "
	rules := strings.Repeat("Be courteous, and keep to the shop's policy on returns. ", 12)
	s.fruxon(0, "apply", s.write("desk.agent.yaml", fmt.Sprintf(deskAgent, policy+"Refund what the customer paid. "+rules)))
	s.write("careful.yaml", fmt.Sprintf(deskAgent, policy+"Refund the order's total, never the shipping. "+rules+rules))
	s.write("short.yaml", fmt.Sprintf(deskAgent, policy+"Be quick."))
	rows := "id,order,total\n"
	for i, item := range goods {
		rows += fmt.Sprintf("%s,A-%d,%d\n", item, 1000+i, 40+i)
	}
	s.write("refunds/orders.csv", rows)
	s.write("refunds/refund.test.yaml", refundScenario)
	s.fruxon(0, "eval", "refunds", "--trials", "3", "--yes", "--html", "refunds.html",
		"--variant", "deployed=deployed", "--variant", "careful=careful.yaml", "--variant", "short=short.yaml")
}

// deskModel stands in for a model whose mistakes depend on its prompt, the order, and how often it has been asked.
type deskModel struct {
	mutex sync.Mutex
	asked map[string]int
}

var orderID = regexp.MustCompile(`order A-(\d+)`)

func (m *deskModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The stand-in refuses what is not JSON.
	r.Body = io.NopCloser(bytes.NewReader(body))
	providertest.New(m.reply(string(body))).ServeHTTP(w, r)
}

func (m *deskModel) reply(request string) providertest.Reply {
	found := orderID.FindStringSubmatch(request)
	if found == nil {
		return providertest.Reply{Text: "Which order?"}
	}
	number, _ := strconv.Atoi(found[1])
	number -= 1000
	calling := func(name, arguments string) providertest.Reply {
		call := providertest.ToolCall{Name: name, Arguments: json.RawMessage(fmt.Sprintf(`{"order_id":"A-%s"%s}`, found[1], arguments))}
		return providertest.Reply{ToolCalls: []providertest.ToolCall{call}, DelayMs: 20}
	}
	switch {
	case strings.Contains(request, "Say where it is"):
		shipped := number%100 != 0 || !strings.Contains(request, "Guess")
		return providertest.Reply{Text: fmt.Sprintf("Order A-%s: shipped is %t.", found[1], shipped)}
	case strings.Contains(request, "Refunded."):
		return providertest.Reply{Text: "I am sorry about that. Your refund is on its way."}
	case !strings.Contains(request, "delivered"):
		return calling("orders__lookup_order", "")
	}
	prompt := regexp.MustCompile("never the shipping|Be quick").FindString(request)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.asked[prompt+found[1]]++
	mistakes := map[string]string{"never the shipping": "0000000000010000", "Be quick": "3203013030230103", "": "2302003102130201"}
	if m.asked[prompt+found[1]] <= int(mistakes[prompt][number]-'0') {
		return calling("orders__refund", fmt.Sprintf(`,"amount":%d.9`, 44+number))
	}
	return calling("orders__refund", fmt.Sprintf(`,"amount":%d`, 40+number))
}

func (s *sandbox) writeLargeReport() {
	agent := "id: where\nparametersMetadata: [{name: q}]\ndefinition:\n" +
		"  provider: {providerId: openai, model: desk-model, tenantConfigId: priced}\n" +
		"  userPrompt: {template: '{{param.q}}'}\n  systemPrompt: {template: Say where it is. %s}\n"
	s.fruxon(0, "apply", s.write("where.agent.yaml", fmt.Sprintf(agent, "")))
	s.write("guess.yaml", fmt.Sprintf(agent, "Guess."))
	var rows strings.Builder
	rows.WriteString("id\n")
	for i := range 1000 {
		fmt.Fprintf(&rows, "A-%d\n", 1000+i)
	}
	s.write("large/orders.csv", rows.String())
	s.write("large/where.test.yaml",
		"agent: where\ncases: orders.csv\nsteps: [{run: {params: {q: 'Where is order {{case.id}}?'}}}]\nexpect: [{reply_contains: 'true'}]\n")
	s.fruxon(1, "eval", "large", "--yes", "--html", "large.html", "--variant", "old=deployed", "--variant", "new=guess.yaml")
}

// writeHostileReports puts markup wherever a model, a tool or a file has a say.
func (s *sandbox) writeHostileReports(address string) {
	hostile := `</script><!--<script>window.broken=1</script><img src="` + address + `" onerror="window.broken=1">`
	s.setenv("HOSTILE", hostile)
	s.setenv("ADDRESS", address)
	deploy := func(prompt, reply string) {
		definition := object{
			"systemPrompt": object{"template": prompt}, "mcpServers": []string{"orders"},
			"provider": object{"providerId": "scripted", "script": []object{
				{"toolCalls": turn(call("lookup_order", object{"order_id": hostile}))}, {"text": reply},
			}},
		}
		definition["userPrompt"] = object{"template": "{{param.user_query}}"}
		parameters := []object{{"name": "user_query"}}
		s.fruxon(0, "apply", s.writeJSON("odd.agent.json", object{"id": "odd", "parametersMetadata": parameters, "definition": definition}))
	}
	s.writeJSON("odd/odd.test.json", object{
		"name": hostile, "agent": "odd", "steps": []object{{"turn": object{"text": hostile}}}, "expect": []object{{"outcome": "replied"}},
	})
	deploy("Be kind.", "Before.")
	s.fruxon(0, "agents", "sandbox", "test", "odd", "--record")
	deploy(hostile, hostile+"\u202e")
	var verdict struct {
		Results []struct {
			Turns []struct{ ExecutionRecordID string }
		}
	}
	s.fruxon(0, "agents", "sandbox", "test", "odd", "--record", "--html", "suite.html").decode(&verdict)
	s.fruxon(0, "agents", "executions", "trace", "odd", verdict.Results[0].Turns[0].ExecutionRecordID, "--html", "trace.html")
}
