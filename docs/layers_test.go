package docs_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// What the architecture page says of who imports whom.
func TestLayers(t *testing.T) {
	const (
		own     = `^github\.com/latebrake-tools/modelcheck/`
		outside = `^[^/]*\.` // the standard library has no dot there
	)
	for _, c := range []struct{ packages, forbidden, except string }{
		{"./model ./invariants ./explore/... ./traces/... ./report/... ./internal/subject/naive", own + `(policy|model/|invariants/|internal/latebrake/)`, "^$"},
		{"./explore", outside, own + `|^golang\.org/x/`},
		{"./policy/rules", outside, "^$"},
		{"./internal/latebrake/reference", own + `(model/|invariants|explore|internal/latebrake/)`, "^$"},
		{"./cmd/modelcheck", `/reference$|rapid|chromedp|^testing$`, "^$"},
	} {
		list := exec.Command("go", append([]string{"list", "-f", `{{join .Deps "\n"}}`}, strings.Fields(c.packages)...)...)
		list.Dir = ".."
		deps, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		forbidden, except := regexp.MustCompile(c.forbidden), regexp.MustCompile(c.except)
		for dep := range strings.FieldsSeq(string(deps)) {
			if forbidden.MatchString(dep) && !except.MatchString(dep) {
				t.Errorf("%s imports %s", c.packages, dep)
			}
		}
	}
}
