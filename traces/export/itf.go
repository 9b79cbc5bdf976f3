package export

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces"
)

// The first two are where Quint's model-based testing tools look for the action, and for its arguments.
const (
	actionVariable = "mbt::actionTaken"
	picksVariable  = "mbt::nondetPicks"
	nameVariable   = "mbt::actionName"
)

// ITF writes t in the Informal Trace Format of Apalache and Quint.
//
// The variable mbt::actionTaken names the step that led to each state, and is
// "init" in the first. mbt::actionName is that name without its arguments, and
// mbt::nondetPicks has those. In a lasso the last state repeats the one at index loop,
// so that the action which closes the cycle is kept; if loop is the last index,
// the run stands still there.
//
// ITF has no floats and no null. Floats, and values whose type varies, are
// written as strings; a value that is sometimes nil is a variant, Some or None.
// An effect that the trace never sets has no known type and is left out.
func ITF(w io.Writer, t *traces.Trace) error {
	shapes := make([]shape, len(t.Fields))
	for _, values := range t.States() {
		for i, v := range values {
			shapes[i].widen(v)
		}
	}
	picks, picksShape := picksOf(t)
	var names []string
	fieldOf, taken := map[string]int{}, map[string]bool{actionVariable: true, picksVariable: true, nameVariable: true}
	types := map[string]string{actionVariable: "Str", nameVariable: "Str", picksVariable: picksShape.typeName()}
	for i, field := range t.Fields {
		if !field.Effect || shapes[i].kind != model.NoValue || shapes[i].none {
			name := freeName(field.Name, taken)
			names, fieldOf[name], types[name] = append(names, name), i, shapes[i].typeName()
		}
	}
	head := struct {
		Meta map[string]any `json:"#meta"`
		Vars []string       `json:"vars"`
		Loop *int           `json:"loop,omitempty"`
	}{
		Meta: map[string]any{
			"format": "ITF", "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
			"source": t.Model, "description": strings.TrimSpace(title(t) + ". " + t.Summary), "varTypes": types,
		},
		Vars: append(names, picksVariable, nameVariable, actionVariable),
		Loop: t.Loop,
	}
	data, err := json.MarshalIndent(head, "", "  ")
	if err != nil {
		return err
	}

	// Every state is written in full, so one at a time.
	out := bufio.NewWriter(w)
	out.Write(escape.JSON(data[:len(data)-len("\n}")]))
	separator := ",\n  \"states\": [\n    "
	for i, values := range t.States() {
		state := map[string]any{"#meta": map[string]int{"index": i}, actionVariable: "init", nameVariable: "init", picksVariable: picksShape.encode(picks(i))}
		if i > 0 {
			state[actionVariable], state[nameVariable] = t.Steps[i-1].Action, eventOf(t.Steps[i-1]).Name
		}
		for name, field := range fieldOf {
			state[name] = shapes[field].encode(values[field])
		}
		if data, err = json.Marshal(state); err != nil {
			return err
		}
		out.WriteString(separator)
		out.Write(escape.JSON(data))
		separator = ",\n    "
	}
	out.WriteString("\n  ]\n}\n")
	return out.Flush()
}

// freeName returns name, changed if it is taken or if readers would drop it.
func freeName(name string, taken map[string]bool) string {
	if name == "" || name[0] == '#' || strings.HasPrefix(name, "__") {
		name = "field" + name
	}
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}
