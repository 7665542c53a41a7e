// Package datasets stores what evaluations are made of: datasets, their samples, and metrics.
package datasets

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's datasets and metrics.
type Store struct{ DB *db.DB }

// checkName keeps names usable as one segment of a path, and apart from ids.
func checkName(name string) error {
	const longest = 100
	if strings.Trim(name, ". ") == "" || name != strings.TrimSpace(name) || len(name) > longest || uuid.Validate(name) == nil ||
		strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) }) {
		return exitcode.New(exitcode.Validation, "invalid_name", "%q cannot be a name.", name).
			WithHint("Use up to %d characters, with no slash, such as refund-cases.", longest)
	}
	return nil
}

func tooMany() error {
	return exitcode.New(exitcode.Validation, "too_many_samples", "A dataset holds at most %d samples.", api.MaxSamples).WithHint("Split it into several.")
}

// Create stores a dataset with all of its samples, or nothing.
func (s Store) Create(ctx context.Context, who api.Principal, request api.Payload[api.NewDataset]) (api.Dataset, error) {
	return s.save(ctx, who, request.Body, "NOTHING")
}

// Replace is Create, but a dataset of that name keeps its id, and has these samples in place of its own.
func (s Store) Replace(ctx context.Context, who api.Principal, request api.Payload[api.NewDataset]) (api.Dataset, error) {
	return s.save(ctx, who, request.Body, "UPDATE SET sample_count = excluded.sample_count")
}

func (s Store) save(ctx context.Context, who api.Principal, given api.NewDataset, ifNameTaken string) (api.Dataset, error) {
	saved := api.Dataset{Name: given.Name, SampleCount: len(given.Samples)}
	if err := checkName(saved.Name); err != nil {
		return saved, err
	}
	if saved.SampleCount > api.MaxSamples {
		return saved, tooMany()
	}
	err := s.DB.Write(ctx, func(tx db.Querier) error {
		err := tx.QueryRowContext(ctx,
			"INSERT INTO datasets VALUES ($1, $2, $3, $4, $5) ON CONFLICT (workspace, name) DO "+ifNameTaken+" RETURNING id, created_at",
			who.Workspace, uuid.NewString(), db.JSON(saved.Name), saved.SampleCount, db.Now()).Scan(&saved.ID, &saved.CreatedAt)
		if db.Missing(err) {
			return exitcode.New(exitcode.Conflict, "dataset_exists", "There is already a dataset %q.", saved.Name).
				WithHint("Choose another name, or pass --replace to load the file in place of its samples.")
		}
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, "DELETE FROM dataset_samples WHERE workspace = $1 AND dataset = $2", who.Workspace, saved.ID)
		for i := 0; i < saved.SampleCount && err == nil; i++ {
			_, err = insertSample(ctx, tx, who, saved.ID, i+1, given.Samples[i])
		}
		return err
	})
	return saved, err
}

func insertSample(ctx context.Context, tx db.Querier, who api.Principal, dataset string, ordinal int, sample api.Sample) (api.Sample, error) {
	sample.ID = strconv.Itoa(ordinal)
	if sample.Text != "" && len(sample.Parameters) > 0 {
		return sample, exitcode.New(exitcode.Validation, "invalid_sample", "Sample %d has both text and parameters.", ordinal).WithHint("Give it one of the two.")
	}
	fresh, err := db.Changed(ctx, tx, `INSERT INTO dataset_samples VALUES ($1, $2, $3, NULLIF($4, '""'), $5) ON CONFLICT DO NOTHING`,
		who.Workspace, dataset, ordinal, db.JSON(sample.RecordID), db.JSON(sample))
	if err == nil && !fresh {
		return sample, exitcode.New(exitcode.Conflict, "sample_exists", "The dataset already has the execution %s.", sample.RecordID).WithHint("fruxon datasets get %s shows its samples.", dataset)
	}
	return sample, err
}

