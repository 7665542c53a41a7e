//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

// unfuzzed lists the operations that get no generated request.
var unfuzzed = []string{
	// These set or test an address, which the server might then dial.
	"post_llmProviders_provider_configs", "post_llmProviders_provider_configs_config_test",
	"post_integrations", "post_integrations_integration_configs",
	"post_integrations_integration_tools", "put_integrations_integration_tools_tool",
	"patch_integrations_integration_configs_config", "post_integrations_integration_tools_run",
	"post_participants", "patch_participants_participant", "put_grants",
	// These name packages, or let the server install them.
	"put_integrations_integration_tools_tool_python", "put_integrations_integration_tools_tool_approval",
	// A scripted model cannot play a user, and a model's failure is rightly a 500.
	"post_fruxon_users_simulate",
	// These streams never end.
	"get_agents_agent_testChats_subscribe", "get_fruxon_sessions_session_stream",
}

// TestSchemathesis holds fruxon serve to schemas/openapi.json. It names things that
// exist, so that it sees real answers, then ends them, and then makes names up.
func TestSchemathesis(t *testing.T) {
	t.Parallel()
	schemathesis := filepath.Join(pipInstall(t, "schemathesis==4.32.5", "hypothesis==6.177.3"), "schemathesis")
	s := newSandbox(t)
	team := startFuzzedServer(s)
	existing, document := team.populate(), fuzzedDocument(s)

	fuzz := func(name, parameters string, flags ...string) {
		config := s.write(name+".toml", "[parameters]\n\"path.workspace\" = \"team\"\n"+parameters)
		args := []string{
			"--config-file", config, "run", document,
			"--url", team.url, "--header", "Authorization: Bearer " + team.token, "--max-redirects", "0", "--request-timeout", "30",
			"--checks", "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
			"--phases", "fuzzing", "--seed", "1", "--no-shrink", "--generation-database", "none", "--generation-with-security-parameters", "false",
			"--suppress-health-check", "all", "--warnings", "off", "--no-color",
		}
		report, err := s.command(schemathesis, append(args, flags...)...).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", name, err, report)
		} else {
			t.Logf("%s:\n%s", name, report)
		}
	}
	const ending = `^DELETE |:(close|rotateKey)$`
	fuzz("existing", existing, "--max-examples", "5", "--exclude-name-regex", ending)
	fuzz("ending", existing, "--max-examples", "2", "--include-name-regex", ending)
	fuzz("invented", "", "--max-examples", "3")
}

// fuzzedDocument copies the document without the unfuzzed operations. A flag would
// not be safe: given two patterns, schemathesis excludes only what matches both.
func fuzzedDocument(s *sandbox) string {
	content, err := os.ReadFile(filepath.Join(repository, "schemas", "openapi.json"))
	must(s.t, err)
	var document object
	must(s.t, json.Unmarshal(content, &document))
	missing := slices.Clone(unfuzzed)
	for _, methods := range document["paths"].(object) {
		maps.DeleteFunc(methods.(object), func(_ string, operation any) bool {
			at := slices.Index(missing, operation.(object)["operationId"].(string))
			if at >= 0 {
				missing = slices.Delete(missing, at, at+1)
			}
			return at >= 0
		})
	}
	if len(missing) > 0 {
		s.t.Fatalf("the document has no %v: if they were renamed, they must still be left out", missing)
	}
	return s.writeJSON("openapi.json", document)
}

type fuzzedServer struct {
	t          *testing.T
	url, token string
}

// startFuzzedServer serves an empty workspace. It has no provider's key, its
// models are a local fake, and its proxy fails the test if anything is sent there.
func startFuzzedServer(s *sandbox) fuzzedServer {
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.t.Errorf("a request was about to leave the machine: %s %s", request.Method, request.RequestURI)
		w.WriteHeader(http.StatusForbidden)
	}))
	s.t.Cleanup(outside.Close)
	s.setenv("HTTP_PROXY", outside.URL)
	s.setenv("HTTPS_PROXY", outside.URL)
	s.setenv("NO_PROXY", "127.0.0.1")
	model := providertest.Start(s.t)
	for _, info := range provider.All() {
		if info.BaseURLVariable != "" {
			s.setenv(info.BaseURLVariable, model.URL)
		}
	}
	var key struct{ Token string }
	s.fruxon(0, "serve", "bootstrap").decode(&key)
	var start struct{ URL string }
	frames := s.write("serve.ndjson", "")
	// The shell keeps the frames apart from the log.
	cmd := s.server("sh", "-c", `exec "$0" serve --listen 127.0.0.1:0 >"$1"`, build(s.t, "./cmd/fruxon"), frames)
	serve(s.t, cmd, func() bool {
		first, err := os.ReadFile(frames)
		return err == nil && json.Unmarshal(first, &start) == nil
	})
	return fuzzedServer{s.t, start.URL, key.Token}
}

