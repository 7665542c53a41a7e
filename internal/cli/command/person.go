package command

import "fruxon/internal/agentmode"

// RequirePerson is exit 16 unless a person is at the terminal. why says what
// needs one, and bypass what a program does instead.
func (c *Call) RequirePerson(why, bypass string) error {
	return c.driver.Require(agentmode.Question{Text: why, Bypass: bypass})
}
