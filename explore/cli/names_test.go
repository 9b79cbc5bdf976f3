package cli_test

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
)

// named returns a program in which the model, its action, field, value and
// property all have one name.
func named(name string) cli.App {
	m := counting(1)
	m.Name, m.Actions[0].Name, m.Actions[0].Description = name, name, name
	m.Assumptions = []model.Assumption{{Name: name, Value: name, Meaning: name}}
	m.Fields = []model.Field[counter]{{
		FieldInfo: model.FieldInfo{Name: name, Group: name},
		Get:       func(c *counter) model.Value { return model.Text(strings.Repeat(name, int(c.X))) },
	}}
	return cli.For(m, below(name, 1).Means(name))
}

func TestNamesBreakNoOutput(t *testing.T) {
	for _, name := range append(escapetest.Names(), "../up", "CON", "expect x", "a # b", "7") {
		t.Run(strconv.Quote(name), func(t *testing.T) {
			t.Chdir(t.TempDir())
			output := func(code int, stdin string, args ...string) string {
				t.Helper()
				got := run(t, named(name), stdin, args...)
				if got.code != code || code != 2 && got.stdout == "" || code == 2 && got.stderr == "" {
					t.Fatalf("%q: want exit code %d, and some output: %+v", args, code, got)
				}
				escapetest.CheckLog(t, got.stdout)
				escapetest.CheckLog(t, got.stderr)
				return got.stdout
			}
			if text := output(1, "", "check", "--out", "out", "--property", name); !strings.Contains(strings.ReplaceAll(text, `\[`, "["), strings.ReplaceAll(escapetest.Shown(name), `\[`, "[")) {
				t.Errorf("the text does not show the name:\n%s", text)
			}
			r := decode[report.Report](t, output(1, "", "check", "--format", "json"))
			if p := r.Properties[0]; p.Name != name || p.Verdict != invariants.Violated || p.Trace.Steps[0].Action != name {
				t.Errorf("the JSON has %+v", p)
			}

			for _, format := range []string{"junit", "sarif", "github", "markdown", "html"} {
				checkDocument(t, format, run(t, named(name), "", "check", "--format", format).stdout, name)
			}

			saved, _ := filepath.Glob("out/*.json")
			if everything, _ := os.ReadDir("."); len(saved) != 1 || len(everything) != 1 {
				t.Fatalf("--out wrote %v beside %v", saved, everything)
			}
			output(0, "", "trace", "show", saved[0], "--full")
			output(1, "", "trace", "replay", saved[0])
			for _, format := range []string{"itf", "qa", "mermaid"} {
				checkDocument(t, format, run(t, named(name), "", "trace", "export", saved[0], "--format", format).stdout, name)
			}
			checkDocument(t, "html", run(t, named(name), "", "trace", "view", saved[0]).stdout, name)
			write(t, "a.scenario", output(0, "", "trace", "export", saved[0]))
			output(0, "", "run", "a.scenario", "--show")
			write(t, "b.scenario", strconv.Quote(name))
			output(1, "", "run", "b.scenario")
			output(1, "", "run", "b.scenario", "--format", "json")
			output(1, "list\n1\nshow\ntrace\nsave c.scenario\n", "run")
			output(0, "", "run", "c.scenario")

			field := "field(" + strconv.Quote(name) + ")"
			output(0, "", "find", field+" == "+strconv.Quote(name))
			output(1, "", "find", field+` == "other"`)
			output(2, "", "find", "unknown")
			output(2, "", "check", "--property", name+"?")
			output(0, "", "__complete", "check", "--model", "")

			if chart := output(0, "", "graph", "--format", "mermaid"); strings.Count(chart, "\n") != 6 || strings.Count(chart, `"`) != 6 {
				t.Errorf("the name changed the chart's structure:\n%s", chart)
			}
			t.Run("drawn", func(t *testing.T) { checkDrawing(t, output(0, "", "graph"), name) })

			output(2, "", "check", "--out", "out", "--property", name+"?")
			output(1, "", "trace", "replay", saved[0])
			if got := run(t, cli.For(counting(1), below("other", 9)), "", "check", "--out", "out"); got.code != 0 {
				t.Fatalf("%+v", got)
			}
			if left, _ := os.ReadDir("out"); len(left) > 0 {
				t.Errorf("stale traces: %v", left)
			}
		})
	}
}

// checkDocument checks that a name has kept out of a document's structure.
func checkDocument(t *testing.T, format, text, name string) {
	t.Helper()
	whole := text != ""
	switch format {
	case "junit":
		whole = xml.Unmarshal([]byte(text), new(struct{})) == nil
	case "sarif", "itf":
		whole = json.Valid([]byte(text))
	case "html":
		whole = strings.Contains(text, "</html>") && strings.Count(text, "<script") == strings.Count(text, "</script")
	case "github":
		whole = strings.Count("\n"+text, "\n::error ") == 1 && !strings.Contains(text, "\n::notice::x") && !strings.Contains(text, "\x1b")
	default:
		escapetest.CheckLog(t, text)
	}
	if !whole {
		t.Errorf("%q breaks the format %s:\n%.2000s", name, format, text)
	}
}

// checkDrawing has Graphviz draw a graph with an edge of that name.
func checkDrawing(t *testing.T, graph, name string) {
	t.Helper()
	dot := exec.Command(tooltest.Need(t, "dot"), "-Tsvg")
	dot.Stdin = strings.NewReader(graph)
	svg, err := dot.Output()
	var drawing struct {
		Texts []string `xml:"g>g>text"`
	}
	if err == nil {
		err = xml.Unmarshal(svg, &drawing)
	}
	shown := strings.ReplaceAll(strings.Join(drawing.Texts, "\n"), "\u00a0", " ")
	if err != nil || !strings.Contains(shown, " "+escapetest.Shown(name)+" ") {
		t.Errorf("Graphviz shows %q, %v, for:\n%s", shown, err, graph)
	}
}
