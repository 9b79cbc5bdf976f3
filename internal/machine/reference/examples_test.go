package reference

import (
	"maps"
	"slices"
	"testing"
)

// A term is a name, a Value, an int, a bool or an *Expr.
type term any

func expr(t term) *Expr {
	switch t := t.(type) {
	case string:
		return name(t)
	case int:
		return number(int64(t))
	case bool:
		return literal(Bool(t))
	case *Expr:
		return t
	}
	return literal(t.(Value))
}

func op(operator string, args ...term) *Expr { return apply(operator, each(args, expr)...) }
func is(a term, s Symbol) *Expr              { return op("==", a, s) }
func set(target, value term) *Step           { return &Step{Verb: "=", Target: expr(target), Value: expr(value)} }
func add(target, value term) *Step {
	return &Step{Verb: "+=", Target: expr(target), Value: expr(value)}
}
func require(condition term) *Step         { return &Step{Verb: "require", Value: expr(condition)} }
func do(verb, name string) *Step           { return &Step{Verb: verb, Name: name} }
func on(name string, steps ...*Step) *List { return &List{name, steps} }
func enumeration(symbols ...Symbol) *Type  { return &Type{Kind: Enumeration, Symbols: symbols} }
func array(index, element *Type) *Type     { return &Type{Kind: ArrayOf, Index: index, Element: element} }

func (s *Step) when(condition term) *Step {
	s.If = expr(condition)
	return s
}

func variable(table Table, name string, t *Type) *Variable {
	return &Variable{Name: name, Table: table, Type: t}
}

func promise(table Table, name string, holds term) *Promise {
	return &Promise{Name: name, Table: table, Holds: expr(holds)}
}

// guard is the restart guard. Its result handler requires the condition.
func guard(condition *Expr) *Machine {
	return &Machine{
		Name: "guard",
		Variables: []*Variable{
			variable(State, "guard", enumeration("initial", "awaiting", "rejected", "verified")),
			{"on_grid", Truth, boolean, Start{Value: expr(true)}},
			variable(Effects, "drove", boolean),
		},
		Events: []*Event{{Name: "restart"}, {Name: "frame"}},
		Calls: []*Call{{
			Name: "place", Outcomes: []Symbol{"landed", "refused"}, Late: true, Fair: Weak,
			Do: []*Step{set("on_grid", is("outcome", "landed"))},
		}},
		Gates: []*Gate{{"can_race", op("||", is("guard", "initial"), is("guard", "verified"))}},
		Handlers: []*List{
			on("restart", set("guard", Symbol("awaiting")), do("new_tag", "place"), do("call", "place")),
			on("place_result", require(condition), set("guard", op("?:", is("outcome", "landed"), Symbol("verified"), Symbol("rejected")))),
			on("frame", set("drove", true).when("can_race")),
		},
		Promises: []*Promise{
			promise(Invariants, "no-race-without-placement", op("implies", "drove", "on_grid")),
			promise(Witnesses, "raced-after-restart", op("&&", "drove", is("guard", "verified"))),
			promise(AlwaysPossible, "can-race-again", "can_race"),
		},
	}
}

