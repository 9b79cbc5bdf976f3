package machine

// This file gives the gate and the proof records what they need of a source.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/machine/diff"
	"github.com/latebrake-tools/modelcheck/internal/machine/meaning"
	"github.com/latebrake-tools/modelcheck/internal/machine/probe"
	"github.com/latebrake-tools/modelcheck/internal/machine/product"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

// specTables are all but the design's.
var specTables = func() (tables []subject.Table) {
	for _, t := range lang.MachineTables {
		if t.Name != lang.GateTable && t.Name != lang.HandlerTable {
			tables = append(tables, subject.Table{Name: t.Name})
		}
	}
	return tables
}()

// Digest has a part for each table that bears on the meaning.
func (s *Source) Digest() (string, map[string]string) {
	form := meaning.Of(s.Machine())
	texts := map[string][]byte{}
	for _, key := range slices.Sorted(maps.Keys(form.Entries)) {
		table, _ := lang.Entry{Key: key}.Split()
		texts[table] = fmt.Appendln(texts[table], key, form.Entries[key])
	}
	parts := map[string]string{}
	for table, text := range texts {
		parts[table] = meaning.Sum(sha256.Sum256(text)).String()
	}
	if parts[lang.WatchTable] != "" { // the order of those lists counts, and their names do not
		parts[lang.WatchTable] = form.Watch.String()
	}
	return form.Whole.String(), parts
}

// Declarations lists a leads_to once for each of its properties.
func (s *Source) Declarations() (all []subject.Declaration) {
	for _, e := range s.entries() {
		if table, _ := e.Split(); slices.ContainsFunc(specTables, func(t subject.Table) bool { return t.Name == table }) {
			all = append(all, subject.Declaration{Key: e.Key, At: e.At})
		}
	}
	for _, p := range s.program.Properties {
		everyRun := p.Promise.Table == lang.InvariantTable || p.Promise.Table == lang.LeadsToTable
		all = append(all, subject.Declaration{Key: p.Promise.Key(), Property: p.Name, Possibility: !everyRun, At: p.Promise.At})
	}
	return all
}

func (s *Source) file() diff.File { return diff.File{Entries: s.entries(), Machine: s.Machine()} }

func (s *Source) comparedWith(base *Source) *diff.Comparison {
	return diff.Compare(base.file(), s.file())
}

// rebuiltOrSame is rebuilt for a variant that only makes a comparison sharper, and may be nil.
func (s *Source) rebuiltOrSame(entries []lang.Entry) *Source {
	if entries == nil {
		return s
	} else if variant, err := s.rebuilt(entries); err == nil {
		return variant
	}
	return s
}

// Diff counts new events, and new state that starts at any value, as additions to the environment.
func (s *Source) Diff(base subject.Editable) subject.Diff {
	c := s.comparedWith(base.(*Source))
	verdict := c.Judge()
	d := subject.Diff{Edits: c.Edits(), Weakenings: verdict.Weakenings, SameDesign: c.SameBehaviour()}
	if d.SameDesign {
		return d
	}
	earlier := base.(*Source).rebuiltOrSame(c.Base()).rebuiltOrSame(verdict.Base)
	probes, unanswered := probe.Shared(earlier.program, s.Machine(), func(*lang.Promise) bool { return true })
	d.Base, d.Probes, d.Weakenings = earlier, probes, probe.WithUnanswered(d.Weakenings, unanswered)

	additions, entries := c.Additions(func(*lang.Event) bool { return true }, func(*lang.Variable) bool { return true })
	if d.Additions = additions; additions == nil {
		return d
	}
	if unaided, err := s.rebuilt(entries); err == nil {
		d.Unaided = unaided
	} else {
		d.Weakenings, d.Additions = append(d.Weakenings, d.Additions...), nil
	}
	return d
}

// Patch cuts each list into its steps, and each event or call into its keys.
func (s *Source) Patch(base subject.Editable) subject.Patch {
	patch := s.comparedWith(base.(*Source)).Patch()
	return subject.Patch{Edits: patch.Edits, Apply: func(edits []int) (subject.Source, error) { return editable(s.rebuilt(patch.Apply(edits))) }}
}

// editable keeps a nil source from becoming an interface that is not nil.
func editable(s *Source, err error) (subject.Editable, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Compare runs each machine in its own world, since one's events need not make sense in the other.
func (s *Source) Compare(ctx context.Context, base subject.Editable, model string, o explore.Options) (subject.Comparison, error) {
	sub, _ := s.Subject() // it has no error
	if _, err := sub.Model(model); err != nil {
		return subject.Comparison{}, err
	}
	c := s.comparedWith(base.(*Source))
	if c.SameBehaviour() {
		return subject.Comparison{Verdict: invariants.Proved}, nil
	}
	r, found, err := product.Compare(ctx, base.(*Source).rebuiltOrSame(c.Base()).program, s.program, o)
	if err != nil {
		return subject.Comparison{}, err
	} else if lost := c.LostGates(); found == nil && lost != nil {
		return subject.Comparison{Verdict: invariants.Undecided, Stopped: lost[0] + " is removed, so what it showed cannot be compared"}, nil
	} else if found == nil {
		return subject.Comparison{Verdict: r.Verdict, Stopped: r.Stopped}, nil
	}
	run := &traces.Trace{Model: s.Machine().Name, Purpose: traces.Run, Init: found.Init}
	for _, action := range found.Actions {
		run.Steps = append(run.Steps, traces.Step{Action: action})
	}
	replayed, err := sub.Replay(run)
	if err != nil {
		return subject.Comparison{}, err
	} else if len(replayed.Trace.Steps) != len(run.Steps) {
		return subject.Comparison{}, fmt.Errorf("the run %q cannot be played again: %s", found.Actions, replayed.Reason)
	}
	replayed.Trace.Origin, replayed.Trace.Summary = nil, found.Summary
	return subject.Comparison{Verdict: invariants.Violated, Trace: replayed.Trace}, nil
}
