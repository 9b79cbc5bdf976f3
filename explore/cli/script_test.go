package cli_test

import (
	"errors"
	"flag"
	"math"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/latebrake-tools/modelcheck/explore/cli"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"lift":    liftApp().Main,
		"endless": endless,
	})
}

// endless never finishes its search. It says on stderr when that has begun.
func endless() {
	m := counting(-1)
	announce, count := sync.OnceFunc(func() { os.Stderr.WriteString("searching\n") }), m.Actions[0].Do
	m.Actions[0].Do = func(c *counter) {
		announce()
		count(c)
	}
	cli.Main(m, below("in-range", math.MaxInt64))
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": status, "utf16": utf16},
	})
}

// status CODE PROGRAM ARGS... is exec for one exact exit code.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// utf16 FILE saves the file again as PowerShell would.
func utf16(ts *testscript.TestScript, _ bool, args []string) {
	data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ts.ReadFile(args[0]))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(data), 0o666))
}
