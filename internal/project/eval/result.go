// Package eval runs scenarios on live models for several variants of an agent, and says which is better.
package eval

import "fruxon/internal/exitcode"

// Result is what an eval found. Its size does not grow with the number of cases.
type Result struct {
	ID           string       `json:"id"`     // Names this eval's stored trials.
	Passed       bool         `json:"passed"` // Every trial ran, and no variant is worse or below the least pass rate.
	Cases        int          `json:"cases"`
	Trials       int          `json:"trials"`        // Of each case, under each variant.
	Planned      int          `json:"planned"`       // Cases × trials × variants.
	Reused       int          `json:"reused"`        // Trials that an earlier command ran and paid for.
	ToRun        int          `json:"to_run"`        // The rest, which this command runs.
	Spent        float64      `json:"spent"`         // USD, by this command: agents, judges and simulated users.
	SpentEarlier float64      `json:"spent_earlier"` // By the commands that this one resumes.
	SpentTotal   float64      `json:"spent_total"`   // Both, which is what the cap holds.
	MinPassRate  float64      `json:"min_pass_rate,omitempty"`
	Variants     []Variant    `json:"variants"`    // The first is the baseline.
	Comparisons  []Comparison `json:"comparisons"` // Each other variant against the baseline.
	Problems     []Problem    `json:"problems"`    // Why trials could not run, the commonest first.
	Warnings     []Warning    `json:"warnings,omitempty"`
	TrialsFile   string       `json:"trials_file,omitempty"` // Every trial, as one line of JSON.
}

// Size is what an eval would run.
type Size struct {
	DryRun   bool     `json:"dry_run"`
	Variants []string `json:"variant_names"`
	Cases    int      `json:"cases"`
	Trials   int      `json:"trials"`
	Planned  int      `json:"planned"`
	Reused   int      `json:"reused"`
	ToRun    int      `json:"to_run"`

	SpentEarlier float64   `json:"spent_earlier,omitempty"` // USD, by the commands that this one resumes.
	Warnings     []Warning `json:"warnings,omitempty"`
}

// Variant is how one version of the agent did. Rates, cost and latency are over the trials that passed or failed.
type Variant struct {
	Name       string     `json:"name"`
	Spec       string     `json:"spec,omitempty"`    // Where its body came from, if not from what the scenarios name.
	Model      string     `json:"model,omitempty"`   // PROVIDER/MODEL, if --model set it.
	PassRate   float64    `json:"pass_rate"`         // The mean over cases of each case's rate.
	Partial    bool       `json:"partial,omitempty"` // Some trials could not run, so the rates rest on the others and may be far off.
	Interval   [2]float64 `json:"interval"`          // 95%, clustered by case.
	PassK      []float64  `json:"pass_k"`            // The chance that k trials of a case all pass, for k from 1.
	Passes     int        `json:"passes"`
	Failures   int        `json:"failures"`
	Errors     int        `json:"errors"` // Trials that could not run, or were never started.
	Reused     int        `json:"reused"`
	ReusedFrom string     `json:"reused_from,omitempty"` // The id of an earlier eval, or "unfinished" if this one was resumed.
	Below      bool       `json:"below_min_pass_rate,omitempty"`
	Cost       Cost       `json:"cost"`
	Latency    Latency    `json:"latency_ms"`

	HeldWrites int `json:"held_writes,omitempty"` // Calls that may write, and were not made.
	LiveWrites int `json:"live_writes,omitempty"` // Those that were made.

	PassesWithoutWrite int `json:"passes_without_write,omitempty"` // A state check held although the agent made no write.

	FailingCount int           `json:"failing_count"` // Cases with a trial that failed.
	Failing      []FailingCase `json:"failing"`       // The worst few.
}

// Cost is in USD.
type Cost struct {
	Total    float64 `json:"total"` // The agent's own.
	PerTrial float64 `json:"per_trial"`
	Judges   float64 `json:"judges"`
	Users    float64 `json:"users"`             // Simulated users.
	Unknown  bool    `json:"unknown,omitempty"` // A model has no known price, so these are too low.
}

