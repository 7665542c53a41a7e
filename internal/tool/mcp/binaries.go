package mcp

import (
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
)

// binaries is the base64 of a result's binary blocks. Servers repeat it in the
// structured content and in text, where it would only fill the model's window.
type binaries []string

func binariesOf(blocks []wireContent) (found binaries) {
	const shortest = 32         // Less could be in any text by chance.
	const most = 4 * mostImages // Each is searched for in all the text.
	for _, block := range blocks {
		encoded := block.Data
		if block.Resource != nil {
			encoded = block.Resource.Blob
		}
		if len(encoded) >= shortest && len(found) < most {
			found = append(found, encoded)
		}
	}
	return found
}

func (b binaries) outOf(text string) string {
	for _, encoded := range b {
		text = strings.ReplaceAll(text, encoded, "[base64 left out]")
	}
	return text
}

// outOfStructure returns nil for a structure that only repeats the blocks, as the filesystem server's does.
func (b binaries) outOfStructure(structure json.RawMessage, blocks []json.RawMessage) json.RawMessage {
	if len(b) == 0 || len(structure) == 0 {
		return structure
	}
	if jsontext.Equal(structure, jsontext.Of(map[string][]json.RawMessage{"content": blocks})) {
		return nil
	}
	return jsontext.MapStrings(structure, b.outOf)
}
