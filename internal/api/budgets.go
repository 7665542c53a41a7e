package api

// Period is how often a budget starts afresh, by the calendar in UTC. A week starts on Monday.
type Period string

const (
	Daily   Period = "DAILY"
	Weekly  Period = "WEEKLY"
	Monthly Period = "MONTHLY"
)

// Budget caps what an agent's runs of one origin may cost in one period.
type Budget struct {
	AgentID            string      `json:"agentId"`
	Origin             Origin      `json:"origin"`
	Period             Period      `json:"period"`
	Amount             float64     `json:"amount"` // USD.
	ThresholdRules     []Threshold `json:"thresholdRules"`
	EnforceLimit       bool        `json:"enforceLimit"`       // Runs stop at the amount. Otherwise they only warn.
	CurrentMonthlyCost float64     `json:"currentMonthlyCost"` // Spent in this period, whatever its length.
	UsagePercent       float64     `json:"usagePercent"`
	PeriodStart        int64       `json:"periodStart"`
	PeriodEnd          int64       `json:"periodEnd"`
	CreatedAt          int64       `json:"createdAt"`
	ModifiedAt         int64       `json:"modifiedAt"`
}

// Threshold is a share of a budget past which runs warn.
type Threshold struct {
	Percent float64 `json:"percent"`
}

// BudgetRef names a budget. Left out, the origin is PRODUCTION and the period MONTHLY.
type BudgetRef struct {
	Agent  string `path:"agent"`
	Origin Origin `query:"origin"`
	Period Period `query:"period"`
}

// BudgetChanges sets a budget. What is left out stays as it is.
type BudgetChanges struct {
	Amount         float64     `json:"amount"`
	Period         Period      `json:"period,omitempty"`
	ThresholdRules []Threshold `json:"thresholdRules,omitzero"`
	EnforceLimit   *bool       `json:"enforceLimit,omitempty"`
}

// BudgetPayload is a change sent to a budget.
type BudgetPayload struct {
	BudgetRef
	Body BudgetChanges
}

var (
	ListBudgets  = Op[AgentRef, []Budget]{Method: "GET", Path: "/agents/{agent}/budget/all", Scope: ReadAgents}
	GetBudget    = Op[BudgetRef, Budget]{Method: "GET", Path: "/agents/{agent}/budget", Scope: ReadAgents}
	SetBudget    = Op[BudgetPayload, Budget]{Method: "PUT", Path: "/agents/{agent}/budget", Scope: WriteAgents}
	DeleteBudget = Op[BudgetRef, None]{Method: "DELETE", Path: "/agents/{agent}/budget", Scope: WriteAgents}
)
