package reference

import (
	"maps"
	"slices"
)

// A turn is one step of the machine while it runs.
type turn struct {
	evaluator
	*interpreter
	world world
	// script has the world's choice at each call so far, and may have more. Beyond it, the
	// first is taken. choices has how many there were at each call, and answers their words.
	script, choices []int
	answers         []string
	made            []result // each call, in order
	open            map[*Call]int
}

// An interpreter takes the steps of one machine.
type interpreter struct {
	machine   *Machine
	mayOpen   map[*Call]int
	order     renaming // in which loops go through the interchangeable types
	noEffects names
}

func newInterpreter(m *Machine, order renaming) *interpreter {
	in := &interpreter{machine: m, mayOpen: map[*Call]int{}, order: order, noEffects: names{}}
	for _, c := range m.Calls {
		in.mayOpen[c] = m.maxOpen(c)
	}
	for _, v := range m.Variables {
		if v.Table == Effects {
			in.noEffects[v.Name] = m.starts(v.Type, v.Start, nil)[0]
		}
	}
	return in
}

func (m *Machine) stepsOf(c *Call) []*Step {
	return slices.Concat(c.Do, c.Delivered, m.handler(c.result()))
}

// reach returns the steps, and all that they can lead to.
func (m *Machine) reach(steps []*Step) []*Step {
	steps = slices.Clone(steps)
	for i := 0; i < len(steps); i++ {
		var next []*Step
		switch s := steps[i]; s.Verb {
		case "run", "switch_to":
			next = m.handler(s.Name)
		case "call":
			next = m.stepsOf(m.call(s.Name))
		}
		steps = append(steps, only(next, func(s *Step) bool { return !slices.Contains(steps, s) })...)
	}
	return steps
}

// maxOpen is how many calls of one name can be open at once: one more than the size of the
// largest variable that the call's steps both write and test.
func (m *Machine) maxOpen(c *Call) int {
	steps, largest := m.reach(m.stepsOf(c)), int64(1)
	for _, v := range m.Variables {
		writes := func(s *Step) bool { return s.Target != nil && s.Target.root() == v.Name }
		tests := func(s *Step) bool { return m.reads(s.If, v.Name) || s.Verb == "require" && m.reads(s.Value, v.Name) }
		if slices.ContainsFunc(steps, writes) && slices.ContainsFunc(steps, tests) {
			largest = max(largest, v.Type.leaf().size())
		}
	}
	return int(min(largest+1, 64))
}

// turns runs body and then the watches, once for each way in which the world can answer the calls.
func (in *interpreter) turns(from world, body func(*turn)) []*turn {
	var all []*turn
	for scripts := [][]int{nil}; len(scripts) > 0; scripts = scripts[1:] {
		t := &turn{interpreter: in, world: from.clone(), script: scripts[0], open: map[*Call]int{}}
		t.evaluator = evaluator{Machine: in.machine, now: t.world.variables, before: from.variables, did: map[string]bool{}}
		maps.Copy(t.now, in.noEffects)
		body(t)
		for _, w := range t.Watches {
			t.run(w.Steps, nil)
		}
		all = append(all, t)
		if t.fault != "" {
			break // the search ends here, and endless retries have too many answers to try
		}
		for i := len(scripts[0]); i < len(t.script); i++ {
			for other := 1; other < t.choices[i]; other++ {
				scripts = append(scripts, append(slices.Clone(t.script[:i]), other))
			}
		}
	}
	return all
}

// choose returns the world's next choice among n.
func (t *turn) choose(n int) int {
	if len(t.choices) == len(t.script) {
		t.script = append(t.script, 0)
	}
	t.choices = append(t.choices, n)
	return t.script[len(t.choices)-1]
}

func (t *turn) happen(e *Event, args names) {
	t.did[e.Name] = true
	t.run(e.Do, args)
	t.run(t.handler(e.Name), args)
}

// run carries out a list of steps.
func (t *turn) run(steps []*Step, args names) {
	for _, s := range steps {
		for _, values := range product(each(s.For, t.loopValues)) {
			local := bind(s.For, values)
			maps.Copy(local, args)
			enabled := t.holds(s.If, local)
			if t.fault != "" {
				return
			}
			if !enabled {
				continue
			}
			if goesOn := t.carryOut(s, args, local); !goesOn {
				return
			}
		}
	}
}

func (t *turn) loopValues(p Parameter) []Value { return each(p.Type.values(), t.order.of) }

// carryOut does what a step says, and reports whether its list goes on.
func (t *turn) carryOut(s *Step, args, local names) bool {
	switch s.Verb {
	case "require":
		return t.holds(s.Value, local)
	case "run", "switch_to":
		t.run(t.handler(s.Name), args)
		return s.Verb == "run"
	case "new_tag":
		t.world.tags[t.call(s.Name)]++
	case "call":
		t.ask(t.call(s.Name), each(s.Args, func(e *Expr) Value { return t.eval(e, local) }))
	case "set", "clear":
		t.assign(s.Target, Bool(s.Verb == "set"), local)
	case "+=", "-=":
		t.assign(s.Target, t.eval(apply(s.Verb[:1], s.Target, s.Value), local), local)
	default:
		t.assign(s.Target, t.eval(s.Value, local), local)
	}
	return true
}

// assign gives a variable a value. To set an element, it assigns a changed copy of the array.
func (t *turn) assign(target *Expr, v Value, local names) {
	if target.Op == "index" {
		a := plain[Array](&t.evaluator, target.Args[0], local)
		if i := t.position(a, target.Args[1], local); i >= 0 {
			a.Items = slices.Clone(a.Items)
			a.Items[i] = v
			t.assign(target.Args[0], a, local)
		}
		return
	}
	if !t.variable(target.Name).Type.has(v) {
		t.fail(OutOfRange)
		return
	}
	t.now[target.Name] = v
}

// ask makes a call.
func (t *turn) ask(c *Call, args []Value) {
	for i, p := range c.Args {
		if !p.Type.has(args[i]) {
			t.fail(BadArgument)
		}
	}
	if t.open[c] == t.mayOpen[c] {
		t.fail(NestsTooDeep)
	}
	if t.fault != "" {
		return
	}
	t.did[c.Name] = true
	t.world.calls[c]++
	r := result{call: c, args: args, outcome: c.Outcomes[t.choose(len(c.Outcomes))], serial: t.world.calls[c], tag: t.world.tags[c]}
	t.answers = append(t.answers, c.Name+"="+r.outcome.String())
	t.made = append(t.made, r)
	late := c.Late && t.choose(2) == 1
	t.run(c.Do, bind(c.Args, args).with("outcome", r.outcome))
	if late {
		t.answers = append(t.answers, "late")
		t.world.late = append(t.world.late, r)
		return
	}
	t.open[c]++
	t.deliver(r)
	t.open[c]--
}

func (t *turn) deliver(r result) {
	t.did[r.call.result()] = true
	args := bind(r.call.Args, r.args)
	args["outcome"], args["current_attempt"], args["latest"] = r.outcome, Bool(t.world.isCurrent(r)), Bool(t.world.isLatest(r))
	t.run(r.call.Delivered, args)
	t.run(t.handler(r.call.result()), args)
}
