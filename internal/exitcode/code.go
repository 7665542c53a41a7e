// Package exitcode holds the product's one error type, and maps it to an exit
// code, an HTTP status and the JSON envelope.
package exitcode

// Code is a process exit code.
type Code int

const (
	OK          Code = 0
	Generic     Code = 1
	Usage       Code = 2
	Auth        Code = 10
	NotFound    Code = 11
	Validation  Code = 12
	Conflict    Code = 13
	Server      Code = 14
	Network     Code = 15
	Interactive Code = 16
)

// Class describes one exit code.
type Class struct {
	Code    Code   `json:"exit_code"`
	Slug    string `json:"code"`
	Meaning string `json:"meaning"`
	status  int
}

// Classes lists every failing exit code.
var Classes = []Class{
	{Generic, "generic", "A failed check, a cancellation, or a fault with no better class", 500},
	{Usage, "usage", "The command line does not parse", 400},
	{Auth, "auth_required", "No workspace, key, permission or keychain", 401},
	{NotFound, "not_found", "The named thing does not exist", 404},
	{Validation, "validation", "A value, file or request is invalid, or a limit was reached", 400},
	{Conflict, "conflict", "Someone else changed it first, or it exists already", 409},
	{Server, "server_error", "The server or model provider failed, or time ran out", 500},
	{Network, "network_error", "The server or model provider cannot be reached", 502},
	{Interactive, "interactive_required", "A person must confirm; the hint names the flag that does", 400},
}

func (c Code) class() (Class, bool) {
	for _, class := range Classes {
		if class.Code == c {
			return class, true
		}
	}
	return Classes[0], false
}

// Known reports whether c is one of Classes.
func (c Code) Known() bool {
	_, known := c.class()
	return known
}

// Slug is the envelope's name for the code.
func (c Code) Slug() string {
	class, _ := c.class()
	return class.Slug
}

// HTTPStatus is the status with which a server reports the code.
func (c Code) HTTPStatus() int {
	class, _ := c.class()
	return class.status
}

// FromHTTPStatus classifies a failed response that names no exit code itself.
func FromHTTPStatus(status int) Code {
	switch {
	case status == 401, status == 403, status == 407:
		return Auth
	case status == 404, status == 410:
		return NotFound
	case status == 409, status == 412:
		return Conflict
	case status == 408, status == 429:
		return Server
	case status >= 400 && status < 500:
		return Validation
	}
	return Server
}
