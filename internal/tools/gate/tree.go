package gate

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// The modes of a git tree's entries, other than files.
const (
	folderMode    = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// An entry is what a name was in a revision of a repository, or of a submodule.
type entry struct {
	in             revision
	mode, id, name string
}

// otherSpelling is the error for a name that the revision has only in a spelling
// which Windows or macOS takes for the same.
type otherSpelling struct{ had string }

func (e otherSpelling) Error() string { return "git has the name as " + e.had }

// read returns a file's text at the revision. A file outside the repository has
// no history, and no change to the repository can touch it: it is read as it is.
func (r revision) read(ctx context.Context, file string) (string, error) {
	name, inside := within(r.root, file)
	if !inside {
		return r.kind.ReadFile(file)
	}
	e, err := r.find(ctx, name, maxLinks)
	if err != nil {
		return "", err
	}
	if e.mode == folderMode {
		return "", fmt.Errorf("%s was a folder", file)
	}
	content, err := e.content(ctx)
	if err != nil {
		return "", err
	}
	return textfile.Decode(file, []byte(content))
}

// find goes down to a name through the folders, submodules and links that the
// revision had, following up to the given number of links.
func (r revision) find(ctx context.Context, name string, links int) (entry, error) {
	at, parts := entry{in: r, mode: folderMode, id: r.commit}, strings.Split(name, "/")
	for i, part := range parts {
		var err error
		at, err = at.child(ctx, part)
		if err != nil {
			return at, err
		}
		if at.mode != linkMode {
			continue
		}
		target, err := at.content(ctx)
		if err != nil {
			return at, err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(r.root, path.Join(parts[:i]...), target)
		}
		next, inside := within(r.root, filepath.Join(target, path.Join(parts[i+1:]...)))
		if !inside || links == 0 {
			return at, fmt.Errorf("%s was a link that led to no file of the repository", at.name)
		}
		return r.find(ctx, next, links-1)
	}
	return at, nil
}

// child returns the entry of a folder that has the given name. A submodule comes
// back as its top folder.
func (e entry) child(ctx context.Context, name string) (entry, error) {
	if e.mode != folderMode {
		return e, fs.ErrNotExist
	}
	listing, err := e.in.git(ctx, "", "ls-tree", "-z", e.id)
	if err != nil {
		return e, err
	}
	missing := fs.ErrNotExist
	for line := range strings.SplitSeq(listing, "\x00") {
		head, own, _ := strings.Cut(line, "\t")
		fields, whole := strings.Fields(head), path.Join(e.name, own)
		switch {
		case len(fields) < 3 || !sameName(own, name):
		case own != name:
			missing = otherSpelling{whole}
		case fields[0] == submoduleMode:
			sub, err := e.in.submodule(ctx, whole, fields[2])
			return entry{in: sub, mode: folderMode, id: sub.commit}, err
		default:
			return entry{e.in, fields[0], fields[2], whole}, nil
		}
	}
	return e, missing
}

// sameName reports whether some file system takes two names for one: they differ
// only in letter case, in how accents are composed, or in final dots and spaces.
func sameName(a, b string) bool {
	plain := func(name string) string { return norm.NFC.String(strings.TrimRight(name, ". ")) }
	return strings.EqualFold(plain(a), plain(b))
}

func (e entry) content(ctx context.Context) (string, error) {
	answer, err := e.in.git(ctx, "", "cat-file", "-s", e.id)
	if err != nil {
		return "", gitError(fmt.Sprintf("this clone lacks the content of %s at commit %.12s: run `git fetch --refetch`", e.name, e.in.commit))
	}
	if size, _ := strconv.Atoi(strings.TrimSpace(answer)); size > e.in.kind.MaxFileSize {
		return "", fmt.Errorf("%s had %d bytes, and a %s file may have up to %s", e.name, size, e.in.kind.Noun, style.Size(int64(e.in.kind.MaxFileSize)))
	}
	return e.in.git(ctx, "", "cat-file", "blob", e.id)
}
