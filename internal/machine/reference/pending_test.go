package reference

import (
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

// moves lists what can happen in a state, and the state of the language that follows.
func moves(m *Machine, n *Node) []string {
	all := each(n.Edges, func(e *Edge) string {
		return e.Action + " " + e.group.name + ": " + e.after.show(m, nil, Effects) + e.after.key(m, nil)
	})
	slices.Sort(all)
	return slices.Compact(all)
}

// The pending set loses nothing if any two lists that it confuses have the same moves.
func TestListsWithOnePendingSetBehaveAlike(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	seen := tally{}
	for flags, m := range randomMachines(Careful) {
		if m = withFewCalls(m); m == nil {
			continue
		}
		first := map[string]*Node{}
		for _, n := range Search(m, Options{MaxSteps: *maxSteps, Concrete: true}).Nodes {
			key := n.world.key(m, nil)
			other := first[key]
			if other == nil {
				first[key] = n
				continue
			}
			seen.note("lists of different lengths", len(n.world.late) != len(other.world.late))
			if n.live != other.live || !slices.Equal(moves(m, n), moves(m, other)) {
				t.Fatalf("%s: these behave differently:\n%s\n%s\nin\n%s", flags, n.Key, other.Key, m)
			}
		}
	}
	seen.expect(t, "lists of different lengths")
}

// withFewCalls returns m with a bound on the events that call or tag. Unless a result
// handler does so too, its list of late results is then bounded. It returns nil for a
// machine with no late call.
func withFewCalls(m *Machine) *Machine {
	if !slices.ContainsFunc(m.Calls, func(c *Call) bool { return c.Late }) {
		return nil
	}
	m.ration(only(m.Events, func(e *Event) bool {
		return slices.ContainsFunc(m.reach(slices.Concat(e.Do, m.handler(e.Name))), func(s *Step) bool {
			return s.Verb == "call" || s.Verb == "new_tag"
		})
	}), 2)
	return m
}

func TestThePendingSetGivesTheVerdictsOfAList(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	seen := tally{}
	for flags, m := range randomMachines(Careful) {
		if m = withFewCalls(m); m == nil {
			continue
		}
		source, err := oneFile(m).load()
		if err != nil {
			t.Fatalf("%s: %v\n%s", flags, err, m)
		}
		g := Search(m, Options{MaxSteps: *maxSteps, Concrete: true})
		r, err := check(source.Bare(), g)
		if err == nil {
			err = sameVerdicts(g, g.Judge(), r)
		}
		if err != nil {
			t.Fatalf("%s: %v\n%s", flags, err, m)
		}
		seen["machines"]++
		seen.note("complete", g.Complete)
		seen.note("complete, with a leads_to", g.Complete && m.hasLeadsTo())
		seen.note("more lists than sets", g.Complete && len(g.Nodes) > countOf(r).States)
	}
	seen.expect(t, "complete, with a leads_to", "more lists than sets")
}
