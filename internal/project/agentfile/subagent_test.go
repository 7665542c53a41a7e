package agentfile

import (
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
)

func TestOtherProgramsSubagents(t *testing.T) {
	for head, want := range map[string]string{
		"model: sonnet":                     "model_ignored",
		"permission:\n  edit: deny":         "holds none back",
		"disallowedTools: Write, Edit":      "holds none back",
		"approve_writes: true":              "misspelt_policy",
		"approveWrites:":                    "neither true, false nor a list",
		"mcpServers: a\napproveWrites: [b]": "policy_unmatched",
		"mcpServers:\n  - kit:\n      command: kit\n      env: {KEY: hunter2}": "can only name one",
	} {
		file, err := Parse("p.md", []byte("---\n"+head+"\n---\nHi"), "")
		if err != nil {
			t.Fatal(err)
		}
		said := string(jsontext.Of(file.Lint())) + string(file.Body)
		if !strings.Contains(said, want) || strings.Contains(said, "hunter2") {
			t.Errorf("%q: %s", head, said)
		}
	}
}

func TestADescriptionsBlockIsAllText(t *testing.T) {
	head, err := ParseFrontmatter("p.md", "---\ndescription: |\n  Use for:\n  - bugs\n\n  # 1\n  ---\nname: n\n---\nHi")
	if got := head.Get("description").Text(); err != nil || got != "Use for: - bugs # 1 ---" || head.Body != "Hi" {
		t.Errorf("%q, %q, %v", got, head.Body, err)
	}
}
