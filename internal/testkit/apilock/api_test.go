package apilock_test

import (
	"archive/zip"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// released reads the public packages of the archive that `make lock` wrote.
func released(t *testing.T) []*types.Package {
	archive, err := zip.OpenReader("../../../testdata/released/api.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	var public []*types.Package
	for _, file := range archive.File {
		path, isPackage := strings.CutSuffix(file.Name, ".x")
		if !isPackage || strings.Contains(path, "/internal/") {
			continue
		}
		data, err := file.Open()
		if err != nil {
			t.Fatal(err)
		}
		p, err := gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, path)
		if err != nil {
			t.Fatal(err)
		}
		public = append(public, p)
	}
	return public
}

func TestTheReleasedAPIIsKept(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the module does not load: %v", err)
	}
	today := map[string]*types.Package{}
	for _, p := range loaded {
		today[p.PkgPath] = p.Types
	}
	c := comparison{successors: map[string]string{}}
	for _, was := range released(t) {
		if is := today[was.Path()]; is != nil {
			c.packages(was, is)
		} else {
			c.reportf("%s: removed", was.Path())
		}
	}
	for _, change := range c.breaks {
		t.Error(strings.ReplaceAll(change, module+"/", ""))
	}
	if t.Failed() {
		t.Log("These changes break programs written against the release. Add to the API; do not change or remove.")
	}
	// The walk must reach the internal types that public ones hand out.
	for _, name := range strings.Fields(`game.Brakes game.Effects game.Fate game.Gates game.Watcher game.Wiring logic.Cond
		logic.Var logic.Vars projection.Edge projection.Graph projection.View subject.Census subject.Found subject.Model
		subject.Plan subject.Subject tomldoc.Kind tomldoc.Text tomldoc.Value`) {
		if c.successors[module+"/internal/"+name] == "" {
			t.Errorf("the released type %s was not compared", name)
		}
	}
}

func TestWhichChangesAreBreaks(t *testing.T) {
	check := func(source string) *types.Package {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "p.go", "package p;"+source, 0)
		if err != nil {
			t.Fatal(err)
		}
		p, err := new(types.Config).Check(module+"/p", files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	for _, c := range []struct{ was, is, want string }{
		{"type T struct{ A int }", "type T = moved[int]; type moved[N any] struct{ A, B N }", ""},
		{"func F() t; type t struct{ A int }", "func F() u; type u struct{ A int }", ""},
		{"func F() t; type t struct{ A int }", "func F() t; type t struct{}", "t.A: removed"},
		{"var V []*t; type t int; func (t) M()", "var V []*t; type t int", "t.M: removed"},
		{"type T int; func (T) M()", "type T int; func (*T) M()", "T.M: removed"},
		{"type T struct{ A int }", "type T struct{ t }; type t struct{ A int }", "T.A: removed"},
		{"type T struct{ t }; type t struct{ A int }", "type T struct{}", "T.A: removed"},
		{"type T struct{}", "type T struct{ a []int }", "no longer comparable"},
		{"type T int; var V T", "type T int; type u int; var V u", "V: changed"},
		{"type T uint8", "type T uint16", "T: changed"},
		{"type I interface{ M() }", "type I interface{ M(); N() }", "no longer fits"},
		{"func F(int)", "func F(int, ...int)", "F: changed"},
		{"func F[S any](S) {}", "func F[S comparable](S) {}", "F: changed"},
		{"type G[S any] struct{ A S }", "type G[S any] struct{ A *S }", "G.A: changed"},
		{"const C = 1", "const C = 2", "value changed"},
	} {
		found := comparison{successors: map[string]string{}}
		found.packages(check(c.was), check(c.is))
		if got := strings.Join(found.breaks, "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("from %s to %s: got %q, want %q", c.was, c.is, got, c.want)
		}
	}
}
