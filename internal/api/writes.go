package api

import (
	"encoding/json"
	"slices"
)

// WriteApprovals reads approveWrites. A value that is neither a switch nor a list of names is not valid, and gates all.
func (d Definition) WriteApprovals() (all bool, tools []string, valid bool) {
	if d.ApproveWrites == nil || json.Unmarshal(d.ApproveWrites, &all) == nil {
		return all, nil, true
	}
	if json.Unmarshal(d.ApproveWrites, &tools) != nil {
		return true, nil, false
	}
	return false, tools, true
}

// ApprovesWritesOf reports whether each function of a tool that may write waits for a person.
func (d Definition) ApprovesWritesOf(tool string) bool {
	all, tools, _ := d.WriteApprovals()
	return all || slices.Contains(tools, tool)
}

// ApprovesAnyWrites reports whether approveWrites is switched on, for all tools or for some.
func (d Definition) ApprovesAnyWrites() bool {
	all, tools, _ := d.WriteApprovals()
	return all || len(tools) > 0
}

// BuiltInWrites lists the engine's own functions that send or change something.
func BuiltInWrites() []string {
	return []string{Notify, MemoryWrite, MemoryDelete}
}
