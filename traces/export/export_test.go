package export_test

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/network"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/export"
)

func written(t *testing.T, write func(io.Writer, *traces.Trace) error, trace *traces.Trace) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, trace); err != nil {
		t.Fatal(err)
	}
	escapetest.CheckLog(t, b.String())
	return b.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

type itf struct {
	Meta   struct{ VarTypes map[string]string } `json:"#meta"`
	Vars   []string
	Loop   *int
	States []map[string]json.RawMessage
}

func readITF(t *testing.T, trace *traces.Trace) itf {
	t.Helper()
	var doc itf
	if err := json.Unmarshal([]byte(written(t, export.ITF, trace)), &doc); err != nil {
		t.Fatal(err)
	}
	if len(doc.States) != len(trace.Steps)+1 {
		t.Fatalf("%d states for %d steps", len(doc.States), len(trace.Steps))
	}
	for i, state := range doc.States {
		for _, name := range doc.Vars {
			if state[name] == nil || doc.Meta.VarTypes[name] == "" || name[0] == '#' {
				t.Errorf("state %d: readers would not find %q or its type", i, name)
			}
		}
	}
	return doc
}

func TestITFGivesEveryVariableInEveryState(t *testing.T) {
	doc := readITF(t, sample.Counterexample())
	got, _ := json.Marshal(doc.States[2])
	want := `{"#meta":{"index":2},"asked":true,"badge":"stranger","mbt::actionName":"swap","mbt::actionTaken":"swap","mbt::nondetPicks":{"answer_arg1":{"tag":"None","value":{}},"swipe_arg1":{"tag":"None","value":{}}},"swipes":{"#bigint":"1"},"unlocked":false}`
	if string(got) != want || doc.Loop != nil {
		t.Errorf("got %s with loop %v", got, doc.Loop)
	}
}

func TestITFLassoEndsInTheStateAtLoop(t *testing.T) {
	for _, loop := range []int{1, 3} {
		doc := readITF(t, sample.Lasso(loop))
		if doc.Loop == nil || *doc.Loop != loop || string(doc.States[3]["badge"]) != string(doc.States[loop]["badge"]) {
			t.Errorf("loop %d: got %+v", loop, doc)
		}
	}
}

