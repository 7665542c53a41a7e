package python

import (
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

func TestAPackageIsOnlyANameWithVersions(t *testing.T) {
	for _, good := range []string{"six", "ruamel.yaml", "Py_YAML-x==6.0.*", "httpx[http2, socks]>=0.27, <1", "a~=1.0rc1", "zope.target"} {
		if err := checkPackage(good); err != nil {
			t.Errorf("%q: %v", good, err)
		}
	}
	for _, bad := range []string{
		"", "-e.", "--no-binary=:all:", ".", "../six", "/six", `C:\six`, "six @ file:///six", "git+file:///six", "six\n", "six other", "six;os_name",
		"six.whl", "six-1.0.TAR.GZ", "six.zip[a]", "six==1.zip", "six==", strings.Repeat("a", 201),
	} {
		if err := checkPackage(bad); !exitcode.HasReason(err, "invalid_package") {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func TestADefinitionThatCouldNotRunIsRefused(t *testing.T) {
	for _, test := range []struct{ script, parameter, reason string }{
		{`{"code":"x","timeoutSeconds":120,"resultType":"JSON"}`, "größe", ""},
		{`{"code":" "}`, "a", "invalid_tool"},
		{`{"code":"` + strings.Repeat("x", longestCode+1) + `"}`, "a", "invalid_tool"},
		{`{"code":"x","timeoutSeconds":0}`, "a", "invalid_tool"},
		{`{"code":"x","timeoutSeconds":121}`, "a", "invalid_tool"},
		{`{"code":"x","resultType":"FLOAT"}`, "a", "invalid_tool"},
		{`{"code":"x","resultType":"TOOL"}`, "a", "unsupported_capability"},
		{`{"code":"x","packages":["-r"]}`, "a", "invalid_package"},
		{`{"code":"x"}`, "from", "invalid_parameter"},
		{`{"code":"x"}`, "result", "invalid_parameter"},
		{`{"code":"x"}`, "order-id", "invalid_parameter"},
		{`{"code":"x"}`, "__builtins__", "invalid_parameter"},
	} {
		var tool Tool
		definition := `{"parametersMetadata":[{"name":"` + test.parameter + `"}],"descriptor":{"codeTool":` + test.script + `}}`
		if err := json.Unmarshal([]byte(definition), &tool); err != nil {
			t.Fatal(err)
		}
		if err := tool.Check(nil); test.reason == "" && err != nil || test.reason != "" && !exitcode.HasReason(err, test.reason) {
			t.Errorf("%.200s: got %v, want the reason %q", definition, err, test.reason)
		}
	}
}
