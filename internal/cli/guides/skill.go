package guides

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"fruxon/internal/base/jsontext"
)

const sealOpening = "\n<!-- Written by fruxon guides install: "

// skill is a guide as a SKILL.md. A JSON string is also a YAML one.
func (g Guide) skill() string {
	return sealed(fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n%s", g.ID, jsontext.Of(g.Description), g.Content))
}

// sealed ends a text with its digest, which tells another release's file from an edited one.
func sealed(text string) string {
	digest := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s%s%x -->\n", text, sealOpening, digest[:8])
}

func isUnedited(skill string) bool {
	at := strings.LastIndex(skill, sealOpening)
	return at >= 0 && sealed(skill[:at]) == skill
}
