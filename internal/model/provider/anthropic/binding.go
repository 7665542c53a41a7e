package anthropic

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

// The API takes thinking back only after the very system prompt, tools and messages that it followed.
// So a turn stores a digest of those, and its thinking is left out while the digest differs. Unlike
// the API's own drop_block, that needs no beta header, and so works through every gateway.

// record is a turn's Opaque. It is stored as the bare list of blocks where it has nothing else to say.
type record struct {
	Blocks  []jsontext.Object `json:"blocks"`
	BoundTo string            `json:"boundTo,omitempty"`
	// AfterRefusal says that the server refused the earlier turns' thinking for a cause
	// that no digest shows, such as another organisation's key.
	AfterRefusal bool `json:"afterRefusal,omitempty"`
}

// recordOf reports false for a turn of another provider.
func (c *Client) recordOf(turn model.Turn) (record, bool) {
	var stored record
	if turn.Provider != c.service.ID {
		return stored, false
	}
	readable := json.Unmarshal(turn.Opaque, &stored.Blocks) == nil || json.Unmarshal(turn.Opaque, &stored) == nil
	return stored, readable && stored.Blocks != nil
}

// record stores the blocks that answered r.
func (r messagesRequest) record(blocks []jsontext.Object, afterRefusal bool) json.RawMessage {
	thought := slices.ContainsFunc(blocks, func(fields jsontext.Object) bool { return isThinking(jsontext.Text(fields.Get("type"))) })
	if !thought && !afterRefusal {
		return jsontext.Of(blocks)
	}
	sum := r.openingDigest()
	for _, said := range r.Messages {
		for _, next := range said.Content {
			sum = sum.with(said.Role, next)
		}
	}
	return jsontext.Of(record{Blocks: blocks, BoundTo: string(sum), AfterRefusal: afterRefusal})
}

// origin is the stored turn that a block comes from. Its blocks share one.
type origin struct {
	boundTo      string
	afterRefusal bool
	otherModel   bool
}

// dropStaleThinking leaves out the thinking that the server would refuse. binds says whether it compares what came before.
func (r *messagesRequest) dropStaleThinking(binds, dropAll bool) {
	if !r.holdsThinking() {
		return
	}
	refusalsAhead := r.refusals()
	// A second refusal points to a gateway that rewrites each request, and would cost one on every turn.
	dropAll = dropAll || refusalsAhead > 1
	sum := r.openingDigest()
	var kept []message
	var current *origin
	var stale bool
	for _, said := range r.Messages {
		for _, next := range said.Content {
			if next.from != nil && next.from != current {
				current = next.from
				if current.afterRefusal {
					refusalsAhead--
				}
				moved := binds && current.boundTo != "" && current.boundTo != string(sum)
				stale = dropAll || refusalsAhead > 0 || current.otherModel || moved
			}
			if !stale || !isThinking(next.Type) {
				sum = sum.with(said.Role, next)
				kept = withBlocks(kept, said.Role, next)
			}
		}
	}
	r.Messages = kept
}

func (r messagesRequest) refusals() int {
	refused := map[*origin]bool{}
	for _, said := range r.Messages {
		for _, next := range said.Content {
			if next.from != nil && next.from.afterRefusal {
				refused[next.from] = true
			}
		}
	}
	return len(refused)
}

func (r messagesRequest) holdsThinking() bool {
	return slices.ContainsFunc(r.Messages, func(said message) bool {
		return slices.ContainsFunc(said.Content, func(next block) bool { return isThinking(next.Type) })
	})
}

func isThinking(kind string) bool { return kind == "thinking" || kind == "redacted_thinking" }

// digest stands for a request up to some block. Cache points move from turn to turn, and are no part of it.
type digest string

func (r messagesRequest) openingDigest() digest {
	sum := digest(r.Model)
	for _, offered := range r.Tools {
		offered.CacheControl = cacheControl{}
		sum = sum.followedBy(jsontext.Of(offered))
	}
	for _, next := range r.System {
		sum = sum.with("system", next)
	}
	return sum
}

func (d digest) with(role string, next block) digest {
	next.CacheControl = cacheControl{}
	return (d + digest(role)).followedBy(jsontext.Of(next))
}

func (d digest) followedBy(data []byte) digest {
	sum := sha256.Sum256(append([]byte(d), data...))
	return digest(hex.EncodeToString(sum[:16]))
}
