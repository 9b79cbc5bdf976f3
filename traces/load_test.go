package traces_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/export"
	"github.com/latebrake-tools/modelcheck/traces/text"
)

func saved(t testing.TB) string {
	type state struct {
		Queue []string
		Owner map[int]float64
		Sent  bool `model:"effect"`
	}
	m := model.Machine[state]{Name: "queue", Init: []state{{}}, Actions: []model.Action[state]{
		{Name: "send", Actor: "client", Do: func(s *state) { s.Queue, s.Owner[1], s.Sent = append(s.Queue, "job"), 0.5, true }},
	}}
	trace, err := traces.Record(m, 0, []string{"send", "send"}, nil, traces.Run)
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.MarshalIndent(trace, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestOnlyAnUntouchedTraceLoads(t *testing.T) {
	good := saved(t)
	for _, c := range []struct{ text, want string }{
		{good, ""},
		{"\ufeff" + strings.ReplaceAll(good, "\n ", "\r\n\t") + "\n\n", ""},
		{"", "empty"},
		{good[:len(good)/2], "cut short"},
		{strings.Replace(good, "0.5", "0.6", 1), "edited"},
		{strings.Replace(good, `"format": 1`, `"format": 2`, 1), "newer version"},
		{strings.Replace(good, `"steps"`, `"Steps"`, 1), "Steps"},
		{`{"format":1,"properties":[]}`, "a report"},
		{"{\"format\":1,\n\"init\":0,\n\"init\":1}", `t.json:3: the key "init" appears twice`},
		{"{\"format\":1,\n\"steps\":[7],\n\"x\":1}", `t.json:2: an item of "steps" must be an object`},
		{"{\"format\":1,\n\"init\":\"0\"}", `t.json:2: "init" must be a whole number`},
		{"{\"format\":1,\n\"init\":\n\n", "t.json:2: the trace is damaged or cut short"},
	} {
		if _, err := traces.Load("t.json", []byte(c.text)); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q for\n%s", err, c.want, c.text)
		}
	}
}

// Anyone can give a trace a true digest, so whatever then loads must also print.
func FuzzLoad(f *testing.F) {
	f.Add([]byte(saved(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := traces.Load("t.json", data); err != nil && !strings.HasPrefix(err.Error(), "t.json") {
			t.Errorf("the error does not name the file: %v", err)
		}
		var unchecked traces.Trace
		if json.Unmarshal(data, &unchecked) != nil {
			return
		}
		signed, _ := json.Marshal(&unchecked)
		trace, err := traces.Load("t.json", signed)
		if err != nil {
			return
		}
		for _, write := range []func(io.Writer, *traces.Trace) error{export.ITF, export.Mermaid, export.QA} {
			if err := write(io.Discard, trace); err != nil {
				t.Error(err)
			}
		}
		if err := text.Write(io.Discard, trace, text.Options{Full: true}); err != nil {
			t.Error(err)
		}
	})
}
