package machine

// These tests edit random machines at random, and hold the digest, the diff and the
// product against plain walks of the two state graphs.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/product"
	"github.com/latebrake-tools/modelcheck/internal/machine/reference"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

const (
	editedSeeds = 40
	walkedSteps = 100 // the most states that one walk expands
	fewActions  = 60  // a machine with more is left out
)

func sourceOf(m *reference.Machine) (*Source, error) {
	loaded, err := load(traces.Origin{Name: "m.toml", Sources: []traces.Source{{Name: "m.toml", Text: m.String()}}}, nil)
	s, _ := loaded.(*Source)
	return s, err
}

// editAtRandom makes one edit of the design or of the world, which may well change nothing.
func editAtRandom(m *reference.Machine, random *rand.Rand, ofWorld bool) {
	var edits []func()
	var ofExpr func(e *reference.Expr)
	ofExpr = func(e *reference.Expr) {
		if e == nil {
			return
		}
		not := func(e *reference.Expr) *reference.Expr { return &reference.Expr{Op: "!", Args: []*reference.Expr{e}} }
		if len(e.Args) > 1 {
			edits = append(edits, func() { e.Args[0], e.Args[1] = e.Args[1], e.Args[0] })
		}
		if other := map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "&&": "||", "||": "&&", "all": "any", "any": "all"}[e.Op]; other != "" {
			edits = append(edits, func() { e.Op = other }, func() {
				inner := *e
				if inner.Op = other; !strings.ContainsAny(other, "<=>") {
					for i, arg := range inner.Args {
						inner.Args[i] = not(arg)
					}
				}
				*e = *not(&inner)
			})
		}
		for _, arg := range e.Args {
			ofExpr(arg)
		}
	}
	ofSteps := func(steps *[]*reference.Step) {
		for i, step := range *steps {
			edits = append(edits, func() { *steps = slices.Delete(*steps, i, i+1) })
			if i > 0 {
				swap := func() { (*steps)[i-1], (*steps)[i] = step, (*steps)[i-1] }
				edits = append(edits, swap, swap, swap)
			}
			if step.If != nil && step.For == nil {
				edits = append(edits, func() {
					*steps, step.If = slices.Insert(*steps, i, &reference.Step{Verb: "require", Value: step.If}), nil
				})
			}
			ofExpr(step.If)
			ofExpr(step.Value)
		}
	}
	if ofWorld {
		for _, e := range m.Events {
			ofExpr(e.When)
			ofSteps(&e.Do)
		}
		for _, c := range m.Calls {
			ofSteps(&c.Do)
			ofSteps(&c.Delivered)
		}
		for i, w := range m.Watches {
			ofSteps(&w.Steps)
			edits = append(edits, func() { m.Watches[0], m.Watches[i] = w, m.Watches[0] })
		}
	} else {
		for _, h := range m.Handlers {
			ofSteps(&h.Steps)
		}
	}
	if edits != nil {
		edits[random.IntN(len(edits))]()
	}
}

// successors returns, by the name of each enabled action, the next state or nil for a fault.
func successors(p *packed.Program, s packed.State) map[string]packed.State {
	next := map[string]packed.State{}
	for _, a := range p.Actions {
		if !a.Enabled(s) {
			continue
		}
		if after, err := a.Apply(s); err == nil {
			next[a.Name] = after
		} else {
			next["a fault in "+a.Label.String()] = nil
		}
	}
	return next
}

func shown(p *packed.Program, s packed.State, tables ...string) string {
	var values []string
	for _, v := range p.Machine.Variables {
		if s != nil && slices.Contains(tables, v.Table) {
			values = append(values, p.Value(v, s).String())
		}
	}
	return strings.Join(values, " ")
}

// identical reports whether two machines have the same actions and values as far as a walk
// goes, and whether it came to the end.
func identical(a, b *packed.Program) (same, complete bool) {
	var queue [][2]packed.State
	for i, s := range a.Initial() {
		queue = append(queue, [2]packed.State{s, b.Initial()[i]})
	}
	seen, all := map[string]bool{}, []string{lang.StateTable, lang.TruthTable, lang.EffectTable}
	for ; len(queue) > 0 && len(seen) < walkedSteps; queue = queue[1:] {
		pair := queue[0]
		if shown(a, pair[0], all...) != shown(b, pair[1], all...) {
			return false, true
		} else if pair[0] == nil || seen[fmt.Sprint(a.Stored(pair[0]), b.Stored(pair[1]))] {
			continue
		}
		seen[fmt.Sprint(a.Stored(pair[0]), b.Stored(pair[1]))] = true
		left, right := successors(a, pair[0]), successors(b, pair[1])
		names := slices.Sorted(maps.Keys(left))
		if !slices.Equal(names, slices.Sorted(maps.Keys(right))) {
			return false, true
		}
		for _, name := range names {
			queue = append(queue, [2]packed.State{left[name], right[name]})
		}
	}
	return true, len(queue) == 0
}

var unmarked = strings.NewReplacer(",stale", "", ",older", "", ",again", "")

