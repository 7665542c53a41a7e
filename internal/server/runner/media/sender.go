package media

import (
	"context"
	"fmt"
	"slices"

	"fruxon/internal/api/attached"
	"fruxon/internal/base/picture"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

// mostSent is how many images Claude takes in a request.
const mostSent = 100

// Sender is a model that is sent the bytes for which a conversation has digests. No file ends a session:
// a note stands for an earlier one that the model cannot take, or that the request has no room for.
type Sender struct {
	Model   model.Model
	Reading provider.Reading
	Read    func(ctx context.Context, digest string) ([]byte, error)
	// HasOwn says that the newest message with files is this run's. Those are never left out.
	HasOwn bool

	loaded  map[string][]byte // What the last request held.
	sizes   map[string]int    // So that what is left out is read only once.
	warned  map[string]bool
	refused bool // The server has turned down a file of an earlier message.
}

// slot is one file or image of a request.
type slot struct {
	part     *model.Part       // A user's file,
	result   *model.ToolResult // or else an image of this result.
	image    model.Image
	own      bool
	size     int
	obstacle string // Why it is left out.
}

// Next implements model.Model.
func (s *Sender) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	if !slices.ContainsFunc(request.Messages, hasMedia) {
		return s.Model.Next(ctx, request, onText)
	}
	if s.sizes == nil {
		s.loaded, s.sizes, s.warned = map[string][]byte{}, map[string]int{}, map[string]bool{}
	}
	filled := request
	filled.Messages = slices.Clone(request.Messages)
	slots := slotsOf(filled.Messages, s.HasOwn)
	if err := s.choose(ctx, slots); err != nil {
		return model.Turn{}, err
	}
	warnings, err := s.fill(ctx, slots)
	if err != nil {
		return model.Turn{}, err
	}
	turn, err := s.Model.Next(ctx, filled, onText)
	sentEarlier := slices.ContainsFunc(slots, func(one *slot) bool { return one.part != nil && !one.own && one.obstacle == "" })
	if exitcode.HasReason(err, unsupported) && sentEarlier {
		s.refused = true
		return s.Next(ctx, request, onText)
	}
	for _, warning := range warnings {
		if err == nil && !s.warned[warning] {
			s.warned[warning], turn.Warnings = true, append(turn.Warnings, warning)
		}
	}
	turn.LeftOut = leftOutOf(slots)
	return turn, err
}

func leftOutOf(slots []*slot) model.LeftOut {
	leftOut := model.LeftOut{}
	for at, one := range slots {
		if one.obstacle != "" {
			leftOut[one.obstacle] = append(leftOut[one.obstacle], at)
		}
	}
	return leftOut
}

// AsSent returns a past request's messages with the notes that a Sender put in them, and with no bytes.
func AsSent(messages []model.Message, leftOut model.LeftOut) []model.Message {
	obstacles := map[int]string{}
	for obstacle, places := range leftOut {
		for _, at := range places {
			obstacles[at] = obstacle
		}
	}
	messages = slices.Clone(messages)
	for at, one := range slotsOf(messages, false) {
		one.obstacle = obstacles[at]
		if one.obstacle != "" {
			one.leaveOut()
		} else if one.result != nil {
			one.result.Images = append(one.result.Images, one.image)
		}
	}
	return messages
}

func isFile(part model.Part) bool { return part.Kind != model.TextPart }

func hasMedia(message model.Message) bool {
	return slices.ContainsFunc(message.Parts, isFile) ||
		slices.ContainsFunc(message.Results, func(result model.ToolResult) bool { return len(result.Images) > 0 })
}

