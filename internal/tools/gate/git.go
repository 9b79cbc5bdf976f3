package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// A revision is one commit of the repository whose work tree is at root, in
// which sources of one kind are looked for.
type revision struct {
	kind         *subject.Kind
	root, commit string
}

// A gitError is a fault of git or of the clone, as opposed to one in a source.
type gitError string

func (e gitError) Error() string { return string(e) }

// pipeDelay is how long a program that git started may hold its output open.
const pipeDelay = 200 * time.Millisecond

func (r revision) git(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-C", r.root}, args...)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &stderr, pipeDelay
	// A hook has these set, and they would send a question for a submodule to its parent.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", gitError("--base needs git: install it, or give the earlier " + r.kind.Noun + " as a file, as in `gate BASE CANDIDATE`")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", gitError(strings.TrimSpace(fmt.Sprintf("git %s failed (%v): %s", args[0], err, &stderr)))
	}
	return string(out), nil
}

// resolve returns the commit that rev names in the repository at root. As in git,
// A...B is the merge base of the two, and a side that is left out is HEAD.
func resolve(ctx context.Context, kind *subject.Kind, root, rev string) (revision, error) {
	r := revision{kind: kind, root: root}
	answer, err := r.git(ctx, "", "rev-parse", "--is-shallow-repository")
	if err != nil {
		return r, err
	}
	shallow := strings.TrimSpace(answer) == "true"
	left, right, merged := strings.Cut(rev, "...")
	if !merged || strings.HasPrefix(rev, ":/") { // the second searches the commits' messages
		r.commit, err = r.commitOf(ctx, rev, "", shallow)
		return r, err
	}
	left, right = cmp.Or(left, "HEAD"), cmp.Or(right, "HEAD")
	first, err := r.commitOf(ctx, left, "...", shallow)
	if err != nil {
		return r, err
	}
	second, err := r.commitOf(ctx, right, "", shallow)
	if err != nil {
		return r, err
	}
	answer, _ = r.git(ctx, "", "merge-base", "--all", first, second) // it fails if there is none
	switch bases := strings.Fields(answer); {
	case len(bases) == 1:
		r.commit = bases[0]
		return r, nil
	case len(bases) > 1:
		return r, fmt.Errorf("%s and %s have %d merge bases, so %q names no one commit: merge %[1]s into %[2]s first", left, right, len(bases), rev)
	case shallow:
		return r, fmt.Errorf("the merge base of %s and %s is not in this shallow clone. %s", left, right, fetchAdvice)
	}
	return r, fmt.Errorf("%s and %s have no commit in common: give the earlier commit itself", left, right)
}

const fetchAdvice = "Fetch the history: `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, " +
	"or set fetch-depth: 0 on actions/checkout, or GIT_DEPTH: 0 in GitLab CI"

// commitOf returns the id of one commit. suffix is what followed rev as it was given.
func (r revision) commitOf(ctx context.Context, rev, suffix string, shallow bool) (string, error) {
	// In two steps, since a suffix would become part of a revision such as :/text.
	object, err := r.git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", rev)
	object = strings.TrimSpace(object)
	if err == nil && !strings.HasPrefix(object, "^") {
		commit, err := r.git(ctx, "", "rev-parse", "--verify", "--quiet", object+"^{commit}")
		if err == nil {
			return strings.TrimSpace(commit), nil
		}
	}
	_, err = r.git(ctx, "", "rev-parse", "--verify", "--quiet", "refs/remotes/origin/"+rev)
	switch {
	case err == nil:
		return "", fmt.Errorf("unknown revision %q; did you mean --base origin/%[1]s%s?", rev, suffix)
	case strings.HasSuffix(rev, ".."):
		return "", fmt.Errorf("%q is a range of commits; did you mean --base %[1]s. with three dots, for the merge base?", rev)
	case shallow:
		return "", fmt.Errorf("revision %q is not in this shallow clone. %s", rev, fetchAdvice)
	}
	return "", fmt.Errorf("unknown revision %q in %s: give one commit, branch or tag (`git branch --all` lists the branches), and `git fetch` it first if it is on a remote", rev, r.root)
}

// ahead reports whether the revision is known to have commits that HEAD lacks.
func (r revision) ahead(ctx context.Context) bool {
	commits, _ := r.git(ctx, "", "rev-list", "--max-count=1", r.commit, "^HEAD", "--") // it is only for a hint
	return commits != ""
}

// submodule returns the revision of the submodule at a name of this one's.
func (r revision) submodule(ctx context.Context, name, commit string) (revision, error) {
	sub := revision{r.kind, filepath.Join(r.root, name), commit}
	if !hasRepository(sub.root) {
		return sub, fmt.Errorf("submodule %s is not checked out, so what it held is unknown", name)
	}
	if _, err := sub.git(ctx, "", "cat-file", "-e", commit); err != nil {
		return sub, gitError(fmt.Sprintf("submodule %s lacks its earlier commit %.12s: run `git -C %s fetch origin %[2]s`", name, commit, escape.ShellWord(sub.root)))
	}
	return sub, nil
}