func TestITFEncodesEveryKindOfValue(t *testing.T) {
	type link struct{ Next *int }
	type state struct {
		Queue  []int
		Owners map[int]string
		Speed  float64
		Links  []link
		Pairs  []struct{ tag, value bool }
	}
	seven := 7
	m := model.Machine[state]{Init: []state{{}}, Actions: []model.Action[state]{{Name: "fill", Do: func(s *state) {
		*s = state{[]int{-1}, map[int]string{2: "b", 1: "a"}, math.Inf(1), []link{{}, {&seven}}, make([]struct{ tag, value bool }, 1)}
	}}}}
	trace, err := traces.Record(m, 0, []string{"fill"}, nil, traces.Run)
	if err != nil {
		t.Fatal(err)
	}
	doc := readITF(t, trace)
	got := map[string][2]string{}
	for _, name := range doc.Vars[:5] {
		got[name] = [2]string{doc.Meta.VarTypes[name], string(doc.States[1][name])}
	}
	want := map[string][2]string{
		"Queue":  {"Seq(Int)", `[{"#bigint":"-1"}]`},
		"Owners": {"(Int -> Str)", `{"#map":[[{"#bigint":"1"},"a"],[{"#bigint":"2"},"b"]]}`},
		"Speed":  {"Str", `"+Inf"`},
		"Links":  {"Seq({Next: (None({}) | Some(Int))})", `[{"Next":{"tag":"None","value":{}}},{"Next":{"tag":"Some","value":{"#bigint":"7"}}}]`},
		"Pairs":  {"Seq({tag_: Bool, value: Bool})", `[{"tag_":false,"value":false}]`},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestITFGivesEachStepItsArguments(t *testing.T) {
	type (
		ask  struct{ N int }
		tell string
	)
	m := model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{
		model.Each("take", func(*int) iter.Seq[any] { return slices.Values([]any{ask{1}, tell("x")}) }, func(*int, any) {}),
		{Name: "wait(unit=s)", Do: func(*int) {}},
	}}
	trace, err := traces.Record(m, 0, []string{"take({ask: {N: 1}})", "take({tell: x})", "wait(unit=s)"}, nil, traces.Run)
	if err != nil {
		t.Fatal(err)
	}
	const none = `{"tag":"None","value":{}}`
	doc := readITF(t, trace)
	for i, want := range []string{
		`{"take_arg1":` + none + `,"unit":` + none + `}`,
		`{"take_arg1":{"tag":"Some","value":{"tag":"ask","value":{"N":{"#bigint":"1"}}}},"unit":` + none + `}`,
		`{"take_arg1":{"tag":"Some","value":{"tag":"tell","value":"x"}},"unit":` + none + `}`,
		`{"take_arg1":` + none + `,"unit":{"tag":"Some","value":"s"}}`,
	} {
		if got := string(doc.States[i]["mbt::nondetPicks"]); got != want {
			t.Errorf("state %d has %s, want %s", i, got, want)
		}
	}
}

func TestITFGivesADriverTypedPicksThatSayWhoseTheyAre(t *testing.T) {
	bind := func(name string, v model.Value) traces.Binding { return traces.Binding{Field: name, Value: v} }
	ok, none, no := bind("save", model.Text("ok")), model.Text("none"), bind("late", model.Bool(false))
	doc := readITF(t, &traces.Trace{Fields: []model.FieldInfo{{Name: "owner"}}, Start: []traces.Binding{bind("owner", none)}, Steps: []traces.Step{
		{Action: "add(false,none,save=none,save=ok,late)", Args: []traces.Binding{no, bind("to", none), bind("save", none), ok, bind("late", model.Bool(true))}},
		{Action: "add(false,0)", Args: []traces.Binding{no, bind("to", model.Int(0))}, Changes: []traces.Binding{bind("owner", model.Int(0))}},
	}})
	short := strings.NewReplacer(`{"tag":"None","value":{}}`, "None", `{"tag":"Some","value":`, "Some{", `{"#bigint":"0"}`, "0", `"`, "")
	for i, want := range []string{
		"init None {late:None,save:None,save_2:None,save_2_late:None,to:None}",
		"add None {late:Some{false},save:Some{none},save_2:Some{ok},save_2_late:Some{true},to:None}",
		"add Some{0} {late:Some{false},save:None,save_2:None,save_2_late:None,to:Some{0}}",
	} {
		s := doc.States[i]
		if got := short.Replace(fmt.Sprintf("%s %s %s", s["mbt::actionName"], s["owner"], s["mbt::nondetPicks"])); got != want {
			t.Errorf("state %d has %s, want %s", i, got, want)
		}
	}
}

func TestITFGivesAMessageAsARecord(t *testing.T) {
	type envelope = network.Envelope[string, int]
	m := model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{
		model.Each("deliver", func(*int) iter.Seq[envelope] { return slices.Values([]envelope{{From: "a", To: "b", Body: 1}}) }, func(*int, envelope) {}),
	}}
	trace, err := traces.Record(m, 0, []string{"deliver(a -> b: 1)"}, nil, traces.Run)
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, readITF(t, trace).Meta.VarTypes["mbt::nondetPicks"], "{deliver_arg1: (None({}) | Some({From: Str, To: Str, Body: Int}))}")
}

func TestITFWritesAFieldOfVaryingTypeAsText(t *testing.T) {
	trace := sample.Counterexample()
	trace.Steps[1].Changes[0].Value = model.Int(4)
	if doc := readITF(t, trace); doc.Meta.VarTypes["badge"] != "Str" || string(doc.States[2]["badge"]) != `"4"` {
		t.Errorf("got %s of type %s", doc.States[2]["badge"], doc.Meta.VarTypes["badge"])
	}
}

func TestMermaid(t *testing.T) {
	wantAll(t, written(t, export.Mermaid, sample.Counterexample()),
		"participant a1 as server\n", "a0->>m: 2. swap\n    Note right of m: badge = stranger\n", "a1-->>m: 3. The server's")
	wantAll(t, written(t, export.Mermaid, sample.Lasso(1)), "loop forever\n    a0->>m: 2.", "badge = staff\n    end\n")
	wantAll(t, written(t, export.Mermaid, sample.Lasso(3)), "nothing more happens, forever")

	long := written(t, export.Mermaid, sample.Long(10_000, 10_000))
	wantAll(t, long, ": 1. count", "left out", ": 10000. count")
	if len(long) > 50_000 {
		t.Errorf("Mermaid would refuse %d characters", len(long))
	}
}

