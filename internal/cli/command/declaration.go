package command

import (
	"reflect"

	"fruxon/internal/cli/render"
)

// declaration is a Spec or Group without its type parameters.
type declaration struct {
	path, summary, help string
	aliases             []string
	group, hidden       bool
	effect              Effect
	guard               *Guard
	examples            []Example
	body                any
	shapes              []any
	stream              *Stream
	contents            func() string

	input   reflect.Type
	confirm func(in any) string
	run     func(call *Call, in any) (any, error)
	text    func(*render.Printer, any)
	ids     func(any) []string
}

func (g Group) path() string { return g.Path }

func (g Group) declare() *declaration {
	return &declaration{path: g.Path, summary: g.Summary, aliases: g.Aliases, contents: g.Contents, group: true}
}

func (s Spec[In, Out]) path() string { return s.Path }

// declare is not inlined, or each command would have several copies of it in the binary.
//
//go:noinline
func (s Spec[In, Out]) declare() *declaration {
	d := &declaration{
		path: s.Path, summary: s.Summary, help: s.Help, hidden: s.Hidden, effect: s.Effect, guard: s.Guard,
		examples: s.Examples, body: s.Body, shapes: s.Shapes, stream: s.Stream,
	}
	d.adopt(s.Run, s.Confirm, s.Text, s.IDs)
	return d
}

// adopt calls a Spec's functions by reflection, as typed closures would be compiled again for each command.
func (d *declaration) adopt(run, confirm, text, ids any) {
	signature := reflect.TypeOf(run)
	d.input = signature.In(1)
	if output := signature.Out(0); d.shapes == nil && output != reflect.TypeFor[Streamed]() {
		d.shapes = []any{reflect.Zero(output).Interface()}
	}
	d.run = func(call *Call, in any) (any, error) {
		results := invoke(run, call, in)
		err, _ := reflect.TypeAssert[error](results[1])
		return results[0].Interface(), err
	}
	if !reflect.ValueOf(confirm).IsNil() {
		d.confirm = func(in any) string { return invoke(confirm, in)[0].String() }
		if d.guard == nil {
			d.guard = &Guard{When: "always", Bypass: "--yes"}
		}
	}
	if !reflect.ValueOf(text).IsNil() {
		d.text = func(p *render.Printer, out any) { invoke(text, p, out) }
	}
	if !reflect.ValueOf(ids).IsNil() {
		d.ids = func(out any) []string { return invoke(ids, out)[0].Interface().([]string) }
	}
}

func invoke(function any, args ...any) []reflect.Value {
	return reflect.ValueOf(function).Call(Each(reflect.ValueOf)(args))
}
