package racelog

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/reference"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/source"
	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
)

var featured = flag.Int("featured", 5, "how many random policies with features have runs audited")

type object = map[string]any

// An entry is a call, with all that is said of it.
type entry struct {
	name   string
	fields object
}

func logOfEntries(entries []entry) string {
	log := `{"modelcheck":1,"begin":"race","pawn":1,"address":4160}` + "\n"
	for _, e := range entries {
		returned := object{"modelcheck": 1, "return": e.name}
		maps.Copy(returned, e.fields)
		text, _ := json.Marshal(returned) // with its keys sorted, so that the version comes after some objects
		log += fmt.Sprintf("{\"modelcheck\":1,\"call\":%q}\n%s\n", e.name, text)
	}
	return log
}

// A transcriber writes what lockstep would tell a correct program, and want of it, as that program's log.
type transcriber struct {
	policy  *policy.Policy
	outputs []design.Output
	late    int // calls so far
}

func (w *transcriber) isOwn(name string) bool {
	m := w.policy.Features.Machine
	for _, v := range m.Variables {
		if v.Name == name {
			return true
		}
	}
	for _, call := range slices.Concat(m.Calls, m.Host.Requests) {
		if call.Name == name || call.Name+"_result" == name {
			return true
		}
	}
	for _, e := range m.Events {
		if e.Name == name {
			return true
		}
	}
	return false
}

func (w *transcriber) own(values object) object {
	kept := object{}
	for name, value := range values {
		if w.isOwn(name) {
			kept[name] = value
		}
	}
	return kept
}

func (w *transcriber) entry(t *testing.T, request []byte, want *design.Answer) entry {
	var r struct {
		Event        string
		Args, Inputs object
		ResultOf     *int `json:"result_of"`
		Answers      []object
	}
	if err := json.Unmarshal([]byte("{"+string(request)+"}"), &r); err != nil {
		t.Fatal(err)
	}
	e := entry{r.Event, object{"inputs": w.own(r.Inputs), "was_paused": r.Inputs["world_paused"], "circuit_ready": r.Inputs["circuit_ready"]}}
	if r.Inputs["pawn"] != nil {
		e.fields["was_healthy"] = r.Inputs["chassis_ready"]
	}
	switch {
	case w.isOwn(r.Event):
		e.fields["args"] = r.Args
	case r.Event == "tick" || r.Event == "cross" || r.Event == "finish":
		e.name, e.fields["crossing"] = "tick", map[string]string{"tick": "none", "cross": "checkpoint", "finish": "finish"}[r.Event]
	case r.Event == "spawn" || r.Event == "possess":
		e.fields["pawn"], e.fields["address"] = r.Args["pawn"], r.Args["address"]
	case r.Event == "destroy":
		e.fields["pawn"] = r.Args["pawn"]
	}
	if r.Inputs["career_saved"] == false {
		e.fields["save_failed"] = true
	}
	if r.ResultOf != nil {
		e.fields["attempt"] = *r.ResultOf
	}
	calls, answers := []object{}, []object{}
	for i, call := range want.Calls {
		given := r.Answers[i]
		answer := object{"outcome": given["outcome"], "late": given["late"]}
		if given["late"] == true || given["twice"] == true {
			answer["attempt"] = w.late
			w.late++
		}
		switch {
		case strings.HasPrefix(call.Name, "move_to_"):
			if e.fields["late"] = given["late"]; answer["attempt"] != nil {
				e.fields["attempt"] = answer["attempt"]
			}
		case w.isOwn(call.Name):
			if inputs, informs := given["inputs"].(object); informs {
				answer["inputs"] = w.own(inputs)
			}
			calls, answers = append(calls, object{"name": call.Name, "args": json.RawMessage(design.Object(call.Args...))}), append(answers, answer)
		}
	}
	e.fields["calls"], e.fields["answers"], e.fields["effects"], e.fields["state"], e.fields["gates"] = calls, answers, object{}, object{}, object{}
	for i, output := range w.outputs {
		var value any
		switch err := json.Unmarshal([]byte(want.Values[i]), &value); {
		case err != nil || slices.Contains([]string{"time_lost", "fee_s", "recoveries"}, output.Name):
		case output.Section == design.Gates || w.isOwn(output.Name):
			e.fields[string(output.Section)].(object)[output.Name] = value
		default:
			e.fields[output.Name] = value
		}
	}
	return e
}

// logOfWalk returns the log of a random run of the race model, or nil for a policy that lockstep refuses.
func logOfWalk(t *testing.T, p *policy.Policy, random *rand.Rand, length int) (log []entry) {
	graphs, err := source.Policy{Policy: p}.Graphs()
	if err != nil {
		return nil
	}
	g := graphs.Whole()
	starts := g.Outline().Starts
	start := starts[random.IntN(len(starts))*random.IntN(2)]
	run, state, w := start.Run, start.To, transcriber{policy: p, outputs: g.Outline().Outputs}
	for range length {
		edges, err := g.AppendEdges(nil, state)
		if err != nil {
			break
		}
		families, names := map[string][]design.Edge{}, []string{}
		for _, e := range edges {
			// A log's counter starts at zero, and its clock is what its frames make it.
			if action := run.Action(e); !strings.Contains(action, "counter_full") && !strings.Contains(action, "rounding") {
				name, _, _ := strings.Cut(action, "(")
				if families[name] = append(families[name], e); len(families[name]) == 1 {
					names = append(names, name)
				}
			}
		}
		for _, name := range slices.Clone(names) { // an even mix seldom lets a race run
			if w.isOwn(name) || slices.Contains([]string{"tick", "cross", "deliver", "restart", "recover", "close_menu", "mend_physics", "engine_unpause", "possess"}, name) {
				names = append(names, name, name, name)
			}
		}
		family := families[names[random.IntN(len(names))]]
		e := family[random.IntN(len(family))*random.IntN(2)]
		next := w.entry(t, run.AppendRequest(nil, e, random.IntN(max(1, len(run.Results(e))))), &g.Label(e.Label).Want)
		if !strings.HasPrefix(next.name, "engine_") && !strings.HasSuffix(next.name, "_physics") { // no call reports these
			log = append(log, next)
		}
		run, state = run.After(e), e.To
	}
	return log
}

