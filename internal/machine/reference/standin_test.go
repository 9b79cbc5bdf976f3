package reference

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
)

// A request is one of lockstep's, and an answer to a call has the same shape.
type request struct {
	Event               string
	State, Args, Inputs map[string]json.RawMessage
	ResultOf            *int `json:"result_of"`
	Answers             []request
	Outcome             Symbol
	Late                bool
}

// A program runs a machine's design, and knows of the world only what requests tell it.
type program struct {
	*turn
	answers []request
	calls   []design.Call
}

func asJSON(v Value) string {
	switch v := v.(type) {
	case Array:
		return "[" + strings.Join(each(v.Items, asJSON), ",") + "]"
	case Symbol:
		return `"` + string(v) + `"`
	case None:
		return "null"
	}
	return v.String()
}

func fromJSON(t *Type, text json.RawMessage) Value {
	var items []json.RawMessage
	if t.Kind == ArrayOf && json.Unmarshal(text, &items) == nil {
		return Array{t.Index, each(items, func(item json.RawMessage) Value { return fromJSON(t.Element, item) })}
	}
	var number int64
	switch {
	case t.Kind == Optional && string(text) == "null":
		return None{}
	case t.Kind == Optional:
		return fromJSON(t.Element, text)
	case t.Kind == Range && json.Unmarshal(text, &number) == nil:
		return Number(number)
	}
	values := t.values()
	return values[slices.IndexFunc(values, func(v Value) bool { return asJSON(v) == string(text) })]
}

func (p *program) take(variables map[string]json.RawMessage) {
	for name, text := range variables {
		p.now[name] = fromJSON(p.variable(name).Type, text)
	}
}

func (p *program) step(r request) {
	p.answers, p.calls = r.Answers, nil
	maps.Copy(p.now, p.noEffects)
	p.take(r.Inputs)
	if r.ResultOf != nil {
		p.result(p.world.late[*r.ResultOf])
		return
	}
	args := names{}
	for _, arg := range p.Events[slices.IndexFunc(p.Events, func(e *Event) bool { return e.Name == r.Event })].Args {
		args[arg.Name] = fromJSON(arg.Type, r.Args[arg.Name])
	}
	p.handle(r.Event, args)
}

func (p *program) result(r result) {
	p.handle(r.call.result(), bind(r.call.Args, r.args).with("outcome", r.outcome).with("current_attempt", Bool(p.world.isCurrent(r))))
}

func (p *program) handle(name string, args names) {
	for _, s := range p.handler(name) {
		for _, values := range product(each(s.For, p.loopValues)) {
			local := bind(s.For, values)
			maps.Copy(local, args)
			switch {
			case !p.holds(s.If, local):
			case s.Verb == "call":
				p.ask(p.call(s.Name), each(s.Args, func(e *Expr) Value { return p.eval(e, local) }))
			case s.Verb == "run" || s.Verb == "switch_to":
				if p.handle(s.Name, args); s.Verb == "switch_to" {
					return
				}
			case !p.carryOut(s, args, local):
				return
			}
		}
	}
}

func (p *program) ask(c *Call, args []Value) {
	made := design.Call{Name: c.Name}
	for i, arg := range c.Args {
		made.Args = append(made.Args, design.Member{Name: arg.Name, Value: asJSON(args[i])})
	}
	if p.calls = append(p.calls, made); len(p.answers) == 0 {
		return
	}
	answer := p.answers[0]
	p.answers = p.answers[1:]
	p.take(answer.Inputs)
	if r := (result{call: c, args: args, outcome: answer.Outcome, tag: p.world.tags[c]}); answer.Late {
		p.world.late = append(p.world.late, r)
	} else {
		p.result(r)
	}
}

// standIn walks a machine's graph beside a program.
func standIn(m *Machine, g design.Graph, random *rand.Rand, seen tally) error {
	in, outline := newInterpreter(m, nil), g.Outline()
	start := outline.Starts[random.IntN(len(outline.Starts))]
	p := &program{turn: &turn{interpreter: in, world: world{tags: map[*Call]int{}}, evaluator: evaluator{Machine: m, now: maps.Clone(in.noEffects)}}}
	run, e, text, story := start.Run, start.Edge, start.Request, ""
	for n := range 40 {
		var r request
		story += "\n" + text
		if err := json.Unmarshal([]byte("{"+text+"}"), &r); err != nil {
			return fmt.Errorf("%v:%s", err, story)
		}
		if p.take(r.State); n > 0 {
			p.step(r)
		}
		want := g.Label(e.Label).Want
		if got := design.CallsJSON(p.calls); got != design.CallsJSON(want.Calls) || len(p.answers) > 0 {
			return fmt.Errorf("the program calls %s, and should call %s:%s", got, design.CallsJSON(want.Calls), story)
		}
		for i, o := range outline.Outputs {
			if want.Values[i] != "" && asJSON(p.eval(name(o.Name), nil)) != want.Values[i] {
				return fmt.Errorf("the program has %v = %s, and should have %s:%s", o, asJSON(p.eval(name(o.Name), nil)), want.Values[i], story)
			}
			seen[string(o.Section)]++
		}
		seen.note("late results", r.ResultOf != nil)
		seen.note("inputs after a call", slices.ContainsFunc(r.Answers, func(a request) bool { return a.Inputs != nil }))
		edges, err := g.AppendEdges(nil, e.To)
		if err != nil || len(edges) == 0 {
			return err
		}
		offered := map[int]bool{}
		for _, e := range edges {
			for _, number := range run.Results(e) {
				offered[number] = true
			}
		}
		if len(offered) != len(p.world.late) {
			return fmt.Errorf("of %d late results, only %v can come:%s", len(p.world.late), offered, story)
		}
		e = edges[random.IntN(len(edges))]
		text, run = string(run.AppendRequest(nil, e, random.IntN(max(1, len(run.Results(e)))))), run.After(e)
	}
	return nil
}

// The requests tell a program all that it needs to give the answers that are wanted.
func TestAProgramCanStandInForTheDesign(t *testing.T) {
	seen := tally{}
	for flags, m := range manyMachines(Careful, 2**machines) {
		source, err := oneFile(m).load()
		if err != nil {
			t.Fatal(err)
		}
		graphs, err := source.(subject.Replaceable).Graphs()
		if seen.note("refused", err != nil); err != nil {
			continue
		}
		g, random := graphs.Whole(), rand.New(rand.NewPCG(*firstSeed, 0))
		for range 5 {
			if err := standIn(m, g, random, seen); err != nil {
				t.Fatalf("%s: %v\nin\n%v", flags, err, m)
			}
		}
		seen["machines"]++
	}
	seen.expect(t, "machines", "late results", "inputs after a call", "effects", "gates", "state")
}
