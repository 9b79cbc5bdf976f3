package reference

import (
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

func TestRelationalMachinesAgree(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	seen := tally{}
	for flags, m := range manyMachines(Relational, 1+*machines/8) {
		if err := (comparison{oneFile, 2 * *maxSteps, seen}).agree(t, flags, m); err != nil {
			t.Fatalf("%s: %v\n%s", flags, err, m)
		}
	}
	seen.expect(t, "counts that symmetry lowers")
}

func members(name string, n int64) *Type {
	return &Type{Name: name, Kind: Interchangeable, High: n - 1}
}

// relation returns a machine with one variable r, and an event with the arguments a and b.
func relation(a, b, r *Type, when *Expr, steps ...*Step) *Machine {
	m := &Machine{
		Name: "relation", Types: []*Type{a}, Variables: []*Variable{variable(State, "r", r)},
		Events:   []*Event{{Name: "link", Args: []Parameter{{"a", a}, {"b", b}}, When: when, Do: steps}},
		Promises: []*Promise{promise(Invariants, "nothing", true)},
	}
	if b != a {
		m.Types = append(m.Types, b)
	}
	return m
}

func cell(a, b string) *Expr { return op("index", op("index", "r", a), b) }

// graphs reaches every undirected graph on n points.
func graphs(n int64) *Machine {
	point := members("point", n)
	return relation(point, point, array(point, array(point, boolean)), op("&&", op("!=", "a", "b"), op("!", cell("a", "b"))),
		set(cell("a", "b"), true), set(cell("b", "a"), true))
}

// chains reaches every way to arrange n points in chains and rings.
func chains(n int64) *Machine {
	point, next := members("point", n), op("index", "r", "a")
	unused := quantify("all", Parameter{"c", point}, op("!=", op("index", "r", "c"), "b"))
	return relation(point, point, array(point, &Type{Kind: Optional, Element: point}), op("&&", op("==", next, None{}), unused), set(next, "b"))
}

// matrices reaches every square matrix of bits, whose rows and columns are of two types.
func matrices(n int64) *Machine {
	row, column := members("row", n), members("column", n)
	return relation(row, column, array(row, array(column, boolean)), op("!", cell("a", "b")), set(cell("a", "b"), true))
}

// messages reaches every directed graph on n points, loops included, as its pending results.
func messages(n int64) *Machine {
	point := members("point", n)
	m := relation(point, point, boolean, nil)
	send := &Call{Name: "send", Args: m.Events[0].Args, Outcomes: []Symbol{"ok"}, Late: true}
	m.Calls, m.Events[0].Do = []*Call{send}, []*Step{callOf(send)}
	return m
}

// In these, points that look alike often cannot be swapped: a ring of six is not two rings of
// three. Their orbits are classic counts, so the larger ones need no interpreter.
func TestOrbitsOfRelationsHaveTheirKnownCounts(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	for _, c := range []struct {
		machine *Machine
		orbits  int
		small   bool
	}{
		{graphs(4), 11, true}, {graphs(6), 156, false}, {graphs(7), 1044, false},
		{chains(4), 20, true}, {chains(6), 65, false}, {chains(8), 185, false},
		{matrices(2), 7, true}, {matrices(4), 317, false},
		{messages(2), 10, true}, {messages(3), 104, false}, {messages(4), 3044, false},
	} {
		source, err := oneFile(c.machine).load()
		if err != nil {
			t.Fatal(err)
		}
		r, err := source.Bare().Check(t.Context(), subject.Plan{})
		if err != nil {
			t.Fatal(err)
		}
		if got := countOf(r).States; got != c.orbits || !r.Models[0].Complete {
			t.Errorf("%d orbits, want %d, in\n%s", got, c.orbits, c.machine)
		}
		if c.small {
			comparison{oneFile, 1000, tally{}}.agree(t, "a relation", c.machine)
		}
	}
}
