package reference

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

func anyValue(random *rand.Rand, t *Type) Value {
	switch {
	case t.Kind == ArrayOf:
		return Array{t.Index, each(t.Index.values(), func(Value) Value { return anyValue(random, t.Element) })}
	case isWide(t):
		return Number(t.plain().Low + random.Int64N(t.plain().size()))
	}
	return t.values()[random.Int64N(t.size())]
}

// outcomes lists what each event can lead to. It leaves out the names of the actions, which
// have the answers to calls in the order of the loops.
func outcomes(in *interpreter, w world) []string {
	n := &Node{world: w}
	(&searcher{interpreter: in, known: map[string]*Node{}}).expand(n)
	if n.Fault != "" {
		return []string{"a run-time error"}
	}
	all := each(n.Edges, func(e *Edge) string {
		return fmt.Sprint(e.group.name, e.did, e.after.show(in.machine, nil, Effects), e.To.Key)
	})
	slices.Sort(all)
	return all
}

// orderMatters reports whether a step was seen to depend on the order in which loops go through
// the members of a type. The checker knows nothing of which states are reached, so this tries any.
func orderMatters(m *Machine) bool {
	random, w := rand.New(rand.NewPCG(1, 0)), m.initial()[0]
	orders := each(m.renamings(), func(r renaming) *interpreter { return newInterpreter(m, r) })
	for i := range 10 {
		for _, v := range m.Variables {
			w.variables[v.Name] = anyValue(random, v.Type)
		}
		if other := orders[1+i%(len(orders)-1)]; !slices.Equal(outcomes(orders[0], w), outcomes(other, w)) {
			return true
		}
	}
	return false
}

func TestNoAcceptedLoopDependsOnItsOrder(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	seen := tally{}
	for flags, m := range randomMachines(Disorderly) {
		_, err := oneFile(m).load()
		switch matters := orderMatters(m); {
		case err == nil && matters:
			shrink(m, func() bool {
				_, err := oneFile(m).load()
				return err == nil && len(m.renamings()) > 1 && orderMatters(m)
			})
			t.Fatalf("%s: the order of a loop matters, but it is accepted in\n%s", flags, m)
		case err == nil:
			seen["accepted"]++
			comparison{oneFile, *maxSteps / 3, seen}.agree(t, flags, m)
		case !strings.Contains(err.Error(), "order"):
			t.Errorf("%s: %v\n%s", flags, err, m)
		case matters:
			seen["refused, and the order matters"]++
		default:
			seen["refused, though the order was not seen to matter"]++
		}
	}
	seen.expect(t, "accepted", "refused, and the order matters")
}
