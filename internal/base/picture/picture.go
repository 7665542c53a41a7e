// Package picture makes an image one that every model API takes.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"sync"

	"golang.org/x/image/draw"
	"golang.org/x/image/webp"
)

const (
	// MostPixels bounds what decoding takes: a few bytes can describe an image of any size.
	MostPixels = 64_000_000
	// LongestSide is Claude's limit for a request with many images, which any session may come to.
	LongestSide = 2000
	// MostBytes is well under Claude's 5 MB of base64, so that a request has room for several.
	MostBytes = 2 << 20
)

const (
	pngType  = "image/png"
	jpegType = "image/jpeg"
	gifType  = "image/gif"
	webpType = "image/webp"
)

// ErrTooLarge is the cause of a refusal to decode.
var ErrTooLarge = errors.New("an image may have 64 million pixels")

// decoding keeps one image in memory at a time, as the largest takes hundreds of megabytes.
var decoding sync.Mutex

// Type is the media type that the bytes show, or empty if they are no image that can be read.
func Type(data []byte) string {
	switch mediaType := http.DetectContentType(data); mediaType {
	case pngType, jpegType, gifType, webpType:
		return mediaType
	}
	return ""
}

func decoders(mediaType string) (func(io.Reader) (image.Config, error), func(io.Reader) (image.Image, error)) {
	switch mediaType {
	case jpegType:
		return jpeg.DecodeConfig, jpeg.Decode
	case gifType:
		return gif.DecodeConfig, gif.Decode
	case webpType:
		return webp.DecodeConfig, webp.Decode
	}
	return png.DecodeConfig, png.Decode
}

func damaged(cause error) error { return fmt.Errorf("the image cannot be decoded (%w)", cause) }

func readHeader(data []byte) (image.Config, error) {
	read, _ := decoders(Type(data))
	return read(bytes.NewReader(withoutDamagedExtras(data)))
}

// Loss says how an image was scaled, if that is likely to have made its text unreadable. A large photograph stays large enough.
func Loss(given, fitted []byte) string {
	const ampleSide = LongestSide / 2
	before, err := readHeader(given)
	if err != nil {
		return ""
	}
	after, err := readHeader(fitted)
	if err != nil {
		return ""
	}
	halved := 2*max(after.Width, after.Height) < max(before.Width, before.Height)
	if !halved || min(after.Width, after.Height) >= ampleSide {
		return ""
	}
	return fmt.Sprintf("scaled from %d×%d to %d×%d, so its text may be unreadable", before.Width, before.Height, after.Width, after.Height)
}

// Check reads only the header, and fails for an image that Fit would not decode.
func Check(data []byte) error {
	header, err := readHeader(data)
	switch {
	case err != nil:
		return damaged(err)
	case header.Width <= 0 || header.Height <= 0:
		return damaged(errors.New("it has no pixels"))
	case int64(header.Width)*int64(header.Height) > MostPixels:
		return fmt.Errorf("it is %d×%d, and %w", header.Width, header.Height, ErrTooLarge)
	}
	return nil
}

// Fit returns the image upright and within the limits. One that is so already keeps its bytes.
// A GIF becomes its first frame, as some providers take no GIF, and others no animation.
func Fit(data []byte) ([]byte, error) {
	if err := Check(data); err != nil {
		return nil, err
	}
	decoding.Lock()
	defer decoding.Unlock()
	data = withoutDamagedExtras(data)
	mediaType := Type(data)
	_, decode := decoders(mediaType)
	whole, err := decode(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	turn, side := orientation(mediaType, data), max(whole.Bounds().Dx(), whole.Bounds().Dy())
	if side <= LongestSide && len(data) <= MostBytes && turn == upright && mediaType != gifType {
		return data, nil
	}
	for side = min(side, LongestSide); ; side = side * 3 / 4 {
		encoded, err := encode(turned(scaled(whole, side), turn), mediaType == jpegType)
		if err != nil || len(encoded) <= MostBytes {
			return encoded, err
		}
	}
}

func scaled(whole image.Image, side int) *image.RGBA {
	from := whole.Bounds()
	longest := max(from.Dx(), from.Dy())
	shrink := func(length int) int { return max(1, int(int64(length)*int64(side)/int64(longest))) }
	small := image.NewRGBA(image.Rect(0, 0, shrink(from.Dx()), shrink(from.Dy())))
	if side == longest {
		draw.Draw(small, small.Rect, whole, from.Min, draw.Src)
	} else {
		draw.BiLinear.Scale(small, small.Rect, whole, from, draw.Src, nil)
	}
	return small
}

// encode prefers PNG, which keeps small print sharp, for all but photographs.
func encode(small *image.RGBA, photograph bool) ([]byte, error) {
	var encoded bytes.Buffer
	if !photograph {
		if err := png.Encode(&encoded, small); err != nil || encoded.Len() <= MostBytes {
			return encoded.Bytes(), err
		}
		encoded.Reset()
	}
	// JPEG would make what is transparent black, and so hide black text.
	onWhite := image.NewRGBA(small.Rect)
	draw.Draw(onWhite, onWhite.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(onWhite, onWhite.Rect, small, image.Point{}, draw.Over)
	err := jpeg.Encode(&encoded, onWhite, &jpeg.Options{Quality: 85})
	return encoded.Bytes(), err
}
