package picture

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"unicode"
)

// withoutDamagedExtras drops each optional chunk of a PNG, such as a colour profile, whose checksum is wrong.
// Viewers pass over those, so they are met in practice, but Go's decoder refuses the whole image.
func withoutDamagedExtras(data []byte) []byte {
	const signature, framing = 8, 12 // A chunk is a length, a name, its content and a checksum.
	if Type(data) != pngType {
		return data
	}
	kept, rest := slices.Clone(data[:signature]), data[signature:]
	for len(rest) >= framing {
		size := int64(binary.BigEndian.Uint32(rest)) + framing
		if size > int64(len(rest)) {
			break
		}
		named, checksum := rest[4:size-4], binary.BigEndian.Uint32(rest[size-4:])
		optional := unicode.IsLower(rune(named[0]))
		if !optional || crc32.ChecksumIEEE(named) == checksum {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(kept, rest...)
}
