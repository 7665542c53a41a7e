package agentfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
)

const promptUnreadable = "prompt_file_unreadable"

var promptKeys = []string{"systemPrompt", "userPrompt"}

// ProjectOf is the git checkout that holds a file or, outside one, the file's folder.
func ProjectOf(path string) string {
	own, _ := filepath.Abs(filepath.Dir(path)) // With no working folder, reading fails later.
	return ProjectAround(own)
}

// ProjectAround is the git checkout that holds a folder, given by its absolute path, or else that folder.
func ProjectAround(own string) string {
	home, _ := os.UserHomeDir()
	for folder := own; folder != home && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil { //nolint:forbidigo // It only finds the project; openPrompt confines the reading.
			return folder
		}
	}
	return own
}

func (f *File) inlinePrompts(body jsontext.Object) jsontext.Object {
	var definition jsontext.Object
	if json.Unmarshal(body.Get("definition"), &definition) != nil {
		return body
	}
	for _, key := range promptKeys {
		var prompt struct {
			File     *string         `json:"file"`
			Template json.RawMessage `json:"template"`
		}
		at := "/definition/" + key + "/file"
		if err := json.Unmarshal(definition.Get(key), &prompt); prompt.File == nil {
			continue
		} else if err != nil || prompt.Template != nil {
			f.faults.Fail(promptUnreadable, at, "A prompt has either a template or a file, which is a path.", "Keep one of the two.")
			continue
		}
		text, err := f.readPrompt(*prompt.File)
		if refused := new(fs.PathError); errors.As(err, &refused) {
			err = refused.Err
		}
		if err != nil {
			f.faults.Fail(promptUnreadable, at, fmt.Sprintf("Cannot read the prompt %s: %s.", *prompt.File, strings.TrimSuffix(err.Error(), ".")),
				hintOr(err, fmt.Sprintf("Give a path from the agent file's folder, to a text file of at most 16 MiB inside %s.", f.project)))
		}
		f.prompts[key] = *prompt.File
		definition = definition.With(key, jsontext.Of(api.Prompt{Template: text}))
	}
	return body.With("definition", jsontext.Of(definition))
}

func (f *File) promptPath(written string) string {
	path := filepath.FromSlash(strings.ReplaceAll(written, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Name), path)
}

// openPrompt confines a path to the project, through links too: a file that
// travels must not be able to send a key from this machine to a model.
func (f *File) openPrompt(path string) (root *os.Root, inside string, err error) {
	if f.project == "" {
		f.project = ProjectOf(f.Name)
	}
	if path, err = filepath.Abs(f.promptPath(path)); err != nil {
		return nil, "", err
	}
	if inside, err = filepath.Rel(f.project, path); err != nil || !filepath.IsLocal(inside) {
		return nil, "", fmt.Errorf("it is outside the project folder")
	}
	// The project may be wider than the folder that this process is confined to.
	if _, err := userfile.Stat(path); err != nil {
		return nil, "", err
	}
	root, err = os.OpenRoot(f.project)
	return root, inside, err
}

func (f *File) readPrompt(path string) (string, error) {
	root, inside, err := f.openPrompt(path)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(inside); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("it is not a plain file")
	}
	file, err := root.Open(inside)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := document.ReadAll(path, file)
	if err != nil {
		return "", err
	}
	text, err := document.Text(path, data)
	if err == nil && strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("it is empty")
	}
	// A checkout on Windows must not deploy a new revision.
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

// hintOr keeps the hint of a file that was found, and is wrongly encoded. Any other fault may be the path's.
func hintOr(err error, aboutPath string) string {
	if exitcode.HasReason(err, "file_encoding") {
		return exitcode.From(err).Hint
	}
	return aboutPath
}

// ReadBeside reads a file by its path from a folder, if it is inside that folder's project.
func ReadBeside(folder, path string) (name string, data []byte, err error) {
	from := &File{Name: filepath.Join(folder, "_")}
	text, err := from.readPrompt(path)
	if err != nil {
		cause := strings.TrimSuffix(err.Error(), ".")
		return "", nil, exitcode.New(exitcode.Validation, "file_unreadable", "Cannot read %s: %s.", path, cause).
			WithHint("%s", hintOr(err, fmt.Sprintf("Give a path from %s, to a file inside %s.", folder, from.project)))
	}
	return from.promptPath(path), []byte(text), nil
}
