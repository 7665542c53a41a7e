package schemacheck

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutsideReferencesAreRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{"file://" + file, server.URL + "/other.json"} {
		for _, form := range []string{`{"$ref":%q}`, `{"$schema":%q}`, `{"$id":"%s.base","items":{"$ref":"other.json"}}`} {
			schema := fmt.Sprintf(form, address)
			if _, err := Compile([]byte(schema)); err == nil || !strings.Contains(err.Error(), "only references within the schema") {
				t.Errorf("%s: got %v", schema, err)
			}
		}
	}
}

func TestALargeValueIsStillChecked(t *testing.T) {
	branches := strings.Repeat(`{"properties":{"kind":{"const":"other"}}},`, 10) + `{"properties":{"id":{"type":"integer"}}}`
	schema, err := Compile([]byte(`{"items":{"$ref":"#/$defs/item"},"$defs":{"item":{"anyOf":[` + branches + `]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	items := "[" + strings.Repeat(`{"kind":"order","id":1},`, 3000)
	if err := schema.Check([]byte(items + "{}]")); err != nil {
		t.Error(err)
	}
	if err := schema.CheckIfCheap([]byte(items + `{"kind":"order","id":"x"}]`)); err == nil || !strings.Contains(err.Error(), "/3000/id") {
		t.Errorf("got %v", err)
	}
}

func TestVerdicts(t *testing.T) {
	const tree = `{"type":"array","items":{"$ref":"#"}}`
	for _, c := range []struct{ schema, value, fault string }{
		{tree, "[[[]],[]]", ""},
		{tree, "[[1],true]", "/0/0: expected array, but got number; /1: expected array, but got boolean"},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","required":["a"]}`, "{}", "missing properties"},
		{`{"maximum":9007199254740992}`, "9007199254740993", "must be <="},
		{"{}", "{} and more", "not JSON"},
		{`{"type":"text"}`, "1", "/type"},
		{`{"$ref":"#"}`, "1", "loop"},
		{`{"$defs":{"a":{"allOf":[{"$ref":"#/$defs/b"}]},"b":{"not":{"$ref":"#/$defs/a"}}},"items":{"$ref":"#/$defs/a"}}`, "[1]", "loop"},
		{`{"$dynamicAnchor":"a","$dynamicRef":"#a"}`, "1", "loop"},
		{`{"dependentSchemas":{"a":{"$ref":"#"}}}`, `{"a":1}`, "loop"},
		{`{"enum":[` + strings.Repeat("0,", 20_000) + "1]}", "1", "more than 20000 values"},
		{`{"items":{"minimum":0}}`, "[1e308,1e999999]", "more than 1000 digits"},
		{`{"minimum":0}`, "1e9999999", "cannot be checked"},
		{`{"multipleOf":1e9999999}`, "1", "cannot be checked"},
	} {
		schema, err := Compile([]byte(c.schema))
		if err == nil {
			err = schema.Check([]byte(c.value))
		}
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s against %s: got %v, want %q", c.value, c.schema, err, c.fault)
		}
	}
}
