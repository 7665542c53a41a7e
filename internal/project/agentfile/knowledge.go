package agentfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/passages"
	"fruxon/internal/base/userfile"
)

const (
	knowledgeUnreadable = "knowledge_unreadable"
	versionKey          = "knowledgeVersion"
	maxDocumentBytes    = 32 << 20
	maxDocuments        = 100_000
)

// Knowledge is the files that definition.knowledge names.
type Knowledge struct {
	Version string
	Files   []api.KnowledgeFile // In the order of their names.
	Skipped []api.NewDocument   // Those that were not read, each with its Problem.
	// Elsewhere says that the file only names a version, as an export does that has no documents beside it.
	Elsewhere bool

	paths map[string]string // By name.
}

// Read returns a file's content, which Files has the digest of.
func (k *Knowledge) Read(name string) ([]byte, error) {
	file, err := userfile.Open(k.paths[name])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxDocumentBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxDocumentBytes>>20)
	}
	data := make([]byte, info.Size())
	if _, err := file.ReadAt(data, 0); err != nil {
		return nil, err
	}
	isText := !strings.EqualFold(filepath.Ext(name), ".pdf") && bytes.IndexByte(data, 0) < 0 && utf8.Valid(data)
	if isText && bytes.IndexByte(data, '\r') >= 0 {
		// A checkout on Windows must not deploy a new revision.
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data, nil
}

// readKnowledge puts the digest of the documents in the body, so that to change one is to change the body.
func (f *File) readKnowledge(body jsontext.Object) jsontext.Object {
	var definition jsontext.Object
	var stated api.Documents
	if json.Unmarshal(body.Get("definition"), &definition) != nil || definition.Get("knowledge") == nil {
		return body
	}
	if json.Unmarshal(body.Get("definition"), &stated) != nil || len(stated.Knowledge) == 0 {
		return body // The lint reports what does not fit.
	}
	if stated.KnowledgeVersion != "" && !f.hasAny(stated.Knowledge) {
		f.Knowledge = &Knowledge{Version: stated.KnowledgeVersion, Elsewhere: true}
		return body
	}
	k := &Knowledge{paths: map[string]string{}}
	for i, path := range stated.Knowledge {
		if err := f.findDocuments(k, path); err != nil {
			f.faults.Fail(knowledgeUnreadable, jsontext.Pointer("/definition/knowledge", i), fmt.Sprintf("Cannot read %q: %s.", path, causeOf(err)),
				fmt.Sprintf("Give a path from the agent file's folder, to a file or folder inside %s.", f.project))
			return body
		}
	}
	k.digest()
	if len(k.Files) == 0 {
		f.faults.Fail(knowledgeUnreadable, "/definition/knowledge", "These paths hold no document that can be read.",
			"Add one, or remove knowledge. The types are "+strings.Join(passages.Types(), " ")+".")
	}
	f.Knowledge = k
	return body.With("definition", jsontext.Of(definition.With(versionKey, jsontext.Of(k.Version))))
}

func causeOf(err error) string {
	if refused, is := errors.AsType[*fs.PathError](err); is {
		err = refused.Err
	}
	return strings.TrimSuffix(err.Error(), ".")
}

func (f *File) hasAny(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return userfile.Exists(f.promptPath(path)) })
}

// statInProject is confined as a prompt is, and for the same reason.
func (f *File) statInProject(path string) (fs.FileInfo, error) {
	root, inside, err := f.openPrompt(path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(inside)
}

// findDocuments adds a file, or all under a folder but what is hidden, node_modules and agent files.
func (f *File) findDocuments(k *Knowledge, written string) error {
	if strings.TrimSpace(written) == "" {
		return errors.New("it is no path")
	}
	info, err := f.statInProject(written)
	if err != nil {
		return err
	}
	start := f.promptPath(written)
	prefix := filepath.Clean(filepath.FromSlash(strings.ReplaceAll(written, `\`, "/")))
	if !info.IsDir() {
		k.add(prefix, start, info.Mode())
		return nil
	}
	folder, err := userfile.Folder(start)
	if err != nil {
		return err
	}
	return fs.WalkDir(folder, ".", func(inside string, entry fs.DirEntry, err error) error {
		if err != nil || inside == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
		name, mode := filepath.Join(prefix, inside), entry.Type()
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || IsAgentFile(inside):
			return nil
		case len(k.paths)+len(k.Skipped) >= maxDocuments:
			return fmt.Errorf("there are more than %d files", maxDocuments)
		case mode&os.ModeSymlink != 0:
			target, err := f.statInProject(name)
			if err != nil {
				k.skip(name, causeOf(err))
				return nil
			}
			mode = target.Mode()
		}
		k.add(name, filepath.Join(start, inside), mode)
		return nil
	})
}

func (k *Knowledge) add(name, path string, mode fs.FileMode) {
	switch {
	case !mode.IsRegular():
		k.skip(name, "it is not a plain file")
	case !utf8.ValidString(name):
		k.skip(name, "its name is not UTF-8")
	case !passages.Supported(name):
		k.skip(name, passages.Problem(name, passages.Unsupported(name)))
	default:
		k.paths[norm.NFC.String(filepath.ToSlash(name))] = path // macOS may spell an accent in two characters.
	}
}

func (k *Knowledge) skip(name, problem string) {
	k.Skipped = append(k.Skipped, api.NewDocument{KnowledgeFile: api.KnowledgeFile{Name: filepath.ToSlash(name)}, Problem: problem})
}

func (k *Knowledge) digest() {
	names := slices.Sorted(maps.Keys(k.paths))
	digests, faults := make([]string, len(names)), make([]error, len(names))
	var readers sync.WaitGroup
	count := min(runtime.NumCPU(), 4) // Each holds a whole file.
	for first := range count {
		readers.Go(func() {
			for i := first; i < len(names); i += count {
				data, err := k.Read(names[i])
				digests[i], faults[i] = api.Digest(data), err
			}
		})
	}
	readers.Wait()
	for i, name := range names {
		if faults[i] != nil {
			k.skip(name, causeOf(faults[i]))
		} else {
			k.Files = append(k.Files, api.KnowledgeFile{Name: name, Digest: digests[i]})
		}
	}
	k.Version = api.KnowledgeVersion(k.Files)
}

// WithoutVersion is a body as it is written in a file that has its documents beside it.
func WithoutVersion(body json.RawMessage) json.RawMessage {
	var keys, definition jsontext.Object
	if json.Unmarshal(body, &keys) != nil || json.Unmarshal(keys.Get("definition"), &definition) != nil || definition.Get(versionKey) == nil {
		return body
	}
	return jsontext.Of(keys.With("definition", jsontext.Of(definition.Without(versionKey))))
}

// forFile keeps a body's version only where the file would have no documents to take it from.
func forFile(path string, body json.RawMessage) json.RawMessage {
	parsed, _ := api.ParseBody(body) // What does not parse is written as it is.
	if (&File{Name: path}).hasAny(parsed.Definition.Knowledge) {
		return WithoutVersion(body)
	}
	return body
}