func steward() *Machine {
	return &Machine{
		Name:      "steward",
		Constants: []Constant{{Name: "STRIKE", Value: 3}},
		Variables: []*Variable{
			{"on_track", State, boolean, Start{Value: expr(true)}},
			variable(State, "off_frames", span(0, 3)), variable(State, "latched", boolean), variable(State, "strikes", span(0, 2)),
			variable(Truth, "truly_off", span(0, 4)), variable(Truth, "struck", boolean),
			variable(Effects, "strike", boolean), variable(Effects, "charged", boolean),
		},
		Events: []*Event{
			{Name: "leave", When: expr("on_track"), Do: []*Step{set("on_track", false)}},
			{Name: "rejoin", When: op("!", "on_track"), Do: []*Step{set("on_track", true)}},
			{Name: "pause"},
			{Name: "frame", Do: []*Step{
				set("truly_off", op("?:", "on_track", 0, op("min", op("+", "truly_off", 1), op("+", "STRIKE", 1)))),
				set("struck", false).when("on_track"),
			}},
		},
		Calls: []*Call{{Name: "fee", Outcomes: []Symbol{"accepted", "refused"}, Do: []*Step{set("charged", is("outcome", "accepted"))}}},
		Handlers: []*List{
			on("pause", set("off_frames", 0)),
			on("frame", do("switch_to", "on_pavement").when("on_track"), require(op("!", "latched")), add("off_frames", 1),
				do("run", "judge").when(op("==", "off_frames", "STRIKE"))),
			on("on_pavement", set("off_frames", 0), set("latched", false)),
			on("judge", set("latched", true), set("off_frames", 0), set("strike", true),
				do("switch_to", "third").when(op("==", "strikes", 2)), add("strikes", 1)),
			on("third", do("call", "fee")),
			on("fee_result", set("strikes", 0).when(is("outcome", "accepted"))),
		},
		Watches: []*List{on("trip", set("struck", true).when("strike"))},
		Promises: []*Promise{
			promise(Invariants, "one-strike-a-trip", op("implies", "strike", op("!", op("before", "struck")))),
			promise(Invariants, "no-early-strike", op("implies", "strike", op(">=", "truly_off", "STRIKE"))),
			promise(Invariants, "fee-on-third-strike", op("implies", "charged", op("==", op("before", "strikes"), 2))),
			promise(Invariants, "no-free-shortcut", op("implies", op(">", "truly_off", "STRIKE"), "struck")),
			promise(Witnesses, "paid-a-fee", "charged"),
		},
	}
}

// twophase is two-phase commit among three managers, of a range or an interchangeable type.
func twophase(kind Kind) *Machine {
	manager, phase := &Type{Name: "manager", Kind: kind, High: 2}, enumeration("working", "prepared", "committed", "aborted")
	phase.Name = "phase"
	m := Parameter{"m", manager}
	rm, seen, sent := op("index", "rm", "m"), op("index", "seen", "m"), op("index", "sent", "m")
	ofManager := func(name string, when *Expr, steps ...*Step) *Event {
		return &Event{Name: name, Args: []Parameter{m}, When: when, Do: steps}
	}
	return &Machine{
		Name: "twophase", Types: []*Type{manager, phase},
		Variables: []*Variable{
			variable(State, "rm", array(manager, phase)), variable(State, "tm", enumeration("init", "committed", "aborted")),
			variable(State, "seen", array(manager, boolean)), variable(State, "sent", array(manager, boolean)),
			variable(State, "commit_sent", boolean), variable(State, "abort_sent", boolean),
		},
		Events: []*Event{
			{Name: "tm_commit", When: op("&&", is("tm", "init"), quantify("all", m, seen)), Do: []*Step{set("tm", Symbol("committed")), set("commit_sent", true)}},
			{Name: "tm_abort", When: is("tm", "init"), Do: []*Step{set("tm", Symbol("aborted")), set("abort_sent", true)}},
			ofManager("tm_see", op("&&", is("tm", "init"), sent), set(seen, true)),
			ofManager("prepare", is(rm, "working"), set(rm, Symbol("prepared")), set(sent, true)),
			ofManager("give_up", is(rm, "working"), set(rm, Symbol("aborted"))),
			ofManager("see_commit", expr("commit_sent"), set(rm, Symbol("committed"))),
			ofManager("see_abort", expr("abort_sent"), set(rm, Symbol("aborted"))),
		},
		Promises: []*Promise{promise(Invariants, "consistent",
			op("!", op("&&", quantify("any", m, is(rm, "committed")), quantify("any", m, is(rm, "aborted")))))},
	}
}