// Add puts a sample at the end of a dataset.
func (s Store) Add(ctx context.Context, who api.Principal, request api.SamplePayload) (added api.Sample, err error) {
	found, err := s.Dataset(ctx, who, request.Dataset)
	if err != nil {
		return added, err
	}
	err = s.DB.Write(ctx, func(tx db.Querier) error {
		count, err := db.Single[int](tx.QueryRowContext(ctx, "UPDATE datasets SET sample_count = sample_count + 1 WHERE workspace = $1 AND id = $2 RETURNING sample_count", who.Workspace, found.ID))
		switch {
		case db.Missing(err):
			return notFound("dataset", request.Dataset, nil)
		case err != nil:
			return err
		case count > api.MaxSamples:
			return tooMany()
		}
		added, err = insertSample(ctx, tx, who, found.ID, count, request.Body)
		return err
	})
	return added, err
}

// List returns the datasets by name.
func (s Store) List(ctx context.Context, who api.Principal, _ api.None) ([]api.Dataset, error) {
	return db.All(ctx, s.DB, func(row db.Row) (d api.Dataset, err error) {
		err = row.Scan(&d.ID, db.JSON(&d.Name), &d.SampleCount, &d.CreatedAt)
		return d, err
	}, "SELECT id, name, sample_count, created_at FROM datasets WHERE workspace = $1 ORDER BY name", who.Workspace)
}

// Dataset finds a dataset.
func (s Store) Dataset(ctx context.Context, who api.Principal, idOrName string) (api.Dataset, error) {
	all, err := s.List(ctx, who, api.None{})
	if err != nil {
		return api.Dataset{}, err
	}
	return pick("dataset", idOrName, all, func(d api.Dataset) (string, string) { return d.ID, d.Name })
}

// Get is Dataset as an operation.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.DatasetRef) (api.Dataset, error) {
	return s.Dataset(ctx, who, ref.Dataset)
}

// Delete removes a dataset and its samples.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.DatasetRef) (api.Dataset, error) {
	found, err := s.Get(ctx, who, ref)
	if err == nil {
		_, err = db.Changed(ctx, s.DB, "DELETE FROM datasets WHERE workspace = $1 AND id = $2", who.Workspace, found.ID)
	}
	return found, err
}

// AllSamples returns a dataset's samples in order.
func (s Store) AllSamples(ctx context.Context, who api.Principal, idOrName string) ([]api.Sample, error) {
	return s.samples(ctx, who, idOrName, 0, api.MaxSamples)
}

// Samples returns a page of them.
func (s Store) Samples(ctx context.Context, who api.Principal, query api.SampleQuery) (api.Page[api.Sample], error) {
	after, _ := strconv.Atoi(query.PageToken) // No token is the start.
	samples, err := s.samples(ctx, who, query.Dataset, after, query.Size()+1)
	return api.NewPage(samples, query.Paging, func(last api.Sample) string { return last.ID }), err
}

func (s Store) samples(ctx context.Context, who api.Principal, idOrName string, after, limit int) ([]api.Sample, error) {
	found, err := s.Dataset(ctx, who, idOrName)
	if err != nil {
		return nil, err
	}
	return db.All(ctx, s.DB, scanJSON[api.Sample], "SELECT sample FROM dataset_samples WHERE workspace = $1 AND dataset = $2 AND ordinal > $3 ORDER BY ordinal LIMIT $4",
		who.Workspace, found.ID, after, limit)
}

func scanJSON[T any](row db.Row) (value T, err error) {
	err = row.Scan(db.JSON(&value))
	return value, err
}

func pick[T any](noun, idOrName string, all []T, identify func(T) (id, name string)) (T, error) {
	var names []string
	at := slices.IndexFunc(all, func(item T) bool {
		id, name := identify(item)
		names = append(names, name)
		return id == idOrName || name == idOrName
	})
	if at < 0 {
		return *new(T), notFound(noun, idOrName, names)
	}
	return all[at], nil
}

func notFound(noun, idOrName string, names []string) error {
	return exitcode.New(exitcode.NotFound, noun+"_not_found", "There is no %s %q.", noun, idOrName).
		WithHint("%sfruxon %ss list shows them.", suggest.Sentence(idOrName, names), noun)
}
