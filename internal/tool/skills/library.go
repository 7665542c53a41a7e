package skills

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// Reasons for which Get fails.
const (
	ReasonNoSkill = "no_skill"
	ReasonTooNew  = "skill_too_new"
)

// A skill's place in the library holds its record, and its own files in a folder beside that.
const (
	recordFile    = "skill.json"
	contentFolder = "files"
	recordVersion = 1
)

// Library is the skills under a state folder.
type Library struct{ home string }

// Open does no I/O.
func Open(home string) Library { return Library{home} }

// Skill is an installed skill.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Source      string `json:"source"` // What it was imported from, with its commit or version.
	Digest      string `json:"digest"` // Of its files, as imported.
	Folder      string `json:"folder,omitempty"`
}

// Custom is the hosted service's type for a skill that is not built in, as all of ours are.
const Custom = "CUSTOM"

// Matches reports whether the skill has the text in its name or description, and is of that type. An empty one matches all.
func (s Skill) Matches(text, kind string) bool {
	found := strings.Contains(strings.ToLower(s.Name+"\n"+s.Description), strings.ToLower(text))
	return found && (kind == "" || strings.EqualFold(kind, Custom))
}

// record is a storage format.
type record struct {
	Version int `json:"version"`
	Skill
}

func (l Library) folder() string { return filepath.Join(l.home, "skills") }

// FolderOf is where the files of the skill of that name are, or would be.
func (l Library) FolderOf(name string) string { return filepath.Join(l.folder(), name, contentFolder) }

func isName(name string) bool { return name != "" && Slug(name) == name }

// Names lists the skills, damaged ones too, in order.
func (l Library) Names() ([]string, error) {
	entries, err := os.ReadDir(l.folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, l.inaccessible(err)
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && isName(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Get returns one skill. The name may come from anyone.
func (l Library) Get(name string) (Skill, error) {
	place := filepath.Join(l.folder(), name)
	if !isName(name) {
		return Skill{}, l.absent(name)
	} else if _, err := os.Stat(place); errors.Is(err, fs.ErrNotExist) {
		return Skill{}, l.absent(name)
	}
	var stored record
	data, err := os.ReadFile(filepath.Join(place, recordFile))
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if stored.Version > recordVersion {
		return Skill{}, exitcode.New(exitcode.Validation, ReasonTooNew, "The skill %s was installed by a newer fruxon.", name).WithHint("Upgrade fruxon. The skill was left as it is.")
	}
	if stored.Name, stored.Folder = name, l.FolderOf(name); err == nil {
		_, err = os.Stat(filepath.Join(stored.Folder, MainFile))
	}
	if err != nil {
		return Skill{}, damaged(name, err)
	}
	return stored.Skill, nil
}

func damaged(name string, cause error) error {
	return exitcode.New(exitcode.Validation, "skill_damaged", "The skill %s is damaged: %s.", name, strings.TrimSuffix(cause.Error(), ".")).
		WithHint("Import it again with --replace, or run: fruxon skills remove %s", name)
}

func (l Library) absent(name string) error {
	names, _ := l.Names() // They serve only to catch a typo.
	return exitcode.New(exitcode.NotFound, ReasonNoSkill, "This machine has no skill named %q.", name).
		WithHint("%sImport it with: fruxon tools import <folder, GitHub link or npm:PACKAGE>", suggest.Sentence(name, names))
}

func (l Library) inaccessible(cause error) error {
	return exitcode.New(exitcode.Generic, "skills_inaccessible", "Cannot use the skill library %s: %w", l.folder(), cause).
		WithHint("Check the folder's permissions and free space, or set FRUXON_HOME to another folder.")
}

// Body returns the skill's instructions, without their frontmatter.
func (s Skill) Body() (string, error) {
	text, err := s.Text(MainFile)
	if exitcode.Is(err, exitcode.NotFound) {
		return "", err
	} else if err != nil {
		return "", damaged(s.Name, err)
	}
	parsed, err := Parse(MainFile, s.Name, []byte(text))
	if err != nil {
		return "", damaged(s.Name, err)
	}
	return parsed.Body, nil
}

// OtherFiles lists what the skill holds beside MainFile.
func (s Skill) OtherFiles() ([]string, error) {
	names := []string{}
	err := fs.WalkDir(os.DirFS(s.Folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && name != MainFile {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// Text returns one of the skill's files. No path leads out of its folder.
func (s Skill) Text(name string) (string, error) {
	root, err := os.OpenRoot(s.Folder)
	if err != nil {
		return "", exitcode.New(exitcode.NotFound, ReasonNoSkill, "The skill %s is no longer installed.", s.Name).WithHint("Import it again.")
	}
	defer root.Close()
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if info, err := root.Stat(clean); err != nil || !info.Mode().IsRegular() {
		others, _ := s.OtherFiles() // They serve only to catch a typo.
		return "", exitcode.New(exitcode.NotFound, "no_skill_file", "The skill %s has no file %q.", s.Name, name).
			WithHint("%sGive a path from the skill's own folder, as its list of files does.", suggest.Sentence(clean, slices.Insert(others, 0, MainFile)))
	}
	file, err := root.Open(clean)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, LargestText+1))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", clean, err)
	}
	if len(data) > LargestText {
		return "", exitcode.New(exitcode.Validation, "file_too_large", "%s is larger than 1 MiB.", clean).WithHint("A skill's larger files are for tools to read.")
	}
	return document.Text(clean, data)
}
