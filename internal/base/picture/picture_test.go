package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"
)

func asPNG(t *testing.T, from image.Image) []byte {
	t.Helper()
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, from); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func fitted(t *testing.T, data []byte) ([]byte, image.Image) {
	t.Helper()
	data, err := Fit(data)
	if err != nil {
		t.Fatal(err)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return data, decoded
}

func TestSizes(t *testing.T) {
	for given, want := range map[image.Point]image.Point{{1280, 9000}: {284, 2000}, {9000, 1}: {2000, 1}, {2000, 3}: {2000, 3}} {
		data := asPNG(t, image.NewGray(image.Rectangle{Max: given}))
		small, decoded := fitted(t, data)
		if got := decoded.Bounds().Size(); got != want || bytes.Equal(small, data) != (given == want) {
			t.Errorf("%v became %v, in %d bytes from %d", given, got, len(small), len(data))
		}
	}
}

func TestNoiseIsBroughtUnderTheByteLimit(t *testing.T) {
	noise := image.NewNRGBA(image.Rect(0, 0, 900, 900))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	data := asPNG(t, noise)
	if small, _ := fitted(t, data); len(data) <= MostBytes || len(small) > MostBytes {
		t.Errorf("%d bytes became %d", len(data), len(small))
	}
}

func TestGIFBecomesPNG(t *testing.T) {
	var encoded bytes.Buffer
	if err := gif.Encode(&encoded, image.NewGray(image.Rect(0, 0, 4, 4)), nil); err != nil {
		t.Fatal(err)
	}
	if data, _ := fitted(t, encoded.Bytes()); Type(data) != pngType {
		t.Errorf("got %s", Type(data))
	}
}

func TestBombsAndDamage(t *testing.T) {
	data := asPNG(t, image.NewGray(image.Rect(0, 0, 50, 50)))
	if _, err := Fit(data[:len(data)-20]); err == nil {
		t.Error("an image that was cut short passed")
	}
	binary.BigEndian.PutUint32(data[16:], 60_000)
	binary.BigEndian.PutUint32(data[20:], 60_000)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	if _, err := Fit(data); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestEveryOrientation(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 32, 16))
	for i := range 64 {
		stored.SetGray(i%8, i/8, color.Gray{Y: 255})
	}
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, stored, nil); err != nil {
		t.Fatal(err)
	}
	// Where EXIF says that the first stored pixel is seen.
	corners := map[byte]image.Point{1: {0, 0}, 2: {31, 0}, 3: {31, 15}, 4: {0, 15}, 5: {0, 0}, 6: {15, 0}, 7: {15, 31}, 8: {0, 31}}
	for turn, corner := range corners {
		tiff := []byte{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, turn, 0, 0, 0, 0, 0, 0}
		data := slices.Concat(photo.Bytes()[:2], []byte{0xFF, 0xE1, 0, byte(8 + len(tiff))}, []byte("Exif\x00\x00"), tiff, photo.Bytes()[2:])
		_, seen := fitted(t, data)
		if red, _, _, _ := seen.At(corner.X, corner.Y).RGBA(); red < 0x8000 || (seen.Bounds().Dx() == 16) != (turn >= 5) {
			t.Errorf("orientation %d: %v is dark, or %v is the wrong shape", turn, corner, seen.Bounds())
		}
		for cut := range 40 {
			if got := orientation(jpegType, data[:cut]); got != upright && got != int(turn) {
				t.Errorf("cut at %d, it is %d", cut, got)
			}
		}
	}
}
