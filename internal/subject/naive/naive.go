// Package naive is a second checker, written to be obviously right and not to be
// fast: one goroutine, a Go map of states, and fixed points for liveness. It
// shares no store, codec or graph algorithm with package explore, so a fault in
// either shows as a difference between them.
//
// It ignores a machine's Symmetries and counts every state. It reports panics
// and state properties that read effects, but does not look for functions that
// edit their state or are not deterministic. Of the options it honours MaxDepth,
// MaxStates, FailFast and MaxMemory, for which 0 is no limit.
package naive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/each/instance"
	"github.com/latebrake-tools/modelcheck/internal/hidden"
	"github.com/latebrake-tools/modelcheck/internal/limits/memlimit"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
	"github.com/latebrake-tools/modelcheck/internal/panics"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Check does what [explore.Check] does.
func Check[S any](ctx context.Context, m model.Machine[S], props []invariants.Property[S], o explore.Options) (*explore.Result, error) {
	return Visit(ctx, m, props, o, nil)
}

// Visit does what [explore.Visit] does.
func Visit[S any](ctx context.Context, m model.Machine[S], props []invariants.Property[S], o explore.Options, visit func(s *S)) (*explore.Result, error) {
	typ, err := deep.For[S]()
	if err = cmp.Or(err, instance.Validate(m.Actions)); err != nil {
		return nil, err
	}
	if len(m.Init) == 0 {
		return nil, errors.New("the machine has no initial state")
	}
	limited, limit := memlimit.Start(ctx, o.MaxMemory, nil)
	defer limit.Release()
	w := watchdog.New(limited)
	c := &checker[S]{
		plain: m, limit: limit, replays: watchdog.New(ctx),
		machine: watchdog.Machine(w, m), options: o, typ: typ, index: newIndex(typ), lastDepth: math.MaxInt,
		fired: make([]bool, len(m.Actions)), instances: map[[2]string]int{},
	}
	c.actions = slices.Clone(c.machine.Actions)
	for _, p := range watchdog.Properties(w, props) {
		c.watch(p)
	}
	for i := range m.Init {
		first, err := typ.Stored(&m.Init[i])
		if err != nil {
			return nil, fmt.Errorf("initial state %d: %w", i, err)
		}
		c.store(&first, node[S]{parent: none, via: i})
	}
	if fault := w.Run(func() { c.search(limited) }); fault != nil {
		c.cutShort(fault)
	}
	c.judgeGraph(limited)
	for i := 0; visit != nil && i < len(c.nodes); i++ {
		if !c.nodes[i].outside {
			visit(c.copyOf(i))
		}
		if limited.Err() != nil {
			c.stopped = cmp.Or(c.stopped, watchdog.Interruption(limited))
			break
		}
	}
	return c.result(), nil
}

const none = -1

type checker[S any] struct {
	plain, machine model.Machine[S] // as it was given, and watched
	replays        *watchdog.Watchdog
	limit          *memlimit.Limit
	options        explore.Options
	typ            *deep.Type[S]
	watchers       []*watcher[S]
	// actions are the machine's, and then each instance that has been met.
	actions   []model.Action[S]
	instances map[[2]string]int // by name and key

	nodes []node[S] // in breadth-first order
	index index[S]
	// graph has each state's edges to other states, if a property needs them.
	graph      graph
	keepsGraph bool

	transitions, cut int64
	fired            []bool
	stopped          string
	full             bool // there was no memory for a state
	lastDepth        int  // under FailFast, the length of the shortest violation
	failure, stuck   *finding
	// The state that is being expanded, and the step from it that is being judged.
	at, judging int
}

type node[S any] struct {
	state   S
	depth   int
	outside bool // the Constraint
	parent  int
	via     int // the action from parent; for an initial state, its index in Init
}

func (c *checker[S]) copyOf(id int) *S {
	s, _ := c.typ.Copy(&c.nodes[id].state) // a stored state has no cycle
	return &s
}

// store returns the number of s, adding it as n if it is new and the limits allow.
func (c *checker[S]) store(s *S, n node[S]) int {
	if id, known := c.index.find(s); known {
		return id
	}
	switch o := c.options; {
	case o.MaxDepth > 0 && n.depth > o.MaxDepth:
		c.stopped = fmt.Sprintf("depth limit of %d reached", o.MaxDepth)
	case o.MaxStates > 0 && int64(len(c.nodes)) == o.MaxStates:
		c.stopped = fmt.Sprintf("state limit of %d reached", o.MaxStates)
	case len(c.nodes) > 0 && !c.hasRoom():
		c.full, c.stopped = true, memlimit.Reached(o.MaxMemory).Error()
	default:
		n.state = *s
		c.index.add(s, len(c.nodes))
		c.nodes = append(c.nodes, n)
		return len(c.nodes) - 1
	}
	return none
}

