//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// sentRequest is what testdata/sdk_requests.py reads.
type sentRequest struct {
	Path   string          `json:"path"`
	Body   json.RawMessage `json:"body"`
	Beta   bool            `json:"beta"`   // Anthropic's beta header was sent, so its beta types apply.
	Beyond []string        `json:"beyond"` // Keys that this server takes, although the SDK lacks them.

	name      string
	wantFault string
}

func TestRequestsFitTheVendorSDKs(t *testing.T) {
	t.Parallel()
	var requests []sentRequest
	for _, kind := range requestKinds() {
		sent := kind.send(t)
		var all strings.Builder
		for i, request := range sent {
			all.Write(request.Body)
			requests = append(requests, sentRequest{
				name: fmt.Sprintf("%s, request %d", kind.name, i+1), Path: request.Path, Body: request.Body,
				Beta: request.Header.Get("Anthropic-Beta") != "", Beyond: kind.beyond,
			})
		}
		// A request that left its subject out would fit, and prove nothing.
		for _, mark := range slices.Concat(kind.marks, kind.beyond) {
			if !strings.Contains(all.String(), mark) {
				t.Errorf("%s: no request holds %s:\n%s", kind.name, mark, &all)
			}
		}
	}
	requests = append(requests, spoiled(t, requests)...)

	input, err := json.Marshal(requests)
	must(t, err)
	var faults []string
	withSDKs(t, "sdk_requests.py", input).decode(&faults)
	for i, request := range requests {
		if (faults[i] == "") != (request.wantFault == "") || !strings.Contains(faults[i], request.wantFault) {
			t.Errorf("%s: got the fault %q, want %q\n%s", request.name, faults[i], request.wantFault, request.Body)
		}
	}
	t.Logf("checked %d requests", len(requests))
}

// spoiled makes wrong requests from real ones, deep inside their lists too, to show that the check can fail.
func spoiled(t *testing.T, requests []sentRequest) []sentRequest {
	t.Helper()
	edits := []struct{ old, new, fault string }{
		{`"stream":true`, `"stream":true,"colour":1`, "colour: unknown key"},
		{`"role":"user"`, `"role":"user","colour":1`, "colour: unknown key"},
		{`"role":"user"`, `"role":"guest"`, "role: 'guest'"},
		{`"name":"lookup"`, `"name":7`, "name: 7 is not"},
		{`"name":"lookup"`, `"nom":"lookup"`, "name: missing"},
	}
	withTools := map[string]sentRequest{}
	for _, request := range requests {
		if strings.HasSuffix(request.name, "tools, request 2") {
			withTools[request.Path] = request
		}
	}
	if len(withTools) != 3 {
		t.Fatalf("want a request with tools on each of three APIs, got %v", slices.Collect(maps.Keys(withTools)))
	}
	var wrong []sentRequest
	for _, request := range withTools {
		for _, edit := range edits {
			changed := request
			changed.name, changed.wantFault = "spoiled "+request.name, edit.fault
			changed.Body = json.RawMessage(strings.Replace(string(request.Body), edit.old, edit.new, 1))
			wrong = append(wrong, changed)
		}
	}
	return wrong
}
