// Package machine makes a machine file a [subject.Editable] source, which gives it every
// command. internal/lang checks the file, and internal/lang/packed compiles it.
package machine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/lang/tomldoc"
	"github.com/latebrake-tools/modelcheck/internal/machine/diff"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// version is raised when the same file gives other states or verdicts.
const version = 1

// Kind is that of every machine file.
var Kind = &subject.Kind{
	Noun:           "machine",
	Design:         "the machine",
	SurvivorAdvice: "Forbid that with a promise or, if it does not matter, add to [waivers]:",
	OverrideFlag:   "--set",
	Extension:      extension,
	MaxFileSize:    lang.MaxFileSize,
	Spec:           specTables,
	Load:           load,
	Version:        func(string) int { return version },
	Recognises:     recognises,
	Forwards:       forwards,
}

// A Source is a machine file that has been checked and compiled.
type Source struct {
	name      string     // as the user gave it
	chain     lang.Chain // with the overrides applied
	overrides []string
	// asymmetric: the search does not use symmetry.
	asymmetric bool
	program    *packed.Program
}

func load(o traces.Origin, read func(path string) (string, error)) (subject.Editable, error) {
	open := lang.MachineFiles(read)
	if len(o.Sources) > 0 {
		var stored []lang.Source
		for _, src := range o.Sources {
			stored = append(stored, lang.Source{Name: src.Name, Text: src.Text})
		}
		open = lang.Stored(stored)
	}
	chain, err := lang.LoadMachine(o.Name, open)
	if err != nil {
		return nil, err
	}
	s := &Source{name: o.Name, chain: chain}
	if err = s.override(o.Assume); err == nil {
		err = s.compile(true)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Source) compile(lint bool) error {
	m, err := lang.CheckMachine(s.chain, lint)
	if err == nil {
		s.program, err = packed.Compile(m)
	}
	return err
}

// Machine returns the checked file.
func (s *Source) Machine() *lang.Machine { return s.program.Machine }

// Program returns the compiled file.
func (s *Source) Program() *packed.Program { return s.program }

// entries are merged, with inherited spliced and the overrides applied.
func (s *Source) entries() []lang.Entry { return s.chain.Entries }

// rebuilt returns the source with other entries. A handler that nothing runs is no error.
func (s *Source) rebuilt(entries []lang.Entry) (*Source, error) {
	edited := *s
	edited.chain.Entries = entries
	if err := edited.compile(false); err != nil {
		return nil, err
	}
	return &edited, nil
}

// recompiled returns the source with a machine that was edited as a tree.
func (s *Source) recompiled(m *lang.Machine) (_ *Source, err error) {
	edited := *s
	if edited.program, err = packed.Compile(m); err != nil {
		return nil, err
	}
	return &edited, nil
}

// Kind returns [Kind].
func (s *Source) Kind() *subject.Kind { return Kind }

// Origin has the text of each file, and the overrides.
func (s *Source) Origin() *traces.Origin {
	o := &traces.Origin{Name: s.name, Assume: s.overrides}
	for _, src := range s.chain.Sources {
		o.Sources = append(o.Sources, traces.Source{Name: src.Name, Text: src.Text})
	}
	return o
}

// Assuming takes CONSTANT=NUMBER and symmetry=false. Each number that differs counts as narrowing.
func (s *Source) Assuming(overrides ...string) (subject.Editable, []report.Finding, error) {
	if len(overrides) == 0 {
		return s, nil, nil
	}
	assumed := *s
	err := assumed.override(overrides)
	if err == nil {
		err = assumed.compile(false)
	}
	if err != nil {
		return nil, nil, err
	}
	return &assumed, diff.Overridden(s.file(), assumed.file()), nil
}

const symmetryKey = "symmetry"

// override edits the chain.
func (s *Source) override(overrides []string) error {
	entries := slices.Clone(s.chain.Entries)
	for _, text := range overrides {
		name, value, _ := strings.Cut(text, "=")
		name, value = strings.TrimPrefix(strings.TrimSpace(name), lang.ConstantTable+"."), strings.TrimSpace(value)
		i := slices.IndexFunc(entries, func(e lang.Entry) bool { return e.Key == lang.ConstantTable+"."+name })
		number, err := strconv.ParseInt(value, 10, 64)
		switch {
		case name == symmetryKey && (value == "true" || value == "false"):
			s.asymmetric = value == "false"
		case name == symmetryKey && i < 0:
			return fmt.Errorf("cannot set %q: write symmetry=false, or symmetry=true", text)
		case i < 0:
			return fmt.Errorf("cannot set %q: %s has no constant %q; %s", text, s.name, name, constantHint(name, entries))
		case err != nil || number < -lang.MaxNumber || number > lang.MaxNumber:
			return fmt.Errorf("cannot set %q: a constant is a whole number of up to 15 digits; write %s=3, say", text, name)
		default:
			entries[i].Value = lang.Value{Kind: tomldoc.Number, At: entries[i].Value.At, Number: float64(number)}
		}
	}
	s.chain.Entries, s.overrides = entries, slices.Concat(s.overrides, overrides)
	return nil
}

func constantHint(name string, entries []lang.Entry) string {
	var known []string
	for _, e := range entries {
		if table, constant := e.Split(); table == lang.ConstantTable {
			known = append(known, constant)
		}
	}
	if known == nil {
		return "declare it in [constants]"
	}
	return suggest.HintOr(name, known, "it has "+strings.Join(known, ", "))
}
