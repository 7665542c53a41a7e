package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"strings"

	"github.com/invopop/jsonschema"

	"fruxon/internal/api"
	"fruxon/internal/server"
)

const (
	openAPIFile     = "openapi.json"
	workspacePrefix = api.TenantPrefix + "{workspace}"
	keyScheme       = "key"
)

// failures lists the statuses that come with problem details.
var failures = map[int]string{
	http.StatusBadRequest:            "The request is invalid, or a limit was reached.",
	http.StatusUnauthorized:          "The key is missing, unknown, revoked or expired.",
	http.StatusForbidden:             "The key may not do this.",
	http.StatusNotFound:              "The named thing does not exist.",
	http.StatusConflict:              "Someone else changed it first, or it exists already.",
	http.StatusRequestEntityTooLarge: "The body is larger than the server takes.",
	http.StatusTooManyRequests:       "Too many requests. Wait, and try again.",
	http.StatusInternalServerError:   "The server or model provider failed, or time ran out.",
	http.StatusBadGateway:            "The model provider or a tool cannot be reached.",
}

var (
	pathField = regexp.MustCompile(`\{(\w+)\}`)
	pathWord  = regexp.MustCompile(`\w+`)
)

type describer struct {
	reflector *jsonschema.Reflector
	openAPI
}

// describeAPI writes the server's route table as an OpenAPI document.
func describeAPI(reflector *jsonschema.Reflector) ([]byte, error) {
	d := describer{reflector, openAPI{
		OpenAPI: "3.1.0",
		Info:    info{Title: "fruxon", Version: "1", Description: "The API of fruxon serve. Later releases add keys to objects, so ignore those that you do not know."},
		Paths:   map[string]map[string]*operation{},
		Components: components{
			SecuritySchemes: map[string]securityScheme{keyScheme: {Type: "http", Scheme: "bearer", Description: "A token from fruxon keys create. Each operation names the scope that it needs."}},
			Responses:       map[string]response{},
			Schemas:         jsonschema.Definitions{},
		},
	}}
	for status, meaning := range failures {
		d.Components.Responses[failureName(status)] = d.problem(meaning)
	}
	// Nothing is called, so the runner needs no database and no home.
	for _, route := range server.New("", server.NewApp(server.Options{})).Operations() {
		d.addKeyed(route)
	}
	d.addKeyless()
	encoded, err := json.Marshal(d.openAPI)
	return bytes.ReplaceAll(encoded, []byte(`"#/$defs/`), []byte(`"#/components/schemas/`)), err
}

func (d describer) addKeyed(route server.Operation) {
	described, scopes := d.add(workspacePrefix, route), []string{}
	if route.Scope != api.AnyKey {
		scopes = append(scopes, string(route.Scope))
	}
	described.Security = []map[string][]string{{keyScheme: scopes}}
	if route.Method != http.MethodGet {
		described.Parameters = append(described.Parameters, parameter{Name: "Idempotency-Key", In: api.InHeader,
			Description: "A repeat with the same value does not do the work again.", Schema: &jsonschema.Schema{Type: "string"}})
	}
	d.adaptToProtocol(described, route.Route)
}

func (d describer) problem(meaning string) response {
	return response{Description: meaning, Content: content{"application/problem+json": {d.schema(reflect.TypeFor[api.Problem]())}}}
}

func failureName(status int) string { return strings.ReplaceAll(http.StatusText(status), " ", "") }

// add describes a route as one that needs no key.
func (d describer) add(prefix string, route server.Operation) *operation {
	path, method := prefix+route.Path, strings.ToLower(route.Method)
	words := pathWord.FindAllString(route.Path, -1)
	described := &operation{
		ID: method + "_" + strings.Join(words, "_"), Tags: words[:1], Security: []map[string][]string{},
		Responses: d.responses(route.Response),
	}
	d.addRequest(described, path, route.Request)
	if d.Paths[path] == nil {
		d.Paths[path] = map[string]*operation{}
	}
	d.Paths[path][method] = described
	return described
}

func (d describer) addRequest(described *operation, path string, request reflect.Type) {
	inPath := map[string]*jsonschema.Schema{}
	var others []parameter
	for _, field := range reflect.VisibleFields(request) {
		place, name := api.Place(field)
		switch place {
		case api.InPath:
			inPath[name] = d.schema(field.Type)
		case api.InQuery, api.InHeader:
			others = append(others, parameter{Name: name, In: place, Description: d.comment(request, field), Schema: d.schema(field.Type)})
		case api.InBody:
			described.RequestBody = &requestBody{content{"application/json": {d.schema(field.Type)}}}
			if field.Type == reflect.TypeFor[api.Form]() {
				described.RequestBody = &requestBody{content{"multipart/form-data": {&jsonschema.Schema{Type: "object", Required: []string{"file"}}}}}
			}
		}
	}
	// The path may hold a field that the request has no use for.
	for _, match := range pathField.FindAllStringSubmatch(path, -1) {
		schema := inPath[match[1]]
		if schema == nil {
			schema = &jsonschema.Schema{Type: "string"}
		}
		described.Parameters = append(described.Parameters, parameter{Name: match[1], In: api.InPath, Required: true, Schema: schema})
	}
	described.Parameters = append(described.Parameters, others...)
}

func (d describer) comment(request reflect.Type, field reflect.StructField) string {
	if len(field.Index) > 1 {
		request = request.FieldByIndex(field.Index[:len(field.Index)-1]).Type
	}
	name, _, _ := strings.Cut(request.Name(), "[")
	return d.reflector.CommentMap[fmt.Sprintf("%s.%s.%s", request.PkgPath(), name, field.Name)]
}

func (d describer) responses(kind reflect.Type) map[int]response {
	responses := map[int]response{}
	for status := range failures {
		responses[status] = response{Ref: "#/components/responses/" + failureName(status)}
	}
	switch kind {
	case nil:
		responses[http.StatusOK] = response{Description: "Server-sent events, each with JSON as its data. A failure after the first is an event named error.",
			Content: content{"text/event-stream": {d.schema(reflect.TypeFor[ServerSentEvent]())}}}
	case reflect.TypeFor[api.None]():
		responses[http.StatusNoContent] = response{Description: "Done."}
	case reflect.TypeFor[json.RawMessage]():
		// Left empty, the schema would be written as true, which some readers cannot take for a whole answer.
		anyJSON := &jsonschema.Schema{Description: "Any JSON."}
		responses[http.StatusOK] = response{Description: "The result.", Content: content{"application/json": {anyJSON}}}
	default:
		responses[http.StatusOK] = response{Description: "The result.", Content: content{"application/json": {d.schema(kind)}}}
		if kind.Kind() == reflect.Pointer {
			responses[http.StatusNoContent] = response{Description: "There is none."}
		}
	}
	return responses
}

// ServerSentEvent is an event as a client's parser hands it over.
type ServerSentEvent struct {
	ID    string `json:"id,omitempty"`
	Event string `json:"event"`
	Data  string `json:"data" jsonschema_extras:"contentMediaType=application/json"`
}

// schema describes a type, and keeps the named types in it as components.
func (d describer) schema(kind reflect.Type) *jsonschema.Schema {
	schema := *d.reflector.ReflectFromType(kind)
	adjust(kind, schema.Definitions, map[reflect.Type]bool{}, false)
	maps.Copy(d.Components.Schemas, schema.Definitions)
	schema.Version, schema.Definitions = "", nil
	return &schema
}
