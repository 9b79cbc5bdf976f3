package reference

import (
	"slices"
	"testing"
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
	seen := tally{}
	for flags, m := range randomMachines(Careful) {
		if !slices.ContainsFunc(m.Calls, func(c *Call) bool { return c.Late }) {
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
