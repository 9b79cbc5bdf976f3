package naive_test

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"pgregory.net/rapid"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// A plan is a random machine over the nodes 0 to Nodes-1, with its properties.
// Tables come from mixing a seed with the node, so that big machines shrink well.
type plan struct {
	Nodes   int
	Inits   []int
	Actions []plannedAction
	Props   []plannedProperty
	Outside subset // the Constraint, if it has any node
}

type plannedAction struct {
	When   subset
	Seed   uint64
	Reach  int // how far ahead it may jump; 0 for anywhere
	Fair   int // an index into fairness
	Panics subset
}

type plannedProperty struct {
	Kind                invariants.Kind
	P, Q                subset
	NotPromised, Tested bool
	Panics              subset
	ReadsEffect         bool
}

// A subset holds about Percent of all numbers.
type subset struct {
	Seed    uint64
	Percent int
}

func (s subset) has(n int) bool { return int(mix(s.Seed, n)%100) < s.Percent }

func mix(seed uint64, n int) uint64 {
	high, low := bits.Mul64(seed*0x9e3779b97f4a7c15^0xa0761d6478bd642f, uint64(n+1)*0xe7037ed1a0b428db)
	return high ^ low
}

var fairness = []model.Fairness{{}, model.Weak("a"), model.Weak("b"), model.Strong("c"), model.Strong("d"), model.Strong("e")}

var kinds = []invariants.Kind{
	invariants.KindAlways, invariants.KindStep, invariants.KindSometimes, invariants.KindSometimesStep,
	invariants.KindAlwaysPossible, invariants.KindNoDeadlock, invariants.KindLeadsTo,
	invariants.KindEventually, invariants.KindInfinitelyOften, invariants.KindEventuallyAlways, invariants.KindRefines,
}

func drawSubset(t *rapid.T, percents ...int) subset {
	return subset{rapid.Uint64Range(0, 1000).Draw(t, "seed"), rapid.SampledFrom(percents).Draw(t, "percent")}
}

func drawPlan(t *rapid.T, sizes []int, kinds []invariants.Kind) plan {
	p := plan{Nodes: rapid.SampledFrom(sizes).Draw(t, "nodes")}
	p.Inits = rapid.SliceOfN(rapid.IntRange(0, p.Nodes-1), 1, 3).Draw(t, "inits")
	p.Actions = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) plannedAction {
		return plannedAction{
			When: drawSubset(t, 70, 100, 40, 15), Seed: rapid.Uint64Range(0, 1000).Draw(t, "seed"),
			Reach: rapid.SampledFrom([]int{0, 2, 3, 20}).Draw(t, "reach"), Fair: rapid.IntRange(0, len(fairness)-1).Draw(t, "fair"),
		}
	}), 2, 7).Draw(t, "actions")
	p.Props = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) plannedProperty {
		return plannedProperty{
			Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), P: drawSubset(t, 1, 30, 0, 5, 100), Q: drawSubset(t, 30, 10, 60, 1),
			NotPromised: rapid.IntRange(0, 5).Draw(t, "remark") == 5, Tested: rapid.IntRange(0, 5).Draw(t, "tested") == 5,
		}
	}), 1, 6).Draw(t, "properties")
	return p
}

// A body is one way of holding a node and an effect in a state.
type body[S any] struct {
	set    func(s *S, node int)
	node   func(s *S) int
	effect func(s *S) *uint8
}

func machineOf[S any](p plan, b body[S]) model.Machine[S] {
	m := model.Machine[S]{Name: "random", Init: make([]S, len(p.Inits))}
	for i, node := range p.Inits {
		b.set(&m.Init[i], node)
	}
	if p.Outside.Percent > 0 {
		m.Constraint = func(s *S) bool { return !p.Outside.has(b.node(s)) }
	}
	for i, a := range p.Actions {
		m.Actions = append(m.Actions, model.Action[S]{
			Name: fmt.Sprint("a", i), Fair: fairness[a.Fair],
			When: func(s *S) bool {
				if p.Outside.has(b.node(s)) {
					panic("a When was asked outside the Constraint")
				}
				return a.When.has(b.node(s))
			},
			Do: func(s *S) {
				from := b.node(s)
				if *b.effect(s) != 0 || a.Panics.has(from) {
					panic("planned, or an effect was left over")
				}
				roll := int(mix(a.Seed, from) >> 40)
				if a.Reach > 0 {
					b.set(s, (from+roll%a.Reach)%p.Nodes)
				} else {
					b.set(s, roll%p.Nodes)
				}
				*b.effect(s) = uint8(roll >> 20 % 3)
			},
		})
	}
	return m
}

