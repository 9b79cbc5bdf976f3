package cli_test

import (
	"bytes"
	"math"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/testkit/scripttest"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/traces"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"lift":    liftApp().Main,
		"endless": endless,
		"empty": func() {
			cli.Main(counting(3), invariants.LeadsTo("lost", func(c *counter) bool { return c.X < 0 }, func(*counter) bool { return false }))
		},
		"unruly": unruly,
	})
}

// unruly heeds no context while it loads. It says on stderr when that has begun.
func unruly() {
	cli.App{Name: "unruly", Argument: cli.Argument{Name: "HOW"}, Load: func(o traces.Origin) (*cli.Subject, error) {
		os.Stderr.WriteString("loading\n")
		for hoard := [][]byte{}; o.Name == "grow" && len(hoard) < 2000; time.Sleep(2 * time.Millisecond) {
			hoard = append(hoard, bytes.Repeat([]byte{1}, 1<<20))
		}
		if o.Name == "exit" {
			runtime.Goexit()
		}
		time.Sleep(time.Hour)
		return nil, os.ErrDeadlineExceeded
	}}.Main()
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

func TestScripts(t *testing.T) { scripttest.Run(t) }
