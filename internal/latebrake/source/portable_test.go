package source

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var arm64 = flag.Bool("arm64", false, "compile for arm64, and read the assembly")

// deciding lists the packages whose arithmetic reaches a verdict, a trace or a proof record.
var deciding = []string{"./policy/...", "./model/...", "./invariants/...", "./internal/latebrake/game", "./internal/latebrake/source", "./internal/lang"}

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", append(args, deciding...)...)
	cmd.Dir, cmd.Env = "../../..", append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, output)
	}
	return string(output)
}

// exact lists the functions of package math whose every result IEEE 754 fixes.
var exact = strings.Fields(`Abs Ceil Copysign FMA Float32bits Float32frombits Float64bits Float64frombits Floor
	Inf IsInf IsNaN Mod NaN Nextafter Remainder Round Signbit Sqrt Trunc`)

func TestEveryMathCallGivesTheSameBitsOnEveryProcessor(t *testing.T) {
	calls, positions := 0, token.NewFileSet()
	for path := range strings.Lines(goCommand(t, "list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`)) {
		file, err := parser.ParseFile(positions, strings.TrimSpace(path), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			call, isCall := node.(*ast.CallExpr)
			if !isCall {
				continue
			}
			name, isQualified := call.Fun.(*ast.SelectorExpr)
			if !isQualified {
				continue
			}
			if pkg, ok := name.X.(*ast.Ident); ok && pkg.Name == "math" {
				calls++
				if !slices.Contains(exact, name.Sel.Name) {
					t.Errorf("%v: math.%s differs between processors; see rules.Hypot", positions.Position(call.Pos()), name.Sel.Name)
				}
			}
		}
	}
	if calls == 0 {
		t.Error("no call of package math was found")
	}
}

// On arm64 the compiler turns x*y + z into one instruction, which rounds once and not
// twice. Writing float64(x*y) forbids that.
func TestNoProductIsFusedWithASum(t *testing.T) {
	if !*arm64 {
		t.Skip("it compiles the program a second time: run make portable")
	}
	fused := regexp.MustCompile(`modelcheck/(\S+\.go):(\d+)\)\s+FN?M(ADD|SUB)[DS]\s`)
	found := fused.FindAllStringSubmatch(goCommand(t, "build", "-trimpath", "-gcflags=-S"), -1)
	for _, match := range found {
		source, err := os.ReadFile("../../../" + match[1])
		if err != nil {
			t.Fatal(err)
		}
		line, _ := strconv.Atoi(match[2])
		if text := strings.Split(string(source), "\n")[line-1]; !strings.Contains(text, "math.FMA(") {
			t.Errorf("%s:%d: put float64() round each product in %s", match[1], line, strings.TrimSpace(text))
		}
	}
	if found == nil {
		t.Error("not even the calls of math.FMA were found")
	}
}
