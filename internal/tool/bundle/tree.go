package bundle

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/skills"
)

const (
	// mostFiles and mostBytes hold for an archive, and for what is taken from any package.
	mostFiles = 10_000
	mostBytes = 128 << 20
	// mostSearched is how many entries of a folder are looked at.
	mostSearched = 100_000
)

// tree is the regular files of a package, by clean relative path. Whatever
// path a manifest gives is looked up here, so none can lead out.
type tree struct {
	files   map[string]entry
	links   map[string]string // Targets, until resolveLinks.
	skipped []Remark

	takenFiles int
	takenBytes int64
}

type entry struct {
	size       int64
	executable bool
	read       func() ([]byte, error)
}

func newTree() *tree { return &tree{files: map[string]entry{}, links: map[string]string{}} }

func (t *tree) skip(name, reason, message string) {
	t.skipped = append(t.skipped, Remark{Path: name, Reason: reason, Message: message})
}

// admits reports whether a file of this name may be part of a package.
func (t *tree) admits(name string) bool {
	unprintable := func(r rune) bool { return r == '\\' || !unicode.IsGraphic(r) }
	switch base := strings.ToLower(path.Base(name)); {
	case !fs.ValidPath(name) || !filepath.IsLocal(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, unprintable):
		t.skip(skills.OneLine(strings.ToValidUTF8(name, "?")), "unsafe_path", "Its name leads out of the package, or is not plain text.")
	case slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") || base == ".ds_store" || strings.HasPrefix(base, "._"):
	case base == ".env" || base == ".npmrc" || strings.HasPrefix(base, ".env.") && !slices.Contains([]string{".example", ".sample", ".template"}, path.Ext(base)):
		t.skip(name, "private_file", "Such a file often holds secrets.")
	default:
		return true
	}
	return false
}

// resolveLinks makes a copy of each file that a link names within the package. It follows no other link.
func (t *tree) resolveLinks() {
	copies := map[string]entry{}
	for _, name := range slices.Sorted(maps.Keys(t.links)) {
		target := t.links[name]
		if file, found := t.files[path.Join(path.Dir(name), target)]; found && !path.IsAbs(target) {
			copies[name] = file
		} else {
			t.skip(name, "symlink", "It is a link to something other than a file of the package.")
		}
	}
	maps.Copy(t.files, copies)
}

// readArchive reads a tar stream, less the first steps of each path.
func readArchive(from io.Reader, strip int) (*tree, error) {
	t, archive := newTree(), tar.NewReader(from)
	var total int64
	for count := 0; ; count++ {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			t.resolveLinks()
			return t, nil
		} else if err != nil {
			return nil, damagedArchive(err)
		}
		if total += min(header.Size, mostBytes+1); total > mostBytes || len(t.files)+len(t.links) >= mostFiles || count > mostSearched {
			return nil, tooLarge()
		}
		name := strings.TrimPrefix(header.Name, "./")
		if steps := strings.SplitN(name, "/", strip+1); steps[0] != "" && steps[0] != ".." {
			name = steps[len(steps)-1]
		}
		switch kind := header.Typeflag; {
		case kind == tar.TypeDir || kind == tar.TypeXGlobalHeader || !t.admits(name):
		case kind == tar.TypeSymlink:
			t.links[name] = header.Linkname
		case kind != tar.TypeReg:
			t.skip(name, "not_a_file", "It is not a regular file.")
		default:
			data := make([]byte, header.Size)
			if _, err := io.ReadFull(archive, data); err != nil {
				return nil, damagedArchive(err)
			}
			t.files[name] = entry{header.Size, header.Mode&0o100 != 0, func() ([]byte, error) { return data, nil }}
		}
	}
}

// readFolder lists a folder, less what is installed in it and our own state. Files are read when they are taken.
func readFolder(ctx context.Context, root *os.Root, home string) (*tree, error) {
	t, seen := newTree(), 0
	state, _ := os.Stat(home) // It may not exist yet.
	err := fs.WalkDir(root.FS(), ".", func(name string, found fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = found.Info()
		}
		switch seen++; {
		case ctx.Err() != nil:
			return ctx.Err()
		case seen > mostSearched:
			return tooLarge()
		case err != nil:
			t.skip(skills.OneLine(name), "file_unreadable", "It cannot be read.")
		case name == ".":
		case info.IsDir():
			if slices.Contains([]string{".git", "node_modules", ".venv", "__pycache__", "__MACOSX", ".fruxon"}, info.Name()) || os.SameFile(info, state) {
				return fs.SkipDir
			}
		case !t.admits(name):
		case info.Mode()&fs.ModeSymlink != 0:
			target, _ := root.Readlink(name) // With none, it is skipped as any other that names no file.
			t.links[name] = filepath.ToSlash(target)
		case !info.Mode().IsRegular():
			t.skip(name, "not_a_file", "It is not a regular file.")
		default:
			t.files[name] = entry{info.Size(), info.Mode()&0o100 != 0, func() ([]byte, error) { return root.ReadFile(name) }}
		}
		return nil
	})
	t.resolveLinks()
	return t, err
}

func (t *tree) has(name string) bool {
	_, found := t.files[path.Clean(name)]
	return found
}

// below lists the files under a folder, or the file of that name, in order.
func (t *tree) below(folder string) []string {
	var names []string
	for name := range t.files {
		if within(folder, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func within(folder, name string) bool {
	rest, begins := strings.CutPrefix(name, folder)
	return folder == "." || begins && (rest == "" || rest[0] == '/')
}

// read returns a file, and counts it against the limits.
func (t *tree) read(name string) ([]byte, error) {
	if t.takenFiles, t.takenBytes = t.takenFiles+1, t.takenBytes+t.files[name].size; t.takenFiles > mostFiles || t.takenBytes > mostBytes {
		return nil, tooLarge()
	}
	data, err := t.files[name].read()
	if err != nil {
		return nil, exitcode.New(exitcode.Validation, "file_unreadable", "Cannot read %s: %w.", name, err).WithHint("Check its permissions.")
	}
	t.files[name] = entry{0, t.files[name].executable, func() ([]byte, error) { t.takenFiles--; return data, nil }} // It counts once.
	return data, nil
}

// take returns the files under a folder, by their paths from it.
func (t *tree) take(folder string) (skills.Files, error) {
	files := skills.Files{}
	for _, name := range t.below(folder) {
		data, err := t.read(name)
		if err != nil {
			return nil, err
		}
		files[strings.TrimPrefix(name, folder+"/")] = skills.File{Data: data, Executable: t.files[name].executable}
	}
	return files, nil
}

func tooLarge() error {
	return exitcode.New(exitcode.Validation, "package_too_large", "The package is over the limit of %d files or %d MiB.", mostFiles, mostBytes>>20).
		WithHint("Name the folder or the SKILL.md within it that you want.")
}

func damagedArchive(cause error) error {
	return exitcode.New(exitcode.Server, "resolve_failed", "The package's archive is damaged: %w.", cause).WithHint("Nothing was installed. Try again, or tell its publisher.")
}
