package source

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/traces"
)

var standIns = flag.Int("standins", 8, "how many random policies have their graphs for lockstep walked")

// A told is what a request says of the pawns and the results.
type told struct {
	Event string
	Args  struct {
		Pawn, Address int
		Outcome       string
	}
	ResultOf *int `json:"result_of"`
	Inputs   struct {
		Pawn, Address int
		Living        []int
	}
	Answers []struct {
		Outcome     string
		Late, Twice bool
	}
}

// An onlooker checks that the requests of a run are those of one real world.
type onlooker struct {
	addresses map[int]int // of each pawn there has been
	late      []told      // as each result must be
}

func (o *onlooker) see(r told) error {
	if _, reused := o.addresses[r.Args.Pawn]; r.Event == "spawn" {
		if reused || slices.ContainsFunc(r.Inputs.Living, func(p int) bool { return p != 0 && o.addresses[p] == r.Args.Address }) {
			return fmt.Errorf("the new pawn has an old identity, or a living pawn's address")
		}
		o.addresses[r.Args.Pawn] = r.Args.Address
	}
	if o.addresses[r.Inputs.Pawn] != r.Inputs.Address || r.Inputs.Pawn != 0 && !slices.Contains(r.Inputs.Living, r.Inputs.Pawn) {
		return fmt.Errorf("the possessed pawn has moved or is dead")
	}
	if (r.Event == "placement_result" || r.Event == "recovery_result") && o.late[*r.ResultOf].Args != r.Args {
		return fmt.Errorf("late call %d was %+v", *r.ResultOf, o.late[*r.ResultOf].Args)
	}
	for _, a := range r.Answers {
		var result told
		if result.Args.Pawn, result.Args.Address, result.Args.Outcome = r.Inputs.Pawn, r.Inputs.Address, a.Outcome; a.Late || a.Twice {
			o.late = append(o.late, result)
		}
	}
	return nil
}

// walkBeside walks a graph, and the same actions in an exact one that has labelled no other step.
func walkBeside(g, exact design.Graph, random *rand.Rand, seen map[string]int) error {
	index := random.IntN(len(g.Outline().Starts))
	start := g.Outline().Starts[index]
	run, other, state, story := start.Run, exact.Outline().Starts[index].Run, start.To, ""
	world := onlooker{addresses: map[int]int{1: 4160}}
	for range 60 {
		edges, err := g.AppendEdges(nil, state)
		if err != nil {
			seen["refused in a step"]++
			return nil
		}
		event := g.Label(edges[random.IntN(len(edges))].Label).Event
		for range 2 { // most edges are restarts
			if next := g.Label(edges[random.IntN(len(edges))].Label).Event; random.IntN(2) == 0 && len(slices.DeleteFunc(slices.Clone(edges), func(e design.Edge) bool { return g.Label(e.Label).Event != next })) < 8 {
				event = next
			}
		}
		edges = slices.DeleteFunc(edges, func(e design.Edge) bool { return g.Label(e.Label).Event != event })
		e := edges[random.IntN(len(edges))*random.IntN(2)]
		same, possible, err := other.Named(run.Action(e))
		if story += " " + run.Action(e); err != nil {
			return nil // in a part of the spec that the graph leaves out
		} else if !possible {
			return fmt.Errorf("the exact graph cannot take the last of%s", story)
		}
		var requests [2]told
		for i, text := range [][]byte{run.AppendRequest(nil, e, 0), other.AppendRequest(nil, same, 0)} {
			if err := json.Unmarshal([]byte("{"+string(text)+"}"), &requests[i]); err != nil {
				return fmt.Errorf("%s: %v", text, err)
			}
			slices.Sort(requests[i].Inputs.Living)
		}
		got, _ := json.Marshal(requests[0])
		want, _ := json.Marshal(requests[1])
		if string(got) != string(want) || !reflect.DeepEqual(g.Label(e.Label).Want, exact.Label(same.Label).Want) {
			return fmt.Errorf("after%s\n%s gets %v, and\n%s gets %v", story, got, g.Label(e.Label).Want, want, exact.Label(same.Label).Want)
		}
		if err := world.see(requests[0]); err != nil {
			return fmt.Errorf("after%s: %v", story, err)
		}
		seen[requests[0].Event]++
		run, other, state = run.After(e), other.After(same), e.To
	}
	return nil
}

