package docs_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/latebrake-tools/modelcheck/internal/cli/command"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

var update = flag.Bool("update", false, "rewrite shown output that differs only in its numbers")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"modelcheck": command.App().Main})
}

// runElsewhere lists the commands that a page may show in an sh block, which is not run here.
var runElsewhere = map[string]string{
	"go test ./...": "it is what runs this test",
}

func TestCommandsPrintWhatThePagesShow(t *testing.T) {
	tooltest.Long(t)
	bash := tooltest.Need(t, "bash")
	tooltest.Need(t, "git")
	for _, p := range pages(t) {
		for _, command := range p.unrun {
			if runElsewhere[command] == "" {
				t.Errorf("%s: no test runs %q; put it in a console block", p.path, command)
			}
		}
		if slices.ContainsFunc(p.steps, func(s step) bool { return s.command != "" }) {
			t.Run(filepath.Base(p.path), func(t *testing.T) {
				t.Parallel()
				p.compare(t, p.run(t, bash))
			})
		}
	}
}

// outsideTools are the programs whose absence skips a page that calls them.
var outsideTools = regexp.MustCompile(`(?:^|\| |&& |-- )(g\+\+|dot|make|python3) `)

// run runs the page in one shell, in a copy of the repository, and returns the
// folder that has step N's output in N.out and its exit code in N.exit.
func (p *page) run(t *testing.T, bash string) string {
	results, home := t.TempDir(), t.TempDir()
	script, besideClone := "", p.path == "docs/go-tutorial.md" // it builds a module of its own
	if besideClone || slices.ContainsFunc(p.steps, func(s step) bool { return strings.Contains(s.command, "git ") }) {
		script = "git init -q -b main && git add -A && git commit -qm start || exit\n"
	}
	if besideClone {
		script += `git clone -q . "$GOBIN/modelcheck" && cd "$GOBIN" || exit` + "\n"
	}
	for i, s := range p.steps {
		base := fmt.Sprintf(`"$RESULTS/%d"`, i)
		if s.file != "" {
			write(t, filepath.Join(results, strconv.Itoa(i)), s.content)
			script += fmt.Sprintf("mkdir -p %q && cp %s %q || exit\n", filepath.Dir(s.file), base, s.file)
			continue
		}
		for _, tool := range outsideTools.FindAllStringSubmatch(s.command, -1) {
			tooltest.Need(t, tool[1])
		}
		script += fmt.Sprintf("{ %s\n} >%s.out 2>&1; echo $? >%[2]s.exit\n", s.command, base)
	}
	shell := exec.CommandContext(t.Context(), bash, "-c", script)
	shell.Dir = copyRepository(t)
	shell.Env = append(os.Environ(), "RESULTS="+results, "GOBIN="+home, "GIT_CONFIG_GLOBAL="+filepath.Join(home, "gitconfig"),
		"GOFLAGS=-trimpath -buildvcs=false") // so that every copy shares one build cache
	write(t, filepath.Join(home, "gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return results
}

func (p *page) compare(t *testing.T, results string) {
	for i, s := range p.steps {
		if s.command == "" {
			continue
		}
		output := read(t, filepath.Join(results, fmt.Sprintf("%d.out", i)))
		exit := strings.TrimSpace(read(t, filepath.Join(results, fmt.Sprintf("%d.exit", i))))
		lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
		same := len(s.shown) == 0 || p.match(s.shown, lines, durations, false)
		if !same && *update && p.match(s.shown, lines, numbers, true) {
			write(t, filepath.Join("..", p.path), strings.Join(p.lines, "\n"))
			same = true
		}
		if !same || exit != strconv.Itoa(s.exit) {
			t.Errorf("%s:%d: the page does not show what this prints:\n$ %s\n%s[exit %s]", p.path, s.line, s.command, output, exit)
		}
	}
}

var (
	durations = regexp.MustCompile(`\b\d+(\.\d+)? ?[mµ]?s\b`)
	numbers   = regexp.MustCompile(`[0-9a-f]{12,}|\d[\d,.]*`)
)

// match reports whether output is the shown lines, where "..." stands for any
// lines and text that matches ignored may differ. With adopt, the page takes the output's lines.
func (p *page) match(shown []int, output []string, ignored *regexp.Regexp, adopt bool) bool {
	if len(shown) == 0 {
		return len(output) == 0
	}
	line := &p.lines[shown[0]]
	if strings.TrimSpace(*line) == "..." {
		for skipped := range len(output) + 1 {
			if p.match(shown[1:], output[skipped:], ignored, adopt) {
				return true
			}
		}
		return false
	}
	plain := func(s string) string { return ignored.ReplaceAllString(strings.TrimRight(s, " "), "#") }
	if len(output) == 0 || plain(*line) != plain(output[0]) || !p.match(shown[1:], output[1:], ignored, adopt) {
		return false
	}
	if adopt {
		*line = output[0]
	}
	return true
}

func copyRepository(t *testing.T) string {
	to := t.TempDir()
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, path):
			return fs.SkipDir
		case d.IsDir():
			return os.MkdirAll(filepath.Join(to, path), 0o777)
		case d.Type().IsRegular() && path != ".git":
			write(t, filepath.Join(to, path), read(t, filepath.Join("..", path)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return to
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