func verdictOf(t *testing.T, p *policy.Policy, log []entry) (audit.Verdict, string) {
	text := logOfEntries(log)
	r, err := auditText(t.Context(), p, text, 0)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return r.Verdict, textOf(t, r) + text
}

// spoiled returns the log as far as a call, in which one Boolean of a section is turned over.
func spoiled(log []entry, call int, section, name string) []entry {
	last := entry{log[call].name, maps.Clone(log[call].fields)}
	values := maps.Clone(last.fields[section].(object))
	values[name], last.fields[section] = values[name] != true, values
	return append(slices.Clone(log[:call]), last)
}

// A log that gives all that the world chose leaves the policy no choice.
func TestEveryRunWithFeaturesIsLegalAndNoSpoiledOne(t *testing.T) {
	tooltest.Long(t)
	policies := []*policy.Policy{load(t, "latebrake-next"), load(t, pitStop)}
	for seed := range uint64(*featured) {
		random := rand.New(rand.NewPCG(seed, 4))
		base := reference.NewEditor(random, []string{policy.Default, "deferred-recovery", "v0.5.52"}[random.IntN(3)])
		policies = append(policies, reference.WithFeatures(base, reference.Recipe{Actors: 1 + random.IntN(2), Observers: random.IntN(2)}).Policy)
	}
	caught := map[string]int{}
	for i, p := range policies {
		random := rand.New(rand.NewPCG(uint64(i), 5))
		if p.Features == nil {
			continue
		}
		log := logOfWalk(t, p, random, 40)
		if log == nil {
			continue
		}
		if verdict, said := verdictOf(t, p, log); verdict != audit.Legal {
			t.Fatalf("policy %d: %s\n%v", i, said, p.Sources)
		}
		caught["walks"]++
		for range 6 {
			call, section := random.IntN(len(log)), []string{"state", "effects", "gates"}[random.IntN(3)]
			values := log[call].fields[section].(object)
			names := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return values[name] != true && values[name] != false })
			if len(names) == 0 || slices.Contains([]string{"restart", "recover", "pause", "open_menu", "close_menu", "lose_focus", "gain_focus"}, log[call].name) || (&transcriber{policy: p}).isOwn(log[call].name) && pressedBy(p, log[call].name) != ownEvent {
				continue // the log leaves out some of the engine's answers to those
			}
			name := names[random.IntN(len(names))]
			if verdict, said := verdictOf(t, p, spoiled(log, call, section, name)); verdict != audit.Illegal {
				t.Errorf("policy %d, with %s.%s spoiled: %s\n%v", i, section, name, said, p.Sources)
			}
			caught[section]++
		}
	}
	if t.Log(caught); len(caught) < 4 || caught["walks"] < len(policies)/2 {
		t.Errorf("tested only %v", caught)
	}
}

// A watch copies each fact of the race model into an input, where the next call shows it.
func TestGroundTruthIsTheRaceModels(t *testing.T) {
	tooltest.Long(t)
	var names, copies []string
	for _, f := range policy.Vocabulary().Facts {
		if f.Kind == policy.Truth || f.Kind == policy.Effect {
			names, copies = append(names, "was_"+f.Name), append(copies, fmt.Sprintf("was_%s = %[1]s", f.Name))
		}
	}
	for _, name := range []string{"cross", "finish", "deliver", "spawn", "destroy", "pause"} {
		names, copies = append(names, "did_"+name), append(copies, fmt.Sprintf("did_%s = did(%[1]s)", name))
	}
	caught := map[string]bool{}
	for i, base := range []string{"latebrake", "deferred-recovery", "v0.5.52"} {
		text := fmt.Sprintf(`format = 2
			extends = %q
			state = { %s = "bool" }
			events = { go_again = {}, rescue = {}, halt = {} }
			on = { go_again = ["press restart"], rescue = ["press recover if !menu_open"], halt = ["press pause_key"] }
			watch.copy = ["require !did(engine_pause) && !did(engine_unpause) && !did(break_physics) && !did(mend_physics)", "%s"]`,
			base, strings.Join(names, ` = "bool", `), strings.Join(copies, `", "`))
		p, random := loadText(t, text), rand.New(rand.NewPCG(uint64(i), 6))
		for range max(2, *featured/20) {
			log := logOfWalk(t, p, random, 40)
			if verdict, said := verdictOf(t, p, log); verdict != audit.Legal {
				t.Fatalf("%s: %s", base, said)
			}
			for _, name := range names {
				if !caught[name] {
					verdict, _ := verdictOf(t, p, spoiled(log, random.IntN(len(log)), "inputs", name))
					caught[name] = verdict == audit.Illegal
				}
			}
		}
	}
	for _, name := range names {
		if !caught[name] {
			t.Errorf("%s may be anything", name)
		}
	}
}