// Latency is the time that the agent's runs took in a trial.
type Latency struct {
	Median int64 `json:"median"`
	P95    int64 `json:"p95"`
}

// FailingCase points at one failed trial of a case.
type FailingCase struct {
	Case    string  `json:"case"`
	Rate    float64 `json:"pass_rate"`
	Failure string  `json:"failure"`
	Agent   string  `json:"agent"`
	Record  string  `json:"record"`
}

// Comparison is a variant against the baseline, case by case.
type Comparison struct {
	Variant    string     `json:"variant"`
	Baseline   string     `json:"baseline"`
	Difference float64    `json:"difference"` // In pass rate. Above 0, the variant did better.
	Interval   [2]float64 `json:"interval"`
	PValue     float64    `json:"p_value"`
	Verdict    string     `json:"verdict" jsonschema:"enum=better,enum=worse,enum=inconclusive"`
	Detectable float64    `json:"detectable"`        // The smallest change that this suite could have detected.
	Cases      int        `json:"cases"`             // Those that ran under both.
	Partial    bool       `json:"partial,omitempty"` // Some trials of either could not run.
	Improved   int        `json:"improved"`
	Regressed  int        `json:"regressed"`
	Moved      []Move     `json:"moved"` // The few that moved most, regressions first.
}

// Move is a case whose pass rate differs. Its records are of a trial that failed on the worse side, and one that passed on the other.
type Move struct {
	Case           string  `json:"case"`
	From           float64 `json:"from"`
	To             float64 `json:"to"`
	Failure        string  `json:"failure"`
	Agent          string  `json:"agent"`
	BaselineRecord string  `json:"baseline_record"`
	Record         string  `json:"record"`
}

// Problem is one reason why trials could not run, with the first trial that met it.
type Problem struct {
	Trials  int             `json:"trials"`
	Variant string          `json:"variant"`
	Case    string          `json:"case"`
	Record  string          `json:"record,omitempty"`
	Error   *exitcode.Error `json:"error"`
}

// The statuses of a Trial.
const (
	Passed  = "passed"
	Failed  = "failed"
	Errored = "error" // It could not run, so it is neither a pass nor a failure.
)

// Trial is one run of a case under a variant. Its transcript stays in the workspace, under its records.
type Trial struct {
	Variant  string          `json:"variant"`
	Case     string          `json:"case"`
	Number   int             `json:"trial"` // From 1.
	Status   string          `json:"status"`
	Failures []string        `json:"failures,omitempty"`
	Error    *exitcode.Error `json:"error,omitempty"`
	Agent    string          `json:"agent"`
	Records  []string        `json:"records,omitempty"` // One for each turn, in order.

	Cost        float64 `json:"cost"` // The agent's own, in USD.
	JudgeCost   float64 `json:"judge_cost,omitempty"`
	UserCost    float64 `json:"user_cost,omitempty"`
	CostUnknown bool    `json:"cost_unknown,omitempty"`
	LatencyMs   int64   `json:"latency_ms"`
	HeldWrites  int     `json:"held_writes,omitempty"`
	LiveWrites  int     `json:"live_writes,omitempty"`
	Reused      bool    `json:"reused,omitempty"`
	Key         string  `json:"key"` // A digest of all that the trial depended on.

	StateWithoutWrite string `json:"state_without_write,omitempty"` // A state check passed, and the agent had made no write.
}

func (t Trial) spent() float64 { return t.Cost + t.JudgeCost + t.UserCost }

// Case is one scenario, or one row of its cases.
type Case struct {
	Name string `json:"name"` // Unique in the eval.
	File string `json:"file"`
}

// Report is a result with all that lies behind it.
type Report struct {
	Result Result
	Cases  []Case
	Trials []Trial // Every planned one: by variant, then case, then number.
}

// TrialsOf returns the trials of one case under one variant, by their places in Result.Variants and Cases.
func (r Report) TrialsOf(variant, at int) []Trial {
	first := (variant*len(r.Cases) + at) * r.Result.Trials
	return r.Trials[first : first+r.Result.Trials]
}