func propertiesOf[S any](p plan, b body[S]) []invariants.Property[S] {
	var props []invariants.Property[S]
	for i, planned := range p.Props {
		prop := propertyOf(fmt.Sprint(planned.Kind, i), planned, b)
		if planned.NotPromised {
			prop = prop.NotPromised()
		}
		if planned.Tested {
			prop = prop.OnSamples("some")
		}
		props = append(props, prop)
	}
	return props
}

func propertyOf[S any](name string, p plannedProperty, b body[S]) invariants.Property[S] {
	in := func(s *S) bool {
		if p.Panics.has(b.node(s)) {
			panic("planned")
		}
		return p.P.has(b.node(s)) != (p.ReadsEffect && *b.effect(s) == 2)
	}
	step := func(before *S, action string, after *S) bool {
		return *b.effect(before) != 0 || in(before) && p.Q.has(b.node(after)+int(action[1])) && *b.effect(after) == 1
	}
	switch p.Kind {
	case invariants.KindAlways:
		return invariants.Always(name, func(s *S) bool { return !in(s) })
	case invariants.KindStep:
		return invariants.Step(name, func(before *S, action string, after *S) bool { return !step(before, action, after) })
	case invariants.KindSometimes:
		return invariants.Sometimes(name, in)
	case invariants.KindSometimesStep:
		return invariants.SometimesStep(name, step)
	case invariants.KindAlwaysPossible:
		return invariants.AlwaysPossible(name, in)
	case invariants.KindLeadsTo:
		return invariants.LeadsTo(name, in, func(s *S) bool { return p.Q.has(b.node(s)) })
	case invariants.KindEventually:
		return invariants.Eventually(name, in)
	case invariants.KindInfinitelyOften:
		return invariants.InfinitelyOften(name, in)
	case invariants.KindEventuallyAlways:
		return invariants.EventuallyAlways(name, func(s *S) bool { return !in(s) })
	case invariants.KindRefines: // a switch that may be turned off, and on only if Q says so
		return invariants.Refines(name, model.Machine[bool]{Init: []bool{false}, Actions: []model.Action[bool]{
			{Name: "flip", When: func(on *bool) bool { return *on || p.Q.Seed%2 == 0 }, Do: func(on *bool) { *on = !*on }},
		}}, in)
	}
	if p.P.Percent == 0 {
		return invariants.NoDeadlock[S](name, nil)
	}
	return invariants.NoDeadlock(name, in)
}

type narrow struct {
	node   uint16
	effect uint8 `model:"effect"`
}

var narrowBody = body[narrow]{
	set:    func(s *narrow, node int) { s.node = uint16(node) },
	node:   func(s *narrow) int { return int(s.node) },
	effect: func(s *narrow) *uint8 { return &s.effect },
}

// wide has padding, and uses more and more of its bits as the nodes grow, so a
// codec that learns which bits are in use has to widen again and again.
type wide struct {
	odd   bool
	node  int64
	_     uint16
	lanes [5]struct {
		bits   uint64
		effect uint8 `model:"effect"`
	}
	level float64
}

var wideBody = body[wide]{
	set: func(s *wide, node int) {
		nan := math.Float64frombits(math.Float64bits(math.NaN()) + uint64(-s.node))
		*s = wide{odd: node%2 == 1, node: -int64(node)}
		s.lanes[node/7%5].bits = 1 << (node % 64)
		// The payload of the NaN differs by route, and must not matter.
		s.level = [...]float64{0, math.Copysign(0, -1), 0.1, nan}[node%4]
	},
	node:   func(s *wide) int { return int(-s.node) },
	effect: func(s *wide) *uint8 { return &s.lanes[3].effect },
}

// rich keeps its node in a map, with other parts that follow from it. Their
// order, capacity and nil-ness depend on the route, and must not matter.
type rich struct {
	digits map[string]int
	queue  []int
	name   string
	next   *rich
	last   []outbox
}

type outbox struct {
	effect uint8 `model:"effect"`
}

var richBody = body[rich]{
	set: func(s *rich, node int) {
		if s.digits == nil {
			s.digits, s.last = map[string]int{}, make([]outbox, 1)
		}
		for key, digit := range map[string]int{"ones": node % 10, "rest": node / 10} {
			if s.digits[key] = digit; digit == 0 {
				delete(s.digits, key)
			}
		}
		s.queue = append(s.queue[:0], []int{node, 2, 1}[:node%4]...)
		s.name, s.next = strings.Repeat("x", node%3), nil
		if node%5 == 0 {
			s.next = &rich{queue: []int{node}}
		}
	},
	node:   func(s *rich) int { return s.digits["rest"]*10 + s.digits["ones"] },
	effect: func(s *rich) *uint8 { return &s.last[0].effect },
}