// door flaps open and shut for ever, and can be passed while it is open.
func door(flap, pass Fairness) *Machine {
	return &Machine{
		Name:      "door",
		Variables: []*Variable{variable(State, "open", boolean), variable(State, "passed", boolean)},
		Events: []*Event{
			{Name: "flap", Fair: flap, When: op("!", "passed"), Do: []*Step{set("open", op("!", "open"))}},
			{Name: "pass", Fair: pass, When: op("&&", "open", op("!", "passed")), Do: []*Step{set("passed", true)}},
		},
		Promises: []*Promise{
			promise(AlwaysPossible, "can-shut", op("!", "open")),
			{Name: "gets-through", Table: LeadsTo, From: expr(true), Holds: expr("passed")},
			promise(NoDeadlock, "never-stops", false),
			promise(NoDeadlock, "stops-when-passed", "passed"),
		},
	}
}

// shutDoor is a door that can be tried at any time, and may always be tried while it is shut.
func shutDoor() *Machine {
	m := door(Weak, Strong)
	pass := m.Events[1]
	pass.When, pass.Do[0].If = op("!", "passed"), name("open")
	return m
}

// payment asks again and again for a payment, which may always be refused.
func payment(outcomes ...Symbol) *Machine {
	return &Machine{
		Name:      "payment",
		Variables: []*Variable{variable(State, "paid", boolean)},
		Events:    []*Event{{Name: "try", Fair: Strong}},
		Calls:     []*Call{{Name: "pay", Outcomes: outcomes}},
		Handlers:  []*List{on("try", do("call", "pay")), on("pay_result", set("paid", true).when(is("outcome", "ok")))},
		Promises:  []*Promise{{Name: "is-paid", Table: LeadsTo, From: expr(true), Holds: expr("paid")}},
	}
}

// retrier calls again after each failure, until it has made so many tries. It tests a variable of
// three values, so four calls can be open.
func retrier(tries int) *Machine {
	return &Machine{
		Name:      "retrier",
		Variables: []*Variable{variable(State, "low", span(0, 2)), variable(State, "high", span(0, 2))},
		Events:    []*Event{{Name: "try"}},
		Calls:     []*Call{{Name: "send", Outcomes: []Symbol{"ok", "failed"}}},
		Handlers: []*List{
			on("try", set("low", 0), set("high", 0), do("call", "send")),
			on("send_result", add("high", 1).when(op("==", "low", 2)), set("low", op("%", op("+", "low", 1), 3)),
				do("call", "send").when(op("&&", is("outcome", "failed"), op("<", op("+", op("*", "high", 3), "low"), tries)))),
		},
	}
}

// A faulty machine has a run-time error in the step that follows so many.
type faulty struct {
	machine *Machine
	fault   Fault
	depth   int
}

func faultyMachines() []faulty {
	counter := func(fault Fault, depth int, step *Step) faulty {
		return faulty{&Machine{
			Name: "counter",
			Variables: []*Variable{
				variable(State, "n", span(0, 3)), variable(State, "small", span(0, 2)),
				variable(State, "row", array(span(0, 1), boolean)), variable(State, "some", &Type{Kind: Optional, Element: boolean}),
			},
			Events: []*Event{{Name: "tick", Do: []*Step{set("n", op("min", op("+", "n", 1), 3)), step}}},
		}, fault, depth}
	}
	asker := counter(BadArgument, 1, &Step{Verb: "call", Name: "ask", Args: []*Expr{name("n")}})
	asker.machine.Calls = []*Call{{Name: "ask", Args: []Parameter{{"k", span(0, 1)}}, Outcomes: []Symbol{"ok"}}}
	return []faulty{
		counter(OutOfRange, 2, set("small", "n")),
		counter(BadIndex, 1, set(op("index", "row", "n"), true)),
		counter(UsedNone, 2, require(op("||", op("<", "n", 3), "some"))),
		counter(ModuloZero, 1, set("small", op("%", 1, op("-", "n", 2)))),
		asker,
		{retrier(5), NestsTooDeep, 0},
	}
}

