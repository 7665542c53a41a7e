package api

// The reasons of a failure that other code branches on. Drivers read them too, so they never change.
const (
	ReasonBudgetExceeded = "budget_exceeded"
	ReasonPriceUnknown   = "price_unknown"
	ReasonUsageUnknown   = "usage_unknown"
	ReasonQueueFull      = "queue_full"
	ReasonOutOfResources = "out_of_resources"
	ReasonInterrupted    = "interrupted"
	ReasonGateExpired    = "gate_expired"
	ReasonKeyRevoked     = "key_revoked"
	ReasonMissingScope   = "missing_scope"
	ReasonConfigMismatch = "config_mismatch"
	ReasonConfigNotFound = "config_not_found"
	ReasonStreamBroken   = "stream_broken"
	ReasonRecordNotFound = "record_not_found"
	ReasonUntrackedDraft = "untracked_draft"
	ReasonLoginExpired   = "login_expired"
	ReasonTooManyLogins  = "too_many_logins"
	ReasonNoKey          = "no_key"
	ReasonUnknownKey     = "unknown_key"
	ReasonKeyExpired     = "key_expired"
)
