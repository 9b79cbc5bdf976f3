// Package scripttest runs the script tests of a command line.
package scripttest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

// Run runs every script in testdata/script, with two commands beyond testscript's:
//
//	exits CODE PROGRAM ARGS...  exec, for one exact exit code
//	utf16 FILE                  save the file again as PowerShell would
//
// A line that begins with [soak] is left out of a quick run.
func Run(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "utf16": utf16},
		Condition: func(name string) (bool, error) {
			if name != "soak" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return tooltest.Soaking(), nil
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func utf16(ts *testscript.TestScript, _ bool, args []string) {
	data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ts.ReadFile(args[0]))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(data), 0o666))
}
