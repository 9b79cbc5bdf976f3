package lang

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

const (
	// MaxExtends is the most files in one chain of extends.
	MaxExtends = 32
	// MaxFileSize is the largest policy file, in bytes.
	MaxFileSize = 1 << 20
)

// A Source is the text of one policy file.
type Source struct {
	Name    string
	Builtin bool
	Text    string
}

// A Chain is a file with all that it extends.
type Chain struct {
	Description string
	Sources     []Source // the file, then each that it extends
	Entries     []Entry  // merged
	Dialect     Dialect  // of a policy

	// A machine's chain goes on after a mistake, so that one run finds the others.
	mistakes []error
	replaced []Entry // by a file that extends theirs
}

// An Opener finds the source that name refers to in the file from, which is nil
// for the first.
type Opener func(name string, from *Source) (Source, error)

// Files returns an opener of built-in policies and of files, whose text, with LF line
// ends, comes from read. For a file that does not exist, read returns an [fs.ErrNotExist].
func (v *Vocabulary) Files(read func(path string) (string, error)) Opener {
	return files(v.Builtins, read)
}

func files(allBuiltins func() []Builtin, read func(path string) (string, error)) Opener {
	return func(name string, from *Source) (Source, error) {
		builtins := allBuiltins()
		if i := slices.IndexFunc(builtins, func(b Builtin) bool { return b.Name == name }); i >= 0 {
			return builtins[i].Source, nil
		}
		path := name
		if from != nil {
			path = Beside(from.Name, name)
		}
		text, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = notFound{path, name, builtins}
		}
		return Source{Name: filepath.ToSlash(path), Text: text}, err
	}
}

// Beside returns the path of the file that another extends. It takes slashes of either kind,
// so that a file means the same on every system.
func Beside(file, extends string) string {
	path := filepath.FromSlash(strings.ReplaceAll(extends, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// Stored returns an opener that gives the [Chain.Sources] of an earlier load in turn.
func Stored(sources []Source) Opener {
	return func(name string, _ *Source) (Source, error) {
		if len(sources) == 0 {
			return Source{}, fmt.Errorf("the text of policy %q is missing", name)
		}
		next := sources[0]
		sources = sources[1:]
		return next, nil
	}
}

func (v *Vocabulary) defaultPolicy() Builtin { return v.Builtins()[0] }

// Load parses the named file and each that it extends.
func (v *Vocabulary) Load(name string, open Opener) (Chain, error) {
	chain, err := loader{
		noun: "policy", open: open, extend: v.extend,
		nameAParent: fmt.Sprintf("name a built-in policy, such as %q, or a path", v.defaultPolicy().Name),
		endACycle:   fmt.Sprintf("make one of them extend %q", v.defaultPolicy().Name),
		parse: func(src Source) (Chain, *Text, error) {
			f, err := v.parse(src)
			return f.chain(), f.extends, err
		},
	}.first(name)
	return chain, cmp.Or(err, errors.Join(chain.mistakes...))
}

// A loader follows a chain of extends.
type loader struct {
	noun                   string
	nameAParent, endACycle string // advice
	open                   Opener
	// parse returns one file as a chain with no sources, and what it extends, if anything.
	parse  func(Source) (Chain, *Text, error)
	extend func(base, c Chain) Chain
}

func (l loader) first(name string) (Chain, error) {
	src, err := l.open(name, nil)
	if err != nil {
		return Chain{}, err
	}
	return l.load([]Source{src})
}

// load parses the last of sources, which the others extend, and then its own parents.
func (l loader) load(sources []Source) (Chain, error) {
	src := sources[len(sources)-1]
	if len(src.Text) > MaxFileSize {
		return Chain{}, fmt.Errorf("%s: a %s file may be up to 1 MiB, and this one has %d bytes: check that it is the right file", src.Name, l.noun, len(src.Text))
	}
	c, extends, err := l.parse(src)
	if c.Sources = sources; err != nil || extends == nil {
		return c, err
	}
	parent, err := l.openParent(*extends, sources)
	if err != nil {
		return Chain{}, err
	}
	base, err := l.load(append(sources, parent))
	c.Sources = base.Sources
	return l.extend(base, c), err
}

func (l loader) openParent(extends Text, chain []Source) (Source, error) {
	at := extends.Span()
	if strings.TrimSpace(extends.String()) == "" {
		return Source{}, tomldoc.ErrorAt(at, "extends is empty: %s", l.nameAParent)
	}
	src, err := l.open(extends.String(), &chain[len(chain)-1])
	if err != nil {
		return src, tomldoc.ErrorAt(at, "cannot extend %q: %v", extends, err)
	}
	same := func(s Source) bool {
		return s.Builtin == src.Builtin && filepath.Clean(s.Name) == filepath.Clean(src.Name)
	}
	if i := slices.IndexFunc(chain, same); i >= 0 {
		cycle := mapped(chain[i:], func(s Source) string { return s.Name })
		return src, tomldoc.ErrorAt(at, "extends goes round in a cycle: %s -> %s; %s", strings.Join(cycle, " -> "), src.Name, l.endACycle)
	}
	if len(chain) == MaxExtends {
		return src, tomldoc.ErrorAt(at, "extends goes more than %d files deep: merge some of them", MaxExtends)
	}
	return src, nil
}

// notFound is the error for a name that is neither a file nor a built-in policy.
type notFound struct {
	path, name string
	builtins   []Builtin
}

func (e notFound) Unwrap() error { return fs.ErrNotExist }

func (e notFound) Error() string {
	known := mapped(e.builtins, func(b Builtin) string { return b.Name })
	neighbours, _ := os.ReadDir(filepath.Dir(e.path)) // only for a better hint
	for _, n := range neighbours {
		if filepath.Ext(n.Name()) == ".toml" {
			known = append(known, strings.TrimSuffix(e.name, filepath.Base(e.name))+n.Name())
		}
	}
	if e.builtins == nil {
		return fmt.Sprintf("there is no file %q; %s", filepath.ToSlash(e.path), suggest.HintOr(e.name, known, "check the path"))
	}
	return fmt.Sprintf("%q is neither a file nor a built-in policy; %s", filepath.ToSlash(e.path), suggest.HintOr(e.name, known, "check the path, or see `modelcheck list policies`"))
}
