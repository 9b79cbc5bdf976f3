package cli_test

import (
	"context"
	"fmt"
	"os"

	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// In a program, cli.Main(machine, fits) is all that main needs.
func ExampleFor() {
	type room struct{ Guests int }
	machine := model.Machine[room]{
		Name: "room",
		Init: []room{{}},
		Actions: []model.Action[room]{
			{Name: "enter", When: func(r *room) bool { return r.Guests <= 1 }, Do: func(r *room) { r.Guests++ }},
			{Name: "leave", When: func(r *room) bool { return r.Guests > 0 }, Do: func(r *room) { r.Guests-- }},
		},
	}
	fits := invariants.Always("one-at-a-time", func(r *room) bool { return r.Guests <= 1 })

	code := cli.For(machine, fits).Run(context.Background(), []string{"check"}, os.Stdin, os.Stdout, os.Stderr)
	fmt.Println("exit code", code)
	// Output:
	// room: 3 states, 4 transitions, depth 2
	//   violated    one-at-a-time  in 2 steps
	//
	// one-at-a-time is violated in 2 steps
	//
	//   0. At the start
	//        Guests = 0
	//   1. enter
	//        Guests: 0 → 1
	//   2. enter
	//        Guests: 1 → 2
	//
	// violated: room breaks the one property that was checked.
	// exit code 1
}
