package bundle

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/source"
)

// mostRemarks keeps a review readable.
const mostRemarks = 50

// Skill is a skill in a package.
type Skill struct {
	skills.Document
	Path  string // Its folder in the package.
	Files skills.Files
}

// Persona is an agent that a package proposes.
type Persona struct {
	Name, Path  string
	ID          string // The agent that applying it would make or change.
	Description string
	Definition  api.Definition
	Text        []byte
}

// search is a package while it is looked into.
type search struct {
	fetched
	bundle                       Bundle
	skillFolders, personaFolders []string
}

func (f fetched) inspect() (*Bundle, error) {
	s := &search{fetched: f, bundle: Bundle{Origin: f.Origin, Reported: []Remark{}}}
	if f.kind != source.OneSkill {
		isExtension, err := s.readManifest()
		if err != nil {
			return nil, err
		}
		if !isExtension {
			s.usualPlaces()
		}
		s.reportUnused()
	}
	if err := cmp.Or(s.findSkills(), s.findPersonas()); err != nil {
		return nil, err
	}
	b := &s.bundle
	// A part that cannot be imported matters more than a file that was left out.
	slices.SortStableFunc(s.skipped, func(a, b Remark) int { return min(len(b.Name), 1) - min(len(a.Name), 1) })
	if b.Skipped = append([]Remark{}, s.skipped...); len(b.Skipped) > mostRemarks {
		b.Skipped = append(b.Skipped[:mostRemarks], Remark{Path: ".", Reason: "more", Message: fmt.Sprintf("%d more were skipped.", len(s.skipped)-mostRemarks)})
	}
	b.Digest = b.digest()
	return b, nil
}

func (b *Bundle) digest() string {
	parts := skills.Files{}
	if b.Tool != nil {
		parts["tool/"+b.Tool.Name] = skills.File{Data: []byte(b.Tool.URL + b.Tool.Files.Digest())}
	}
	for _, skill := range b.Skills {
		parts["skill/"+skill.Name] = skills.File{Data: []byte(skill.Files.Digest())}
	}
	for _, persona := range b.Personas {
		parts["persona/"+persona.Name] = skills.File{Data: persona.Text}
	}
	return parts.Digest()
}

// refuse notes a tool, skill or persona that cannot be imported.
func (s *search) refuse(file, name string, cause error) {
	fault := exitcode.From(cause)
	s.skipped = append(s.skipped, Remark{Path: file, Name: name, Reason: fault.Reason, Message: fault.Message, Hint: fault.Hint})
}

func (s *search) report(file, reason, message string) {
	s.bundle.Reported = append(s.bundle.Reported, Remark{Path: file, Reason: reason, Message: message})
}

func (s *search) reportUnused() {
	for _, name := range s.below(".") {
		switch {
		case path.Base(name) == ".mcp.json":
			s.report(name, "mcp_config", "Its servers are not defined. To review them, give this file to fruxon tools import.")
		case path.Base(name) == "hooks.json":
			s.report(name, "hooks", "Hooks are neither installed nor run.")
		case name == ".gitmodules":
			s.report(name, "submodules", "Submodules are not fetched.")
		}
	}
}

// among lists the files below any of the folders, once each and in the folders' order.
func (s *search) among(folders []string, wanted func(folder, name string) bool) (names []string) {
	seen, all := map[string]bool{}, s.below(".")
	for _, folder := range folders {
		for _, name := range all {
			if within(folder, name) && !seen[name] && wanted(folder, name) {
				seen[name], names = true, append(names, name)
			}
		}
	}
	return names
}

func (s *search) findSkills() error {
	// The top folder may be a skill, whatever else is searched.
	folders := append([]string{skills.MainFile, "skill.md", "Skill.md", "SKILL.MD"}, s.skillFolders...)
	for _, main := range s.among(folders, func(_, name string) bool { return isMainFile(name) }) {
		folder := path.Dir(main)
		fallback := path.Base(path.Join(s.folder, folder))
		data, err := s.read(main)
		if err != nil {
			return err
		}
		parsed, err := skills.Parse(main, fallback, data)
		if twin := slices.IndexFunc(s.bundle.Skills, func(other Skill) bool { return other.Name == parsed.Name }); twin >= 0 {
			s.skip(main, "duplicate_name", fmt.Sprintf("The skill %s is taken from %s.", parsed.Name, s.bundle.Skills[twin].Path))
			continue
		} else if err != nil {
			s.refuse(main, cmp.Or(skills.Slug(fallback), "skill"), err)
			continue
		}
		files, err := s.take(folder)
		if err != nil {
			return err
		}
		delete(files, path.Base(main))
		files[skills.MainFile] = skills.File{Data: data}
		for _, name := range files.Paths() {
			if bytes.HasPrefix(files[name].Data, []byte("version https://git-lfs")) {
				s.skip(path.Join(folder, name), "lfs_pointer", "Its content is in Git LFS, which is not fetched.")
				delete(files, name)
			}
		}
		s.bundle.Skills = append(s.bundle.Skills, Skill{parsed, folder, files})
	}
	return nil
}

func (s *search) findPersonas() error {
	for _, file := range s.among(s.personaFolders, func(folder, name string) bool {
		return (name == folder || path.Dir(name) == folder) && agentfile.IsPersona(name) && !isMainFile(name) && !strings.EqualFold(path.Base(name), "README.md")
	}) {
		data, err := s.read(file)
		if err != nil {
			return err
		}
		name := cmp.Or(skills.Slug(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path.Base(file)), ".md"), ".agent")), "persona")
		if slices.ContainsFunc(s.bundle.Personas, func(other Persona) bool { return other.Name == name }) {
			s.skip(file, "duplicate_name", "Another persona is named "+name+".")
		} else if persona, err := s.readPersona(file, name, data); err != nil {
			s.refuse(file, name, err)
		} else {
			s.bundle.Personas = append(s.bundle.Personas, persona)
		}
	}
	return nil
}

// readPersona marks the persona as someone else's, so that applying it cannot open an agent to other people.
func (s *search) readPersona(file, name string, data []byte) (Persona, error) {
	if len(data) > skills.LargestText {
		return Persona{}, exitcode.New(exitcode.Validation, "file_too_large", "%s is larger than 1 MiB.", file)
	}
	text, err := document.Text(file, data)
	if err != nil {
		return Persona{}, err
	}
	head, err := agentfile.ParseFrontmatter(file, text)
	if err != nil {
		return Persona{}, err
	}
	if head.Body == "" {
		return Persona{}, exitcode.New(exitcode.Validation, "missing_prompt", "%s has no prompt.", file)
	}
	if head.Fields != nil {
		lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
		text = strings.Join(slices.Insert(lines, head.BodyLine-2, "proposedBy: "+skills.OneLine(s.bundle.Name)), "\n")
	}
	parsed, err := agentfile.Parse(name+".md", []byte(text), "")
	if err != nil {
		return Persona{}, err
	}
	body, err := api.ParseBody(parsed.Body)
	return Persona{Name: name, Path: file, ID: skills.OneLine(parsed.ID), Description: skills.OneLine(head.Get("description").Text()), Definition: body.Definition, Text: []byte(text)}, err
}
