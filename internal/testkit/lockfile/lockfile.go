// Package lockfile is a small kind of source that shares nothing with the race
// policy. Tests run the tools on it, to show that they need only the seam.
//
// A file gives a number to each of a lock's settings, as [Sound] does.
package lockfile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/tools/lockstep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
)

// Sound is a lock that keeps its promises.
const Sound = "clients 2\ncapacity 1\nretries 2\nbeep 1\n"

// The settings. The first is the spec, and the rest are the design.
const (
	clients  = iota // that contend for the lock
	capacity        // how many clients it admits at once
	retries         // how often it looks again before it refuses, which changes nothing
	beep            // whether a refusal beeps
)

var keys = [...]string{"world.clients", "lock.capacity", "lock.retries", "lock.beep"}

// Kind is that of every lock file.
var Kind = &subject.Kind{
	Noun: "lockfile", Design: "the lock", SurvivorAdvice: "Promise that, or waive it:",
	Extension: ".lock", MaxFileSize: 1 << 10,
	Spec:       []subject.Table{{Name: "world", Keys: keys[:1]}},
	Load:       load,
	Version:    func(string) int { return 1 },
	Recognises: func(_, text string) bool { return strings.Contains(text, "capacity") },
	Forwards:   func(string) string { return "" },
}

type lock struct {
	origin traces.Origin
	value  [len(keys)]int
	at     [len(keys)]model.Span
}

func load(o traces.Origin, read func(string) (string, error)) (subject.Editable, error) {
	if len(o.Sources) == 0 {
		text, err := read(o.Name)
		if err != nil {
			return nil, err
		}
		o.Sources = []traces.Source{{Name: o.Name, Text: text}}
	}
	l, err := Parse(o.Name, o.Sources[0].Text)
	if err == nil {
		l, _, err = l.Assuming(o.Assume...)
	}
	return l, err
}

// Parse returns the lock that a file's text describes.
func Parse(name, text string) (subject.Editable, error) {
	l := lock{origin: traces.Origin{Name: name, Sources: []traces.Source{{Name: name, Text: text}}}}
	for n, line := range strings.Split(text, "\n") {
		word, number, _ := strings.Cut(line, " ")
		if word == "" || word == "#" {
			continue
		}
		i := slices.IndexFunc(keys[:], func(key string) bool { return strings.HasSuffix(key, "."+word) })
		value, err := strconv.Atoi(number)
		if i < 0 || err != nil {
			return nil, fmt.Errorf("%s:%d: write a setting and its number", name, n+1)
		}
		l.value[i], l.at[i] = value, model.Span{File: name, Line: n + 1, Column: 1, EndColumn: len(line) + 1}
	}
	return l, nil
}

type state struct {
	Holders uint // a bit for each client
	Beeped  bool
}

var fields = []model.Field[state]{
	{FieldInfo: model.FieldInfo{Name: "holders"}, Get: func(s *state) model.Value { return model.Int(int64(bits.OnesCount(s.Holders))) }},
	{FieldInfo: model.FieldInfo{Name: "beeped"}, Get: func(s *state) model.Value { return model.Bool(s.Beeped) }},
}

func (l lock) machine() model.Machine[state] {
	m := model.Machine[state]{Name: "lock", Init: []state{{}}, Fields: fields}
	for client := range l.value[clients] {
		bit := uint(1) << client
		m.Actions = append(m.Actions, model.Action[state]{
			Name: fmt.Sprintf("acquire(%d)", client),
			When: func(s *state) bool { return s.Holders&bit == 0 },
			Do: func(s *state) {
				full := bits.OnesCount(s.Holders) >= l.value[capacity]
				s.Beeped = full && l.value[beep] > 0
				if !full {
					s.Holders |= bit
				}
			},
		}, model.Action[state]{
			Name: fmt.Sprintf("release(%d)", client),
			When: func(s *state) bool { return s.Holders&bit != 0 },
			Do:   func(s *state) { *s = state{Holders: s.Holders &^ bit} },
		})
	}
	return m
}

