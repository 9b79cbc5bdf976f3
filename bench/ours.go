//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/examples/german"
	"github.com/latebrake-tools/modelcheck/examples/ticket"
	"github.com/latebrake-tools/modelcheck/examples/twophase"
	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// searchCommand makes this program one search, so that its memory can be measured:
//
//	bench search MODEL N WORKERS
const searchCommand = "search"

func (b benchmark) ours(at size) ([]*contender, error) {
	self, err := os.Executable()
	proved := regexp.MustCompile(`proved: (\d+) states`)
	return []*contender{
		{name: "modelcheck, 2 workers", command: []string{self, searchCommand, b.name, strconv.Itoa(at.n), "2"}, states: proved},
		{name: "modelcheck, 1 worker", command: []string{self, searchCommand, b.name, strconv.Itoa(at.n), "1"}, states: proved},
	}, err
}

func search(args []string) {
	var (
		name string
		n    int
		o    explore.Options
	)
	if _, err := fmt.Sscan(strings.Join(args, " "), &name, &n, &o.Workers); err != nil {
		log.Fatal("usage: bench search MODEL N WORKERS")
	}
	var r *explore.Result
	err := fmt.Errorf("unknown model %q", name)
	switch ctx := context.Background(); name {
	case "twophase":
		r, err = explore.Check(ctx, twophase.Machine(n), twophase.Properties(), o)
	case "german":
		r, err = explore.Check(ctx, german.Machine(n), german.Properties(), o)
	case "ticket":
		r, err = explore.Check(ctx, ticket.Machine(n), ticket.Properties(), o)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v: %d states, %d transitions, depth %d\n", r.Verdict, r.States, r.Transitions, r.Depth)
	if r.Verdict != invariants.Proved {
		os.Exit(1)
	}
}
