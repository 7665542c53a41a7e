package suggest

import (
	"strings"
	"testing"
)

func TestClosest(t *testing.T) {
	long := strings.Repeat("x", longestName)
	candidates := []string{"list", "lint", "get", "systemPrompt", "revisions", long}
	for typed, want := range map[string]string{
		"lsit": "list", "lintt": "lint", "SYSTEMPROMPT": "systemPrompt", "system_prompt": "systemPrompt", "rev": "revisions",
		"": "", "x": "", "deploy": "", long + "x": "",
	} {
		if got := Closest(typed, candidates); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}
