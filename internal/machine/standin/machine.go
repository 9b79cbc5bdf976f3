package standin

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/model"
)

// A machine is the graph of a machine file, without symmetry: a program can tell its values apart.
type machine struct {
	*Half
	design.Labels[details]
	outline   design.Outline
	states    []packed.State
	numbers   map[string]uint32
	questions design.Numbering
}

type details struct {
	action     *packed.Action
	head, tail string // of the request: before result_of, and after it
	question   uint32
	delivery   Delivery
	entries    []Entry
}

// New returns the graphs of a machine file, which are all one.
func New(p *packed.Program, assumptions []model.Assumption) (design.Graphs, error) {
	if len(p.Machine.Handlers) == 0 {
		return design.Graphs{}, errors.New("the machine has no design for a program to stand in for; put the steps that the program carries out under [on]")
	}
	h, err := Divide(p, nil)
	if err != nil {
		return design.Graphs{}, err
	}
	build := func() design.Graph { return newMachine(h, assumptions) }
	return design.Graphs{Proof: build, Whole: build, Exact: build}, nil
}

func newMachine(h *Half, assumptions []model.Assumption) *machine {
	p, m := h.program, &machine{Half: h, numbers: map[string]uint32{}}
	m.outline = design.Outline{Model: p.Machine.Name, About: "the machine", Assumptions: assumptions, Outputs: h.Outputs}
	for _, s := range p.Initial() {
		state, request := m.number(s), design.Members(design.Member{Name: "state", Value: design.Object(h.Variables(s)...)})
		label := m.Add(h.Outputs, design.Sketch{Want: design.Answer{Values: h.Values(s)}}, details{})
		m.outline.Starts = append(m.outline.Starts, design.Start{Edge: design.Edge{To: state, Label: label}, Request: request, Run: &run{m, state, Ledger{}}})
	}
	return m
}

func (m *machine) Outline() *design.Outline { return &m.outline }

func (m *machine) number(s packed.State) uint32 {
	key := m.program.Stored(s).Append(nil)
	number, known := m.numbers[string(key)]
	if !known {
		s = slices.Clone(s)
		clear(s[len(m.program.Stored(s)):])
		number = uint32(len(m.states))
		m.numbers[string(key)], m.states = number, append(m.states, s)
	}
	return number
}

func (m *machine) AppendEdges(edges []design.Edge, state uint32) ([]design.Edge, error) {
	for _, a := range m.program.Actions {
		if e, enabled, err := m.edge(a, m.states[state]); err != nil {
			return nil, err
		} else if enabled {
			edges = append(edges, e)
		}
	}
	return edges, nil
}

func (m *machine) edge(a *packed.Action, s packed.State) (_ design.Edge, enabled bool, _ error) {
	if !a.Enabled(s) {
		return design.Edge{}, false, nil
	}
	step, after, err := m.take(a, s)
	if err != nil {
		return design.Edge{}, false, err
	}
	d := details{action: a, delivery: DeliveryOf(a.Trigger), entries: step.Entries}
	d.head = design.Members(design.Member{Name: "event", Value: design.Quote(a.Label.Name)}, design.Member{Name: "args", Value: design.Object(Args(a.Trigger)...)})
	d.tail = design.Members(design.Member{Name: "inputs", Value: design.Object(step.Inputs...)}, design.Member{Name: "answers", Value: step.Answers()})
	d.question = m.questions.Of(a.Label.String(), d.tail)
	sketch := design.Sketch{Event: a.Label.Name, Class: a.Name, Request: fmt.Sprint(d.tail, d.entries), Want: design.Answer{Calls: step.Calls, Values: m.Values(step.End)}}
	return design.Edge{To: m.number(after), Label: m.Add(m.Outputs, sketch, d)}, true, nil
}

func (m *machine) take(a *packed.Action, s packed.State) (*Step, packed.State, error) {
	after, err := a.Apply(s)
	if err != nil {
		return nil, nil, err
	}
	step := m.Begin()
	err = m.program.Replay(a, s, step.Visit)
	step.Finish(after)
	return step, after, err
}

type run struct {
	m      *machine
	state  uint32
	ledger Ledger
}

func (r *run) LateCalls() int { return r.ledger.Made }

func (r *run) Recalls(design.Edge) (int, string) { return 0, "" }

func (r *run) Results(e design.Edge) []int { return r.ledger.Numbers(r.m.Details[e.Label].delivery) }

func (r *run) Question(e design.Edge) (uint64, bool) {
	return uint64(r.m.Details[e.Label].question), true
}

func (r *run) AppendRequest(request []byte, e design.Edge, way int) []byte {
	d := &r.m.Details[e.Label]
	request = append(request, d.head...)
	if d.action.Call != nil {
		request = strconv.AppendInt(append(request, `,"result_of":`...), int64(r.ledger.Numbers(d.delivery)[way]), 10)
	}
	return append(append(request, ','), d.tail...)
}

func (r *run) After(e design.Edge) design.Run {
	return &run{r.m, e.To, r.ledger.After(r.m.Details[e.Label].entries)}
}

func (r *run) Action(e design.Edge) string { return r.m.Details[e.Label].action.Name }

func (r *run) Named(action string) (design.Edge, bool, error) {
	for _, a := range r.m.program.Actions {
		if a.Name == action {
			return r.m.edge(a, r.m.states[r.state])
		}
	}
	return design.Edge{}, false, nil
}

func (r *run) Breaks(e design.Edge, before, got *design.Answer) ([]string, bool) {
	m, s := r.m, r.m.states[r.state]
	step, _, _ := m.take(m.Details[e.Label].action, s) // making the edge has taken it
	return m.program.Broken(s, step.End, m.Claims(before.Values), m.Claims(got.Values)), true
}
