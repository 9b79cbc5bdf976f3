package reference

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/report"
)

var positioned = regexp.MustCompile(`\.toml:\d+:\d+`)

// A refusal is an error from loading a file.
type refusal struct{ error }

// A comparison holds a machine's file against the interpreter.
type comparison struct {
	layOut func(*Machine) layout
	steps  int
	seen   tally
}

// run returns a refusal or a disagreement.
func (c comparison) run(m *Machine) error {
	files := c.layOut(m)
	source, err := files.load("symmetry=false")
	if err != nil {
		return refusal{err}
	}
	full, err := source.Subject()
	if err != nil {
		return err
	}
	g := Search(m, Options{MaxSteps: c.steps})
	judgements := g.Judge()
	for _, s := range []*subject.Subject{source.Bare(), full} {
		taken, err := sameSteps(g, s, c.steps/10)
		if err == nil {
			err = sameSearch(g, judgements, s, g.Count)
		}
		if c.seen["steps taken in a session"] += taken; err != nil {
			return fmt.Errorf("bare = %t: %w", s != full, err)
		}
	}
	c.seen["machines"]++
	c.seen["verdicts"] += len(judgements)
	c.seen.note("run-time errors", g.FirstFault() != nil)
	c.seen.note("complete counts", g.Complete && g.FirstFault() == nil)
	if len(m.renamings()) == 1 {
		return nil
	}
	if source, err = files.load(); err != nil {
		return fmt.Errorf("with symmetry: %v", err)
	}
	count := g.Orbits
	if m.hasLeadsTo() {
		count = g.Count
	}
	if err := sameSearch(g, judgements, source.Bare(), count); err != nil {
		return fmt.Errorf("with symmetry: %w", err)
	}
	c.seen.note("counts that symmetry lowers", g.FirstFault() == nil && count().States < g.Count().States)
	return nil
}

// sameSearch compares all that a check reports.
func sameSearch(g *Graph, judgements []*Judgement, s *subject.Subject, count func() Count) error {
	r, err := check(s, g)
	if err != nil {
		return err
	}
	if err := sameFailure(g, r.Models[0].Failure); err != nil {
		return err
	}
	if g.FirstFault() == nil && r.Models[0].Failure == nil && (g.Complete || g.Horizon > 0) {
		got, want := countOf(r), count()
		if got.States != want.States || g.Complete && (got != want || !r.Models[0].Complete) {
			return fmt.Errorf("counted %+v, want %+v", got, want)
		}
	}
	if err := sameVerdicts(g, judgements, r); err != nil {
		return err
	}
	return tracesShow(g, judgements, r)
}

func countOf(r *report.Report) Count {
	return Count{int(r.Models[0].States), int(r.Models[0].Transitions)}
}

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// agree fails the test, with as small a machine as it can find, if there is a disagreement. It
// returns the error of a file that is refused.
func (c comparison) agree(t *testing.T, name string, m *Machine) error {
	t.Helper()
	err := c.run(m)
	if err == nil || isRefusal(err) {
		return err
	}
	c.seen = tally{}
	shrink(m, func() bool {
		err := c.run(m)
		return err != nil && !isRefusal(err)
	})
	t.Fatalf("%s: %v\nshrunk: %v\n%s", name, err, c.run(m), c.layOut(m))
	return nil
}

func TestExamplesAgree(t *testing.T) {
	for _, e := range examples() {
		if err := (comparison{oneFile, 2000, tally{}}).agree(t, e.name, e.machine); err != nil {
			t.Errorf("%s: %v", e.name, err)
		}
	}
}

func TestRunTimeErrorsAgree(t *testing.T) {
	for _, f := range faultyMachines() {
		if err := (comparison{oneFile, 100, tally{}}).agree(t, string(f.fault), f.machine); err != nil {
			t.Errorf("%s: %v", f.fault, err)
		}
	}
}

