// Package paging gives every list command the same limit.
package paging

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
)

// Options is embedded in the input of a list command.
type Options struct {
	Limit int  `flag:"limit,n" default:"50" min:"1" help:"The most items to list."`
	All   bool `flag:"all" help:"List every item."`
}

// List reads pages up to the limit, and says on stderr if there are more.
func List[Req, T any](c *command.Call, options Options, op api.Op[Req, api.Page[T]], request func(api.Paging) Req) ([]T, error) {
	limit := options.Limit
	if options.All {
		limit = 0
	}
	items, more, err := client.Collect(limit, func(paging api.Paging) (api.Page[T], error) {
		return command.Do(c, op, request(paging))
	})
	if more {
		c.Notice(command.Notice{Reason: "more_items", Message: fmt.Sprintf("There are more than these %d.", limit), Hint: "Raise --limit, or pass --all."})
	}
	return items, err
}
