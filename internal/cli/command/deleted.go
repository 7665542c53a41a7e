package command

import "fruxon/internal/cli/render"

// Deleted is the result of a command that deletes one thing.
type Deleted struct {
	ID      string `json:"id"`
	Deleted bool   `json:"deleted"`
}

// IDs serves as a Spec's IDs.
func (d Deleted) IDs() []string { return []string{d.ID} }

// PrintDeleted serves as a Spec's Text.
func PrintDeleted(p *render.Printer, d Deleted) { p.Line("Deleted %s.", d.ID) }
