package content

import (
	"strings"
	"testing"

	"fruxon/internal/model"
)

func TestImagesThatWouldFailTheRequest(t *testing.T) {
	text, images := Result(model.ToolResult{Images: []model.Image{
		{MediaType: "image/png", Data: []byte("GIF89a")},
		{MediaType: "image/png"},
		{MediaType: "image/png", Data: make([]byte, maxImageSize)},
	}}, true)
	if len(images) != 1 || images[0].MediaType != "image/gif" {
		t.Errorf("want only the mislabelled GIF, corrected; got %d images", len(images))
	}
	if !strings.Contains(text, "it is empty") || !strings.Contains(text, "too large") {
		t.Errorf("the text does not tell of both other images: %s", text)
	}
}
