package content

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"fruxon/internal/model"
)

// maxImageSize is the smallest limit among the providers, counted in base64.
const maxImageSize = 5 << 20

// Result returns a tool's text, and those of its images that can be sent. The
// text tells of each other one, since sending it would fail the whole request.
func Result(result model.ToolResult, takesImages bool) (string, []model.Image) {
	var lines []string
	if strings.TrimSpace(result.Text) != "" {
		lines = append(lines, result.Text)
	}
	var images []model.Image
	for _, image := range result.Images {
		// Providers reject a picture whose stated type is not its real one.
		if actual := http.DetectContentType(image.Data); sendable(actual) {
			image.MediaType = actual
		}
		if obstacle := obstacleTo(image, takesImages); obstacle != "" {
			lines = append(lines, fmt.Sprintf("[An image (%s) was left out: %s.]", image.MediaType, obstacle))
		} else {
			images = append(images, image)
		}
	}
	if len(lines) == 0 && len(images) == 0 {
		return "(no output)", nil
	}
	return strings.Join(lines, "\n"), images
}

func obstacleTo(image model.Image, takesImages bool) string {
	switch {
	case !takesImages:
		return "this model takes only text"
	case !sendable(image.MediaType):
		return "only PNG, JPEG, GIF and WebP can be shown"
	case len(image.Data) == 0:
		return "it is empty"
	case base64.StdEncoding.EncodedLen(len(image.Data)) > maxImageSize:
		return "it is too large"
	}
	return ""
}

func sendable(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return true
	}
	return false
}
