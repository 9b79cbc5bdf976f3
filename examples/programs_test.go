package examples_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

// built is the folder for the programs, which are built once for all tests.
var built string

func TestMain(m *testing.M) {
	var err error
	if built, err = os.MkdirTemp("", "examples"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(built)
	m.Run()
}

// A program returns the path of an executable.
type program func(testing.TB) string

var (
	modelcheck = build("modelcheck", []string{"go", "build"}, "../cmd/modelcheck")
	director   = buildCpp("cpp/director.cpp", "-O1")
	guard      = buildCpp("cpp/guard.cpp", "-O0")
	depot      = buildCpp("testdata/depot.cpp", "-O0")
)

// buildCpp compiles as strictly as a game would, with the standard library's own checks on.
func buildCpp(source, optimise string) program {
	return build(strings.TrimSuffix(filepath.Base(source), ".cpp"), []string{"g++", "-std=c++20", optimise, "-ffp-contract=off",
		"-fno-exceptions", "-fno-rtti", "-D_GLIBCXX_ASSERTIONS",
		"-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"}, source)
}

func build(name string, command []string, source string) program {
	once := sync.OnceValues(func() (string, error) {
		// go test runs again when a folder that it listed changes, but cannot see what a compiler reads.
		for _, folder := range []string{"cpp", "python", "testdata"} {
			if _, err := os.ReadDir(folder); err != nil {
				return "", err
			}
		}
		path := filepath.Join(built, name+".exe")
		if output, err := exec.Command(command[0], append(command[1:], "-o", path, source)...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", command[0], err, output)
		}
		return path, nil
	})
	return func(t testing.TB) string {
		t.Helper()
		tooltest.Need(t, command[0])
		path, err := once()
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
}

type ending struct {
	stdout, stderr string
	exit           int
}

func run(t testing.TB, stdin string, command ...string) ending {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return ending{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// expect requires an exit code, and each phrase somewhere in the output.
func (e ending) expect(t testing.TB, exit int, phrases ...string) {
	t.Helper()
	output := e.stdout + e.stderr
	if e.exit != exit {
		t.Errorf("got exit code %d, want %d\n%s", e.exit, exit, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Errorf("the output lacks %q\n%s", phrase, output)
		}
	}
}

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
