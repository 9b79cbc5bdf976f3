package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	own  = `^github\.com/latebrake-tools/modelcheck/`
	game = `policy|model/(race|braking)|invariants/|internal/latebrake/`
)

// goList returns the words that go list prints with a template.
func goList(t *testing.T, template, packages string) []string {
	list := exec.Command("go", append([]string{"list", "-f", template}, strings.Fields(packages)...)...)
	list.Dir = ".."
	out, err := list.Output()
	if err != nil {
		t.Fatalf("go list %s: %v", packages, err)
	}
	return strings.Fields(string(out))
}

// What the architecture page says of who imports whom.
func TestLayers(t *testing.T) {
	const (
		outside = `^[^/]*\.` // the standard library has no dot there
		generic = "./model ./model/network ./internal/each/... ./invariants ./explore/... ./traces/... ./report/... ./internal/subject/... ./internal/files/... " +
			"./internal/text/... ./internal/values/... ./internal/limits/... ./internal/minimize ./internal/query ./internal/cli/console ./internal/cli/stepper"
	)
	for _, c := range []struct{ packages, edges, forbidden, except string }{
		{generic, "Deps", own + "(" + game + "|internal/tools/)", "^$"},
		{"./internal/lang/...", "Deps", own + "(" + game + "|explore|traces|report|internal/(subject|tools|cli))", "^$"},
		{"./internal/tools/...", "Deps", own + "(" + game + "|internal/cli/)", "^$"},
		{"./internal/tools/...", "Imports", own + "internal/lang|toml", "^$"},
		{"./explore", "Deps", outside, own + `|^golang\.org/x/`},
		{"./policy/rules", "Deps", outside, "^$"},
		{"./internal/latebrake/reference", "Deps", own + `(model/|invariants/|explore|internal/latebrake/)`, "^$"},
		{"./internal/latebrake/reference", "Imports", own + `(invariants|internal/lang/(packed|cone))`, "^$"},
		{"./internal/machine/reference", "Deps", outside, "^$"},
		{"./internal/subject/naive", "Imports", own + `explore/`, "^$"},
		{"./cmd/modelcheck", "Deps", `/reference$|/testkit/|rapid|chromedp|^testing$`, "^$"},
	} {
		imported := goList(t, `{{join .`+c.edges+` "\n"}}`, c.packages)
		if len(imported) == 0 {
			t.Errorf("%s imports nothing: is it still there?", c.packages)
		}
		forbidden, except := regexp.MustCompile(c.forbidden), regexp.MustCompile(c.except)
		for _, path := range imported {
			if forbidden.MatchString(path) && !except.MatchString(path) {
				t.Errorf("%s imports %s", c.packages, path)
			}
		}
	}
}

func TestArchitectureHasALineForEachPackageAndNoneForAnother(t *testing.T) {
	page := read(t, "architecture.md")
	for _, path := range goList(t, "{{.ImportPath}}", "./...") {
		name := regexp.MustCompile(own).ReplaceAllString(path, "")
		if !regexp.MustCompile("(?m)^\\|[^|]*`" + name + "`").MatchString(page) {
			t.Errorf("no row is about %s", name)
		}
	}
	for _, quoted := range regexp.MustCompile("`([a-z]+/[a-z/.]+)`").FindAllStringSubmatch(page, -1) {
		if _, err := os.Stat(filepath.Join("..", quoted[1])); err != nil {
			t.Error(err)
		}
	}
}