func TestMermaidDrawsMessagesBetweenActors(t *testing.T) {
	want := `sequenceDiagram
    title Counterexample to opens-once
    participant a0 as door 2
    participant a1 as door 10
    participant a2 as server
    a1->>a2: 1. hello<br/>(in flight at the start)
    Note over a2: 2. grant
    a2-xa1: 3. open(7)<br/>(lost, sent in step 2)
    a2->>a0: 4. open(7)<br/>(sent in step 2)
    Note over a0: opened = 1
    a2->>a0: 5. open(7)<br/>(duplicate, sent in step 2)
    a0--)a2: opened<br/>(still in flight at the end)
    Note over a0: opened = 2
    a0->>a0: 6. relock<br/>(sent in step 4)
`
	if got := written(t, export.Mermaid, sample.Protocol()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestQA(t *testing.T) {
	text := written(t, export.QA, sample.Counterexample())
	wantAll(t, text,
		"- [ ] **Force:** Delay the server's answer.\n- [ ] **Do:** Swipe a staff badge.\n- [ ] **Expect:**\n"+
			"  - `asked` is `true` (a check is under way)\n",
		"- [ ] **Do:** swap\n", "request of step 1", "`unlocked` is `true`", "**Reproduced:** The door opened for a badge")
	if strings.Contains(text, "swipes") {
		t.Error("a quiet field is shown")
	}
	wantAll(t, written(t, export.QA, sample.Lasso(1)), "**Repeat:** steps 2 to 3")
}

func TestNamesStayText(t *testing.T) {
	escapetest.CheckMarkdown(t, func(name string) string { return written(t, export.QA, sample.NamedTrace(name)) })

	entity := regexp.MustCompile(`#(\d+);`)
	statement := regexp.MustCompile(`^    (?:title |participant \w+ as |a0->>m: |Note [\w ,]+: )(?:[^#;:<>%"]|#\d+;|<br/>)+$`)
	for _, name := range escapetest.Names() {
		trace := sample.NamedTrace(name)
		doc := readITF(t, trace)
		for _, variable := range doc.Vars {
			var got string
			if err := json.Unmarshal(doc.States[1][variable], &got); variable != "mbt::nondetPicks" && variable != "mbt::actionName" && (err != nil || got != name) {
				t.Errorf("ITF gives %q for %q: %v", got, name, err)
			}
		}

		diagram := written(t, export.Mermaid, trace)
		for _, line := range strings.Split(strings.TrimSpace(diagram), "\n")[1:] {
			if !statement.MatchString(line) {
				t.Errorf("not one Mermaid statement: %q", line)
			}
		}
		wantAll(t, entity.ReplaceAllStringFunc(diagram, func(code string) string {
			n, _ := strconv.Atoi(strings.Trim(code, "#;"))
			return string(rune(n))
		}), "1. "+escapetest.Shown(name)+"\n")
	}
}

func TestOneChangeToALongListShowsAsThatChange(t *testing.T) {
	type state struct {
		Log    []int
		Credit uint64
	}
	trace, err := traces.Record(model.Machine[state]{Init: []state{{Log: make([]int, 500)}}, Actions: []model.Action[state]{
		{Name: "append", Do: func(s *state) { s.Log, s.Credit = append(s.Log, 7777), math.MaxUint64 }},
	}}, 0, []string{"append"}, nil, traces.Run)
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, written(t, export.QA, trace), "`Log[500]` is `7777`")
	wantAll(t, written(t, export.Mermaid, trace), "500", "7777")
	doc := readITF(t, trace)
	if credit := string(doc.States[1]["Credit"]); doc.Meta.VarTypes["Credit"] != "Int" || !strings.Contains(credit, "#bigint") || !strings.Contains(credit, "18446744073709551615") {
		t.Errorf("a large uint64 is %s, of type %s", credit, doc.Meta.VarTypes["Credit"])
	}
}

func TestAChangeToALargeSetNamesItsElements(t *testing.T) {
	numbers := func(from int64) []traces.Binding {
		set := model.Value{Kind: model.SetValue}
		for n := range int64(300) {
			set.Items = append(set.Items, model.Int(from+n))
		}
		return []traces.Binding{{Field: "seen", Value: set}}
	}
	trace := &traces.Trace{Fields: []model.FieldInfo{{Name: "seen"}}, Start: numbers(0), Steps: []traces.Step{{Action: "slide", Changes: numbers(1)}}}
	wantAll(t, written(t, export.QA, trace), "`seen[0]` is `removed`", "`seen[300]` is `added`")
}

func TestMessagesStayTextInMermaid(t *testing.T) {
	statement := regexp.MustCompile(`^    (?:title |participant \w+ as |a0(?:->>|--\))a0: |Note [\w ,]+: )(?:[^#;:<>%"]|#\d+;|<br/>)+$`)
	for _, name := range escapetest.Names() {
		trace := sample.NamedTrace(name)
		trace.Steps[0].Messages = []model.Message{{From: name, To: name, Text: name, Fate: model.Delivered}, {From: name, To: name, Text: name, Fate: model.Sent}}
		for _, line := range strings.Split(strings.TrimSpace(written(t, export.Mermaid, trace)), "\n")[1:] {
			if !statement.MatchString(line) {
				t.Errorf("not one Mermaid statement: %q", line)
			}
		}
	}
}

func TestQAEndsWithTheFactsThatFail(t *testing.T) {
	trace := &traces.Trace{
		Purpose: traces.Counterexample, Property: &invariants.Info{Name: "paid"},
		Summary: "The door is open, although hidden is 2 and charged is false.",
		Fields:  []model.FieldInfo{{Name: "open"}, {Name: "hidden", Quiet: true}, {Name: "charged", Effect: true}, {Name: "do"}},
		Start:   []traces.Binding{{Field: "open", Value: model.Bool(true)}, {Field: "hidden", Value: model.Int(1)}, {Field: "do", Value: model.Int(0)}},
		Steps: []traces.Step{
			{Action: "pay", Effects: []traces.Binding{{Field: "charged", Value: model.Bool(true)}}},
			{Action: "pass", Changes: []traces.Binding{{Field: "hidden", Value: model.Int(2)}}},
		},
	}
	wantAll(t, written(t, export.QA, trace), "**Expect at the end:**\n  - `open` is `true`\n  - `hidden` is `2`\n  - no `charged` in the last step\n- [ ] **Reproduced")
	trace.Summary, trace.Property.Kind = "Nobody gets in.", invariants.KindAlwaysPossible
	wantAll(t, written(t, export.QA, trace), "**Expect at the end:**\n  - `hidden` is `2`\n- [ ] **Try to go on:** no further steps reach")
	trace.Summary, trace.Property.Kind = "", invariants.KindNoDeadlock
	wantAll(t, written(t, export.QA, trace), "**Expect at the end:**\n  - `open` is `true`\n  - `hidden` is `2`\n  - no `charged` in the last step\n  - `do` is `0`\n",
		"no further step is possible", "as expected, which breaks paid")
}

func TestQAExpectsWhatTheProgramDidInAMismatch(t *testing.T) {
	trace := sample.Counterexample()
	trace.Mismatch = &traces.Mismatch{Command: []string{"./door", "a b"}, Answers: []traces.Answers{
		{Name: "calls", Design: "check", Program: "check"}, {Name: "effects.unlocked", Design: "true", Program: "false"},
	}}
	const differs = "  - `effects.unlocked` is `false`, where the design has `true`\n"
	text := written(t, export.QA, trace)
	wantAll(t, text, "the code that ran as `./door 'a b'`", "**Expect:**\n  - `calls` is `check`\n"+differs+"\n## Result", "**Expect at the end:**\n"+differs+"- [ ]")
	if strings.Contains(text, "`unlocked` is `true`") || strings.Contains(text, "behaves as") {
		t.Errorf("the design's value or build is asked for:\n%s", text)
	}
	trace.Steps = nil
	wantAll(t, written(t, export.QA, trace), "**Start:** afresh\n", differs)
}