// sameRuns reports whether, as far as a walk goes, each machine has every sequence of
// events, answers, effects and truth that the other has. It keeps the set of states that a
// sequence can lead to, and so needs no pairing of results.
func sameRuns(programs [2]*packed.Program) bool {
	type sets [2]map[string]packed.State
	var queue []*sets
	branches := map[string]*sets{}
	add := func(side int, label string, s packed.State) {
		label += " " + shown(programs[side], s, lang.TruthTable, lang.EffectTable)
		if branches[label] == nil {
			branches[label] = &sets{{}, {}}
		}
		branches[label][side][fmt.Sprint(s)] = s
	}
	for side, p := range programs {
		for _, s := range p.Initial() {
			add(side, "", s)
		}
	}
	for seen := map[string]bool{}; ; queue = queue[1:] {
		for _, label := range slices.Sorted(maps.Keys(branches)) {
			next := branches[label]
			if len(next[0]) == 0 || len(next[1]) == 0 {
				return false
			} else if key := fmt.Sprint(*next); !seen[key] && len(seen) < walkedSteps && len(next[0])+len(next[1]) < walkedSteps {
				seen[key], queue = true, append(queue, next)
			}
		}
		if clear(branches); len(queue) == 0 {
			return true
		}
		for side, p := range programs {
			for _, s := range queue[0][side] {
				if s == nil {
					continue
				}
				for name, after := range successors(p, s) {
					add(side, unmarked.Replace(name), after)
				}
			}
		}
	}
}

func TestRandomEditsAgainstPlainWalks(t *testing.T) {
	tooltest.Long(t)
	met := map[string]int{}
	for seed := range uint64(editedSeeds) {
		style := []reference.Style{reference.Careful, reference.Reckless}[seed%2]
		base, err := sourceOf(reference.Random(seed, style))
		if err != nil || len(base.program.Actions) > fewActions {
			continue
		}
		for round := range uint64(4) {
			m, ofWorld := reference.Random(seed, style), round == 0
			editAtRandom(m, rand.New(rand.NewPCG(seed, round)), ofWorld)
			candidate, err := sourceOf(m)
			if err != nil || m.String() == base.chain.Sources[0].Text {
				continue
			}
			fail := func(what string) {
				t.Fatalf("seed %d, round %d: %s\n%s\nedits: %+v", seed, round, what, base.chain.Sources[0].Text, candidate.Patch(base).Edits)
			}
			was, _ := base.Digest()
			is, _ := candidate.Digest()
			d := candidate.Diff(base)
			same, complete := identical(base.program, candidate.program)
			switch {
			case was == is && len(d.Edits)+len(d.Weakenings) > 0:
				fail("one digest, and yet edits or weakenings")
			case !same && (was == is || d.SameDesign || len(d.Edits) == 0):
				fail("a change of behaviour is taken for a refactoring")
			case !same && ofWorld && len(d.Weakenings) == 0:
				fail("a change of the world is no weakening")
			case was == is:
				met["a refactoring"]++
				continue
			}
			if unedited, err := candidate.Patch(base).Apply(nil); err != nil {
				fail(err.Error())
			} else if digest, _ := unedited.Digest(); digest != was {
				fail("with no edit, the patch is not the base")
			}
			compared, err := candidate.Compare(t.Context(), base, m.Name, explore.Options{Workers: 1, MaxStates: walkedSteps})
			alike := same || sameRuns([2]*packed.Program{base.program, candidate.program})
			switch {
			case err != nil:
				fail(err.Error())
			case compared.Verdict == invariants.Proved && !alike:
				fail("they are said to be alike, but have different runs")
			case compared.Verdict == invariants.Violated && same && complete:
				fail("they are identical, but: " + compared.Trace.Summary)
			}
			met[fmt.Sprint(compared.Verdict, ", same runs ", alike)]++
		}
	}
	for _, kind := range []string{"a refactoring", "proved, same runs true", "violated, same runs false"} {
		if met[kind] == 0 {
			t.Errorf("no case of %q among %v", kind, met)
		}
	}
	t.Log(met)
}

// A product that lost track of a pending result would miss the states that it leads to.
func TestAMachineBesideItselfHasItsOwnStates(t *testing.T) {
	tooltest.Long(t)
	compared := 0
	for seed := range uint64(3 * editedSeeds) {
		s, err := sourceOf(reference.Random(seed, reference.Careful))
		if err != nil {
			t.Fatal(err)
		} else if len(s.program.Actions) > fewActions || !slices.ContainsFunc(s.Machine().Calls, func(c *lang.Call) bool { return c.Late }) {
			continue
		}
		o := explore.Options{Workers: 1, MaxStates: walkedSteps}
		alone, err := s.Bare().Models[0].Census(t.Context(), o)
		if err != nil || !alone.Complete {
			continue
		}
		r, found, err := product.Compare(t.Context(), s.program, s.program, o)
		if err != nil || found != nil || r.States != alone.States || r.Transitions != alone.Transitions {
			t.Fatalf("seed %d: got %+v, %+v, %v; want %d states and %d transitions", seed, r, found, err, alone.States, alone.Transitions)
		}
		compared++
	}
	if compared < 10 {
		t.Errorf("only %d machines with a late call were small enough", compared)
	}
}
