package history

import (
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/db"
)

// mostSearched is how many runs one request may read.
const mostSearched = 100_000

// List returns a page of the runs that match, newest first.
func (s Service) List(ctx context.Context, who api.Principal, query api.RecordQuery) (api.Page[api.Record], error) {
	records := []api.Record{}
	err := s.find(ctx, who, query, func(record api.Record) (bool, error) {
		records = append(records, record)
		return len(records) <= query.Size(), nil
	})
	return api.NewPage(records, query.Paging, func(last api.Record) string { return db.Cursor{Time: last.StartTime, ID: last.ID}.Token() }), err
}

// find visits the runs that match, newest first, until told to stop. The store applies visibility and the filters that have an index.
func (s Service) find(ctx context.Context, who api.Principal, query api.RecordQuery, visit func(api.Record) (more bool, err error)) error {
	if err := checkFilters(query.RunFilters); err != nil {
		return err
	}
	query.PageSize = query.Size() + 1 // List needs one more, to know that there is a next page.
	for searched := 0; searched < mostSearched; query.PageSize = api.MaxPageSize {
		page, err := s.Stores.Runs.List(ctx, who, query)
		if err != nil {
			return err
		}
		for _, record := range page.Items {
			matches, err := s.matches(ctx, who, query.RunFilters, record)
			if err != nil {
				return err
			}
			if !matches {
				continue
			}
			if more, err := visit(record); err != nil || !more {
				return err
			}
		}
		if page.NextPageToken == "" {
			return nil
		}
		query.PageToken, searched = page.NextPageToken, searched+len(page.Items)
	}
	return exitcode.New(exitcode.Validation, "too_many_runs", "That would read more than %d runs.", mostSearched).
		WithHint("Narrow it with --since, --until, --status, --revision or --session.")
}

// The hosted service's names for what started a run.
const (
	byScheduler = "SCHEDULER"
	byAPI       = "API"
	byTest      = "TEST"
)

func checkFilters(filters api.RunFilters) error {
	unsupported := func(what, hint string) error {
		return exitcode.New(exitcode.Validation, "unsupported_capability", "This engine cannot filter runs by %s.", what).WithHint("%s", hint)
	}
	if filters.Environment != "" {
		return unsupported("environment", "Only the hosted service has environments. Leave it out.")
	}
	for _, kind := range filters.TriggerTypes {
		if !slices.Contains([]string{byAPI, byTest, byScheduler, api.ScheduleTrigger, api.WebhookTrigger}, kind) {
			return unsupported("the trigger type "+kind, "Its types are API, TEST, SCHEDULER (or SCHEDULE) and WEBHOOK.")
		}
	}
	for _, kind := range filters.RunTypes {
		if kind != api.RootRun && kind != api.ConsultRun {
			return unsupported("the run type "+kind, "Its types are ROOT, and CONSULT for a run that another agent asked for.")
		}
	}
	if least, most := filters.MinDurationMs, filters.MaxDurationMs; least != nil && most != nil && *least > *most {
		return exitcode.New(exitcode.Validation, "invalid_request", "The least duration is above the greatest.").WithHint("Swap the two.")
	}
	return nil
}

// matches reads no more of a run than the filters need.
func (s Service) matches(ctx context.Context, who api.Principal, filters api.RunFilters, record api.Record) (bool, error) {
	if !recordMatches(filters, record) {
		return false, nil
	}
	if len(filters.Tools) > 0 || filters.WithToolErrors || filters.HasToolCalls {
		calls, err := s.calls(ctx, who, record)
		wanted := slices.ContainsFunc(calls, func(call madeCall) bool {
			named := len(filters.Tools) == 0 || frames.ToolTrace(call.function).IsAnyOf(filters.Tools)
			return named && (call.failed() || !filters.WithToolErrors)
		})
		if err != nil || !wanted {
			return false, err
		}
	}
	text := strings.TrimSpace(filters.Text)
	if len(filters.Participants) == 0 && text == "" {
		return true, nil
	}
	run, err := s.reader(who).Run(ctx, record.ID)
	if err != nil || len(filters.Participants) > 0 && !slices.Contains(filters.Participants, run.Input.Speaker.ID) {
		return false, err
	}
	if text == "" {
		return true, nil
	}
	return s.mentions(ctx, who, record, run, text)
}

func recordMatches(filters api.RunFilters, record api.Record) bool {
	took := record.DurationMs
	switch {
	case filters.MinDurationMs != nil && (took == nil || *took < *filters.MinDurationMs),
		filters.MaxDurationMs != nil && (took == nil || *took > *filters.MaxDurationMs),
		filters.TriggerID != "" && (record.Trigger == nil || record.Trigger.ID != filters.TriggerID),
		len(filters.RunTypes) > 0 && !slices.Contains(filters.RunTypes, record.RunType()):
		return false
	}
	return len(filters.TriggerTypes) == 0 || slices.ContainsFunc(filters.TriggerTypes, func(kind string) bool {
		return kind == triggerType(record) || kind == byScheduler && triggerType(record) == api.ScheduleTrigger
	})
}

// triggerType is empty for an advisor's run.
func triggerType(record api.Record) string {
	switch {
	case record.Trigger != nil:
		return record.Trigger.Type
	case record.Parent != nil:
		return ""
	case record.Origin == api.Test:
		return byTest
	}
	return byAPI
}

// mentions searches only text as it is shown. Were it to search what is stored, a match would give a secret away, letter by letter.
func (s Service) mentions(ctx context.Context, who api.Principal, record api.Record, run saved.Run, text string) (bool, error) {
	shown := []string{run.ShownPrompt()}
	for _, value := range run.ShownParameters() {
		shown = append(shown, jsontext.Text(value))
	}
	if record.Status == api.Completed {
		done, err := s.reader(who).Result(ctx, record.ID)
		if err != nil {
			return false, err
		}
		shown = append(shown, done.Response)
	}
	masker, wanted := run.Masker(), fold(text)
	return slices.ContainsFunc(shown, func(said string) bool { return strings.Contains(fold(masker.Text(said)), wanted) }), nil
}

// fold goes by way of upper case, which makes one letter of σ and ς.
func fold(text string) string { return strings.ToLower(strings.ToUpper(text)) }
