package reference

import (
	"flag"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

var (
	machines  = flag.Int("machines", defaultMachines, "how many random machines of a style each test takes")
	maxSteps  = flag.Int("steps", 1000, "how many steps the interpreter takes in each")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first machine")
)

const defaultMachines = 30

// randomMachines yields the machines that the flags ask for, with the flags that give each again.
func randomMachines(style Style) iter.Seq2[string, *Machine] { return manyMachines(style, *machines) }

func manyMachines(style Style, count int) iter.Seq2[string, *Machine] {
	return func(yield func(string, *Machine) bool) {
		for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
			if !yield(fmt.Sprintf("-seed %d -machines 1 -steps %d", seed, *maxSteps), Random(seed, style)) {
				return
			}
		}
	}
}

// A tally counts what a test has met, so that it can fail if it tested too little.
type tally map[string]int

func (seen tally) note(what string, met bool) {
	if met {
		seen[what]++
	}
}

// expect fails for each of the things that was never met, unless there were few machines.
func (seen tally) expect(t *testing.T, things ...string) {
	t.Helper()
	t.Log(seen)
	for _, thing := range things {
		if seen[thing] == 0 && *machines >= defaultMachines {
			t.Errorf("never met: %s", thing)
		}
	}
}

// width is the fewest bits that hold a type's elements side by side.
func width(t *Type) int {
	if t.Kind == ArrayOf {
		return int(t.Index.size()) * width(t.Element)
	}
	return bits.Len64(uint64(t.size() - 1))
}

func (seen tally) noteDeclarations(m *Machine) {
	stateBits := 0
	for _, v := range m.Variables {
		t, leaf := v.Type, v.Type.leaf()
		seen[string(v.Table)]++
		seen[[]string{"boolean", "range", "enumeration", "interchangeable", "optional"}[leaf.Kind]]++
		seen.note("negative range", leaf.Low < 0)
		seen.note("range of constants", leaf.Kind == Range && leaf.Written != "")
		seen.note("optional member", leaf.Kind == Optional && leaf.Element.Kind == Interchangeable)
		seen.note("nested array", t.Kind == ArrayOf && t.Element.Kind == ArrayOf)
		seen.note("array by member", t.Kind == ArrayOf && t.Index.Kind == Interchangeable)
		seen.note("value called none", slices.Contains(leaf.Symbols, "none"))
		seen.note("variable called as a value", v.Name == shadowed)
		seen.note("any start", v.Start.Any)
		seen.note("listed start", v.Start.Elements != nil)
		seen.note("computed start", v.Start.Value != nil && v.Start.Value.Args != nil)
		seen.note("effect with a start", v.Table == Effects && v.Start.Value != nil)
		if v.Table != Effects {
			stateBits += width(t)
		}
	}
	seen.note("two words", stateBits > 64 && stateBits <= 128)
	seen.note("three words", stateBits > 128)
	seen.note("a dozen words", stateBits > 12*64)
}

func (seen tally) noteSteps(m *Machine) {
	isArray := func(e *Expr) bool {
		v := m.variable(e.Name)
		return v != nil && v.Type.Kind == ArrayOf
	}
	m.eachExpr(func(e *Expr) {
		seen[e.Op]++
		seen.note("array comparison", e.Op == "==" && isArray(e.Args[0]))
		if e.Op == "==" {
			a, b := m.variable(e.Args[0].Name), m.variable(e.Args[1].Name)
			seen.note("comparison of like variables", a != nil && b != nil && a != b && a.Type == b.Type && a.Type.Kind != ArrayOf)
		}
		seen.note("gate", m.gate(e.Name) != nil)
		seen.note("constant", e.Name == "N")
		seen.note(e.Name, e.Name == "latest" || e.Name == "current_attempt" || e.Name == "outcome")
	})
	for _, s := range m.steps() {
		seen[s.Verb]++
		seen.note("array assignment", s.Verb == "=" && isArray(s.Target))
		seen.note("cycling", s.Verb == "=" && s.Value.Op == "%" && s.Value.Args[0].Op == "+" && s.Value.Args[0].Args[0] == s.Target)
		seen.note("call with arguments", len(s.Args) > 0)
		seen.note("for over members", len(s.For) > 0 && s.For[0].Type.Kind == Interchangeable)
		seen.note("nested for", len(s.For) > 1)
	}
	seen.note("watch", len(m.Watches) > 0)
}

