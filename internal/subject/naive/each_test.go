package naive_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject/naive"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// withFamilies returns a random machine in two forms: with Each, and written out with one
// ordinary action and one fairness group for each argument.
func withFamilies[S any](t *rapid.T, p plan, b body[S]) (each, written model.Machine[S]) {
	each = machineOf(p, b)
	written, rest := each, each.Actions
	each.Actions, written.Actions = nil, nil
	for family := 0; len(rest) > 0; family++ {
		members, name := rest[:rapid.IntRange(1, len(rest)).Draw(t, "members")], fmt.Sprint("f", family)
		if rest = rest[len(members):]; rapid.IntRange(0, 3).Draw(t, "ordinary") == 3 {
			each.Actions, written.Actions = append(each.Actions, members...), append(written.Actions, members...)
			continue
		}
		a := model.Each(name, func(s *S) iter.Seq[int] {
			return func(yield func(int) bool) {
				for i, member := range members {
					if member.When(s) && !yield(i) {
						return
					}
				}
			}
		}, func(s *S, i int) { members[i].Do(s) })
		// Families that name one group are fair together for each argument.
		group, fair := members[0].Fair.Group()
		perArgument, strength := fair && rapid.Bool().Draw(t, "per argument"), model.Weak
		if a.Fair = members[0].Fair; a.Fair.IsStrong() {
			strength = model.Strong
		}
		if perArgument {
			a.Fair = strength("each " + group).PerArgument()
		}
		each.Actions = append(each.Actions, a)
		for i, member := range members {
			if member.Name, member.Fair = fmt.Sprintf("%s(%d)", name, i), a.Fair; perArgument {
				member.Fair = strength(fmt.Sprint(group, i))
			}
			written.Actions = append(written.Actions, member)
		}
	}
	return each, written
}

func eachAgrees[S any](t *testing.T, b body[S], kinds []invariants.Kind, sizes ...int) {
	count := tally(t, kinds)
	rapid.Check(t, func(t *rapid.T) {
		p, o := drawPlan(t, sizes, kinds), explore.Options{}
		if rapid.IntRange(0, 3).Draw(t, "limited") == 3 {
			p.Outside, o = drawSubset(t, 0, 20), drawLimits(t)
		}
		each, written := withFamilies(t, p, b)
		props, plain := propertiesOf(p, b), propertiesOf(p, b)
		if slices.ContainsFunc(each.Actions, func(a model.Action[S]) bool { return a.Do == nil }) {
			rare := func(before, after *S) bool { return p.Props[0].Q.has(b.node(before) + b.node(after)) }
			props = append(props, invariants.StepWith("typed", func(before *S, action string, i int, after *S) bool {
				return action == "f1" || i != 1 || !rare(before, after)
			}))
			plain = append(plain, invariants.Step("typed", func(before *S, action string, after *S) bool {
				return action == "f1(1)" || !strings.HasSuffix(action, "(1)") || !rare(before, after)
			}))
		}
		want, err := naive.Check(t.Context(), written, plain, o)
		if err != nil {
			t.Fatal(err)
		}
		count(want)
		for workers, check := range map[int]checker[S]{0: naive.Check[S], 1: explore.Check[S], 3: explore.Check[S]} {
			o.Workers = workers
			got, err := check(t.Context(), each, props, o)
			if err != nil {
				t.Fatal(err)
			}
			got.Unfired = want.Unfired // a family is named only if none of its members fired
			if found := differences(got, want); len(found) > 0 {
				t.Fatalf("%+v under %+v:\n%s", p, o, strings.Join(found, "\n"))
			}
			replays(t, each, props, got)
		}
	})
}

type checker[S any] func(context.Context, model.Machine[S], []invariants.Property[S], explore.Options) (*explore.Result, error)

func TestEachIsItsActionsWrittenOut(t *testing.T) { eachAgrees(t, narrowBody, kinds, 5, 12, 60, 2000) }

func TestFairnessPerArgumentIsAGroupForEach(t *testing.T) {
	for range 3 {
		eachAgrees(t, narrowBody, kinds[6:10], 6, 4, 10, 30)
	}
}

// A gathered keeps its node in collections and interfaces. The order in which they were filled must not matter.
type gathered struct {
	bits   model.Set[int]
	tally  model.Map[string, model.Bag[any]]
	digits []fmt.Stringer
	held   any
	signed int16
	effect uint8            `model:"effect"`
	said   model.Queue[int] `model:"effect"`
}

type (
	even int
	odd  struct{ rest []int }
)

func (even) String() string { return "even" }
func (*odd) String() string { return "odd" }

var gatheredBody = body[gathered]{
	set: func(s *gathered, node int) {
		for bit := range 12 {
			if s.bits.Remove(bit); node>>bit&1 == 1 {
				s.bits.Add(bit)
			}
		}
		var bag model.Bag[any]
		for i := range node % 4 {
			bag.Add([]any{"x", even(1), "x"}[i])
		}
		s.tally.Set("last", bag)
		if old, is := s.held.(*odd); is {
			old.rest[0]++ // it shows if a copy shares this
		}
		s.digits, s.held, s.signed = []fmt.Stringer{even(node % 3), nil}[:node%3], node%5, int16(-node)
		if node%2 == 1 {
			s.held = &odd{[]int{node}}
		}
		s.said.Push(node)
	},
	node: func(s *gathered) (node int) {
		for bit := range s.bits.All() {
			node |= 1 << bit
		}
		if held, is := s.held.(*odd); int(s.signed) != -node || is != (node%2 == 1) || is && held.rest[0] != node {
			panic("the parts of a state disagree")
		}
		return node
	},
	effect: func(s *gathered) *uint8 { return &s.effect },
}

func TestAgreeOnCollectionsAndInterfaces(t *testing.T) {
	eachAgrees(t, gatheredBody, kinds[:7], 12, 5, 60, 300)
}

// A shallow has nothing that a copy must not share.
type shallow struct {
	digits model.Queue[string]
	near   model.Set[int] // in a large machine, some fit the codec's bitsets and some do not
	effect uint8          `model:"effect"`
	said   model.Set[int] `model:"effect"`
}

func TestAgreeOnCollectionsAlone(t *testing.T) {
	eachAgrees(t, body[shallow]{
		set: func(s *shallow, node int) {
			if s.said.Len() > 0 {
				panic("an effect was left over")
			}
			s.digits, s.near, s.said = model.Queue[string]{}, model.SetOf(node, node/2, -node/7), model.SetOf(node)
			for _, digit := range fmt.Sprint(node) {
				s.digits.Push(string(digit))
			}
		},
		node: func(s *shallow) (node int) {
			for digit := range s.digits.All() {
				node = 10*node + int(digit[0]-'0')
			}
			if s.near != model.SetOf(node, node/2, -node/7) {
				panic("the parts of a state disagree")
			}
			return node
		},
		effect: func(s *shallow) *uint8 { return &s.effect },
	}, kinds[:7], 12, 5, 60, 1000)
}
