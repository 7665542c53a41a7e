package reply

import (
	"slices"
	"strings"

	"fruxon/internal/model"
)

// splitter sorts a model's content into reply, thinking and a written call as it
// arrives. It waits wherever the next bytes could change a decision, so the way
// in which the content is cut into chunks never does.
type splitter struct {
	onText func(string)
	system string
	offer  offer
	// waitForClose holds the text back until a closing tag shows that it was thinking.
	waitForClose bool

	received int
	pending  string // Received, and not sorted yet.
	ended    bool
	starved  bool

	text      strings.Builder
	sent      int  // How much of text onText has had.
	spoke     bool // text holds more than white space.
	skipSpace bool
	quoting   quoting

	thoughts []string
	sawTag   bool // An opening tag was read, in earnest or not.
	// held is what came after openTag, or since a call seemed to begin.
	held           strings.Builder
	openTag        *thinkingTag
	call           callForm
	callStartsLine bool
	marksOnly      bool // Text that looked like a bare call was none.

	closedUnopened   bool
	streamedThinking bool
}

func newSplitter(request model.Request, onText func(string)) *splitter {
	return &splitter{onText: onText, system: request.System, offer: offer{request.Tools, request.Output}}
}

func (s *splitter) write(delta string) {
	s.received += len(delta)
	s.pending += delta
	s.sort()
	if s.spoke && !s.waitForClose {
		s.send()
	}
}

func (s *splitter) send() {
	if unsent := s.text.String()[s.sent:]; unsent != "" {
		s.sent = s.text.Len()
		s.onText(unsent)
	}
}

// sort reads as much of what is pending as can be decided.
func (s *splitter) sort() {
	for moved := true; moved && s.pending != ""; {
		switch {
		case s.call != noCall:
			s.hold(len(s.pending))
		case s.openTag != nil:
			moved = s.readThinking()
		default:
			moved = s.readText()
		}
	}
}

func (s *splitter) hold(count int) {
	s.held.WriteString(s.pending[:count])
	s.pending = s.pending[count:]
}

func (s *splitter) release() string {
	held := s.held.String()
	s.held.Reset()
	return held
}

func (s *splitter) readThinking() bool {
	closing := s.openTag.close
	end := strings.Index(s.pending, closing)
	if end < 0 {
		s.hold(max(len(s.pending)-len(closing), 0))
		return false
	}
	s.hold(end)
	s.pending = s.pending[len(closing):]
	s.openTag = nil
	s.think(s.release())
	return true
}

// think keeps a thought. The white space around it is no part of the reply.
func (s *splitter) think(thought string) {
	s.thoughts = append(s.thoughts, strings.TrimSpace(thought))
	s.skipSpace, s.waitForClose, s.sawTag = true, false, true
	if !s.spoke {
		s.text.Reset()
		s.quoting = quoting{}
	}
}

// readText reads one tag or one byte, and reports whether it could.
func (s *splitter) readText() bool {
	c := s.pending[0]
	isSpace := c == ' ' || c == '\n' || c == '\t' || c == '\r'
	if isSpace && s.skipSpace {
		s.pending = s.pending[1:]
		return true
	}
	startsLine := s.quoting.column == 0 || !s.spoke
	mayBeTag := c == '<' || c == '[' || c == "◁"[0] || startsLine && !isSpace
	if mayBeTag && (!s.spoke || !s.quoting.quoted()) {
		s.starved = false
		act := s.recognize(cursor{s.pending[:min(len(s.pending), lookahead)], &s.starved}, startsLine)
		if s.starved && !s.ended && len(s.pending) < lookahead {
			return false
		}
		if act != nil {
			act()
			return true
		}
	}
	s.text.WriteByte(c)
	s.quoting.follow(c)
	s.pending, s.skipSpace, s.spoke = s.pending[1:], false, s.spoke || !isSpace
	return true
}

// recognize returns what to do about the tag or call at the cursor, or nil if there is none.
func (s *splitter) recognize(at cursor, startsLine bool) func() {
	for i := range thinkingTags {
		tag, ahead := &thinkingTags[i], at.fork()
		switch {
		case ahead.take(tag.open):
			if !startsLine || tag.ordinary && strings.Contains(s.system, tag.open) {
				return nil
			}
			return func() { s.openTag, s.pending = tag, s.pending[len(tag.open):] }
		case !tag.ordinary && !s.sawTag && ahead.take(tag.close):
			if !endsThinking(s.text.String(), ahead.next(2)) {
				return nil
			}
			s.sawTag = strings.Contains(s.text.String(), tag.open)
			if s.sawTag {
				return nil
			}
			return func() { s.closeUnopened(tag) }
		}
	}
	if ahead := at.fork(); s.skipSpace && ahead.take(replyHeader) {
		return func() { s.pending = s.pending[len(replyHeader):] }
	}
	form := s.offer.begins(&at, startsLine, !s.spoke)
	if form == noCall || s.marksOnly && form != markedCall {
		return nil
	}
	return func() { s.call, s.callStartsLine = form, startsLine }
}

// closeUnopened takes all the text so far as thinking, whose opening tag was in the chat template.
func (s *splitter) closeUnopened(tag *thinkingTag) {
	s.pending = s.pending[len(tag.close):]
	if s.sent > 0 {
		s.streamedThinking = true
		s.onText("\n\n")
	}
	s.closedUnopened, s.spoke, s.sent = true, false, 0
	s.think(s.text.String())
}

// finish sorts what is still held, and gives the turn its text, thinking and written call.
func (s *splitter) finish(turn *model.Turn) {
	s.ended = true
	s.sort()
	for s.call != noCall {
		s.settleCall(turn)
	}
	if s.openTag != nil {
		s.settleUnclosed(turn.Stop == model.StopLength)
	}
	turn.Text = ""
	if s.spoke || len(turn.ToolCalls) > 0 || turn.Stop == model.StopPaused {
		s.send()
		turn.Text = s.text.String()
	}
	thoughts := slices.DeleteFunc(append([]string{turn.Thinking}, s.thoughts...), func(thought string) bool { return thought == "" })
	turn.Thinking = strings.Join(thoughts, "\n\n")
}

func (s *splitter) settleCall(turn *model.Turn) {
	form, held := s.call, s.release()
	s.call = noCall
	if !s.sawTag && s.rehearsed(held) {
		return
	}
	if len(turn.ToolCalls) == 0 && s.offer.confirms(form, held, s.callStartsLine) {
		turn.WrittenCall = strings.TrimSpace(held)
		return
	}
	// Each form is given up for good, so that no text is read more than three times.
	s.marksOnly = true
	if form == markedCall {
		s.offer = offer{}
	}
	s.pending = held
	s.sort()
}

// rehearsed reports whether the held call was only part of thinking that nothing opened, and if so reads on after it.
func (s *splitter) rehearsed(held string) bool {
	const closing = "\n</think>"
	thought, rest, closed := strings.Cut(held, closing)
	if !closed || strings.Contains(s.text.String()+thought, "<think>") {
		return false
	}
	s.text.WriteString(thought)
	s.pending = closing[1:] + rest
	s.closeUnopened(&thinkingTags[0])
	s.sort()
	return true
}

// settleUnclosed decides on a tag that was never closed: thinking, unless the reply only speaks of it.
func (s *splitter) settleUnclosed(cutShort bool) {
	s.hold(len(s.pending))
	held := s.release()
	if cutShort || !s.spoke && !readsAsProse(held) {
		s.think(held)
		return
	}
	s.text.WriteString(s.openTag.open + held)
	s.spoke = true
}
