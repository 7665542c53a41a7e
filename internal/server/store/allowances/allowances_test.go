package allowances

import (
	"slices"
	"testing"

	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/keys"
)

func TestAnOlderSharedDatabaseKeepsWhatItUses(t *testing.T) {
	store, ctx := Store{DB: dbtest.Open(t)}, t.Context()
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	wantWithheld := func(workspace string, kind Kind, names []string, want ...string) {
		t.Helper()
		got, err := store.Withheld(ctx, workspace, kind, names...)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v withheld", workspace, got, err, want)
		}
	}
	for _, workspace := range []string{"acme", "other"} {
		must(keys.Store{DB: store.DB}.Bootstrap(ctx, workspace, "ann"))
	}
	for _, variable := range []string{"GATEWAY_KEY", "PGPASSWORD"} {
		must(store.DB.ExecContext(ctx, "INSERT INTO provider_configs VALUES ('acme', $1, 'openai', $1, '', $1, FALSE, 'null', 'ann', 0)", variable))
	}
	must(store.DB.ExecContext(ctx, `INSERT INTO agents (workspace, id, display_name, description, tags, type, created_by, created_at, modified_at)
		VALUES ('acme', 'desk', '""', '""', '[]', '""', 'ann', 0, 0)`))
	must(store.DB.ExecContext(ctx, `INSERT INTO revisions (workspace, agent, number, comment, created_by, created_at, body)
		VALUES ('acme', 'desk', 1, '""', 'ann', 0, '{"definition": {"mcpServers": ["kit"]}}')`))

	must(nil, store.EnforceIfShared(ctx))
	variables, tools := []string{"GATEWAY_KEY", "OPENAI_API_KEY", "PGPASSWORD"}, []string{"kit", "vault"}
	wantWithheld("acme", Variable, variables, "PGPASSWORD")
	wantWithheld("acme", Tool, tools, "vault")
	wantWithheld("other", Variable, variables, "GATEWAY_KEY", "PGPASSWORD")
	wantWithheld("other", Tool, tools, "kit", "vault")

	// A restart does not bring back what the operator withdrew.
	must(nil, store.Withdraw(ctx, "acme", map[Kind][]string{Tool: {"kit"}}))
	must(nil, store.EnforceIfShared(ctx))
	wantWithheld("acme", Tool, tools, "kit", "vault")
}
