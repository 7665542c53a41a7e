// Package triggers stores what starts agents besides a person.
package triggers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's triggers.
type Store struct{ DB *db.DB }

const columns = "id, settings, creator, key_hash <> '', next_at, fired_at, created_at, modified_at"

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// load reads the triggers that meet a condition, with their bindings.
func load(ctx context.Context, q db.Querier, condition string, args ...any) ([]api.Trigger, error) {
	type joined struct {
		api.Trigger
		binding api.TriggerBinding
	}
	rows, err := db.All(ctx, q, func(row db.Row) (j joined, err error) {
		err = row.Scan(&j.ID, db.JSON(&j.TriggerSettings), &j.CreatedBy, &j.HasWebhookKey, &j.NextFireAt, &j.LastFiredAt, &j.CreatedAt, &j.ModifiedAt,
			&j.binding.AgentID, db.JSON(&j.binding.ParameterMappings))
		return j, err
	}, "SELECT "+columns+`, COALESCE(agent, ''), COALESCE(mappings, '[]') FROM triggers t
		LEFT JOIN trigger_bindings b ON b.workspace = t.workspace AND b.trigger_id = t.id WHERE t.workspace = $1`+condition+" ORDER BY created_at, id, agent", args...)
	found := []api.Trigger{}
	for _, row := range rows {
		if len(found) == 0 || found[len(found)-1].ID != row.ID {
			row.AgentIDs, row.Bindings = []string{}, []api.TriggerBinding{}
			found = append(found, row.Trigger)
		}
		if last := &found[len(found)-1]; row.binding.AgentID != "" {
			last.AgentIDs, last.Bindings = append(last.AgentIDs, row.binding.AgentID), append(last.Bindings, row.binding)
		}
	}
	return found, err
}

// List returns a workspace's triggers, oldest first.
func (s Store) List(ctx context.Context, who api.Principal, _ api.None) (api.TriggerList, error) {
	return load(ctx, s.DB, "", who.Workspace)
}

// Get finds a trigger by its id or display name.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.TriggerRef) (api.Trigger, error) {
	condition, key := " AND name_hash = $2", digest(ref.Trigger)
	if id, err := uuid.Parse(ref.Trigger); err == nil {
		condition, key = " AND id = $2", id.String()
	}
	found, err := load(ctx, s.DB, condition, who.Workspace, key)
	if err != nil {
		return api.Trigger{}, err
	}
	if len(found) == 0 {
		return api.Trigger{}, trigger.NotFound(ref.Trigger, nil)
	}
	return found[0], nil
}

func check(given api.NewTrigger) error {
	report := trigger.Check(given)
	trigger.CheckForEngine(given.TriggerSettings, &report)
	return trigger.Error(report.Errors)
}

func nameTaken(name string) error {
	return exitcode.New(exitcode.Conflict, "trigger_exists", "There is a trigger named %q already.", name).WithHint("Choose another displayName, or change that one with fruxon triggers update.")
}

// nextInstant is nil for a trigger that the clock does not fire.
func nextInstant(settings api.TriggerSettings, anchor, after time.Time) *int64 {
	if settings.Kind != api.ScheduleTrigger || !settings.IsActive() {
		return nil
	}
	var report lint.Report
	schedule := trigger.ParseSchedule(settings.TriggerSchedule, &report)
	if len(report.Errors) > 0 {
		return nil
	}
	schedule.Anchor = anchor
	return new(schedule.Next(after).UnixMilli())
}

