package command

import "fruxon/internal/agentmode"

// RequireConfirmable is exit 16 at once if a later Confirm could not be answered.
// It is for a question that takes requests to word.
func (c *Call) RequireConfirmable(consequence, bypass string) error {
	if c.yes || c.guest != nil {
		return nil
	}
	return c.driver.Require(agentmode.Question{Text: consequence, Bypass: bypass})
}
