package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/source"
)

// Manifest is the file whose fez key makes a package an extension.
const Manifest = "package.json"

// Tool is an extension's MCP server. It has a Program and Files, or a URL.
type Tool struct {
	Name, Description string
	Program           string
	Args              []string
	URL               string
	Env               []string // Names only.
	Dependencies      map[string]string
	Files             skills.Files
	Notes             []string
}

type extension struct {
	Name         string                             `json:"name"`
	Description  string                             `json:"description"`
	Dependencies map[string]string                  `json:"dependencies"`
	Peers        map[string]string                  `json:"peerDependencies"`
	PeerTerms    map[string]struct{ Optional bool } `json:"peerDependenciesMeta"`
	Scripts      map[string]json.RawMessage         `json:"scripts"`
	Fez          struct {
		Parts    map[string]json.RawMessage `json:"parts"`
		Skills   *declaredFolder            `json:"skills"`
		Personas *declaredFolder            `json:"personas"`
	} `json:"fez"`
}

type declaredFolder struct {
	Dir string `json:"dir"`
}

// serverPart is what an extension calls its skill.
type serverPart struct {
	Command string                     `json:"command"`
	Args    []string                   `json:"args"`
	Env     map[string]json.RawMessage `json:"env"`
	URL     string                     `json:"url"`
}

// readManifest reports whether the package is an extension.
func (s *search) readManifest() (bool, error) {
	var marked struct {
		Fez *json.RawMessage `json:"fez"`
	}
	if err := s.decode(Manifest, &marked); err != nil {
		s.refuse(Manifest, cmp.Or(skills.Slug(s.folder), "tool"), err)
	}
	if marked.Fez == nil {
		return false, nil
	}
	var manifest extension
	if err := s.decode(Manifest, &manifest); err != nil {
		return true, err
	}
	folderOf := func(declared *declaredFolder, usual string) []string {
		if declared != nil {
			if folder, ok := s.inside(Manifest, ".", cmp.Or(declared.Dir, usual)); ok {
				return []string{folder}
			}
		}
		return nil
	}
	s.skillFolders, s.personaFolders = folderOf(manifest.Fez.Skills, "skills"), folderOf(manifest.Fez.Personas, "personas")
	for _, script := range []string{"preinstall", "install", "postinstall", "prepare"} {
		if manifest.Scripts[script] != nil {
			s.report(Manifest, "install_script", "Its "+script+" script is not run.")
		}
	}
	for _, part := range slices.Sorted(maps.Keys(manifest.Fez.Parts)) {
		if part != "skill" {
			s.report(Manifest, "unused_part", fmt.Sprintf("Its %.60q part has no use here.", part))
		}
	}
	if manifest.Fez.Parts["skill"] == nil {
		return true, nil
	}
	// npm vouches for the name of its own packages, so one cannot pose as another.
	name := cmp.Or(manifest.Name, s.folder)
	if s.Version != "" {
		name = s.Name
	}
	name = skills.OneLine(strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(name, "@fezchat/"), "@"), "/", "-"))
	tool, err := s.readTool(manifest)
	if err != nil {
		s.refuse(Manifest, name, err)
		return true, nil
	}
	if tool.Name, s.bundle.Tool = name, tool; tool.URL == "" {
		tool.Files, err = s.take(".")
	}
	if file, carried := tool.Files[path.Clean(tool.Program)]; carried && strings.Contains(tool.Program, "/") {
		file.Executable = true // npm keeps that bit only for a package's bin.
		tool.Files[path.Clean(tool.Program)] = file
	}
	return true, err
}

func (s *search) readTool(manifest extension) (*Tool, error) {
	var part serverPart
	if err := json.Unmarshal(manifest.Fez.Parts["skill"], &part); err != nil {
		return nil, invalidManifest(Manifest+", at fez.parts.skill,", err)
	}
	tool := &Tool{Description: skills.OneLine(manifest.Description), Program: part.Command, Args: part.Args}
	if part.Command == "" {
		spec, err := source.Parse(part.URL)
		if part.URL == "" || err == nil && spec.URL == "" {
			err = exitcode.New(exitcode.Validation, "invalid_manifest", "fez.parts.skill has neither a command nor a web address.")
		}
		if tool.URL, tool.Args = spec.URL, nil; len(part.Env) > 0 {
			tool.Notes = append(tool.Notes, "A tool with an address gets no variables. For a secret header, define it with fruxon tools add --header.")
		}
		return tool, err
	}
	tool.Env = slices.Sorted(maps.Keys(part.Env))
	for _, name := range tool.Env {
		if value := string(part.Env[name]); value != `""` && value != "null" {
			tool.Notes = append(tool.Notes, "The package gives "+name+" a value, which is not used. Set your own.")
		}
	}
	if slices.Contains([]string{"npx", "uvx", "pipx", "bunx", "pnpx"}, part.Command) {
		tool.Notes = append(tool.Notes, "Its launcher may fetch other code at any start.")
	}
	for i, word := range append([]string{part.Command}, part.Args...) {
		_, value, _ := strings.Cut(word, "=")
		isScript := slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".sh"}, path.Ext(word)) && !strings.ContainsAny(word, " =:@") && !strings.HasPrefix(word, "-")
		switch {
		case leadsOut(word) || leadsOut(value):
			return nil, exitcode.New(exitcode.Validation, "unsafe_path", "Its command names %.200q, which is outside the package.", word).WithHint("If you trust it, define it with fruxon tools add --command.")
		case (isScript || i == 0 && strings.ContainsAny(word, `/\`)) && !s.has(word):
			return nil, exitcode.New(exitcode.Validation, "not_built", "Its command needs %.200q, which the package lacks.", word).WithHint("Import its npm package, or build it in a clone and import that folder.")
		}
	}
	var err error
	tool.Dependencies, err = s.dependencies(manifest)
	return tool, err
}

// dependencies are those that the package does not carry. Each must be a published package.
func (s *search) dependencies(manifest extension) (map[string]string, error) {
	wanted := map[string]string{}
	maps.Copy(wanted, manifest.Peers)
	maps.DeleteFunc(wanted, func(name, _ string) bool { return manifest.PeerTerms[name].Optional })
	maps.Copy(wanted, manifest.Dependencies)
	isPublished := func(name string) bool {
		spec, err := source.Parse("npm:" + name)
		return err == nil && spec.Package == name
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		real, versions := name, wanted[name]
		if alias, aliased := strings.CutPrefix(versions, "npm:"); aliased && strings.LastIndex(alias, "@") > 0 {
			at := strings.LastIndex(alias, "@")
			real, versions = alias[:at], alias[at+1:]
		}
		isRange := strings.Trim(strings.ToLower(versions), "abcdefghijklmnopqrstuvwxyz0123456789.^~<>=|*+- ") == "" && !strings.HasPrefix(versions, ".") &&
			!slices.Contains([]string{".tgz", ".gz", ".tar"}, strings.ToLower(path.Ext(versions)))
		switch {
		case isPublished(name) && s.has("node_modules/"+name+"/"+Manifest):
			delete(wanted, name)
		case !isPublished(name) || !isPublished(real) || !isRange:
			return nil, exitcode.New(exitcode.Validation, "unsupported_dependency", "Its dependency %.100q is not a version of a published package.", name).
				WithHint("Import its npm package, or install it yourself and use fruxon tools add --command.")
		}
	}
	return wanted, nil
}
