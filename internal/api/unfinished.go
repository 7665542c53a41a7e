package api

import "errors"

// Unfinished is the cause of a failure that ends a request but not its run. To start the run again could repeat its writes.
type Unfinished struct {
	ExecutionRecordID string `json:"executionRecordId"`
	SessionID         string `json:"sessionId"`
	Cause             error  `json:"-"`
}

func (u *Unfinished) Error() string { return "the run " + u.ExecutionRecordID + " has not ended" }
func (u *Unfinished) Unwrap() error { return u.Cause }

// UnfinishedOf is nil for any other failure.
func UnfinishedOf(err error) *Unfinished {
	run, _ := errors.AsType[*Unfinished](err)
	return run
}