// populate makes one of most things, and returns their ids as schemathesis settings.
func (f fuzzedServer) populate() string {
	ids := map[string]string{"provider": "openai", "revision": "1"}
	ids["agent"] = f.send("POST", "/agents", "id", object{"id": "helper"})
	agent := "/agents/" + ids["agent"]
	body := object{"definition": object{
		"userPrompt": object{"template": "Say hello."},
		"provider":   object{"providerId": "scripted", "script": []object{{"text": "Hello."}}},
	}}
	f.send("POST", agent+"/revisions", "agentRevision", body)
	f.send("POST", agent+"/revisions/1:deploy", "", nil)
	f.send("PUT", agent+"/budget", "", object{"amount": 100, "period": "MONTHLY"})
	ids["record"] = f.send("POST", agent+":execute", "executionRecordId", object{})
	greeting := object{"model": ids["agent"], "messages": []object{{"role": "user", "content": "Hello?"}}}
	ids["completion"] = f.send("POST", "/openai/chat/completions", "id", greeting)
	ids["dataset"] = f.send("POST", "/evaluationDatasets", "id", object{"name": "greetings", "samples": []object{{"expected": "Hello."}}})
	ids["capability"] = f.send("POST", "/capabilities", "id", object{"name": "greeting", "area": "manners", "description": "Greets people."})
	ids["participant"] = f.send("POST", "/participants", "id", object{"kind": "PERSON", "displayName": "Ada"})
	f.send("PUT", "/participants/"+ids["participant"]+"/bindings/"+ids["agent"], "", object{})
	ids["trigger"] = f.send("POST", "/triggers", "id", object{"kind": "WEBHOOK", "displayName": "Orders"})
	ids["webhookKey"] = f.send("POST", "/triggers/"+ids["trigger"]+":rotateKey", "webhookKey", nil)
	f.send("PUT", "/triggers/"+ids["trigger"]+"/bindings/"+ids["agent"], "", object{})
	f.send("PUT", agent+"/revisions/1/draft", "", body)
	ids["evaluation"] = f.send("POST", agent+":evaluate", "id", object{"datasetId": ids["dataset"], "candidateRevision": 1})
	ids["key"] = f.send("POST", "/tokens:generate", "id", object{"name": "spare", "preset": "runner"})
	ids["session"] = f.send("POST", "/fruxon/sessions", "sessionId", object{"agentId": ids["agent"]})
	f.send("POST", "/fruxon/sessions/"+ids["session"]+"/turns", "", object{"participantId": ids["participant"], "text": "Hello?"})
	var settings strings.Builder
	for name, id := range ids {
		fmt.Fprintf(&settings, "\"path.%s\" = %q\n", name, id)
	}
	return settings.String()
}

// send makes a request that must succeed, and returns the named field of its answer.
func (f fuzzedServer) send(method, path, field string, body object) string {
	f.t.Helper()
	encoded, err := json.Marshal(body)
	must(f.t, err)
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.url+"/v1/tenants/team"+path, bytes.NewReader(encoded))
	must(f.t, err)
	request.Header.Set("Authorization", "Bearer "+f.token)
	response, err := http.DefaultClient.Do(request)
	must(f.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(f.t, err)
	var answer object
	if json.Unmarshal(content, &answer) != nil || response.StatusCode != http.StatusOK || field != "" && answer[field] == nil {
		f.t.Fatalf("%s %s: got %s %s, want 200 with %q", method, path, response.Status, content, field)
	}
	return fmt.Sprint(answer[field])
}
