//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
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

// inFile builds the program, and returns its whole runs on the model's file, after some edits to that.
func (b benchmark) inFile(at size, edits *strings.Replacer, folder string) ([]*contender, error) {
	text, err := os.ReadFile(filepath.Join("examples", b.name, b.name+".toml"))
	if err != nil {
		return nil, fmt.Errorf("%w; run this from the top of the repository", err)
	}
	program, proved := filepath.Join(folder, "modelcheck"), regexp.MustCompile(`(?s)([\d,]+) states.*\nproved`)
	if output, err := exec.Command("go", "build", "-o", program, "./cmd/modelcheck").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	check := func(workers string) []string {
		return []string{program, "check", "machine.toml", "--set", fmt.Sprint("N=", at.n), "--workers", workers}
	}
	return []*contender{
		{name: "modelcheck on a file, 2 workers", command: check("2"), states: proved},
		{name: "modelcheck on a file, 1 worker", command: check("1"), states: proved},
	}, os.WriteFile(filepath.Join(folder, "machine.toml"), []byte(edits.Replace(string(text))), 0o666)
}

func (b benchmark) inGo(at size) ([]*contender, error) {
	self, err := os.Executable()
	proved := regexp.MustCompile(`proved: (\d+) states`)
	return []*contender{
		{name: "modelcheck in Go, 2 workers", command: []string{self, searchCommand, b.name, strconv.Itoa(at.n), "2"}, states: proved},
		{name: "modelcheck in Go, 1 worker", command: []string{self, searchCommand, b.name, strconv.Itoa(at.n), "1"}, states: proved},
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
