package picture

import (
	"bytes"
	"image"
	"image/color/palette"
	"image/png"
	"slices"
	"testing"
)

func TestOnlyDamageToTheImageItselfIsRefused(t *testing.T) {
	const afterHeader = 33
	area := image.Rect(0, 0, 3, 2)
	// The header of an image with a palette is read past the damaged chunk.
	for _, drawn := range []image.Image{image.NewRGBA(area), image.NewPaletted(area, palette.Plan9)} {
		var encoded bytes.Buffer
		if err := png.Encode(&encoded, drawn); err != nil {
			t.Fatal(err)
		}
		sound := encoded.Bytes()
		withProfile := slices.Concat(sound[:afterHeader], []byte("\x00\x00\x00\x02iCCPxy\x01\x02\x03\x04"), sound[afterHeader:])
		if fitted, err := Fit(withProfile); err != nil || !bytes.Equal(fitted, sound) {
			t.Errorf("%T with a damaged profile gave %d bytes, not %d: %v", drawn, len(fitted), len(sound), err)
		}
		withProfile[bytes.Index(withProfile, []byte("IDAT"))+6] ^= 0xff
		if _, err := Fit(withProfile); err == nil {
			t.Errorf("%T with damaged pixels was taken", drawn)
		}
		for length := range len(sound) - 1 {
			if _, err := Fit(sound[:length]); err == nil {
				t.Errorf("%T was taken though cut to %d bytes", drawn, length)
			}
		}
	}
}
