package agentfile

import (
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/api/template"
)

func FuzzPersona(f *testing.F) {
	for _, seed := range []string{"", "---", "---\n---\n", "Just {{text}}", "---\nmcpServers: [a, b=npm:c\n- d\n---\n{{{x}}} {{\"{{\"}} }}{{", "---\r\nmodel: '\r\n  x\r\n---\r\nHi"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("p.agent.md", data, "")
		if err != nil {
			return
		}
		file.Lint()
		body, err := api.ParseBody(file.Body)
		prompt := template.Expand(body.Definition.SystemPrompt.Template, func(string) string { return "filled" })
		if err != nil || prompt != file.persona.Body {
			t.Errorf("the prompt %q reaches the model as %q (%v)", file.persona.Body, prompt, err)
		}
	})
}
