package guides

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"fruxon/internal/model/pricing"
)

func TestNoGuideNamesARetiredModel(t *testing.T) {
	all, err := All()
	today, dateErr := time.Parse(time.DateOnly, pricing.Date)
	if err != nil || dateErr != nil {
		t.Fatal(err, dateErr)
	}
	named := 0
	for _, guide := range all {
		for _, model := range regexp.MustCompile(`gpt-[\w.-]*\w`).FindAllString(guide.Content, -1) {
			if named++; !pricing.Suits("openai", model, today) {
				t.Errorf("%s names %s", guide.ID, model)
			}
		}
	}
	if named == 0 {
		t.Error("no guide names a model")
	}
}

func TestEveryGuideIsAShortValidSkill(t *testing.T) {
	all, err := All()
	if err != nil || len(all) == 0 {
		t.Fatalf("no guides: %v", err)
	}
	legalName, mention := regexp.MustCompile(`^fruxon(-[a-z0-9]+)+$`), regexp.MustCompile(`fruxon(-[a-z]+)+`)
	for _, guide := range all {
		if !legalName.MatchString(guide.ID) || !strings.HasPrefix(guide.Content, "# ") {
			t.Errorf("%s needs a name like fruxon-some-task, and a heading", guide.ID)
		}
		if text := guide.Description; len(text) > 1024 || !strings.Contains(text, "Use when") || strings.ContainsAny(text, "\n<>") {
			t.Errorf("%s: the description must be one short line that says when to use it: %q", guide.ID, text)
		}
		if len(guide.Content) >= 5000 {
			t.Errorf("%s is %d bytes", guide.ID, len(guide.Content))
		}
		for _, id := range mention.FindAllString(guide.Content, -1) {
			if _, err := find(id); err != nil {
				t.Errorf("%s: %v", guide.ID, err)
			}
		}
	}
}

func TestOnlyAnEditCountsAsOne(t *testing.T) {
	current, older := sealed("New.\n"), sealed("Old.\n")
	for found, want := range map[string]Action{
		current: Unchanged,
		strings.ReplaceAll(current, "\n", "\r\n"): Unchanged,
		older:               Updated,
		"Mine. " + older:    Overwritten,
		current + "Mine.\n": Overwritten,
		"Mine.\n":           Overwritten,
	} {
		path := filepath.Join(t.TempDir(), "SKILL.md")
		if err := os.WriteFile(path, []byte(found), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := actionOn(path, current); got != want || err != nil {
			t.Errorf("%q would be %s (%v), want %s", found, got, err, want)
		}
	}
}