// hasRoom reports whether there is memory for one more node. The list grows by a
// quarter at a time, and for a moment exists twice.
func (c *checker[S]) hasRoom() bool {
	const small = 1 << 20
	next := int64(cap(c.nodes)) * int64(reflect.TypeFor[node[S]]().Size()) * 5 / 4
	return !c.full && (len(c.nodes) < cap(c.nodes) || next < small || c.limit.Fits(next))
}

// cutShort records why the search did not come to its end.
func (c *checker[S]) cutShort(fault *watchdog.Fault) {
	f := c.findingAt(c.at, c.judging, "")
	f.fault = fault.Where(watchdog.After(f.actions))
	c.stopped = f.fault
	if fault.Exited {
		c.failure, c.stopped = f, "the model failed"
	} else if fault.Function != "" {
		c.stuck = f
	}
}

func (c *checker[S]) search(ctx context.Context) {
	for id := range c.nodes {
		c.judgeInitialState(id)
	}
	for id := 0; id < len(c.nodes); id++ {
		if c.nodes[id].depth > c.lastDepth {
			c.nodes = c.nodes[:id]
			break
		}
		if ctx.Err() != nil {
			c.stopped = watchdog.Interruption(ctx)
			return
		}
		if fault := c.expand(id); fault != "" {
			c.failure, c.stopped = c.findingAt(id, none, fault), "the model failed"
			return
		}
		if c.full {
			return
		}
	}
	if c.lastDepth != math.MaxInt {
		c.stopped = "stopped at the first violation"
	}
}

// number returns the place of an instance in c.actions.
func (c *checker[S]) number(a model.Action[S]) int {
	key := [2]string{a.Name, hidden.In(&a).Key}
	if _, known := c.instances[key]; !known {
		c.instances[key], c.actions = len(c.actions), append(c.actions, a)
	}
	return c.instances[key]
}

// expand judges state id and each step from it. It returns a fault in an action.
func (c *checker[S]) expand(id int) (fault string) {
	var role, name string
	defer func() {
		if cause := recover(); cause != nil {
			fault = panics.Describe(fmt.Sprintf("%s of action %q", role, name), cause)
			if role == "" {
				fault = panics.Describe("Constraint", cause)
			}
		}
	}()
	c.at, c.judging = id, none
	before, depth := c.copyOf(id), c.nodes[id].depth
	c.judgeState(id, before)
	if c.machine.Constraint != nil && !c.machine.Constraint(before) {
		if c.nodes[id].outside, c.cut = true, c.cut+1; c.keepsGraph {
			c.graph = append(c.graph, nil)
		}
		return ""
	}
	var enabled []int
	for i, a := range c.machine.Actions {
		role, name = "When", a.Name
		switch {
		case a.When != nil && !a.When(before):
		case instance.IsFamily(&c.machine.Actions[i]):
			role = "args"
			for _, one := range instance.NewList(&c.machine.Actions[i]).Instances(before) {
				enabled, c.fired[i] = append(enabled, c.number(one)), true
			}
		default:
			enabled, c.fired[i] = append(enabled, i), true
		}
	}
	c.transitions += int64(len(enabled))
	if len(enabled) == 0 {
		c.judgeDeadEnd(id, before)
	}
	if depth >= c.lastDepth {
		return ""
	}
	var edges []edge
	var err error
	after, bare := new(S), new(S)
	for _, i := range enabled {
		role, name = "Do", c.actions[i].Name
		*after, _ = c.typ.Copy(&c.nodes[id].state)
		c.actions[i].Do(after)
		if *bare, err = c.typ.Copy(after); err != nil {
			return fmt.Sprintf("after action %q: %v", name, err)
		}
		c.typ.ClearEffects(bare)
		c.judging = i
		c.judgeStep(id, i, before, after, bare)
		c.judging = none
		if to := c.store(bare, node[S]{depth: depth + 1, parent: id, via: i}); to != id && c.keepsGraph {
			edges = append(edges, edge{int32(to), int32(i)})
		}
	}
	if c.keepsGraph {
		c.graph = append(c.graph, edges)
	}
	return ""
}
