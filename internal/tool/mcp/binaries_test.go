package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/base/redact"
)

func TestAnImageIsNotRepeatedAsText(t *testing.T) {
	const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	const block = `{"type":"image","data":"` + pixel + `","mimeType":"image/png"}`
	const label = "[image: image/png, 70 bytes]"
	for rest, want := range map[string]string{
		`],"structuredContent":{"content":[` + block + `]}}`:       label,
		`],"structuredContent":{"png":"` + pixel + `"}}`:           label + "\n" + `{"png":"[base64 left out]"}`,
		`,{"type":"text","text":"Here: ` + pixel + `"}]}`:          label + "\nHere: [base64 left out]",
		`,{"type":"blob","data":"AAAA","mimeType":"font/woff2"}]}`: label + "\n[blob left out: font/woff2, 3 bytes]",
	} {
		result, err := readResult(json.RawMessage(`{"content":[`+block+rest), redact.New())
		if err != nil || result.Text != want || len(result.Images) != 1 || strings.Contains(string(result.Structured), pixel) {
			t.Errorf("got %q and %s, %v; want %q", result.Text, result.Structured, err, want)
		}
	}
}
