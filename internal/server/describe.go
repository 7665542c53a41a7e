package server

import (
	"reflect"

	"fruxon/internal/api"
)

// Shape holds the types of what an endpoint reads and writes.
type Shape struct {
	Request  reflect.Type
	Response reflect.Type // Nil for a stream of events.
}

func documentShape[Req, Resp any]() Shape {
	return Shape{Request: reflect.TypeFor[Req](), Response: reflect.TypeFor[Resp]()}
}

func streamShape[Req any]() Shape { return Shape{Request: reflect.TypeFor[Req]()} }

// Operation is one row of the route table, as the OpenAPI document needs it.
type Operation struct {
	api.Route
	Shape
}

// Operations lists the routes under a workspace, in the order in which they are matched.
func (s *Server) Operations() []Operation {
	operations := make([]Operation, len(s.endpoints))
	for i, served := range s.endpoints {
		operations[i] = Operation{served.Route, served.shape}
	}
	return operations
}
