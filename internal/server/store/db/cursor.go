package db

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Cursor is a place in a list that is ordered by time and id, newest first.
// Unlike an offset, it holds while rows are added.
type Cursor struct {
	Time int64
	ID   string
}

// ParseCursor reads a page token. Without one, it lies before the newest row.
func ParseCursor(token string) Cursor {
	at, id, _ := strings.Cut(token, "/")
	time, err := strconv.ParseInt(at, 10, 64)
	if err != nil {
		return Cursor{Time: math.MaxInt64}
	}
	return Cursor{time, id}
}

// Token is the cursor as a page token.
func (c Cursor) Token() string { return fmt.Sprintf("%d/%s", c.Time, c.ID) }

// Conditions builds a WHERE clause whose values are all placeholders.
type Conditions struct {
	clauses []string
	Args    []any
}

// Add appends a condition, in which each ? stands for the next of values.
func (c *Conditions) Add(condition string, values ...any) {
	for _, value := range values {
		c.Args = append(c.Args, value)
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(c.Args)), 1)
	}
	c.clauses = append(c.clauses, condition)
}

// AddIfSet appends a condition on one text, unless that is empty.
func (c *Conditions) AddIfSet(condition, value string) {
	if value != "" {
		c.Add(condition, value)
	}
}

// SQL is the clause, with a space on each side.
func (c *Conditions) SQL() string { return " WHERE " + strings.Join(c.clauses, " AND ") + " " }

// VisibleTo limits rows that have an origin and a starter to those that a user may see.
// An admin sees all. Anyone else sees production, and their own tests.
func (c *Conditions) VisibleTo(user string, admin bool) {
	if !admin {
		// The empty join keeps the planner from splitting the query in two, which would need a sort.
		c.Add("(origin || '' = 'PRODUCTION' OR started_by = ?)", user)
	}
}
