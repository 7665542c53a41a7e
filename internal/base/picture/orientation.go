package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// upright is the first of EXIF's eight orientations.
const upright = 1

// orientation says how a camera has stored the image. Models see only the pixels.
func orientation(mediaType string, data []byte) int {
	const tag, entrySize = 0x0112, 12
	tiff := bytes.TrimPrefix(exifOf(mediaType, data), []byte("Exif\x00\x00"))
	if len(tiff) < 8 {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := after(tiff, int64(order.Uint32(tiff[4:])))
	if len(directory) < 2 {
		return upright
	}
	entries := directory[2:]
	for left := order.Uint16(directory); left > 0 && len(entries) >= entrySize; left-- {
		if value := int(order.Uint16(entries[8:])); order.Uint16(entries) == tag && value >= upright && value <= 8 {
			return value
		}
		entries = entries[entrySize:]
	}
	return upright
}

// exifOf returns the file from where its EXIF data begins, or nil.
func exifOf(mediaType string, data []byte) []byte {
	switch mediaType {
	case jpegType:
		const app1, startOfScan = 0xE1, 0xDA
		for rest := after(data, 2); len(rest) >= 4 && rest[0] == 0xFF && rest[1] != startOfScan; {
			if rest[1] == app1 && bytes.HasPrefix(rest[4:], []byte("Exif")) {
				return rest[4:]
			}
			rest = after(rest, 2+int64(binary.BigEndian.Uint16(rest[2:])))
		}
	case pngType:
		for rest := after(data, 8); len(rest) >= 8; rest = after(rest, 12+int64(binary.BigEndian.Uint32(rest))) {
			if string(rest[4:8]) == "eXIf" {
				return rest[8:]
			}
		}
	case webpType:
		for rest := after(data, 12); len(rest) >= 8; {
			if string(rest[:4]) == "EXIF" {
				return rest[8:]
			}
			size := int64(binary.LittleEndian.Uint32(rest[4:]))
			rest = after(rest, 8+size+size%2)
		}
	}
	return nil
}

func after(data []byte, count int64) []byte { return data[min(count, int64(len(data))):] }

// turned returns an image that was stored with an orientation as it is meant to be seen.
func turned(stored *image.RGBA, turn int) *image.RGBA {
	if turn == upright {
		return stored
	}
	sideways := turn >= 5
	mirrored := turn == 2 || turn == 3 || turn == 6 || turn == 7
	flipped := turn == 3 || turn == 4 || turn == 7 || turn == 8
	width, height := stored.Rect.Dx(), stored.Rect.Dy()
	if sideways {
		width, height = height, width
	}
	seen := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			fromX, fromY := x, y
			if mirrored {
				fromX = width - 1 - x
			}
			if flipped {
				fromY = height - 1 - y
			}
			if sideways {
				fromX, fromY = fromY, fromX
			}
			seen.SetRGBA(x, y, stored.RGBAAt(fromX, fromY))
		}
	}
	return seen
}
