package datasets_test

import (
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/datasets"
	"fruxon/internal/server/store/db/dbtest"
)

var (
	dana     = api.Principal{Workspace: "acme", User: "dana"}
	outsider = api.Principal{Workspace: "other", User: "dana"}
)

// wantReason fails unless err has this reason. An empty one wants no error.
func wantReason(t *testing.T, err error, reason string) {
	t.Helper()
	if reason == "" && err != nil || reason != "" && !exitcode.HasReason(err, reason) {
		t.Fatalf("got %v, want the reason %q", err, reason)
	}
}

func TestADatasetIsStoredWholeAndInOrder(t *testing.T) {
	store, ctx := datasets.Store{DB: dbtest.Open(t)}, t.Context()
	create := func(samples ...api.Sample) error {
		_, err := store.Create(ctx, dana, api.Payload[api.NewDataset]{Body: api.NewDataset{Name: "cases", Samples: samples}})
		return err
	}
	add := func(sample api.Sample) error {
		request := api.SamplePayload{Body: sample}
		request.Dataset = "cases"
		_, err := store.Add(ctx, dana, request)
		return err
	}
	fromRun := api.Sample{Text: "c", RecordID: "run"}
	wantReason(t, create(fromRun, fromRun), "sample_exists")
	wantReason(t, create(api.Sample{Text: "a\x00"}, api.Sample{Text: "b"}), "")
	wantReason(t, create(), "dataset_exists")
	wantReason(t, add(fromRun), "")
	wantReason(t, add(fromRun), "sample_exists")
	all, err := store.AllSamples(ctx, dana, "cases")
	if err != nil || len(all) != 3 || all[0].Text != "a\x00" || all[2].ID != "3" {
		t.Fatalf("got %+v, %v", all, err)
	}
	_, err = store.Dataset(ctx, outsider, "cases")
	wantReason(t, err, "dataset_not_found")
	deleted, err := store.Delete(ctx, dana, api.DatasetRef{Dataset: "cases"})
	if err != nil || deleted.SampleCount != 3 {
		t.Fatalf("got %+v, %v", deleted, err)
	}
	wantReason(t, add(fromRun), "dataset_not_found")
}

func TestAMetricsNameIsTakenOnce(t *testing.T) {
	store, ctx := datasets.Store{DB: dbtest.Open(t)}, t.Context()
	for _, c := range []struct{ name, kind, reason string }{
		{"strict", api.ExactMetric, ""},
		{"strict", api.JSONMetric, "metric_exists"},
		{api.ExactMetric, api.ExactMetric, "metric_exists"},
		{"odd", "fuzzy", "invalid_metric"},
	} {
		_, err := store.CreateMetric(ctx, dana, api.Metric{Name: c.name, Kind: c.kind})
		wantReason(t, err, c.reason)
	}
	found, err := store.Metric(ctx, dana, "strict")
	if err != nil || found.Kind != api.ExactMetric {
		t.Fatalf("got %+v, %v", found, err)
	}
	_, err = store.Metric(ctx, outsider, "strict")
	wantReason(t, err, "metric_not_found")
}

func TestReplacingKeepsTheIDAndIsAllOrNothing(t *testing.T) {
	store, ctx := datasets.Store{DB: dbtest.Open(t)}, t.Context()
	replace := func(who api.Principal, samples ...api.Sample) (api.Dataset, error) {
		return store.Replace(ctx, who, api.Payload[api.NewDataset]{Body: api.NewDataset{Name: "cases", Samples: samples}})
	}
	first, err := replace(dana, api.Sample{Text: "a"}, api.Sample{Text: "b"})
	wantReason(t, err, "")
	second, err := replace(dana, api.Sample{Text: "c"})
	wantReason(t, err, "")
	_, err = replace(dana, api.Sample{RecordID: "run"}, api.Sample{RecordID: "run"})
	wantReason(t, err, "sample_exists")
	_, err = replace(outsider)
	wantReason(t, err, "")
	stored, err := store.Dataset(ctx, dana, first.ID)
	wantReason(t, err, "")
	all, err := store.AllSamples(ctx, dana, first.ID)
	if err != nil || stored != second || len(all) != 1 || all[0].Text != "c" {
		t.Fatalf("got %+v with %+v, %v", stored, all, err)
	}
}