// What each graph forgets changes no request and no answer.
func TestTheGraphsForLockstepAgree(t *testing.T) {
	tooltest.Long(t)
	seen := map[string]int{}
	for seed := range uint64(*standIns) {
		random := rand.New(rand.NewPCG(seed, 9))
		editor := reference.NewEditor(random, policy.Default, `latches = ["x"]`, fmt.Sprint("assume.late_recovery = ", seed%8 == 0))
		for range random.IntN(3) {
			editor.Edit()
		}
		p := editor.Policy
		if seed%2 == 1 {
			p = reference.WithFeatures(editor, reference.Recipe{Actors: 1, Observers: 1, MaxValues: 16}).Policy
		}
		graphs, err := Policy{p}.Graphs()
		if err != nil {
			seen["refused"]++
			continue
		}
		for _, build := range []func() design.Graph{graphs.Proof, graphs.Unreduced, graphs.Whole} {
			g := build()
			for range 2 {
				if err := walkBeside(g, graphs.Exact(), random, seen); err != nil {
					t.Fatalf("seed %d, %s: %v\nunder\n%s", seed, g.Outline().About, err, p.Sources[0].Text)
				}
			}
		}
		seen[fmt.Sprint("features ", p.Features != nil)]++
	}
	t.Log(seen)
	for _, what := range []string{"features true", "features false", "placement_result", "spawn", "possess", "recover", "cross"} {
		if seen[what] == 0 {
			t.Errorf("no walk had: %s", what)
		}
	}
}

// The graph that is called the proof's has its states, if pawns are not told apart by their places.
func TestTheProofsGraphIsTheProofs(t *testing.T) {
	tooltest.Long(t)
	loaded, err := Kind.Open(traces.Origin{Name: policy.Default, Assume: []string{"pawns=1", "callbacks=1"}})
	if err != nil {
		t.Fatal(err)
	}
	r, err := loaded.Bare().Check(t.Context(), subject.Plan{Models: []string{"race"}})
	graphs, errGraphs := loaded.(Policy).Graphs()
	if err != nil || errGraphs != nil {
		t.Fatal(err, errGraphs)
	}
	g := graphs.Proof()
	states := uint32(len(g.Outline().Starts))
	for state := uint32(0); state < states; state++ {
		edges, err := g.AppendEdges(nil, state)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range edges {
			states = max(states, e.To+1)
		}
	}
	if int64(states) != r.Models[0].States {
		t.Errorf("it has %d states, and check counts %d", states, r.Models[0].States)
	}
}

// A policy's own inputs, calls and results stand beside the game's, in the order in which they happen.
func TestTheRequestsOfAPolicyWithFeatures(t *testing.T) {
	const text = `format = 2
extends = "latebrake"
assume = { pawns = 1, callbacks = 1 }
state = { speeding = "bool", reviews = "0..1" }
effects.flag = "bool"
events.pit = { args = ["fast: bool"], do = ["speeding = fast"] }
calls.review = { outcomes = ["upheld", "dismissed"], late = true }
on.restart = ["call review", "inherited", "call review if speeding"]
on.review_result = ["require outcome == upheld", "set flag", "add_penalty", "reviews = 1"]`
	p, err := policy.LoadWith(func(string) (string, error) { return text, nil }, "pit.toml")
	if err != nil {
		t.Fatal(err)
	}
	graphs, err := Policy{p}.Graphs()
	if err != nil {
		t.Fatal(err)
	}
	const engine = `"inputs":{"pawn":1,"address":4160,"living":[1],"circuit_ready":true,"world_paused":false,"chassis_ready":true,`
	const landed = `"engine_accepted":true,"chassis_ready":true`
	g := graphs.Exact()
	run := g.Outline().Starts[0].Run
	for _, step := range []struct{ action, request, calls, reviews string }{
		{"pit(true)", `"event":"pit","args":{"fast":true},` + engine + `"speeding":true},"answers":[]`, `[]`, "0"},
		{
			"restart(landed,late,review=dismissed,late,review=upheld,late)",
			`"event":"restart","args":{},` + engine + `"career_saved":true,"speeding":true},"answers":[{"outcome":"dismissed","late":true},` +
				`{"outcome":"landed","late":true,` + landed + `},{"outcome":"upheld","late":true}]`,
			`[{"name":"review"},{"name":"move_to_grid"},{"name":"review"}]`, "0",
		},
		{"deliver(latest)", `"event":"placement_result","args":{"outcome":"landed",` + landed + `,"pawn":1,"address":4160},"result_of":1,` + engine + `"speeding":true},"answers":[]`, `[]`, "0"},
		{
			"review_result(upheld)", `"event":"review_result","args":{"outcome":"upheld"},"result_of":2,` + engine + `"speeding":true},"answers":[{"outcome":"accepted","late":false}]`,
			`[{"name":"add_penalty"}]`, "1",
		},
	} {
		e, possible, err := run.Named(step.action)
		if !possible || err != nil {
			t.Fatalf("%s: %t, %v", step.action, possible, err)
		}
		want := g.Label(e.Label).Want
		reviews := want.Values[slices.Index(g.Outline().Outputs, design.Output{Section: design.State, Name: "reviews"})]
		if got := string(run.AppendRequest(nil, e, 0)); got != step.request || design.CallsJSON(want.Calls) != step.calls || reviews != step.reviews {
			t.Errorf("%s asks\n%s and wants %s, %s; want\n%s and %s, %s", step.action, got, design.CallsJSON(want.Calls), reviews, step.request, step.calls, step.reviews)
		}
		run = run.After(e)
	}
}
