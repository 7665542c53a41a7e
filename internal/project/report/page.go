// Package report writes an eval, a suite or a run as one HTML file that needs no network.
package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/project/eval"
	"fruxon/internal/project/scenario"
)

//go:embed assets
var assets embed.FS

// Page is all that a report shows. Its script builds the document from this, and only ever as text.
type Page struct {
	Kind     string   `json:"kind"` // eval, suite or trace.
	Tone     string   `json:"tone"` // good, bad or warn.
	Headline string   `json:"headline"`
	Notes    []string `json:"notes,omitempty"`

	Eval  *eval.Result    `json:"eval,omitempty"`
	Edits []scenario.Edit `json:"edits,omitempty"`

	Columns       []string        `json:"columns,omitempty"`
	Rows          []row           `json:"rows,omitempty"`
	Conversations []*conversation `json:"conversations,omitempty"`
	Texts         []string        `json:"texts"`             // What conversations refer to, so that a prompt is kept once.
	LeftOut       int             `json:"leftOut,omitempty"` // Conversations for which there was no room.
	Cut           int             `json:"cut,omitempty"`     // Texts that were cut short.

	textPlaces  map[string]int
	longestText int
	size        int // About how many bytes the conversations take.
}

// row is a case.
type row struct {
	Name      string `json:"name"`
	File      string `json:"file"`
	Cells     []cell `json:"cells"`
	Regressed bool   `json:"regressed,omitempty"`
	Moved     bool   `json:"moved,omitempty"`
	Failing   bool   `json:"failing,omitempty"`
}

// cell is a case under one variant.
type cell struct {
	Status string `json:"status"` // passed, failed, mixed, stale or error.
	Passes int    `json:"passes"`
	Ran    int    `json:"ran"`
	Errors int    `json:"errors,omitempty"`
	Move   int    `json:"move,omitempty"` // The sign of its difference from the baseline.

	Shown  []int `json:"shown"`            // One conversation, or two to set side by side.
	Shared []int `json:"shared,omitempty"` // For each of two, how many lines come before they differ.
}

// Unrun is the report of a command that could not start, which an earlier green one must not stand for.
func Unrun(kind string, cause error) *Page {
	return &Page{Kind: kind, Tone: "bad", Headline: "There is no verdict", Notes: explain(cause)}
}

// Write replaces the file.
func (p *Page) Write(path string) error {
	data, err := jsontext.Marshal(p)
	if err != nil {
		return err
	}
	var inert bytes.Buffer
	// With no < in the data, nothing in it can end its element.
	json.HTMLEscape(&inert, jsontext.MapStrings(data, plaintext.Safe))
	style := asset("page.css")
	script := asset("parts.js") + asset("variants.js") + asset("conversation.js") + asset("cases.js") + asset("page.js")
	fill := strings.NewReplacer(
		"{{style}}", style, "{{style digest}}", digest(style),
		"{{script}}", script, "{{script digest}}", digest(script),
		"{{data}}", inert.String(),
	)
	return document.WriteFile(path, []byte(fill.Replace(asset("page.html"))))
}

func asset(name string) string {
	content, _ := assets.ReadFile("assets/" + name) // It is part of the binary.
	return string(content)
}

// digest is how the Content-Security-Policy names the one script, and the one style, that it allows.
func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
