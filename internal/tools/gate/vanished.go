package gate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A loss is a policy that a revision had and the work tree lacks, or a submodule
// that may have held one.
type loss struct {
	path      string // absolute
	renamedTo string // if git finds it so, or it forwards
	forwards  bool   // the file is still there, but now does nothing but extend renamedTo
	unread    error  // why a submodule could not be looked into
}

// vanished returns the losses since the revision, those in its submodules included.
func (r revision) vanished(ctx context.Context) ([]loss, error) {
	listing, err := r.git(ctx, "", "diff", "--raw", "-z", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=untracked",
		"--find-renames=20%", "-l0", "--diff-filter=DMRT", r.commit, "--")
	if err != nil {
		return nil, err
	}
	var lost []loss
	var files []goneFile
	for fields := strings.Split(listing, "\x00"); len(fields) >= 3; fields = fields[2:] {
		// ":OLDMODE NEWMODE OLDID NEWID STATUS", the name, and for a rename the new one.
		head, name := strings.Fields(strings.TrimPrefix(fields[0], ":")), fields[1]
		mode, id, status := head[0], head[2], head[4][0]
		gone := goneFile{loss{path: filepath.Join(r.root, name)}, id}
		if status == 'R' {
			gone.renamedTo, fields = filepath.Join(r.root, fields[2]), fields[1:]
		}
		switch {
		case mode == submoduleMode:
			inside, err := r.vanishedIn(ctx, name, id)
			if err != nil {
				return nil, err
			}
			lost = append(lost, inside...)
		case status != 'M', isTOML(name) && mode != linkMode && !holdsPolicy(gone.path):
			files = append(files, gone)
		case isTOML(name) && mode != linkMode:
			gone.renamedTo, gone.forwards = forwardsTo(gone.path), true
			files = append(files, gone)
		}
	}
	policies, err := r.policiesAmong(ctx, files)
	return append(policies, lost...), err
}

func (r revision) vanishedIn(ctx context.Context, name, commit string) ([]loss, error) {
	sub, err := r.submodule(ctx, name, commit)
	if err != nil {
		return []loss{{path: sub.root, unread: err}}, ctx.Err()
	}
	return sub.vanished(ctx)
}

type goneFile struct {
	loss
	id string
}

// readAtOnce bounds the memory that one answer of git takes, to as many MiB.
const readAtOnce = 16

// policiesAmong returns the files that were policies. One can have any name, so
// each is read, unless it is too large.
func (r revision) policiesAmong(ctx context.Context, files []goneFile) ([]loss, error) {
	if len(files) == 0 {
		return nil, nil
	}
	answer, err := r.git(ctx, ids(files), "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}
	var small []goneFile
	for i, line := range strings.Split(strings.TrimSpace(answer), "\n") {
		size, err := strconv.Atoi(line)
		if err != nil {
			return nil, gitError{fmt.Sprintf("this clone lacks the content of %s at commit %.12s: run `git fetch --refetch`", files[i].path, r.commit)}
		}
		if size <= policy.MaxFileSize {
			small = append(small, files[i])
		}
	}
	var policies []loss
	for batch := range slices.Chunk(small, readAtOnce) {
		rest, err := r.git(ctx, ids(batch), "cat-file", "--batch=%(objectsize)")
		if err != nil {
			return nil, err
		}
		for _, file := range batch {
			head, body, _ := strings.Cut(rest, "\n")
			size, err := strconv.Atoi(head)
			if err != nil || size >= len(body) {
				return nil, errors.New("git gave only a part of " + file.path)
			}
			text, err := textfile.Decode(file.path, []byte(body[:size]))
			if err == nil && isPolicy(file.path, text) || err != nil && isTOML(file.path) {
				policies = append(policies, file.loss)
			}
			rest = body[size+1:]
		}
	}
	return policies, nil
}

func ids(files []goneFile) string {
	var lines strings.Builder
	for _, file := range files {
		lines.WriteString(file.id + "\n")
	}
	return lines.String()
}

func isTOML(name string) bool { return strings.EqualFold(filepath.Ext(name), ".toml") }

func holdsPolicy(path string) bool {
	text, err := textfile.ReadAtMost(path, policy.MaxFileSize)
	return err == nil && isPolicy(path, text)
}

// forwardsTo returns the file that the policy at path extends, if it says nothing else.
func forwardsTo(path string) string {
	text, _ := textfile.ReadAtMost(path, policy.MaxFileSize) // with no text or no keys, it extends nothing
	var keys map[string]any
	_ = toml.Unmarshal([]byte(text), &keys)
	delete(keys, "format")
	delete(keys, "description")
	if target, is := keys["extends"].(string); is && len(keys) == 1 {
		return linked(path, target)
	}
	return ""
}

// isPolicy reports whether text is TOML with a key that marks a policy. A .toml
// file that cannot be parsed may be one, so it counts.
func isPolicy(name, text string) bool {
	var keys map[string]any
	if err := toml.Unmarshal([]byte(text), &keys); err != nil {
		return isTOML(name)
	}
	marks := []string{"extends", policy.AssumeTable, policy.PromiseTable, policy.GateTable, policy.InvariantTable}
	return slices.ContainsFunc(marks, func(key string) bool { return keys[key] != nil })
}
