package providertest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

const (
	mostCachePoints = 4
	cacheLookback   = 20 // How many blocks before a cache point a read may end.
)

// prefix is a request up to the end of one block. Signatures and the cache both go by its digest.
type prefix struct {
	digest     string
	tokens     int64
	cachePoint bool
}

// claudeCache holds the digests of the prefixes that were written. It has no least size, and nothing expires.
type claudeCache struct{ written sync.Map }

// admitMessage returns how to answer a request of the Messages API, or else why the API would refuse it.
func (c *claudeCache) admitMessage(body []byte, header http.Header) (api, string) {
	var named struct {
		Model string `json:"model"`
	}
	if json.Unmarshal(body, &named) != nil || !isStrictClaude(named.Model) {
		return new(messageStream).write, ""
	}
	var request claudeRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err.Error()
	}
	prefixes, prefixFault := request.prefixes()
	if fault := cmp.Or(request.settingsFault(header), request.messagesFault(), prefixFault); fault != "" {
		return nil, fault
	}
	whole := prefixes[len(prefixes)-1]
	stream := messageStream{model: request.Model, thinks: true, hides: request.Thinking.Display != "summarized", signature: whole.digest}
	return func(out io.Writer, reply Reply, number int) {
		counted := c.use(prefixes)
		unstated := reply
		unstated.Usage = model.Usage{}
		if reply.Usage == unstated.usageFor(body) {
			counted.OutputTokens = reply.Usage.OutputTokens
			reply.Usage = counted
		}
		stream.write(out, reply, number)
	}, ""
}

// prefixes reads the blocks in the API's order, and checks each signature against what comes before it.
func (r claudeRequest) prefixes() ([]prefix, string) {
	const bytesPerToken = 4
	all := []prefix{{digest: r.Model}}
	points := 0
	add := func(place string, block claudeBlock) {
		_, marked := block["cache_control"]
		if marked {
			points++
		}
		delete(block, "cache_control")
		before, text := all[len(all)-1], jsontext.Of(block)
		digest := sha256.Sum256(slices.Concat([]byte(before.digest+place), text))
		all = append(all, prefix{fmt.Sprintf("%x", digest[:12]), before.tokens + int64(len(text)/bytesPerToken), marked})
	}
	for _, tool := range r.Tools {
		add("tools", tool)
	}
	for _, block := range r.System {
		add("system", block)
	}
	drops := r.Thinking.BlockBinding != nil && r.Thinking.BlockBinding.OnMismatch == "drop_block"
	for i, message := range r.Messages {
		for j, block := range message.Content {
			if block["type"] != "thinking" || block["signature"] == all[len(all)-1].digest {
				add(message.Role, block)
			} else if !drops {
				return nil, fmt.Sprintf("messages.%d.content.%d: Invalid `signature` in `thinking` block. "+
					"The block is bound to a different conversation.", i, j)
			}
		}
	}
	if points > mostCachePoints {
		return nil, fmt.Sprintf("A maximum of %d blocks with cache_control may be provided. Found %d.", mostCachePoints, points)
	}
	return all, ""
}

// use reads the longest prefix that a cache point can reach, and writes one at each point.
func (c *claudeCache) use(prefixes []prefix) model.Usage {
	var read, marked int64
	for i, point := range prefixes {
		if !point.cachePoint {
			continue
		}
		for _, earlier := range prefixes[max(i-cacheLookback, 0) : i+1] {
			if _, found := c.written.Load(earlier.digest); found {
				read = max(read, earlier.tokens)
			}
		}
		marked = point.tokens
	}
	for _, point := range prefixes {
		if point.cachePoint {
			c.written.Store(point.digest, true)
		}
	}
	return model.Usage{InputTokens: prefixes[len(prefixes)-1].tokens, CachedTokens: read, CacheWriteTokens: marked - read}
}