// slotsOf lists the files and images, oldest first. It gives each message copies of its own to be filled.
func slotsOf(messages []model.Message, hasOwn bool) (slots []*slot) {
	newest := -1
	for i, message := range messages {
		if slices.ContainsFunc(message.Parts, isFile) {
			newest = i
		}
	}
	for i := range messages {
		message := &messages[i]
		message.Parts, message.Results = slices.Clone(message.Parts), slices.Clone(message.Results)
		for at, part := range message.Parts {
			if isFile(part) {
				slots = append(slots, &slot{part: &message.Parts[at], own: hasOwn && i == newest})
			}
		}
		for at, result := range message.Results {
			for _, image := range result.Images {
				slots = append(slots, &slot{result: &message.Results[at], image: image})
			}
			message.Results[at].Images = nil
		}
	}
	return slots
}

// choose marks what is left out. Room is made by halves, as each change to an old message spoils the provider's cache.
func (s *Sender) choose(ctx context.Context, slots []*slot) error {
	count, total, oldest := 0, 0, 0
	exceeds := func(share int) bool { return count > mostSent/share || total > s.Reading.MostBytes/share }
	for i, one := range slots {
		if err := s.measure(ctx, one); err != nil {
			return err
		}
		if one.obstacle != "" {
			continue
		}
		count, total = count+1, total+one.size
		if !exceeds(1) {
			continue
		}
		for ; oldest < i && exceeds(2) || oldest == i && exceeds(1); oldest++ {
			if old := slots[oldest]; !old.own && old.obstacle == "" {
				old.obstacle = "the request has no room for more files"
				count, total = count-1, total-old.size
			}
		}
	}
	return nil
}

// measure finds a slot's size, or an obstacle of its own.
func (s *Sender) measure(ctx context.Context, one *slot) error {
	if part := one.part; part != nil && !one.own {
		if s.Reading.Obstacle(*part) != "" || s.refused && part.MediaType != attached.Text {
			one.obstacle = "this model does not take it"
			return nil
		}
	}
	digest := one.digest()
	if _, known := s.sizes[digest]; !known {
		data, err := s.bytesOf(ctx, one, digest)
		if err != nil {
			return err
		}
		s.sizes[digest] = len(data)
	}
	if one.size = s.sizes[digest]; one.size == 0 {
		one.obstacle = "it cannot be decoded"
	}
	return nil
}

func (one *slot) digest() string {
	switch {
	case one.part != nil:
		return one.part.Digest
	case one.image.Digest != "":
		return one.image.Digest
	}
	return "inline " + attached.Digest(one.image.Data)
}

func (s *Sender) bytesOf(ctx context.Context, one *slot, digest string) (data []byte, err error) {
	if data, held := s.loaded[digest]; held {
		return data, nil
	}
	switch {
	case one.result != nil && one.image.Digest == "":
		// An older release kept the image in its journal, unscaled. With no bytes, it is left out.
		data, _ = picture.Fit(one.image.Data)
	case one.image.Data != nil:
		data = one.image.Data
	default:
		if data, err = s.Read(ctx, digest); err != nil {
			return nil, err
		}
	}
	s.loaded[digest] = data
	return data, nil
}

// fill puts bytes or a note in each slot's place, and returns a warning for each note.
func (s *Sender) fill(ctx context.Context, slots []*slot) (warnings []string, err error) {
	sent := map[string][]byte{}
	for _, one := range slots {
		if one.obstacle != "" {
			warnings = append(warnings, one.leaveOut())
			continue
		}
		digest := one.digest()
		if sent[digest], err = s.bytesOf(ctx, one, digest); err != nil {
			return nil, err
		}
		if data := sent[digest]; one.part != nil {
			one.part.Data = data
		} else {
			one.result.Images = append(one.result.Images, model.Image{MediaType: picture.Type(data), Data: data})
		}
	}
	s.loaded = sent
	return warnings, nil
}

func (one *slot) leaveOut() (warning string) {
	var what string
	if one.part != nil {
		what = "The earlier attachment " + one.part.Name
		*one.part = model.Part{Kind: model.TextPart, Text: withNote("", what, one.obstacle)}
	} else {
		what = "An image from " + one.result.Name
		one.result.Text = withNote(one.result.Text, what, one.obstacle)
	}
	return fmt.Sprintf("%s was left out: %s.", what, one.obstacle)
}
