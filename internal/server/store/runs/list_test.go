package runs

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/store/db"
)

// past is a run that has ended, having cost a quarter and ten tokens.
type past struct {
	id, user, session string
	origin            api.Origin
	status            api.RunStatus
	revision          int
	time              int64
}

func (p past) addTo(s Store) {
	tally := api.Tally{Usage: model.Usage{InputTokens: 10}, Cost: model.Cost{TotalCost: 0.25, CostUnknown: p.status == api.Cancelled}}
	must(s.DB.ExecContext(context.Background(), `
		INSERT INTO runs (workspace, id, agent, revision, origin, started_by, session_id, status, start_time, tally, owner, machine, epoch, heartbeat)
		VALUES ('acme', $1, 'bot', $2, $3, $4, $5, $6, $7, $8, '', '', 1, 0)`, p.id, p.revision, p.origin, p.user, p.session, p.status, p.time, db.JSON(tally)))
}

func storeWithHistory(t *testing.T) Store {
	store := newStore(t)
	for _, run := range []past{
		{"a", "ann", "one", api.Test, api.Completed, 1, 10},
		{"b", "ann", "one", api.Test, api.Failed, 1, 20},
		{"c", "ann", "two", api.Test, api.Cancelled, 2, 20},
		{"d", "ann", "two", api.Test, api.Failed, 2, 30},
		{"e", "bob", "one", api.Test, api.Failed, 1, 40},
		{"f", "bob", "one", api.Production, api.Completed, 1, 50},
	} {
		run.addTo(store)
	}
	return store
}

// listed joins the ids on every page, and calls between after each.
func listed(s Store, query api.RecordQuery, between func()) string {
	var ids []string
	for query.Agent = "bot"; ; between() {
		page := must(s.List(context.Background(), ann, query))
		for _, record := range page.Items {
			ids = append(ids, record.ID)
		}
		if query.PageToken = page.NextPageToken; query.PageToken == "" {
			return strings.Join(ids, " ")
		}
	}
}

func TestListFilters(t *testing.T) {
	store := storeWithHistory(t)
	for want, query := range map[string]api.RecordQuery{
		"f":       {},
		"d c b a": {Origin: api.Test},
		"d b":     {Origin: api.Test, Statuses: []api.RunStatus{api.Failed}},
		"d b a":   {Origin: api.Test, Statuses: []api.RunStatus{api.Failed, api.Completed, api.Failed}},
		"d c":     {Origin: api.Test, Revisions: []int64{2, 1 << 40}},
		"b":       {Origin: api.Test, Revisions: []int64{1}, Statuses: []api.RunStatus{api.Failed}},
		"b a":     {Origin: api.Test, SessionID: "one"},
		"d c b":   {Origin: api.Test, Since: 20},
		"c b a":   {Origin: api.Test, Until: new(int64(20))},
		"c b":     {Origin: api.Test, Since: 20, Until: new(int64(20))},
		"":        {SessionID: "two"},
	} {
		for _, query.PageSize = range []int{1, 2, 50} {
			if got := listed(store, query, func() {}); got != want {
				t.Errorf("%+v: got %q, want %q", query, got, want)
			}
		}
	}
}

func TestPagingIsCompleteWhileRunsAreAdded(t *testing.T) {
	store, statuses := newStore(t), []api.RunStatus{api.Completed, api.Failed}
	var want string
	added := 0
	add := func() {
		// Five start in each millisecond, so pages end amid ties.
		id := fmt.Sprintf("%03d", added)
		past{id, "ann", id, api.Production, statuses[added%2], 1, int64(added / 5)}.addTo(store)
		want, added = strings.TrimSpace(id+" "+want), added+1
	}
	for range 23 {
		add()
	}
	for _, filter := range [][]api.RunStatus{nil, statuses} {
		before := want
		if got := listed(store, api.RecordQuery{Statuses: filter, Paging: api.Paging{PageSize: 3}}, add); got != before {
			t.Errorf("%v: got %s, want %s", filter, got, before)
		}
	}
}

func TestCostAddsUpWhatTheCallerSees(t *testing.T) {
	store := storeWithHistory(t)
	for _, c := range []struct {
		origin   api.Origin
		revision string
		runs     int
		unknown  bool
	}{{api.Test, "*", 4, true}, {api.Test, "1", 2, false}, {api.Test, "9", 0, false}, {"", "*", 1, false}} {
		got := must(store.Cost(t.Context(), ann, api.CostQuery{Agent: "bot", Origin: c.origin, Revision: c.revision}))
		if got.ExecutionCount != c.runs || got.InputTokens != 10*int64(c.runs) || got.TotalCost != 0.25*float64(c.runs) || got.CostUnknown != c.unknown {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	if _, err := store.Cost(t.Context(), ann, api.CostQuery{Agent: "bot", Revision: "latest"}); !exitcode.HasReason(err, "invalid_request") {
		t.Errorf("got %v", err)
	}
}
