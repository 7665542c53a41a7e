package command

import (
	"fmt"
	"strings"

	"fruxon/internal/cli/render"
)

const (
	meterCells = 24
	meterWidth = 64 // It must not wrap, or each state would leave a line behind.
)

// Meter draws a progress bar over the last one, on a terminal only.
func (c *Call) Meter(done, total int, note string) {
	filled := meterCells * done / max(total, 1)
	bar := strings.Repeat("█", filled) + strings.Repeat("░", meterCells-filled)
	c.drawMeter(render.Excerpt(render.Safe(fmt.Sprintf("%s %d/%d %s", bar, done, total, note)), meterWidth))
}

// ClearMeter takes the progress bar away.
func (c *Call) ClearMeter() { c.drawMeter("") }

func (c *Call) drawMeter(line string) {
	if c.out.meter != nil {
		_, _ = fmt.Fprintf(c.out.meter, "\r%-*s\r", meterWidth+1, line) // With stderr gone there is nowhere left to report to.
	}
}