// Corners that random machines reach only once in hundreds.
func TestRareCasesAgree(t *testing.T) {
	worker, phase := members("worker", 2), enumeration("idle", "held", "done")
	phase.Name = "phase"
	happened := &Expr{Op: "did", Name: "go"}
	for name, promises := range map[string][]*Promise{
		"a no_deadlock is asked only where nothing can happen":  {promise(NoDeadlock, "p", "unset")},
		"an error in a step promise has its step":               {promise(Invariants, "p", op("||", happened, op("index", "busy", "owner")))},
		"an error in a state promise has no step too many":      {promise(Invariants, "p", op("||", op("!", "either"), "unset"))},
		"a condition that is settled picks its branch at start": {promise(Invariants, "p", op("?:", op("&&", "held", happened), true, "begun"))},
		"a choice takes the type of what it is compared with": {
			promise(Witnesses, "p", op("==", op("?:", "either", "part", Symbol("done")), "stage")),
			promise(Witnesses, "q", op("==", op("?:", "either", Symbol("held"), "part"), "stage")),
		},
	} {
		steps := []*Step{set("begun", true), set("either", true), set("acted", true)}
		m := &Machine{
			Name: "corner", Types: []*Type{worker, phase}, Promises: promises,
			Variables: []*Variable{
				{"either", State, boolean, Start{Any: true}}, variable(State, "begun", boolean), variable(State, "held", boolean),
				variable(State, "unset", &Type{Kind: Optional, Element: boolean}),
				variable(State, "busy", array(worker, boolean)), variable(State, "owner", &Type{Kind: Optional, Element: worker}),
				variable(State, "stage", phase), variable(State, "part", enumeration("idle", "held")), variable(Effects, "acted", boolean),
			},
			Events: []*Event{{Name: "go", Do: steps}, {Name: "other", Do: steps}},
		}
		if err := (comparison{oneFile, 100, tally{}}).run(m); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Each part of the comparison must be able to fail, so the file is made to differ from the tree.
func TestADifferenceIsNoticed(t *testing.T) {
	tagged := guard(op("&&", "current_attempt", is("guard", "awaiting")))
	for _, c := range []struct {
		machine        *Machine
		was, now, want string
	}{
		{tagged, "current_attempt && ", "", "guard is"},
		{tagged, "drove = true if can_race", "drove = true", "drove is"},
		{tagged, `fair = "weak"`, "", "these are enabled"},
		{tagged, "start = true", `start = "any"`, "initial state"},
		{tagged, "implies(drove, on_grid)", "on_grid", "is violated"},
		{steward(), "truly_off > STRIKE", "truly_off > STRIKE && before(truly_off) > STRIKE", "a run of 7 steps"},
		{door(Weak, Weak), `"weak"`, `"strong"`, "gets-through is proved"},
		{twophase(Interchangeable), `{ interchangeable = "3" }`, `"0..2"`, "with symmetry: counted"},
		{retrier(5), "< 5", "< 4", "no run-time error"},
	} {
		edited := func(m *Machine) layout { return layout{file: strings.ReplaceAll(m.String(), c.was, c.now)} }
		err := comparison{edited, 2000, tally{}}.run(c.machine)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for %q: got %v, want %q", c.now, c.was, err, c.want)
		}
	}
}

func TestCarefulMachinesAgree(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	seen := tally{}
	for flags, m := range randomMachines(Careful) {
		layouts := []func(*Machine) layout{oneFile, overridden, extended}
		c := comparison{layouts[len(m.String())%len(layouts)], *maxSteps, seen}
		if err := c.agree(t, flags, m); err != nil {
			t.Fatalf("%s: %v\n%s", flags, err, c.layOut(m))
		}
	}
	seen.expect(t, "complete counts", "counts that symmetry lowers", "steps taken in a session")
}

func TestRecklessMachinesAgree(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	seen := tally{}
	for flags, m := range randomMachines(Reckless) {
		if err := (comparison{oneFile, *maxSteps, seen}).agree(t, flags, m); err != nil {
			seen["refused"]++
			t.Logf("%s: %v", flags, err)
		}
	}
	if seen["refused"] > 1+*machines/10 {
		t.Errorf("%d of %d machines were refused", seen["refused"], *machines)
	}
	seen.expect(t, "run-time errors", "complete counts")
}
