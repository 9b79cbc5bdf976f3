package command

import (
	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/lockfile"
)

// LockApp is the program for another kind of source than the race policy.
func LockApp() cli.App { return sources{kinds: []*subject.Kind{lockfile.Kind}}.app() }
