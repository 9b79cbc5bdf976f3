package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/traces"
)

// A Base is what a candidate replaces. With no Source, Fault or Doubts, the
// candidate is new.
type Base struct {
	Name   string
	Source subject.Editable
	Fault  error // why it cannot be loaded
	// Doubts are reasons to think that the candidate replaces another source than
	// this one, or than none.
	Doubts []string
	// Ahead: the base is of a revision with commits that HEAD lacks.
	Ahead bool
}

func (b Base) isNew() bool { return b.Source == nil && b.Fault == nil && b.Doubts == nil }

// AtRevision returns the base that the file at path was, with all that it
// extended, at a revision. It follows a file that git finds renamed.
func AtRevision(ctx context.Context, kind *subject.Kind, rev, path string) (Base, error) {
	root, err := repositoryFor(ctx, kind, path)
	if err != nil {
		return Base{}, err
	}
	r, err := resolve(ctx, kind, root, rev)
	if err != nil {
		return Base{}, err
	}
	// A link that is new is another name for the file behind it.
	for i, spelling := range []string{path, relative(resolved(absolute(path)))} {
		if _, inside := within(root, spelling); !inside {
			continue
		}
		_, err := r.read(ctx, spelling)
		if other, found := errors.AsType[otherSpelling](err); found {
			return Base{Name: rev, Doubts: []string{fmt.Sprintf("%s is not in %s, but %s is, which Windows and macOS take for the same name. Spell it as git does.", path, rev, other.had)}}, nil
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		base, err := r.load(ctx, rev, spelling)
		if i == 0 || err != nil {
			return base, err
		}
		lost, err := r.vanished(ctx) // the link may stand in for one of them
		base.Doubts = r.doubts(rev, lost)
		return base, err
	}
	return r.predecessor(ctx, rev, path)
}

func (r revision) load(ctx context.Context, rev, path string) (Base, error) {
	var gitFault error
	base := Base{Name: rev + ":" + filepath.ToSlash(path), Ahead: r.ahead(ctx)}
	base.Source, base.Fault = r.kind.Load(traces.Origin{Name: r.asFile(path)}, func(path string) (string, error) {
		text, err := r.read(ctx, path)
		if _, failed := errors.AsType[gitError](err); failed {
			gitFault = err
		}
		return text, err
	})
	return base, gitFault
}

// predecessor returns the base of a file that the revision lacks. Git finds a rename
// by likeness, and only between files that it tracks, so any other source that has
// vanished may be the true base.
func (r revision) predecessor(ctx context.Context, rev, path string) (Base, error) {
	lost, err := r.vanished(ctx)
	if err != nil {
		return Base{}, err
	}
	base := Base{Name: rev, Ahead: r.ahead(ctx)}
	if i := slices.IndexFunc(lost, func(l vanishedFile) bool { return l.renamedTo != "" && safefile.Same(l.renamedTo, path) }); i >= 0 {
		base, err = r.load(ctx, rev, relative(lost[i].path))
		if err != nil || base.Source == nil {
			return base, err
		}
		lost = slices.DeleteFunc(lost, func(l vanishedFile) bool {
			moved := filepath.Base(l.renamedTo) == filepath.Base(l.path)
			return moved || slices.ContainsFunc(base.Source.Origin().Sources, func(s traces.Source) bool { return !s.Builtin && absolute(s.Name) == absolute(relative(l.path)) })
		})
	}
	base.Doubts = r.doubts(rev, lost)
	return base, nil
}

func (r revision) doubts(rev string, lost []vanishedFile) (all []string) {
	for _, l := range lost {
		if l.stillSource {
			continue
		}
		doubt := fmt.Sprintf("The %s %s has vanished since %s.", r.kind.Noun, filepath.ToSlash(relative(l.path)), rev)
		if l.unread != nil {
			doubt = fmt.Sprintf("A %s may have vanished since %s: %v.", r.kind.Noun, rev, l.unread)
		}
		all = append(all, doubt)
	}
	return all
}

// asFile keeps a path from being taken for the name of a built-in source.
func (r revision) asFile(path string) string {
	if filepath.Base(path) == path && filepath.Ext(path) != r.kind.Extension {
		return "./" + path
	}
	return path
}
