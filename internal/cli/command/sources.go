package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/cli/console"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/machine"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

// sources are what a command line can name: files of one or more kinds, and built-in names.
type sources struct {
	// kinds share an extension and a limit on size. The last has the built-in names, and
	// any file that recognise does not know.
	kinds     []*subject.Kind
	recognise func(o traces.Origin, read reader) *subject.Kind // optional
	// advise, if set, may add to the errors of a file that the last kind cannot load.
	advise   func(name, text string) error
	builtins []string
	fallback string // for a command that is given none
}

type reader = func(path string) (string, error)

var machinesAndPolicies = sources{
	kinds: []*subject.Kind{machine.Kind, source.Kind}, recognise: machineOrPolicy, advise: adviseUnmarked,
	builtins: builtinPolicies, fallback: policy.Default,
}

func policyMarks() machine.Policies {
	return machine.Policies{Builtins: builtinPolicies, Tables: policyTables()}
}

func machineOrPolicy(o traces.Origin, read reader) *subject.Kind {
	switch isMachine, known := policyMarks().Recognise(o, read); {
	case !known:
		return nil
	case isMachine:
		return machine.Kind
	}
	return source.Kind
}

func adviseUnmarked(name, text string) error {
	if !policyMarks().Unmarked(text) {
		return nil
	}
	return textfile.Errorf(name, 1, 1, `if this is meant to be a machine, begin it with format = 2 and machine = "NAME"`)
}

func (s sources) usual() *subject.Kind { return s.kinds[len(s.kinds)-1] }

// arguments returns each kind's name in help.
func (s sources) arguments() (names []string) {
	for _, kind := range s.kinds {
		names = append(names, strings.ToUpper(kind.Noun))
	}
	return names
}

func (s sources) argument() string { return strings.Join(s.arguments(), "|") }

func (s sources) nouns() string { return strings.ToLower(strings.Join(s.arguments(), " or ")) }

func (s sources) extension() string { return strings.TrimPrefix(s.usual().Extension, ".") }

func (s sources) complete(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return console.CompleteFiles(typed, s.extension(), s.builtins...)
}

// kindOf returns the kind of what o names, or else otherwise. It also returns a reader
// that gives again what read gave, since a pipe can be read only once.
func (s sources) kindOf(o traces.Origin, read reader, otherwise *subject.Kind) (*subject.Kind, reader) {
	if s.recognise == nil {
		return otherwise, read
	}
	type result struct {
		text string
		err  error
	}
	seen := map[string]result{}
	once := func(path string) (string, error) {
		r, known := seen[path]
		if !known {
			r.text, r.err = read(path)
			seen[path] = r
		}
		return r.text, r.err
	}
	if kind := s.recognise(o, once); kind != nil {
		return kind, once
	}
	return otherwise, once
}

// open loads what o names, as whichever kind it is.
func (s sources) open(o traces.Origin) (subject.Editable, error) {
	kind, read := s.kindOf(o, s.usual().ReadFile, s.usual())
	loaded, err := kind.Load(o, read)
	if err != nil && s.advise != nil && len(o.Sources) == 0 && !slices.Contains(s.builtins, o.Name) {
		if text, unread := read(o.Name); unread == nil {
			if advice := s.advise(o.Name, text); advice != nil {
				err = errors.Join(err, advice)
			}
		}
	}
	return loaded, err
}

// load loads a source, and claims its files as inputs.
func (s sources) load(cmd *cobra.Command, name string, assume ...string) (subject.Editable, error) {
	loaded, err := console.Load(cmd, name, func() (subject.Editable, error) {
		return s.open(traces.Origin{Name: name, Assume: assume})
	})
	if err != nil {
		return nil, err
	}
	return loaded, console.Sources(cmd, loaded.Origin())
}

// only returns a copy of kind that answers a file of another kind with an [otherKind].
func (s sources) only(kind *subject.Kind) *subject.Kind {
	strict := *kind
	strict.Load = func(o traces.Origin, read reader) (subject.Editable, error) {
		found, read := s.kindOf(o, read, kind)
		if found != kind {
			return nil, otherKind{o.Name, found}
		}
		return kind.Load(o, read)
	}
	return &strict
}

type otherKind struct {
	name string
	kind *subject.Kind
}

func (e otherKind) Error() string { return fmt.Sprintf("%s is a %s", e.name, e.kind.Noun) }