// Create stores a trigger with its bindings, or nothing. Callers check that the agents exist.
func (s Store) Create(ctx context.Context, who api.Principal, given api.NewTrigger) (api.Trigger, error) {
	if err := check(given); err != nil {
		return api.Trigger{}, err
	}
	given.Active = new(given.IsActive())
	id, now := uuid.NewString(), time.Now()
	var key, keyHash string
	if given.Kind == api.WebhookTrigger {
		key, keyHash = newKey()
	}
	err := s.DB.Write(ctx, func(tx db.Querier) error {
		added, err := db.Changed(ctx, tx, "INSERT INTO triggers VALUES ($1, $2, $3, $4, $5, $6, $7, NULL, $8, $8) ON CONFLICT DO NOTHING",
			who.Workspace, id, digest(given.DisplayName), db.JSON(given.TriggerSettings), who.User, keyHash, nextInstant(given.TriggerSettings, now, now), now.UnixMilli())
		if err == nil && !added {
			return nameTaken(given.DisplayName)
		}
		for i := 0; i < len(given.Bindings) && err == nil; i++ {
			err = bind(ctx, tx, who.Workspace, id, given.Bindings[i])
		}
		return err
	})
	if err != nil {
		return api.Trigger{}, err
	}
	created, err := s.Get(ctx, who, api.TriggerRef{Trigger: id})
	created.WebhookKey = key
	return created, err
}

// Update changes settings. A schedule keeps its next instant unless its timing changes.
func (s Store) Update(ctx context.Context, who api.Principal, request api.TriggerPayload[api.TriggerChanges]) (api.Trigger, error) {
	found, err := s.Get(ctx, who, api.TriggerRef{Trigger: request.Trigger})
	if err != nil {
		return found, err
	}
	err = s.DB.Write(ctx, func(tx db.Querier) error {
		var old api.TriggerSettings
		var next *int64
		// Writing first holds the row until the transaction ends.
		err := tx.QueryRowContext(ctx, "UPDATE triggers SET modified_at = modified_at WHERE workspace = $1 AND id = $2 RETURNING settings, next_at", who.Workspace, found.ID).Scan(db.JSON(&old), &next)
		if db.Missing(err) {
			return trigger.NotFound(request.Trigger, nil)
		} else if err != nil {
			return err
		}
		settings, err := changed(old, request.Body)
		if err != nil {
			return err
		}
		if now := time.Now(); settings.TriggerSchedule != old.TriggerSchedule || settings.IsActive() != old.IsActive() {
			next = nextInstant(settings, now, now)
		}
		saved, err := db.Changed(ctx, tx, `UPDATE triggers SET settings = $3, name_hash = $4, next_at = $5, modified_at = $6 WHERE workspace = $1 AND id = $2
			AND NOT EXISTS (SELECT 1 FROM triggers WHERE workspace = $1 AND name_hash = $4 AND id <> $2)`, who.Workspace, found.ID, db.JSON(settings), digest(settings.DisplayName), next, db.Now())
		if err == nil && !saved {
			return nameTaken(settings.DisplayName)
		}
		return err
	})
	if err != nil {
		return api.Trigger{}, err
	}
	return s.Get(ctx, who, api.TriggerRef{Trigger: found.ID})
}

func changed(old api.TriggerSettings, changes api.TriggerChanges) (settings api.TriggerSettings, err error) {
	var merged api.TriggerChanges
	if err := json.Unmarshal(jsontext.Of(old), &merged); err != nil {
		return settings, err
	}
	maps.Copy(merged, changes)
	known := jsontext.Fields(reflect.TypeFor[api.TriggerSettings]())
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if known[name] == nil {
			return settings, exitcode.New(exitcode.Validation, "invalid_trigger", "An update cannot set %q.", name).
				WithHint("fruxon triggers update --schema lists the settings. Bindings change with fruxon triggers bind.")
		}
	}
	parsed, err := document.Parse("the update", jsontext.Of(merged))
	if err == nil {
		err = trigger.Decode(parsed, &settings)
	}
	if err != nil {
		return settings, err
	}
	if settings.Kind != old.Kind {
		return settings, trigger.KindIsFixed(old)
	}
	settings.Active = new(settings.IsActive())
	return settings, check(api.NewTrigger{TriggerSettings: settings})
}

// Delete removes a trigger with its bindings and events. Its runs stay.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.TriggerRef) (api.None, error) {
	found, err := s.Get(ctx, who, ref)
	if err == nil {
		_, err = s.DB.ExecContext(ctx, "DELETE FROM triggers WHERE workspace = $1 AND id = $2", who.Workspace, found.ID)
	}
	return api.None{}, err
}
