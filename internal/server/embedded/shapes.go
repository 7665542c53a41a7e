package embedded

import (
	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/tool/catalog"
)

// studyShapes has the types that most commands use, for an idle core to learn while the database opens.
var studyShapes = jsontext.Study(
	(*api.Agent)(nil), (*api.Draft)(nil), (*api.Body)(nil), (*api.RunRequest)(nil), (*saved.Input)(nil), (*api.Tally)(nil), (*api.Message)(nil),
	(*api.StatusEvent)(nil), (*catalog.Definition)(nil), (*engine.Entry)(nil), (*api.StepEvent)(nil), (*api.ToolCallEvent)(nil),
	(*api.ToolResultEvent)(nil), (*api.TextEvent)(nil), (*api.UsageEvent)(nil), (*api.RunResult)(nil),
)
