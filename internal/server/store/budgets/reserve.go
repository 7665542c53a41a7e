package budgets

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/model"
	"fruxon/internal/server/store/db"
)

const (
	// reservationLife is how long a reservation outlasts a process that has died.
	reservationLife = 10 * time.Second
	renewEvery      = reservationLife / 4
	// assumedOutput stands for the length of a reply that has no limit of its own.
	assumedOutput = 16_384
	// everything is reserved for a call whose cost nothing foretells.
	everything = 1e15
	// remembered is how far back an agent's calls foretell the next.
	remembered = 31 * 24 * time.Hour
)

// Call is a model call that an enforced budget must have room for.
type Call struct {
	Workspace, Agent string
	Origins          []api.Origin // Whose budgets hold.
	Price            func(model.Turn) model.Cost
	InputTokens      int64
	MaxOutputTokens  int64 // 0 if the call sets no limit.
	// Waiting, if set, is called once if the call must wait for others.
	Waiting func()
}

// Reservation is a share of an agent's budgets, held for one call. Nil holds nothing.
type Reservation struct {
	id           string
	store        Store
	stopRenewing context.CancelFunc
}

// Reserve waits until what is spent and reserved is less than every enforced budget, and
// fails once one is spent. So only the last call to be let in can cross a budget.
func (s Store) Reserve(ctx context.Context, call Call) (*Reservation, error) {
	usage := model.Usage{InputTokens: call.InputTokens, OutputTokens: call.MaxOutputTokens}
	if usage.OutputTokens == 0 {
		usage.OutputTokens = assumedOutput
	}
	estimate := call.Price(model.Turn{Usage: usage})
	if estimate.TotalCost == 0 && !estimate.CostUnknown {
		return nil, nil
	}
	const firstPause, longestPause = 20 * time.Millisecond, time.Second
	id := uuid.NewString()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		reserved := false
		err := s.DB.Write(ctx, func(tx db.Querier) (err error) {
			reserved, err = s.reserveIn(ctx, tx, id, call, estimate.TotalCost)
			return err
		})
		switch {
		case err == nil && reserved:
			return s.hold(id), nil
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			return nil, err
		case pause == firstPause && call.Waiting != nil:
			call.Waiting()
		}
		if db.Pause(ctx, pause/2+rand.N(pause/2)) != nil {
			return nil, context.Cause(ctx)
		}
	}
}

func (s Store) reserveIn(ctx context.Context, tx db.Querier, id string, call Call, estimate float64) (bool, error) {
	// Those who reserve for one agent take turns. On SQLite, every writer does.
	if lock := s.DB.Choose("", "SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))"); lock != "" {
		if _, err := tx.ExecContext(ctx, lock, call.Workspace, call.Agent); err != nil {
			return false, err
		}
	}
	const ofAgent = " WHERE workspace = $1 AND agent = $2 "
	if _, err := tx.ExecContext(ctx, "DELETE FROM reservations"+ofAgent+"AND expires_at < $3", call.Workspace, call.Agent, db.Now()); err != nil {
		return false, err
	}
	// These are read before the spending, so a call that ends in between is counted twice, and never left out.
	reserved := map[api.Origin]float64{}
	for _, origin := range call.Origins {
		sum, err := db.Single[float64](tx.QueryRowContext(ctx,
			"SELECT COALESCE(SUM(amount), 0) FROM reservations"+ofAgent+"AND origin = $3", call.Workspace, call.Agent, origin))
		if err != nil {
			return false, err
		}
		reserved[origin] = sum
	}
	all, err := list(ctx, tx, call.Workspace, call.Agent)
	if err != nil {
		return false, err
	}
	hasRoom := true
	for _, budget := range all {
		if !budget.EnforceLimit || !slices.Contains(call.Origins, budget.Origin) {
			continue
		}
		if budget.CurrentMonthlyCost >= budget.Amount {
			return false, Exceeded(budget)
		}
		hasRoom = hasRoom && budget.CurrentMonthlyCost+reserved[budget.Origin] < budget.Amount
	}
	if !hasRoom {
		return false, nil
	}
	// Tokens do not foretell searches, images or retries. The agent's own past does.
	dearest, err := db.Single[float64](tx.QueryRowContext(ctx, "SELECT COALESCE(MAX(dearest), 0) FROM spending"+ofAgent+"AND day_start >= $3",
		call.Workspace, call.Agent, db.Now()-remembered.Milliseconds()))
	if dearest == 0 {
		dearest = everything
	}
	for i := 0; i < len(call.Origins) && err == nil; i++ {
		_, err = tx.ExecContext(ctx, "INSERT INTO reservations VALUES ($1, $2, $3, $4, $5, $6)",
			id, call.Workspace, call.Agent, call.Origins[i], max(estimate, dearest), db.Now()+reservationLife.Milliseconds())
	}
	return true, err
}

func (s Store) hold(id string) *Reservation {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for db.Pause(ctx, renewEvery) == nil {
			// One that fails is made up for by the next.
			_, _ = s.DB.ExecContext(context.WithoutCancel(ctx),
				"UPDATE reservations SET expires_at = $2 WHERE id = $1", id, db.Now()+reservationLife.Milliseconds())
		}
	}()
	return &Reservation{id: id, store: s, stopRenewing: stop}
}

// Settle ends the reservation, in the transaction that counts the call's cost.
func (r *Reservation) Settle(ctx context.Context, tx db.Querier) error {
	if r == nil {
		return nil
	}
	r.stopRenewing()
	_, err := tx.ExecContext(ctx, "DELETE FROM reservations WHERE id = $1", r.id)
	return err
}

// StopRenewing lets the reservation lapse, should the transaction that settles it fail.
func (r *Reservation) StopRenewing() {
	if r != nil {
		r.stopRenewing()
	}
}

// Release ends a reservation that has no cost to count.
func (r *Reservation) Release(ctx context.Context) {
	if r != nil {
		_ = r.Settle(context.WithoutCancel(ctx), r.store.DB) // It then lapses.
	}
}