func (lock) Kind() *subject.Kind                  { return Kind }
func (l lock) Origin() *traces.Origin             { return &l.origin }
func (l lock) Subject() (*subject.Subject, error) { return l.Bare(), nil }
func (lock) Declarations() []subject.Declaration  { return nil }

func (l lock) Bare() *subject.Subject {
	only := subject.NewModel("lock", func() (model.Machine[state], []invariants.Property[state], error) {
		return l.machine(), []invariants.Property[state]{
			invariants.Always("exclusive", func(s *state) bool { return bits.OnesCount(s.Holders) <= 1 }),
			invariants.Sometimes("held", func(s *state) bool { return s.Holders != 0 }),
		}, nil
	})
	return &subject.Subject{Origin: l.Origin(), Models: []subject.Model{only}}
}

func (l lock) Digest() (string, map[string]string) {
	sum := func(values ...int) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, values))) }
	return sum(l.value[:]...), map[string]string{"world": sum(l.value[clients]), "lock": sum(l.value[capacity:]...)}
}

func (l lock) Assuming(overrides ...string) (subject.Editable, []report.Finding, error) {
	assumed := l
	assumed.origin.Assume = slices.Concat(l.origin.Assume, overrides)
	for _, override := range overrides {
		if _, err := fmt.Sscanf(override, "clients=%d", &assumed.value[clients]); err != nil {
			return nil, nil, fmt.Errorf("--assume %s: write clients=N", override)
		}
	}
	return assumed, assumed.Diff(l).Weakenings, nil
}

func (l lock) Diff(base subject.Editable) subject.Diff {
	old := base.(lock).value
	d := subject.Diff{SameDesign: slices.Equal(old[capacity:], l.value[capacity:])}
	for i, key := range keys {
		edit := report.Finding{Kind: "number", Subject: key, At: &l.at[i], Message: fmt.Sprintf("%s goes from %d to %d.", key, old[i], l.value[i])}
		if l.value[i] != old[i] {
			d.Edits = append(d.Edits, edit)
		}
		if i == clients && l.value[i] < old[i] {
			d.Weakenings = append(d.Weakenings, edit)
		}
	}
	return d
}

func (l lock) Patch(base subject.Editable) subject.Patch {
	edits := l.Diff(base).Edits
	return subject.Patch{Edits: edits, Apply: func(chosen []int) (subject.Source, error) {
		edited := base.(lock)
		for _, e := range chosen {
			i := slices.Index(keys[:], edits[e].Subject)
			edited.value[i] = l.value[i]
		}
		return edited, nil
	}}
}

func (l lock) Compare(ctx context.Context, base subject.Editable, _ string, o explore.Options) (subject.Comparison, error) {
	old := base.(lock)
	old.value[clients] = l.value[clients]
	pair := lockstep.Pair[state]{Base: old.machine(), Candidate: l.machine(), Behaviour: fields, Alike: func(a, b *state) bool { return *a == *b }}
	return pair.Compare(ctx, o)
}

// Probed is never called, since a lock file declares no invariant and so has no probe.
func (l lock) Probed([]subject.Probe) (*subject.Subject, []string, error) { return l.Bare(), nil, nil }

func (l lock) Mutation() (*subject.Mutation, error) {
	m := &subject.Mutation{Shortcuts: subject.Shortcuts{Original: l.Bare()}}
	for i := capacity; i < len(keys); i++ {
		for _, by := range []int{+1, -1} {
			mutant := l
			mutant.value[i] += by
			m.Mutants = append(m.Mutants, subject.Mutant{
				Name: fmt.Sprintf("%s: %+d", keys[i], by), Key: keys[i], Value: strconv.Itoa(mutant.value[i]), At: l.at[i],
				Build: func(...string) (subject.Editable, error) { return mutant, nil }, // there are no quick overrides
			})
		}
	}
	return m, nil
}
