package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
)

const (
	// MaxExtends is the most files in one chain of extends.
	MaxExtends = 32
	// MaxFileSize is the largest policy file, in bytes.
	MaxFileSize = 1 << 20
)

// Load reads and compiles a built-in policy or a file. A built-in name wins over
// a file of that name, which ./NAME reaches. Each of assume is a key=value pair
// for [Document.Assuming].
func Load(name string, assume ...string) (*Policy, error) {
	return LoadWith(func(path string) (string, error) { return textfile.ReadAtMost(path, MaxFileSize) }, name, assume...)
}

// LoadWith is [Load] with the files' text, with LF line ends, coming from read.
// For a file that does not exist, read returns an [fs.ErrNotExist].
func LoadWith(read func(path string) (string, error), name string, assume ...string) (*Policy, error) {
	return load(name, assume, func(name string, from *Source) (Source, error) {
		if src, ok := builtin(name); ok {
			return src, nil
		}
		path := name
		if from != nil {
			// Slashes of either kind, so that a policy means the same on every system.
			path = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(from.Name), path)
			}
		}
		text, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = notFound{path, name}
		}
		return Source{Name: filepath.ToSlash(path), Text: text}, err
	})
}

// FromSources compiles the [Document.Sources] of an earlier load. It reads
// nothing else, not even today's built-in policies.
func FromSources(name string, sources []Source, assume ...string) (*Policy, error) {
	return load(name, assume, func(name string, _ *Source) (Source, error) {
		if len(sources) == 0 {
			return Source{}, fmt.Errorf("the text of policy %q is missing", name)
		}
		next := sources[0]
		sources = sources[1:]
		return next, nil
	})
}

// An opener finds the source that name refers to in the file from, which is nil
// for the first.
type opener func(name string, from *Source) (Source, error)

func load(name string, assume []string, open opener) (*Policy, error) {
	sources, files, err := readChain(name, open)
	if err != nil {
		return nil, err
	}
	d := Document{Name: name, Description: files[0].description, Sources: sources}
	for _, f := range slices.Backward(files) {
		d = d.With(f.entries...)
	}
	if d, err = d.Assuming(assume...); err != nil {
		return nil, err
	}
	return compile(d, true)
}

// readChain parses the named file and each that it extends.
func readChain(name string, open opener) ([]Source, []file, error) {
	src, err := open(name, nil)
	if err != nil {
		return nil, nil, err
	}
	var sources []Source
	var files []file
	for {
		if len(src.Text) > MaxFileSize {
			return nil, nil, fmt.Errorf("%s: a policy file may be up to 1 MiB, and this one has %d bytes: check that it is the right file", src.Name, len(src.Text))
		}
		f, err := parse(src)
		if err != nil {
			return nil, nil, err
		}
		sources, files = append(sources, src), append(files, f)
		if f.extends == nil {
			return sources, files, nil
		}
		if src, err = openParent(*f.extends, sources, open); err != nil {
			return nil, nil, err
		}
	}
}

func openParent(extends Text, chain []Source, open opener) (Source, error) {
	at := extends.Span()
	if strings.TrimSpace(extends.String()) == "" {
		return Source{}, tomldoc.ErrorAt(at, "extends is empty: name a built-in policy, such as %q, or a path", Default)
	}
	src, err := open(extends.String(), &chain[len(chain)-1])
	if err != nil {
		return src, tomldoc.ErrorAt(at, "cannot extend %q: %v", extends, err)
	}
	same := func(s Source) bool {
		return s.Builtin == src.Builtin && filepath.Clean(s.Name) == filepath.Clean(src.Name)
	}
	if i := slices.IndexFunc(chain, same); i >= 0 {
		names := namesOf(chain[i:], func(s Source) string { return s.Name })
		return src, tomldoc.ErrorAt(at, "extends goes round in a cycle: %s -> %s; make one of them extend %q", strings.Join(names, " -> "), src.Name, Default)
	}
	if len(chain) == MaxExtends {
		return src, tomldoc.ErrorAt(at, "extends goes more than %d files deep: merge some of them", MaxExtends)
	}
	return src, nil
}

// notFound is the error for a name that is neither a file nor a built-in policy.
type notFound struct{ path, name string }

func (e notFound) Unwrap() error { return fs.ErrNotExist }

func (e notFound) Error() string {
	known := namesOf(Builtins(), func(b Builtin) string { return b.Name })
	neighbours, _ := os.ReadDir(filepath.Dir(e.path)) // only for a better hint
	for _, n := range neighbours {
		if filepath.Ext(n.Name()) == ".toml" {
			known = append(known, strings.TrimSuffix(e.name, filepath.Base(e.name))+n.Name())
		}
	}
	return fmt.Sprintf("%q is neither a file nor a built-in policy; %s", filepath.ToSlash(e.path), suggest.Hint(e.name, known))
}
