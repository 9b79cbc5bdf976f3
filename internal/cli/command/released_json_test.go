package command_test

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/cli/command"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/internal/tools/conform"
	"github.com/latebrake-tools/modelcheck/internal/tools/mutate"
	"github.com/latebrake-tools/modelcheck/internal/tools/proof"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/scenario"
)

// declaredFields lists the JSON fields of the documents' Go types, which include
// those that only a rare run fills in.
func declaredFields() []string {
	var lines []string
	for name, typ := range map[string]reflect.Type{
		"report":      reflect.TypeFor[report.Report](),
		"trace":       reflect.TypeFor[traces.Trace](),
		"proof":       reflect.TypeFor[proof.Record](),
		"verify":      reflect.TypeFor[proof.Result](),
		"mutate":      reflect.TypeFor[mutate.Report](),
		"conform":     reflect.TypeFor[conform.Report](),
		"audit":       reflect.TypeFor[audit.Report](),
		"run.failure": reflect.TypeFor[scenario.Failure](),
	} {
		lines = append(lines, membersOf("declared "+name, typ)...)
	}
	return lines
}

func membersOf(path string, object reflect.Type) []string {
	var lines []string
	for f := range object.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		member := path + "." + cmp.Or(name, f.Name)
		switch {
		case f.Anonymous && name == "":
			lines = append(lines, membersOf(path, f.Type)...)
		case !f.IsExported() || name == "-":
		case strings.Contains(options, "omit"):
			lines = append(lines, shapeOf(member, f.Type)...)
		default:
			lines = append(append(lines, member+" always"), shapeOf(member, f.Type)...)
		}
	}
	return lines
}

func shapeOf(path string, typ reflect.Type) []string {
	switch kind := typ.Kind(); {
	case kind == reflect.Pointer:
		return shapeOf(path, typ.Elem())
	case typ == reflect.TypeFor[traces.Trace]():
		return []string{path + " trace"}
	case typ.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{path + " value"}
	case kind == reflect.String, typ.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return []string{path + " string"}
	case kind == reflect.Bool:
		return []string{path + " boolean"}
	case kind == reflect.Slice, kind == reflect.Array:
		return shapeOf(path+"[]", typ.Elem())
	case kind == reflect.Map:
		return shapeOf(path+".*", typ.Elem())
	case kind == reflect.Struct:
		return membersOf(path, typ)
	}
	return []string{path + " number"}
}

// A sampleRun is a command that prints a JSON document, or stores one in a file.
type sampleRun struct {
	document, line, file string
	// data has the paths under which the keys are not the format's, or belong to
	// another document.
	data string
}

var sampleRuns = []sampleRun{
	{document: "check", line: "check faulty.toml --format json --out out", data: ".properties[].trace"},
	{document: "check", line: "check small.toml --format json --proof small.json", data: ".properties[].trace"},
	{document: "check", line: "check small.toml --format json --max-states 50", data: ".properties[].trace"},
	{document: "check --out", file: "out/no-fee-without-teleport.json", data: ".start[].value .steps[].changes[].value .steps[].effects[].value"},
	{document: "check --proof", file: "small.json", data: ".policy.parts .models.race.assumptions .models.race.properties .models.race.not_promised .models.braking"},
	{document: "gate", line: "gate small.toml faulty.toml --format json --report sarif=gate.sarif", data: ".properties[].trace .change.differences[]"},
	{document: "sarif", file: "gate.sarif"},
	{document: "verify", line: "verify small.json faulty.toml --format json"},
	{document: "find", line: "find menu_open small.toml --format json", data: ".trace"},
	{document: "find --format trace", line: "find menu_open small.toml --format trace", data: ".start[].value .steps[] .fields[]"},
	{document: "run", line: "run wrong.scenario invalid.scenario --policy small.toml --format json", data: ".scenarios[].trace"},
	{document: "mutate", line: "mutate small.toml --model race --shard 1/100 --format json", data: ".mutants[]"},
	{document: "conform", line: "conform --calls wrong.jsonl --format json"},
	{document: "audit", line: "audit lost-tick.jsonl --format json"},
	{document: "itf", line: "trace export trace.json --format itf"},
}

// printedFields lists the JSON fields that real runs give.
func printedFields(t *testing.T, root string) []string {
	writeSampleInputs(t, root)
	var lines []string
	for _, r := range sampleRuns {
		var out, messages strings.Builder
		if r.file == "" {
			command.App().Run(t.Context(), strings.Fields(r.line), strings.NewReader(""), &out, &messages)
		} else {
			out.WriteString(readFile(t, r.file))
		}
		var document any
		if err := json.Unmarshal([]byte(out.String()), &document); err != nil {
			t.Errorf("%s%s gives no JSON: %v\n%s", r.line, r.file, err, &messages)
		}
		for _, field := range fieldsIn("", document, strings.Fields(r.data)) {
			lines = append(lines, "printed "+r.document+" "+field)
		}
	}
	return lines
}

func writeSampleInputs(t *testing.T, root string) {
	const small = "assume = { pawns = 1, callbacks = 1 }\n"
	for name, text := range map[string]string{
		"small.toml":       "extends = \"latebrake\"\n" + small,
		"faulty.toml":      "extends = \"fee-before-move\"\npromises.fee_s = 4\ngates.recover = \"!finished\"\n" + small,
		"wrong.scenario":   "restart(landed)\nexpect menu_open\n",
		"invalid.scenario": "no_such_event\n",
		"wrong.jsonl":      `{"rule":"restart_guard","op":"new","in":{},"out":{"state":"verified-placement"}}` + "\n",
		"lost-tick.jsonl":  readFile(t, filepath.Join(root, "examples", "logs", "lost-tick.jsonl")),
		"trace.json":       readFile(t, filepath.Join(root, "testdata", "formats", "1", "trace.json")),
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// fieldsIn returns the path and the Go type of each value in decoded JSON.
func fieldsIn(path string, value any, data []string) []string {
	if slices.Contains(data, path) {
		return []string{path}
	}
	var fields []string
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			fields = append(fields, fieldsIn(path+"."+key, member, data)...)
		}
	case []any:
		for _, item := range value {
			fields = append(fields, fieldsIn(path+"[]", item, data)...)
		}
	default:
		fields = append(fields, fmt.Sprintf("%s %T", path, value))
	}
	return fields
}
