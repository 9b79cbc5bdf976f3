package command_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/latebrake-tools/modelcheck/internal/cli/command"
	"github.com/latebrake-tools/modelcheck/internal/testkit/scripttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"modelcheck": command.App().Main, "lockcheck": command.LockApp().Main})
}

func TestScripts(t *testing.T) { scripttest.Run(t) }
