package eval

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

const linkMode = "120000"

// commits copies files out of git into scratch folders. The checkout is not touched, and no filter or hook runs.
type commits struct{ folders []string }

func (c *commits) remove() {
	for _, folder := range c.folders {
		_ = os.RemoveAll(folder) // It is among the system's temporary files.
	}
}

// blob is a file of a commit.
type blob struct{ mode, id, path string }

// commit is the files of one, of which some have been copied to root.
type commit struct {
	repository string
	uncopied   []blob
	root       *os.Root
}

func gitCommand(ctx context.Context, folder string, words ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", words...)
	command.Dir, command.Env = folder, append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	return command
}

func git(ctx context.Context, folder string, words ...string) (string, error) {
	output, err := gitCommand(ctx, folder, words...).Output()
	if failed, is := errors.AsType[*exec.ExitError](err); is {
		err = errors.New(strings.TrimSpace(string(failed.Stderr)))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// agentFile reads an agent's file as it was at a ref, in the repository that holds folder.
func (c *commits) agentFile(ctx context.Context, folder, ref, agent string) (*agentfile.File, error) {
	inside, err := git(ctx, folder, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, exitcode.New(exitcode.Validation, "no_repository", "git cannot read a repository at %s: %w.", folder, err).
			WithHint("git:REF needs git, and scenarios that are in a checkout.")
	}
	id, err := git(ctx, folder, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil || strings.HasPrefix(id, "^") {
		return nil, exitcode.New(exitcode.NotFound, "no_such_ref", "The repository has no commit %q.", ref).
			WithHint("Name a branch, tag or commit. A shallow clone, as in CI, must fetch it first.")
	}
	scratch, err := os.MkdirTemp("", "fruxon-eval-")
	if err != nil {
		return nil, err
	}
	c.folders = append(c.folders, scratch)
	at := &commit{repository: folder}
	if at.root, err = os.OpenRoot(scratch); err != nil {
		return nil, err
	}
	defer at.root.Close()
	if err := at.list(ctx, id); err != nil {
		return nil, err
	}
	name, err := at.find(ctx, ref, agent, inside)
	if err != nil {
		return nil, err
	}
	if err := at.copy(ctx, namedBy(scratch, name)); err != nil {
		return nil, err
	}
	file, err := agentfile.Load(filepath.Join(scratch, name), scratch)
	if err == nil && file.Storable() != nil {
		failure := exitcode.From(file.Storable())
		failure.Message = strings.ReplaceAll(failure.Message, scratch+string(filepath.Separator), ref+":")
		return nil, failure.WithHint("Name a commit that holds the agent file with all that it names.")
	}
	return file, err
}

func (c *commit) list(ctx context.Context, id string) error {
	listed, err := git(ctx, c.repository, "ls-tree", "-r", "-z", "--full-tree", id)
	for line := range strings.SplitSeq(listed, "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 3 && fields[1] == "blob" {
			c.uncopied = append(c.uncopied, blob{mode: fields[0], id: fields[2], path: name})
		}
	}
	return err
}

// find returns the path of the agent's file. Of several, it takes the one nearest to the folder inside.
func (c *commit) find(ctx context.Context, ref, agent, inside string) (string, error) {
	var names, matches, unread []string
	for _, file := range c.uncopied {
		if agentfile.IsAgentFile(file.path) {
			names = append(names, file.path)
		}
	}
	if err := c.copy(ctx, names); err != nil {
		return "", err
	}
	for _, name := range names {
		if file, err := agentfile.Load(filepath.Join(c.root.Name(), name), c.root.Name()); err != nil {
			unread = append(unread, name)
		} else if file.ID == agent {
			matches = append(matches, name)
		}
	}
	for folder := path.Clean(inside); ; folder = path.Dir(folder) {
		near := slices.DeleteFunc(slices.Clone(matches), func(name string) bool { return !holds(folder, name) })
		switch {
		case len(near) == 1:
			return near[0], nil
		case len(near) > 1:
			return "", exitcode.New(exitcode.Validation, "ambiguous_agent_file",
				"At %s, %s and %s both have the id %s.", ref, near[0], near[1], agent).
				WithHint("Check that commit out with git worktree add, and name the file.")
		case folder == "." && unread != nil:
			return "", exitcode.New(exitcode.NotFound, "no_agent_file",
				"At %s, no agent file has the id %s, and %s cannot be read.", ref, agent, unread[0]).
				WithHint("Name another commit.")
		case folder == ".":
			return "", exitcode.New(exitcode.NotFound, "no_agent_file", "At %s, no agent file has the id %s.", ref, agent).
				WithHint("Name a commit that has it, as NAME.agent.yaml.")
		}
	}
}

// holds reports whether a path is a folder, or is under it.
func holds(folder, name string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// namedBy lists the prompts and documents of an agent file, by their paths in the commit.
func namedBy(scratch, name string) (paths []string) {
	type prompt struct{ File string }
	var keys struct {
		Definition struct {
			SystemPrompt, UserPrompt prompt
			Knowledge                []string
		}
	}
	// Loading the file reports whatever does not fit.
	if source, err := document.Load(filepath.Join(scratch, name)); err == nil {
		_ = json.Unmarshal(source.JSON, &keys)
	}
	for _, written := range append(keys.Definition.Knowledge, keys.Definition.SystemPrompt.File, keys.Definition.UserPrompt.File) {
		if written != "" {
			paths = append(paths, path.Join(path.Dir(name), strings.ReplaceAll(written, `\`, "/")))
		}
	}
	return paths
}

// copy writes out all that is at or under the paths, and what their links lead to.
func (c *commit) copy(ctx context.Context, paths []string) error {
	var wanted []blob
	c.uncopied = slices.DeleteFunc(c.uncopied, func(file blob) bool {
		needed := slices.ContainsFunc(paths, func(at string) bool { return holds(at, file.path) || holds(file.path, at) })
		if needed {
			wanted = append(wanted, file)
		}
		return needed
	})
	if wanted == nil {
		return nil
	}
	var ids bytes.Buffer
	for _, file := range wanted {
		ids.WriteString(file.id + "\n")
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	command := gitCommand(reading, c.repository, "cat-file", "--batch")
	command.Stdin = &ids
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	targets, err := c.write(bufio.NewReader(output), wanted)
	stop()
	_ = command.Wait() // Had it failed, its output would have been short.
	if err != nil {
		return exitcode.New(exitcode.Validation, "commit_unreadable", "Cannot read the commit's files: %w.", err).
			WithHint("Fetch the whole commit.")
	}
	return c.copy(ctx, targets)
}

// write reads the answers of git cat-file --batch, and returns where the links among them lead.
func (c *commit) write(batch *bufio.Reader, files []blob) (targets []string, err error) {
	for _, file := range files {
		var id string
		var size int64
		if _, err := fmt.Fscanf(batch, "%s blob %d\n", &id, &size); err != nil {
			return nil, fmt.Errorf("%s: %w", file.path, err)
		}
		if err := c.root.MkdirAll(path.Dir(file.path), 0o700); err != nil {
			return nil, err
		}
		if file.mode == linkMode {
			var target strings.Builder
			if _, err = io.CopyN(&target, batch, size); err == nil {
				targets = append(targets, path.Join(path.Dir(file.path), target.String()))
				err = c.root.Symlink(target.String(), file.path)
			}
		} else {
			err = c.writeFile(file.path, batch, size)
		}
		if err != nil {
			return nil, err
		}
		if _, err := batch.Discard(1); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func (c *commit) writeFile(name string, content io.Reader, size int64) error {
	file, err := c.root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return errors.Join(err, file.Close())
}