func TestTheInterpreterFindsEachRunTimeError(t *testing.T) {
	for _, f := range faultyMachines() {
		if n := Search(f.machine, Options{MaxSteps: 100}).FirstFault(); n == nil || n.Fault != f.fault || n.Depth != f.depth {
			t.Errorf("got %+v, want that after %d steps %s", n, f.depth, f.fault)
		}
	}
}

// An example is a machine whose answers were not found by this package.
type example struct {
	name    string
	machine *Machine
	count   Count          // a zero is not known
	found   map[string]int // each Judgement.Found that is not Never
}

func examples() []example {
	awaiting := is("guard", "awaiting")
	untagged := guard(op("&&", "current_attempt", awaiting))
	untagged.Handlers[0].Steps = slices.Delete(untagged.Handlers[0].Steps, 1, 2)
	unguarded := map[string]int{"no-race-without-placement": 4, "raced-after-restart": 2}
	stuck := map[string]int{"can-shut": 2, "never-stops": 2, "gets-through": 0}
	return []example{
		{"guard", guard(op("&&", "current_attempt", awaiting)), Count{}, map[string]int{"raced-after-restart": 2}},
		{"guard that takes any result", guard(awaiting), Count{}, unguarded},
		{"guard with no tag", untagged, Count{}, unguarded},
		{"steward", steward(), Count{States: 84}, map[string]int{"no-free-shortcut": 6, "paid-a-fee": 16}},
		{"twophase", twophase(Range), Count{288, 1145}, nil},
		{"twophase with symmetry", twophase(Interchangeable), Count{288, 1145}, nil},
		{"strongly fair door", door(Weak, Strong), Count{3, 3}, map[string]int{"can-shut": 2, "never-stops": 2}},
		{"weakly fair door", door(Weak, Weak), Count{3, 3}, stuck},
		{"door that may stay shut", door("", Strong), Count{3, 3}, stuck},
		{"door that is tried while shut", shutDoor(), Count{6, 8}, stuck},
		{"as many retries as can be open", retrier(4), Count{5, 25}, nil},
		{"sure payment", payment("ok"), Count{3, 3}, nil},
		{"unsure payment", payment("ok", "refused"), Count{4, 8}, map[string]int{"is-paid": 0}},
	}
}

func TestTheInterpreterGivesKnownAnswers(t *testing.T) {
	for _, e := range examples() {
		g := Search(e.machine, Options{MaxSteps: 2000})
		if !g.Complete || g.FirstFault() != nil {
			t.Fatalf("%s: the search did not come to its end", e.name)
		}
		if got, want := g.Count(), e.count; want.States != 0 && got.States != want.States || want.Transitions != 0 && got != want {
			t.Errorf("%s: got %v, want %v", e.name, got, want)
		}
		found := map[string]int{}
		for _, j := range g.Judge() {
			if j.Found != Never {
				found[j.Name] = j.Found
			}
		}
		if !maps.Equal(found, e.found) {
			t.Errorf("%s: found %v, want %v", e.name, found, e.found)
		}
	}
}

// Three bits that can be flipped one at a time differ, once renamed, only in how many are set.
func TestOrbitsAreCounted(t *testing.T) {
	lamp := &Type{Name: "lamp", Kind: Interchangeable, High: 2}
	lit := op("index", "lit", "l")
	m := &Machine{
		Types:     []*Type{lamp},
		Variables: []*Variable{variable(State, "lit", array(lamp, boolean))},
		Events:    []*Event{{Name: "flip", Args: []Parameter{{"l", lamp}}, Do: []*Step{set(lit, op("!", lit))}}},
	}
	if got, want := Search(m, Options{MaxSteps: 24}).Orbits(), (Count{4, 12}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
