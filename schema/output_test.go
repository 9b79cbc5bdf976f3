package schema_test

import (
	"bytes"
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/cli/command"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
)

const (
	resultSchema = "result.schema.json"
	traceSchema  = "trace.schema.json"
)

func parseJSON(t *testing.T, text string) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in %.200q", err, text)
	}
	return value
}

// compileClosed compiles a schema so that it refuses fields that it does not
// describe. The published one allows them, since later versions may add some.
func compileClosed(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	for _, file := range []string{resultSchema, traceSchema} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		root := parseJSON(t, string(data)).(map[string]any)
		closeReferences(root)
		root["unevaluatedProperties"] = false
		if err := compiler.AddResource(file, root); err != nil {
			t.Fatal(err)
		}
	}
	schema, err := compiler.Compile(name)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// closeReferences closes each type where it is used, not where it is defined,
// so that one type can extend another.
func closeReferences(node map[string]any) {
	for _, child := range node {
		if child, ok := child.(map[string]any); ok {
			closeReferences(child)
		}
	}
	if node["$ref"] != nil && node["properties"] == nil {
		node["unevaluatedProperties"] = false
	}
}

type counter struct {
	N     int
	Seen  map[int]bool
	Ratio float64
	Raw   string
	Links []struct{ Next *int }
}

// counterApp checks a machine with every kind of value and of property. Its
// action panics when the counter is at panicAt.
func counterApp(panicAt int) cli.App {
	m := model.Machine[counter]{Name: "counter", Init: []counter{{}}, Actions: []model.Action[counter]{{
		Name: "count", When: func(s *counter) bool { return s.N < 3 },
		Do: func(s *counter) {
			if s.N == panicAt {
				panic("stuck")
			}
			s.N++
			s.Seen[s.N], s.Ratio, s.Raw = true, math.Inf(1), "\xff"
			s.Links = append(s.Links, struct{ Next *int }{})
		},
	}}}
	at := func(n int) func(*counter) bool { return func(s *counter) bool { return s.N == n } }
	small := func(s *counter) bool { return s.N <= 3 }
	grows := func(before *counter, _ string, after *counter) bool { return after.N > before.N }
	return cli.For(m,
		invariants.Always("small", small), invariants.Always("sampled", small).OnSamples("four counts"),
		invariants.Step("grows", grows), invariants.SometimesStep("grew", grows),
		invariants.Sometimes("nine", at(9)), invariants.AlwaysPossible("back", at(0)).Symptom(),
		invariants.NoDeadlock[counter]("runs", nil).NotPromised(), invariants.LeadsTo("ends", at(1), at(3)),
		invariants.Always("faulty", func(s *counter) bool { return 6/(s.N-2) != 0 }))
}

func TestRealResultsFitTheSchema(t *testing.T) {
	schema := compileClosed(t, resultSchema)
	for _, c := range []struct {
		app     cli.App
		args    string
		verdict string
	}{
		{counterApp(-1), "check --property small", "proved"},
		{counterApp(-1), "check --property sampled", "tested"},
		{counterApp(-1), "check --property ends", "violated"},
		{counterApp(-1), "check --property small --max-states 2", "undecided"},
		{counterApp(-1), "check", "error"},
		{counterApp(1), "check --property small", "error"},
		{command.App(), "check any-pawn --assume callbacks=1", "violated"},
	} {
		var out, messages bytes.Buffer
		c.app.Run(context.Background(), append(strings.Fields(c.args), "--format", "json"), strings.NewReader(""), &out, &messages)
		if out.Len() == 0 {
			t.Fatalf("%s: %s", c.args, &messages)
		}
		result := parseJSON(t, out.String())
		if err := schema.Validate(result); err != nil {
			t.Errorf("%s: %v", c.args, err)
		}
		if got := result.(map[string]any)["verdict"]; got != c.verdict {
			t.Errorf("%s: the verdict is %v, want %s", c.args, got, c.verdict)
		}
	}
}

func TestEveryOptionalPartFitsTheSchema(t *testing.T) {
	schema := compileClosed(t, resultSchema)
	strict := sample.Hollow()
	strict.Strict()
	unread := report.OfErrors("a.toml", []error{&textfile.Error{File: "a.toml", Line: 2, Message: "no such key"}})
	for _, r := range []*report.Report{strict, unread, sample.Mixed(), sample.Gate(), sample.Named("name")} {
		var out strings.Builder
		if err := r.WriteJSON(&out); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(parseJSON(t, out.String())); err != nil {
			t.Error(err)
		}
	}
}

func TestTraceSchemaRefusesWhatIsWrong(t *testing.T) {
	schema := compileClosed(t, traceSchema)
	data, err := sample.Counterexample().Encode()
	if err != nil {
		t.Fatal(err)
	}
	if err := schema.Validate(parseJSON(t, string(data))); err != nil {
		t.Fatal(err)
	}
	for edit := range slices.Chunk([]string{
		`"format": 1`, `"format": 2`,
		`"action"`, `"event"`,
		`"actor"`, `"who"`,
		`"ran"`, `"walked"`,
		`"answers": 1`, `"answers": "1"`,
		`"value": "staff"`, `"value": {"#heap": []}`,
	}, 2) {
		if schema.Validate(parseJSON(t, strings.Replace(string(data), edit[0], edit[1], 1))) == nil {
			t.Errorf("%s passes in place of %s", edit[1], edit[0])
		}
	}
}
