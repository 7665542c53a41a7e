package reply

import "strings"

// lookahead is the most bytes that are read to tell what begins at one place. It keeps the work linear.
const lookahead = 256

const space = " \t\r\n"

// cursor reads ahead in text of which more may still arrive.
type cursor struct {
	text string
	// starved is set when an answer depended on bytes past the end of text.
	starved *bool
}

// fork returns a cursor that moves on its own.
func (c *cursor) fork() cursor { return *c }

// take moves past prefix, if it is next.
func (c *cursor) take(prefix string) bool {
	rest, found := strings.CutPrefix(c.text, prefix)
	if !found && strings.HasPrefix(prefix, c.text) {
		*c.starved = true
	}
	c.text = rest
	return found
}

// next returns up to count bytes, without moving.
func (c *cursor) next(count int) string {
	if len(c.text) < count {
		*c.starved = true
		return c.text
	}
	return c.text[:count]
}

// peek returns the next byte, or zero.
func (c *cursor) peek() byte {
	if next := c.next(1); next != "" {
		return next[0]
	}
	return 0
}

func (c *cursor) skipSpace() { c.text = strings.TrimLeft(c.text, space) }

// word moves past a name.
func (c *cursor) word() string {
	start := c.text
	for isNameByte(c.peek()) {
		c.text = c.text[1:]
	}
	return start[:len(start)-len(c.text)]
}

// rest returns all that may be looked at.
func (c *cursor) rest() string { return c.next(lookahead) }
