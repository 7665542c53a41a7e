package toolfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/userfile"
)

// A run searches for each name that it has no approved file for, so the search is bounded.
const (
	deepestInProject = 4
	deepestElsewhere = 2
	mostFolders      = 2000
)

// Root is the project that holds a folder, given by its real path: the nearest git checkout or, outside any,
// the nearest folder with a fruxon.lock. It is "" if there is neither. The home folder is no project.
func Root(folder string) string {
	for _, mark := range []string{".git", "fruxon.lock"} {
		for at := folder; !holdsEverything(at); at = filepath.Dir(at) {
			if has(at, mark) {
				return at
			}
		}
	}
	return ""
}

// ProjectOf is Root for any path.
func ProjectOf(folder string) string {
	real, err := userfile.Real(folder)
	if err != nil {
		return ""
	}
	return Root(real)
}

func holdsEverything(folder string) bool {
	if folder == filepath.Dir(folder) {
		return true
	}
	home, _ := os.UserHomeDir() // With none, only the top folder counts.
	real, _ := filepath.EvalSymlinks(home)
	return folder == real
}

func has(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return err == nil
}

// Find lists the tool files of the project that holds a folder or, if none does, those near the top of the folder.
func Find(folder string) []string {
	return search(folder, func(path string) bool { return NameOf(path) != "" && !isHTTPTool(path) })
}

// FindMisnamed lists the files that read like the tool of that name, and that Find passes over for their own names.
func FindMisnamed(folder, name string) []string {
	return search(folder, func(path string) bool {
		base := strings.ToLower(filepath.Base(path))
		isNamed := strings.HasPrefix(base+".", strings.ToLower(name)+".")
		isDocument := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(base))
		if NameOf(path) != "" || !isDocument || !isNamed && !strings.Contains(base, "tool") {
			return false
		}
		source, err := parse(path)
		var file File
		if err != nil || json.Unmarshal(source.JSON, &file) != nil {
			return false
		}
		return (file.Functions != nil || file.Command != nil) && (isNamed || strings.EqualFold(file.ID, name))
	})
}

func search(folder string, wanted func(path string) bool) (paths []string) {
	root := Root(folder)
	level, deepest := []string{root}, deepestInProject
	if root == "" {
		level, deepest = []string{folder}, deepestElsewhere
		if holdsEverything(folder) {
			deepest = 0
		}
	}
	for depth, left := 0, mostFolders; depth <= deepest && len(level) > 0; depth++ {
		level = level[:min(len(level), left)]
		left -= len(level)
		var below []string
		for _, at := range level {
			entries, _ := os.ReadDir(at) // What cannot be read holds no tool.
			if depth > 0 && slices.ContainsFunc(entries, marksProject) && Root(at) != root {
				continue
			}
			for _, entry := range entries {
				switch name := entry.Name(); {
				case strings.HasPrefix(name, "."):
				case entry.IsDir() && !slices.Contains([]string{"node_modules", "vendor", "venv", "__pycache__"}, name):
					below = append(below, filepath.Join(at, name))
				case !entry.IsDir() && wanted(filepath.Join(at, name)):
					paths = append(paths, filepath.Join(at, name))
				}
			}
		}
		level = below
	}
	return paths
}

func marksProject(entry os.DirEntry) bool {
	return entry.Name() == ".git" || entry.Name() == "fruxon.lock"
}

// isHTTPTool is true of a file for `tools create`, which people may have named in the same way.
func isHTTPTool(path string) bool {
	source, err := parse(path)
	if err != nil {
		return false
	}
	members, err := source.Object()
	return err == nil && members.Get("descriptor") != nil
}
