package bdd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var testVars = []Var{0, 1, 70, 1 + Before}

// random returns a condition over testVars, and its truth table.
func random(r *rand.Rand, depth int) (Cond, uint16) {
	if depth == 0 {
		i := r.IntN(len(testVars))
		return Is(testVars[i]), [...]uint16{0xAAAA, 0xCCCC, 0xF0F0, 0xFF00}[i]
	}
	a, ta := random(r, r.IntN(depth))
	b, tb := random(r, depth-1)
	switch r.IntN(4) {
	case 0:
		return a.And(b), ta & tb
	case 1:
		return a.Or(b), ta | tb
	case 2:
		return b.Not(), ^tb
	}
	return Table([]Cond{a, b}, func(v []bool) bool { return v[0] != v[1] }), ta ^ tb
}

func TestConditionsMatchTruthTablesAndAreCanonical(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	byTable, byBytes := map[uint16]Cond{}, map[string]uint16{}
	for range 3000 {
		c, table := random(r, 4)
		for row := range 16 {
			var values Vars
			for i, v := range testVars {
				values.Add(v, row>>i&1 == 1)
			}
			if got, want := c.Holds(&values), table>>row&1 == 1; got != want {
				t.Fatalf("table %016b, row %d: got %v", table, row, got)
			}
		}
		if earlier, ok := byTable[table]; ok && !earlier.Equal(c) {
			t.Fatalf("two forms of table %016b", table)
		}
		form := string(c.AppendBytes(nil))
		if earlier, ok := byBytes[form]; ok && earlier != table {
			t.Fatalf("tables %016b and %016b share a form", earlier, table)
		}
		byTable[table], byBytes[form] = c, table
		if v, low, high, ok := c.Split(); ok && !If(Is(v), high, low).Equal(c) {
			t.Fatalf("table %016b does not survive a split", table)
		}
	}
}

func TestAnExplodingConditionIsFlaggedAndStaysSo(t *testing.T) {
	c := Const(true)
	for v := range Var(30) {
		c = c.And(If(Is(v), Is(v+30), Is(v+30).Not()))
	}
	if c = c.Or(Const(true)); !c.TooLarge() || c.Never() || c.Always() {
		t.Errorf("TooLarge, Never, Always = %v, %v, %v", c.TooLarge(), c.Never(), c.Always())
	}
}

func TestRestrictAndExistsMatchEvaluation(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		c, _ := random(r, 5)
		v := testVars[r.IntN(len(testVars))]
		var only Vars
		only.Add(v, true)
		low, high, either := Restrict(c, v, false), Restrict(c, v, true), Exists(c, only)
		if !If(Is(v), high, low).Equal(c) {
			t.Fatalf("the halves of %v on %d do not make it up", c, v)
		}
		for row := range 1 << len(testVars) {
			var without Vars
			for i, u := range testVars {
				without.Add(u, u != v && row>>i&1 == 1)
			}
			with := without
			with.Add(v, true)
			if low.Holds(&with) != c.Holds(&without) || high.Holds(&without) != c.Holds(&with) || either.Holds(&with) != (c.Holds(&with) || c.Holds(&without)) {
				t.Fatalf("%v on %d is wrong in row %d", c, v, row)
			}
		}
	}
}

func TestRenamingAgainstTheOrderKeepsTheMeaning(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	reversed := func(v Var) Var { return testVars[len(testVars)-1-slices.Index(testVars, v)] }
	for range 300 {
		c, table := random(r, 5)
		renamed := Rename(c, reversed)
		for row := range 16 {
			var values Vars
			for i, v := range testVars {
				values.Add(reversed(v), row>>i&1 == 1)
			}
			if renamed.Holds(&values) != (table>>row&1 == 1) {
				t.Fatalf("table %016b is wrong in row %d", table, row)
			}
		}
		if !Rename(renamed, reversed).Equal(c) {
			t.Fatalf("table %016b has two forms", table)
		}
	}
}

func TestADiagramCanEndInTerminalsOfItsOwn(t *testing.T) {
	m := NewManager(100)
	red, green := m.NewTerminal(), m.NewTerminal()
	a, b := m.Branch(0, False, True), m.Branch(1, False, True)
	one, other := m.If(a, m.If(b, red, green), green), m.If(b, m.If(a, red, green), green)
	if one != other || m.Restrict(one, 1, false) != green || m.Restrict(m.Restrict(one, 1, true), 0, true) != red || m.Exhausted() {
		t.Errorf("got %d and %d, in %+v", one, other, m.nodes)
	}
}
