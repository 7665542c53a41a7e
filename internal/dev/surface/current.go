package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
	"fruxon/schemas"
)

// current is the surface of this build, from describe and the schemas that it embeds.
func current() (surface, error) {
	s, described := surface{}, cli.App("", nil).Describe()
	s.addParameters("fruxon"+takes, nil, described.GlobalOptions)
	for _, class := range described.ExitCodes {
		s.add("fruxon exits", entry{name: fmt.Sprintf("%d=%s", class.Code, class.Slug)})
	}
	for subject, file := range map[string]string{"fruxon on failure": "error.json", "a run": "run-frames.json", "a body": "draft-body.json"} {
		if err := s.addOutput(subject, file); err != nil {
			return nil, err
		}
	}
	if err := s.addCommands(described.Commands); err != nil {
		return nil, err
	}
	return s, s.addRoutes()
}

func (s surface) addCommands(nodes []command.Node) error {
	for _, node := range nodes {
		for _, alias := range node.Aliases {
			s.add(node.Path+" is also", entry{name: alias})
		}
		if err := s.addCommands(node.Subcommands); err != nil {
			return err
		}
		if node.IsGroup || node.Hidden {
			continue
		}
		s.addParameters(node.Path+takes, node.Arguments, node.Options)
		if err := s.addOutput(node.Path, "output/"+strings.ReplaceAll(node.Path, " ", ".")+".json"); err != nil {
			return err
		}
	}
	return nil
}

func (s surface) addParameters(subject string, arguments, options []command.Parameter) {
	s.add(subject)
	add := func(name string, p command.Parameter) {
		s.add(subject, entry{name, p.Type, !p.Required})
		if p.Multiple {
			s.add(subject, entry{name: name + "..."})
		}
		for _, choice := range p.Choices {
			s.add(subject, entry{name: name + "=" + choice})
		}
	}
	for i, argument := range arguments {
		add(fmt.Sprintf("%d.%s", i+1, argument.Name), argument)
	}
	for _, option := range options {
		add(option.Names[0], option)
		for _, short := range option.Names[1:] {
			s.add(subject, entry{name: short + "=" + option.Names[0]})
		}
	}
}

func (s surface) addOutput(subject, file string) error {
	var root schema
	if err := readSchemaFile(file, &root); err != nil {
		return err
	}
	walker{s, subject + gives, root.Definitions}.addRoot("json", &root)
	return nil
}

func readSchemaFile(name string, into any) error {
	data, err := schemas.Files.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// route is the part of an OpenAPI operation that a client depends on.
type route struct {
	Security   []map[string][]string
	Parameters []struct {
		Name, In string
		Required bool
		Schema   *schema
	}
	RequestBody message
	Responses   map[string]message
}

type message struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema *schema }
}

func (s surface) addRoutes() error {
	var document struct {
		Paths      map[string]map[string]route
		Components struct{ Schemas map[string]*schema }
	}
	if err := readSchemaFile("openapi.json", &document); err != nil {
		return err
	}
	definitions := document.Components.Schemas
	walker{s, "a failed route" + gives, definitions}.addRoot("body", definitions["Problem"])
	for path, methods := range document.Paths {
		for method, described := range methods {
			subject := strings.ToUpper(method) + " " + strings.Replace(path, api.TenantPrefix+"{workspace}", "~", 1)
			described.addTo(walker{s, subject + takes, definitions}, walker{s, subject + gives, definitions})
		}
	}
	return nil
}

func (r route) addTo(request, response walker) {
	request.add(request.subject)
	for _, requirement := range r.Security {
		for _, scopes := range requirement {
			request.add(request.subject, entry{name: "scope=" + strings.Join(scopes, ",")})
		}
	}
	for _, p := range r.Parameters {
		if p.In != api.InPath { // Those are in the subject.
			request.addField("", p.In+"."+p.Name, p.Schema, !p.Required, nil)
		}
	}
	for _, media := range r.RequestBody.Content {
		request.addRoot("body", media.Schema)
	}
	for status, answer := range r.Responses {
		if answer.Ref == "" && answer.Content == nil { // The failures, which every route shares, are references.
			response.add(response.subject, entry{name: status})
		}
		for _, media := range answer.Content {
			response.addRoot(status, media.Schema)
		}
	}
}
