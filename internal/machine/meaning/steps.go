package meaning

// A list of steps becomes a block: assignments, calls, loops and conditionals, with no
// jump. A require or a switch_to puts the rest of its list under a condition, as does a
// host's step that can be refused, and a handler that is run stands in place.

import (
	"cmp"
	"iter"
	"math/big"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
)

// steps returns the block of a procedure, which may be nil, and notes the sum of each
// step as an item of part.
func (n *normaliser) steps(p *lang.Procedure, part Part, s scope) *term {
	if p == nil {
		return block()
	}
	var rest []*term // backward
	restBlock := func() *term {
		slices.Reverse(rest)
		return block(rest...)
	}
	for i := range slices.Backward(p.Steps) {
		step := &p.Steps[i]
		if !n.keeps(node{step: step}) || step.Place != nil && n.Without[step.Place.Root().Name] {
			continue
		}
		inner := s.with(step.Each...)
		when, action := n.condition(step.When, inner), n.action(step, inner)
		alone := n.conditional(when, action, block())
		switch {
		case canFail(n.host, step):
			rest = []*term{newTerm("attempt", "", when, action, restBlock())}
		case step.Op == lang.Require:
			alone, rest = newTerm("require", "", when), []*term{n.conditional(when, restBlock(), block())}
		case step.Op == lang.SwitchTo:
			alone, rest = newTerm("switch_to", "", alone), []*term{n.conditional(when, action, restBlock())}
		default:
			for _, local := range slices.Backward(step.Each) {
				alone = loop(local, alone)
			}
			rest = append(rest, alone)
		}
		part.Item = i + 1
		n.note(part, alone)
	}
	part.Item = 0
	return n.note(part, restBlock())
}

// action returns what a step does if its condition holds.
func (n *normaliser) action(step *lang.Statement, s scope) *term {
	if step.IsHostStep() {
		return n.hostStep(step)
	}
	switch step.Op {
	case lang.Require:
		return block()
	case lang.Run, lang.SwitchTo:
		return n.handler(step.Target, s)
	case lang.NewTag:
		t := newTerm("new_tag", step.Call.Name)
		t.writes = big.NewInt(1 << tagBit)
		return t
	case lang.MakeCall:
		t := newTerm("call", step.Call.Name, mapped(step.Args, func(arg *lang.Expr) *term { return n.expr(arg, s) })...)
		t.calls = true
		return t
	}
	value := n.expr(step.Value, s)
	if step.Operator == "+=" {
		value = add(n.plain(step.Place, s), n.plain(step.Value, s), 1)
	} else if step.Operator == "-=" {
		value = add(n.plain(step.Place, s), n.plain(step.Value, s), -1)
	}
	t := newTerm("assign", "", n.expr(step.Place, s), value)
	t.writes = n.variables[step.Place.Root()].reads
	return t
}

func (n *normaliser) handler(h *lang.Procedure, s scope) *term {
	if h == nil {
		return block()
	}
	return n.steps(h, Part{Key: h.Key}, s)
}

func loop(local lang.Local, body *term) *term {
	if len(body.statements()) == 0 {
		return body
	}
	return newTerm("for", sequence(local.Type), body)
}

func (t *term) statements() []*term {
	if t.op == "block" {
		return t.args
	}
	return []*term{t}
}

// maxSpread is the most steps over which a condition is spread, and the most operands
// that it may have. It keeps the form of a long list of requires linear in size.
const maxSpread = 32

// conditional returns "if c then else otherwise". Where c keeps its value throughout, it
// gives each step its own condition, as a file can.
func (n *normaliser) conditional(c, then, otherwise *term) *term {
	all := slices.Concat(then.statements(), otherwise.statements())
	changesC := func(t *term) bool { return t.calls || new(big.Int).And(t.writes, c.reads).Sign() != 0 }
	switch {
	case c.op == "literal":
	case len(all) == 0 && (!c.partial || n.Without != nil):
		return block()
	case len(all) == 0, len(all) > maxSpread, len(c.args) > maxSpread:
	case len(then.statements()) == 0 && len(all) > 0:
		return n.conditional(not(c), otherwise, then)
	case !slices.ContainsFunc(all[:len(all)-1], changesC) && (len(otherwise.statements()) == 0 || !changesC(all[len(all)-1])):
		under := func(c *term) func(*term) *term { return func(t *term) *term { return guarded(c, t) } }
		return block(slices.Concat(mapped(then.statements(), under(c)), mapped(otherwise.statements(), under(not(c))))...)
	}
	return choice("if", c, then, otherwise)
}

// guarded returns "t if c" for one statement.
func guarded(c, t *term) *term {
	if t.op == "when" && len(t.args[0].args) < maxSpread {
		c, t = and(c, t.args[0]), t.args[1]
	}
	return newTerm("when", "", c, t)
}

// block returns steps in sequence. Each moves as early as the steps that it depends on
// allow, and those that tie are sorted: the Foata normal form.
func block(steps ...*term) *term {
	type placed struct {
		*term
		level int
	}
	var all []placed
	read, written := map[int]int{}, map[int]int{} // the last level at which each variable is
	floor, top := 0, 0
	for _, step := range steps {
		for _, t := range step.statements() {
			level := floor
			for v := range bits(t.reads) {
				level = max(level, written[v])
			}
			for v := range bits(t.writes) {
				level = max(level, written[v], read[v])
			}
			level++
			if t.calls {
				level, floor = top+1, top+1
			}
			for v := range bits(t.reads) {
				read[v] = max(read[v], level)
			}
			for v := range bits(t.writes) {
				written[v] = level
			}
			all, top = append(all, placed{t, level}), max(top, level)
		}
	}
	if len(all) == 1 {
		return all[0].term
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(a.level-b.level, bySum(a.term, b.term)) })
	return newTerm("block", "", mapped(all, func(p placed) *term { return p.term })...)
}

func bits(set *big.Int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := int(set.TrailingZeroBits()); i < set.BitLen(); i++ {
			if set.Bit(i) == 1 && !yield(i) {
				return
			}
		}
	}
}
