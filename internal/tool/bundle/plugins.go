package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/source"
)

// plugin is a coding agent's plugin.json, or an entry of its marketplace.json.
type plugin struct {
	Source     json.RawMessage `json:"source"`
	Skills     json.RawMessage `json:"skills"` // A path, or a list of them.
	Agents     json.RawMessage `json:"agents"`
	Hooks      json.RawMessage `json:"hooks"`
	MCPServers json.RawMessage `json:"mcpServers"`
}

// usualPlaces says where to look in a package that is no extension.
func (s *search) usualPlaces() {
	s.skillFolders = []string{"skills", ".claude/skills", ".agents/skills"}
	s.personaFolders = []string{"personas"}
	s.addPlugin(".")
	const listing = ".claude-plugin/marketplace.json"
	var market struct {
		Plugins []plugin `json:"plugins"`
	}
	if err := s.decode(listing, &market); err != nil {
		s.refuse(listing, "", err)
	}
	for _, listed := range market.Plugins {
		var written string
		if json.Unmarshal(listed.Source, &written) != nil {
			s.report(listing, "remote_plugin", "A plugin that is kept elsewhere is not fetched.")
		} else if folder, ok := s.inside(listing, ".", written); ok {
			s.addPlugin(folder)
			s.addDeclared(listing, folder, listed)
		}
	}
	if s.kind == source.Directory {
		s.skillFolders = append(s.skillFolders, ".")
	}
}

func (s *search) addPlugin(folder string) {
	agents := path.Join(folder, "agents")
	if slices.Contains(s.personaFolders, agents) {
		return // A marketplace may list one folder many times.
	}
	s.personaFolders = append(s.personaFolders, agents)
	s.skillFolders = append(s.skillFolders, path.Join(folder, "skills"), path.Join(folder, "SKILL.md"))
	for _, maker := range []string{".claude-plugin", ".codex-plugin"} {
		var declared plugin
		file := path.Join(folder, maker, "plugin.json")
		if err := s.decode(file, &declared); err != nil {
			s.refuse(file, "", err)
		}
		s.addDeclared(file, folder, declared)
	}
}

func (s *search) addDeclared(file, folder string, declared plugin) {
	paths := func(raw json.RawMessage) (found []string) {
		written := make([]string, 1)
		if json.Unmarshal(raw, &written[0]) != nil && json.Unmarshal(raw, &written) != nil {
			return nil
		}
		for _, one := range written {
			if place, ok := s.inside(file, folder, one); ok && one != "" {
				found = append(found, place)
			}
		}
		return found
	}
	s.skillFolders, s.personaFolders = append(s.skillFolders, paths(declared.Skills)...), append(s.personaFolders, paths(declared.Agents)...)
	if declared.Hooks != nil {
		s.report(file, "hooks", "Hooks are neither installed nor run.")
	}
	if declared.MCPServers != nil {
		s.report(file, "mcp_config", "Its servers are not defined. Add those that you want with fruxon tools add.")
	}
}

// inside gives a manifest's path from the top of the package, unless it leads out.
func (s *search) inside(manifest, folder, written string) (string, bool) {
	place := path.Join(folder, strings.ReplaceAll(written, `\`, "/"))
	if leadsOut(place) || isAbsolute(written) {
		s.skip(manifest, "unsafe_path", fmt.Sprintf("The path %.200q leads out of the package.", written))
		return "", false
	}
	return place, true
}

func leadsOut(written string) bool {
	return isAbsolute(written) || within("..", path.Clean(strings.ReplaceAll(written, `\`, "/")))
}

func isAbsolute(written string) bool {
	return strings.IndexAny(written, `/\`) == 0 || within("~", written) || filepath.VolumeName(written) != ""
}

// decode reads a manifest, if the package has it.
func (s *search) decode(file string, into any) error {
	if !s.has(file) {
		return nil
	}
	if s.files[file].size > skills.LargestText {
		return exitcode.New(exitcode.Validation, "file_too_large", "%s is larger than 1 MiB.", file).WithHint("Tell the package's author.")
	}
	data, err := s.read(file)
	if err != nil {
		return err
	}
	parsed, err := document.Parse(file, data)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(parsed.JSON, into); err != nil {
		return invalidManifest(file, err)
	}
	return nil
}

func invalidManifest(file string, cause error) error {
	what := "it is not an object"
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](cause); ok && mismatch.Field != "" {
		what = mismatch.Field + " cannot be of type " + mismatch.Value
	}
	return exitcode.New(exitcode.Validation, "invalid_manifest", "%s cannot be read: %s.", file, what).WithHint("Correct it, or tell the package's author.")
}
