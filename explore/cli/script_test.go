package cli_test

import (
	"math"
	"os"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/scripttest"
)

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

func TestScripts(t *testing.T) { scripttest.Run(t) }