func (seen tally) noteRuns(g *Graph) {
	if n := g.FirstFault(); n != nil {
		seen[string(n.Fault)]++
		return
	}
	for _, n := range g.Nodes {
		for _, e := range n.Edges {
			for _, word := range []string{"late", "stale", "older", "again"} {
				seen.note(word, strings.Contains(e.Action, ","+word))
			}
			seen.note("retry", len(g.Machine.Calls) == 1 && e.calls > 0 && strings.HasPrefix(e.Action, g.Machine.Calls[0].result()))
			seen.note(string(e.group.fairness), e.counts())
			seen.note("fair call that changes nothing", e.counts() && e.From == e.To && e.calls > 0)
			seen.note("strongly fair step that does nothing", e.counts() && e.From == e.To && e.calls == 0)
		}
	}
	if !g.Complete {
		return
	}
	seen.note("complete search of 50 states", len(g.Nodes) >= 50)
	seen.note("fewer orbits than states", g.Orbits().States < len(g.Nodes))
	for _, j := range g.Judge() {
		seen.note(fmt.Sprint(j.Table, " ", j.Holds()), j.Fault == Never)
		seen.note("run of 3 steps", j.Found >= 3 && j.Found != Never)
		seen.note("error in a promise", j.Fault != Never)
	}
}

// The comparisons say nothing of what the generator does not make.
func TestRandomMachinesCoverTheLanguage(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	seen := tally{}
	for _, style := range []Style{Careful, Reckless} {
		for flags, m := range manyMachines(style, max(*machines, 100)) {
			g := Search(m, Options{MaxSteps: *maxSteps / 2})
			if n := g.FirstFault(); n != nil && style == Careful {
				t.Errorf("%s: in a careful machine, %s", flags, n.Fault)
			}
			seen.noteDeclarations(m)
			seen.noteSteps(m)
			seen.noteRuns(g)
		}
	}
	wanted := strings.Split(`latches, state, truth, effects, boolean, range, enumeration, interchangeable, optional, `+
		`negative range, range of constants, optional member, nested array, array by member, value called none, `+
		`variable called as a value, any start, listed start, computed start, effect with a start, two words, three words, a dozen words, `+
		`quoted, index, before, did, !, &&, ||, implies, ?:, ==, !=, <, <=, >, >=, in list, in range, all, any, count, `+
		`negate, +, -, *, %, min, max, array comparison, gate, constant, latest, current_attempt, outcome, `+
		`=, +=, -=, set, clear, require, run, switch_to, call, new_tag, array assignment, call with arguments, `+
		`for over members, nested for, watch, late, stale, older, again, retry, weak, strong, fair call that changes nothing, `+
		`strongly fair step that does nothing, cycling, comparison of like variables, complete search of 50 states, fewer orbits than states, run of 3 steps, error in a promise`, ", ")
	for _, table := range []Table{Invariants, Witnesses, AlwaysPossible, LeadsTo, NoDeadlock} {
		wanted = append(wanted, string(table)+" true", string(table)+" false")
	}
	for _, f := range []Fault{OutOfRange, BadArgument, BadIndex, UsedNone, ModuloZero, NestsTooDeep} {
		wanted = append(wanted, string(f))
	}
	seen.expect(t, wanted...)
}

func TestASeedGivesOneMachine(t *testing.T) {
	if a, b := Random(7, Careful).String(), Random(7, Careful).String(); a != b || a == Random(8, Careful).String() {
		t.Errorf("seed 7 gives\n%s\nand then\n%s", a, b)
	}
}
