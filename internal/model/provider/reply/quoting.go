package reply

// quoting follows a reply byte by byte, to tell where a tag is only being shown:
// in a code block, in a code span, or between double quotes as in a JSON string.
type quoting struct {
	column   int
	indented bool // The line holds only spaces so far.

	run         int // How many backticks or tildes in a row have just been read.
	runOf       byte
	runAtMargin bool

	fence    int // The length of the run that opened the code block, or zero.
	fenceOf  byte
	span     int // The same for a code span.
	inString bool
	escaped  bool
}

func (q *quoting) follow(c byte) {
	if c != q.runOf {
		q.endRun()
	}
	switch {
	case c == '\n':
		*q = quoting{fence: q.fence, fenceOf: q.fenceOf}
		return
	case q.escaped:
		q.escaped = false
	case c == '\\':
		q.escaped = q.inString
	case c == '"' && q.span == 0:
		q.inString = !q.inString
	case (c == '`' || c == '~') && !q.inString:
		if q.run == 0 {
			q.runOf, q.runAtMargin = c, q.column == 0 || q.indented
		}
		q.run++
	}
	q.indented = (c == ' ' || c == '\t') && (q.column == 0 || q.indented)
	q.column++
}

func (q *quoting) endRun() {
	const shortestFence = 3
	switch {
	case q.run == 0:
	case q.fence > 0:
		if q.runAtMargin && q.runOf == q.fenceOf && q.run >= q.fence {
			q.fence = 0
		}
	case q.runAtMargin && q.run >= shortestFence:
		q.fence, q.fenceOf = q.run, q.runOf
	case q.runOf == '`' && q.span == 0:
		q.span = q.run
	case q.runOf == '`' && q.span == q.run:
		q.span = 0
	}
	q.run, q.runOf = 0, 0
}

// quoted reports whether a tag that came next would only be shown.
func (q quoting) quoted() bool {
	q.endRun()
	const codeIndent = 4
	return q.fence > 0 || q.span > 0 || q.inString || q.indented && q.column >= codeIndent
}
