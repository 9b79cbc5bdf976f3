package product

// Each machine keeps its pending results as a set, and marks them by its own tags. Two
// such sets do not tell which result of one is which of the other. So the product keeps a
// set of its own, in which each result has the marks of both sides.

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/model"
)

// A result is one that is pending on both sides.
type result struct {
	ID    int32 // of its call, arguments and outcome
	Stale [2]bool
	Age   age
}

// An age stays latest if it matters to neither side.
type age uint8

const (
	latest age = iota
	again      // the latest, which has come before
	older
)

// A resultSet has the codes of its results, in ascending order.
type resultSet string

// A code has a result's ID in three bytes, its age, and whether it is stale on each side.
type code [6]byte

func (r result) code() code {
	c := code{byte(r.ID >> 16), byte(r.ID >> 8), byte(r.ID), byte(r.Age)}
	for side, stale := range r.Stale {
		if stale {
			c[4+side] = 1
		}
	}
	return c
}

func setOf(list []result) resultSet {
	codes := make([]string, len(list))
	for i, r := range list {
		c := r.code()
		codes[i] = string(c[:])
	}
	slices.Sort(codes)
	return resultSet(strings.Join(slices.Compact(codes), ""))
}

func (s resultSet) list() (all []result) {
	for ; s != ""; s = s[len(code{}):] {
		all = append(all, result{int32(s[0])<<16 | int32(s[1])<<8 | int32(s[2]), [2]bool{s[4] == 1, s[5] == 1}, age(s[3])})
	}
	return all
}

func (s resultSet) has(r result) bool {
	for c := r.code(); s != ""; s = s[len(c):] {
		if string(s[:len(c)]) == string(c[:]) {
			return true
		}
	}
	return false
}

// results describes those that can be pending.
type results struct {
	ids   map[string]int32 // by label
	calls []lateCall       // by ID
}

// A lateCall says what either side keeps track of.
type lateCall struct {
	name           string
	ages, repeated bool
}

func resultLabel(call string, args []model.Value, outcome string) model.Event {
	e := model.Event{Name: call + lang.ResultSuffix}
	for _, arg := range append(slices.Clip(args), model.Text(outcome)) {
		e.Args = append(e.Args, model.Positional("", arg))
	}
	return e
}

// addDeliveries adds the moves that deliver t's result, whatever its marks.
func (p *product) addDeliveries(t *trigger, byLabel [2]map[string]*trigger) {
	label := resultLabel(t.Call.Name, t.Args, t.Outcome)
	var calls [2]*lang.Call
	for side, program := range p.programs {
		i := slices.IndexFunc(program.Machine.Calls, func(c *lang.Call) bool { return c.Name == t.Call.Name })
		if i < 0 {
			return // the two differ as soon as the call is made
		}
		calls[side] = program.Machine.Calls[i]
	}
	if p.results.ids == nil {
		p.results.ids = map[string]int32{}
	}
	id := int32(len(p.results.calls))
	call := lateCall{t.Call.Name, calls[base].TracksLatest || calls[candidate].TracksLatest, calls[base].Fair != "" || calls[candidate].Fair != ""}
	p.results.ids[label.String()], p.results.calls = id, append(p.results.calls, call)

	for _, stale := range [][2]bool{{false, false}, {true, true}, {false, true}, {true, false}} {
		for _, age := range []age{latest, again, older} {
			var triggers [2]*trigger
			for side, c := range calls {
				marked := model.Event{Name: label.Name, Args: slices.Clip(label.Args)}
				for i, has := range []bool{stale[side], age == older && c.TracksLatest, age == again && c.Fair != ""} {
					if has {
						marked.Args = append(marked.Args, model.Flag([]string{"stale", "older", "again"}[i]))
					}
				}
				triggers[side] = byLabel[side][marked.String()]
			}
			if !slices.Contains(triggers[:], nil) && (age != older || call.ages) && (age != again || call.repeated) {
				p.addMoves(triggers, &result{id, stale, age})
			}
		}
	}
}

// mayTag reports whether a trigger may reach a new_tag.
func mayTag(t *packed.Trigger, m *lang.Machine) bool {
	reaches := func(op lang.MachineOp, procedures ...*lang.Procedure) bool {
		return slices.ContainsFunc(procedures, func(p *lang.Procedure) bool { return p != nil && p.Reaches(op) })
	}
	var own []*lang.Procedure
	if t.Event != nil {
		own = []*lang.Procedure{t.Event.Do, t.Event.Handler}
	} else {
		own = []*lang.Procedure{t.Call.Handler}
	}
	return reaches(lang.NewTag, own...) ||
		reaches(lang.MakeCall, own...) && slices.ContainsFunc(m.Calls, func(c *lang.Call) bool { return reaches(lang.NewTag, c.Handler) })
}

// A request is a call that a step made.
type request struct {
	packed.Answer
	args []model.Value
	// tagged names the calls that got a new tag after it, and before the next.
	tagged []string
}

// A log has the requests of one step.
type log struct {
	tagged   []string // before the first
	requests []request
}

// logOf returns the log of an action that is enabled and has no fault.
func (p *product) logOf(side int, t *trigger, a *packed.Action, s packed.State) (l log) {
	if !t.tags && !slices.ContainsFunc(a.Answers, func(a packed.Answer) bool { return len(a.Call.Args) > 0 }) {
		for _, answer := range a.Answers { // which spares a slow replay
			l.requests = append(l.requests, request{Answer: answer})
		}
		return l
	}
	err := p.programs[side].Replay(a, s, func(v packed.Visit) {
		switch {
		case !v.Ran:
		case v.Step.Op == lang.NewTag && l.requests == nil:
			l.tagged = append(l.tagged, v.Step.Call.Name)
		case v.Step.Op == lang.NewTag:
			last := &l.requests[len(l.requests)-1]
			last.tagged = append(last.tagged, v.Step.Call.Name)
		case v.Step.Op == lang.MakeCall:
			r := request{Answer: v.Answer}
			for _, arg := range v.Step.Args {
				value, _ := v.Value(arg) // the action has no fault
				r.args = append(r.args, value)
			}
			l.requests = append(l.requests, r)
		}
	})
	if err != nil {
		panic(err) // it is too large to replay
	}
	return l
}

// after returns the pending results after a step in which both sides made the same requests.
func (r *results) after(before resultSet, delivered *result, logs [2]log) resultSet {
	pending := before.list()
	if delivered != nil && delivered.Age == latest && r.calls[delivered.ID].repeated {
		pending[slices.Index(pending, *delivered)].Age = again
	}
	tag := func(side int, calls []string) {
		for i, each := range pending {
			pending[i].Stale[side] = each.Stale[side] || slices.Contains(calls, r.calls[each.ID].name)
		}
	}
	tag(base, logs[base].tagged)
	tag(candidate, logs[candidate].tagged)
	for n, made := range logs[base].requests {
		for i, each := range pending {
			if call := r.calls[each.ID]; call.ages && call.name == made.Call.Name {
				pending[i].Age = older
			}
		}
		if made.Late {
			pending = append(pending, result{ID: r.ids[resultLabel(made.Call.Name, made.args, made.Outcome).String()]})
		}
		tag(base, made.tagged)
		tag(candidate, logs[candidate].requests[n].tagged)
	}
	return setOf(pending)
}
