package bundle

import (
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/install"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/source"
)

// plainBytes overrules the repository's own attributes, with which git archive would run filters, or change or drop files.
const plainBytes = "* -filter -text -eol -ident !working-tree-encoding -export-ignore -export-subst\n"

// repository is a bare one of ours. Nothing is ever checked out.
type repository struct {
	folder string
	link   source.Link
}

// git keeps the user's settings, so that their proxy, mirror and credentials apply, but may ask nothing.
func (r repository) git(words ...string) install.Fetcher {
	return install.Fetcher{
		Dir:   r.folder,
		Words: append([]string{"git", "--git-dir=" + r.folder, "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "tar.umask=022"}, words...),
		Env:   []string{"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS=" + os.DevNull, "SSH_ASKPASS_REQUIRE=force", "LC_ALL=C"},
		// Under a hook, these name the user's own repository.
		Unset: []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_SHALLOW_FILE"},
	}
}

func fetchFromGitHub(ctx context.Context, argument, scratch string) (fetched, error) {
	link, err := source.ParseLink(argument)
	if err != nil {
		return fetched{}, err
	}
	r := repository{scratch, link}
	if _, err := r.git("init", "--quiet", "--bare", "--template=", "--object-format=sha1").Run(ctx); err != nil {
		return fetched{}, err
	}
	if err := (skills.Files{"info/attributes": {Data: []byte(plainBytes)}}).Write(scratch); err != nil {
		return fetched{}, err
	}
	commit, steps, err := r.resolve(ctx)
	if err != nil {
		return fetched{}, err
	}
	if _, err := r.git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", link.Remote(), commit).Run(ctx); err != nil {
		return fetched{}, r.explain(err, commit)
	}
	pinned, folder := link, path.Join(steps...)
	if pinned.Steps, pinned.Ref = append([]string{commit}, steps...), ""; link.Kind == source.Repository {
		pinned.Steps, pinned.Ref = nil, commit
	} else if link.Kind == source.OneSkill {
		folder = path.Join(steps[:len(steps)-1]...)
	}
	files, err := r.archive(ctx, commit, folder)
	origin := Origin{Name: link.Owner + "/" + link.Repo, Source: pinned.String(), Commit: commit}
	return fetched{origin, files, link.Kind, path.Base(cmp.Or(folder, link.Repo))}, err
}

func (r repository) archive(ctx context.Context, commit, folder string) (files *tree, err error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var unread error
	archive := r.git("archive", "--format=tar", commit+":"+folder)
	archive.Read = func(from io.Reader) {
		if files, unread = readArchive(from, 0); unread != nil {
			stop()
		}
	}
	if _, err = archive.Run(reading); ctx.Err() == nil && unread != nil {
		return nil, unread
	} else if err != nil && says(err, "not a valid object name", "not a tree object") {
		return nil, exitcode.New(exitcode.NotFound, "no_such_path", "%s/%s has no folder %q at %s.", r.link.Owner, r.link.Repo, folder, commit).WithHint("Check the link. Links and submodules are not followed.")
	}
	return files, err
}

// resolve returns the commit that the link means, and the path within it.
func (r repository) resolve(ctx context.Context) (commit string, steps []string, err error) {
	var refs refs
	link := r.link
	if link.Ref != "" && !isCommit(link.Ref) || link.Steps != nil && !isCommit(link.Steps[0]) || link.Ref == "" && link.Steps == nil {
		listed, err := r.git("ls-remote", link.Remote(), "HEAD", "refs/heads/*", "refs/tags/*").Run(ctx)
		if err != nil {
			return "", nil, r.explain(err, "")
		}
		refs = readRefs(string(listed))
	}
	return refs.locate(link)
}

// refs is a repository's commits, by full ref name.
type refs map[string]string

func readRefs(listed string) refs {
	all := refs{}
	for line := range strings.Lines(listed) {
		// An annotated tag's commit follows the tag itself.
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); isCommit(commit) {
			all[strings.TrimSuffix(name, "^{}")] = commit
		}
	}
	return all
}

func isCommit(text string) bool {
	_, err := hex.DecodeString(text)
	return len(text) == 40 && err == nil
}

// find takes a commit for itself, so that no branch of that name can stand in for it.
func (all refs) find(ref string) string {
	if isCommit(ref) {
		return strings.ToLower(ref)
	}
	return cmp.Or(all[ref], all["refs/heads/"+ref], all["refs/tags/"+ref])
}

// locate takes the longest run of a link's steps that is a ref, as a ref may hold slashes.
func (all refs) locate(link source.Link) (commit string, steps []string, err error) {
	wanted := cmp.Or(link.Ref, "HEAD")
	if link.Steps != nil {
		end := len(link.Steps)
		if isCommit(link.Steps[0]) {
			end = 1
		} else if link.Kind == source.OneSkill {
			end--
		}
		for end > 1 && all.find(path.Join(link.Steps[:end]...)) == "" {
			end--
		}
		if inPath := path.Join(link.Steps[:end]...); link.Ref == "" || all.find(inPath) == "" {
			wanted = inPath
		}
		steps = link.Steps[end:]
	}
	if commit = all.find(wanted); commit != "" {
		return commit, steps, nil
	}
	var names []string
	for name := range all {
		names = append(names, strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/tags/"))
	}
	slices.Sort(names)
	return "", nil, exitcode.New(exitcode.NotFound, "no_such_ref", "%s/%s has no branch or tag %q.", link.Owner, link.Repo, wanted).
		WithHint("%sName a branch, a tag, or a commit by all its 40 digits.", suggest.Sentence(wanted, names))
}

// explain tells what is not there from what failed. GitHub asks for a password where a repository does not exist.
func (r repository) explain(err error, commit string) error {
	name := r.link.Owner + "/" + r.link.Repo
	switch {
	case says(err, "not our ref", "unadvertised object"):
		return exitcode.New(exitcode.NotFound, "no_such_ref", "%s has no commit %s.", name, commit).WithHint("Its history may have been rewritten. Review it again, by its branch.")
	case says(err, "terminal prompts disabled", "repository not found", "' not found", "does not appear to be a git repository", "authentication failed"):
		return exitcode.New(exitcode.NotFound, "no_such_repository", "git found no repository %s that you may read.", name).
			WithHint("Check the link. For a private one, set git up so that it asks nothing for: git ls-remote %s", r.link.Remote())
	}
	return err
}

func says(err error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(err.Error()), phrase) })
}
