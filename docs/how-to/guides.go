// Package howto embeds the how-tos that the binary also shows as guides.
package howto

import "embed"

// Guides holds those pages. They are read with no checkout, so they have no links.
//
//go:embed refund-with-approval.md json-from-invoice.md cited-answers.md script-as-tool.md find-flaky-tool.md compare-models.md
var Guides embed.FS
