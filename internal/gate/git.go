package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/textfile"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A revision is one commit of a repository's work tree.
type revision struct {
	root, commit string
}

// AtRevision returns the base that the file at path was, with all that it
// extended, at a revision of its git repository. It follows a renamed file.
func AtRevision(ctx context.Context, rev, path string) (Base, error) {
	r, err := openRevision(ctx, rev, path)
	if err != nil {
		return Base{}, err
	}
	if _, err = r.read(ctx, path); errors.Is(err, fs.ErrNotExist) {
		if path, err = r.formerName(ctx, path); path == "" {
			return Base{Name: rev}, err
		}
	}
	var gitFault error
	base := Base{Name: rev + ":" + filepath.ToSlash(path)}
	base.Policy, base.Fault = policy.LoadWith(func(path string) (string, error) {
		text, err := r.read(ctx, path)
		if _, failed := errors.AsType[gitError](err); failed {
			gitFault = err
		}
		return text, err
	}, asFile(path))
	return base, gitFault
}

// asFile keeps a path from being taken for the name of a built-in policy.
func asFile(path string) string {
	if filepath.Base(path) == path && filepath.Ext(path) != ".toml" {
		return "./" + path
	}
	return path
}

func openRevision(ctx context.Context, rev, path string) (revision, error) {
	r := revision{root: rootOf(absolute(path))}
	if real, err := filepath.EvalSymlinks(absolute(path)); r.root == "" && err == nil && rootOf(real) != "" {
		return r, fmt.Errorf("%s leads into a git repository through a link: name it as %s", path, real)
	}
	if r.root == "" {
		return r, fmt.Errorf("%s is in no git repository: give the earlier policy as a file, as in `gate BASE %[1]s`", path)
	}
	shallow, err := r.git(ctx, "", "rev-parse", "--is-shallow-repository")
	if err != nil {
		return r, err
	}
	// In two steps, since a suffix would become part of a revision such as :/text.
	object, err := r.git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", rev)
	if object = strings.TrimSpace(object); err == nil && !strings.HasPrefix(object, "^") {
		if r.commit, err = r.git(ctx, "", "rev-parse", "--verify", "--quiet", object+"^{commit}"); err == nil {
			r.commit = strings.TrimSpace(r.commit)
			return r, nil
		}
	}
	return r, r.unknown(ctx, rev, strings.TrimSpace(shallow) == "true")
}

func (r revision) unknown(ctx context.Context, rev string, shallow bool) error {
	if ctx.Err() != nil {
		return gitError{"git was interrupted"}
	}
	if _, err := r.git(ctx, "", "rev-parse", "--verify", "--quiet", "refs/remotes/origin/"+rev); err == nil {
		return fmt.Errorf("unknown revision %q; did you mean --base origin/%[1]s?", rev)
	}
	if shallow {
		return fmt.Errorf("revision %q is not in this shallow clone. Fetch the history: "+
			"`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "+
			"or set fetch-depth: 0 on actions/checkout, or GIT_DEPTH: 0 in GitLab CI", rev)
	}
	return fmt.Errorf("unknown revision %q in %s: give one commit, branch or tag (`git branch --all` lists the branches), and `git fetch` it first if it is on a remote", rev, r.root)
}

// absolute resolves links only in the working folder. Those in path are part of
// the change, and may have led elsewhere at the revision.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	dir, _ := os.Getwd() // without one, the file could not have been read
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	return filepath.Join(dir, path)
}

// rootOf returns the top of the work tree that holds an absolute path, or "".
func rootOf(path string) string {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// within returns path as git names it, or false if it lies outside the work tree.
func (r revision) within(path string) (string, bool) {
	name, err := filepath.Rel(r.root, absolute(path))
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// read returns a file's text at the revision. A file outside the repository has
// no history, and no change to the repository can touch it: it is read as it is.
func (r revision) read(ctx context.Context, path string) (string, error) {
	name, inside := r.within(path)
	if !inside {
		return textfile.ReadAtMost(path, policy.MaxFileSize)
	}
	if strings.ContainsAny(name, "\r\n") {
		return "", gitError{fmt.Sprintf("git cannot be asked for %q: take the line break out of its name", name)}
	}
	answer, err := r.git(ctx, r.commit+":"+name+"\n", "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	switch kind, content, _ := strings.Cut(answer, "\n"); {
	case err != nil:
		return "", err
	case kind == "blob":
		return textfile.Decode(path, []byte(strings.TrimSuffix(content, "\n")))
	case strings.HasSuffix(kind, " missing"):
		return r.readMissing(ctx, path, name)
	}
	return "", fmt.Errorf("%s was a folder, or a link that led to no file of the repository", path)
}

// readMissing tells a file that was not there from one in a submodule, and from
// one that this clone lacks.
func (r revision) readMissing(ctx context.Context, path, name string) (string, error) {
	for part := name; part != "."; part = filepath.ToSlash(filepath.Dir(part)) {
		listing, err := r.git(ctx, "", "ls-tree", r.commit, "--", part)
		switch fields := strings.Fields(listing); {
		case err != nil:
			return "", err
		case len(fields) < 3:
			continue
		case part == name:
			return "", gitError{fmt.Sprintf("this clone lacks the content of %s at commit %.12s: run `git fetch --refetch`", name, r.commit)}
		case fields[1] == "commit":
			sub := revision{filepath.Join(r.root, part), fields[2]}
			if _, err := sub.git(ctx, "", "cat-file", "-e", sub.commit); err != nil {
				return "", gitError{fmt.Sprintf("submodule %s lacks its earlier commit %.12s: run `git -C %[1]s fetch origin %[2]s`", part, sub.commit)}
			}
			return sub.read(ctx, path)
		}
		break
	}
	return "", fs.ErrNotExist
}

// formerName returns the path from which git finds the file renamed, or "".
func (r revision) formerName(ctx context.Context, path string) (string, error) {
	name, _ := r.within(path)
	listing, err := r.git(ctx, "", "diff", "--no-ext-diff", "--find-renames=20%", "-l0", "--diff-filter=R", "--name-status", "-z", r.commit, "--")
	for fields := strings.Split(listing, "\x00"); len(fields) >= 3; fields = fields[3:] {
		if fields[2] == name {
			return filepath.Rel(absolute("."), filepath.Join(r.root, fields[1]))
		}
	}
	return "", err
}

// A gitError is a fault of git or of the clone, as opposed to one in a policy.
type gitError struct{ message string }

func (e gitError) Error() string { return e.message }

func (r revision) git(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-C", r.root}, args...)...)
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", gitError{"--base needs git: install it, or give the earlier policy as a file, as in `gate BASE CANDIDATE`"}
	case err != nil:
		return "", gitError{strings.TrimSpace(fmt.Sprintf("git %s failed (%v): %s", args[0], err, &complaint))}
	}
	return string(out), nil
}
