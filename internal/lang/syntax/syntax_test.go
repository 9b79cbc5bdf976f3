package syntax_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/google/go-cmp/cmp"

	"github.com/latebrake-tools/modelcheck/internal/lang/syntax"
)

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }

func TestWordsBecomeSymbols(t *testing.T) {
	node, err := syntax.Parse("not a and (b or\n not c)")
	if err != nil || node.String() != "!a && (b || !c)" {
		t.Errorf("got %v, %v", node, err)
	}
}

func TestEveryNodeKnowsItsText(t *testing.T) {
	for text, want := range map[string][]string{
		`((é) or b) && !(f())`: {"é", "b", "(é) or b", "f", "f()", "!(f())", `((é) or b) && !(f())`},
		`p[0].on == "x" `:      {"p", "0", "p[0]", "on", "p[0].on", `"x"`, `p[0].on == "x"`},
		`(a ? 1 : 2) in []`:    {"a", "1", "2", "a ? 1 : 2", "[]", "(a ? 1 : 2) in []"},
		`all(xs, # > 1)`:       {"xs", "#", "1", "# > 1", "# > 1", "all(xs, # > 1)"},
	} {
		node, err := syntax.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var got []string
		ast.Walk(&node, visitor(func(n ast.Node) {
			from, to := syntax.Range(n)
			got = append(got, string([]rune(text)[from:to]))
		}))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}

func TestSlipsAreNamedWithTheirFix(t *testing.T) {
	for _, c := range []struct {
		text   string
		offset int
		want   string
	}{
		{" ", 0, "is empty"},
		{"é & b", 2, "& is not an operator: write &&"},
		{"a | f()", 2, "write ||"},
		{"a = b", 2, "write =="},
		{"a === b", 2, "=== is not an operator: write =="},
		{"a <> b", 2, "write !="},
		{"a => b", 2, "!a || b"},
		{"a AND b", 2, "AND must be in lower case: write and"},
		{"Not(a)", 0, "write not"},
		{"a == True", 5, "write true"},
		{"a == “x”", 5, "curly quote"},
		{"a ≠ b", 2, "write !="},
		{"a\u200b", 1, "invisible character (U+200B)"},
		{"a @ b", 2, "@ cannot be part"},
		{`a == "x`, 7, "never closed"},
		{"a > 5cm", 5, "without a unit"},
		{"a > 1,5", 5, "write 1.5"},
		{"a, b", 1, "write && or ||"},
		{"a;", 1, "; cannot be part"},
		{"a # why", 2, "comment"},
		{"a if b", 2, `"if" cannot be part`},
		{"{a}", 0, "group with ("},
		{"a && (b || c", 5, "never closed: add )"},
		{"a)", 1, "closes nothing"},
		{"(a]", 2, "expected )"},
		{"a &&", 2, "ends after &&"},
		{"a && !", 5, "ends after !"},
		{"&& a", 0, "cannot start with &&"},
		{"a && || b", 5, "a name or a value is missing"},
		{"a b", 2, "b cannot follow a: an operator"},
		{strings.Repeat("a", syntax.MaxLength+1), 0, "the limit is 8192"},
		{strings.Repeat("(", 4000) + "a" + strings.Repeat(")", 4000), 64, "the limit of 64"},
		{strings.Repeat("1 < (", 60) + "a" + strings.Repeat(") < 2", 60), 0, "chained comparisons"},
	} {
		_, err := syntax.Parse(c.text)
		e, ok := errors.AsType[*syntax.Error](err)
		if !ok || e.Offset != c.offset || !strings.Contains(e.Message, c.want) {
			t.Errorf("Parse(%.40q) = %#v, want %q at %d", c.text, err, c.want, c.offset)
		}
	}
}

func TestExpressionsAtTheLimitsParse(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("(", syntax.MaxDepth) + "a" + strings.Repeat(")", syntax.MaxDepth),
		strings.Repeat("!", syntax.MaxLength-1) + "a",
		strings.Repeat("a||", syntax.MaxLength/3) + "a",
		`name == "a & b AND “c”" && x.True && a>-1 && b==!c`,
	} {
		if _, err := syntax.Parse(text); err != nil {
			t.Errorf("Parse(%.40q): %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a && !(b or c)", `p[0].x in ["é", 1.5]`, "f(a ? b : c)", "all(x, .y)", "a not in b[1:]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		length := utf8.RuneCountInString(text)
		node, err := syntax.Parse(text)
		if err != nil {
			if e, ok := errors.AsType[*syntax.Error](err); !ok || e.Offset < 0 || e.Offset > length {
				t.Fatalf("Parse(%q) = %#v", text, err)
			}
			return
		}
		ast.Walk(&node, visitor(func(n ast.Node) {
			if from, to := syntax.Range(n); from < 0 || from >= to || to > length {
				t.Fatalf("Parse(%q): %T has the range %d to %d", text, n, from, to)
			}
		}))
	})
}
