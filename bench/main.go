//go:build unix

// Bench runs the checker, Spin and rumur back to back on three models, and prints
// their times and memory as a Markdown table. A fourth model is timed against itself, packed by hand. It needs spin, rumur and gcc.
//
//	go run ./bench [-quick] [-runs N] [MODEL...]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
)

// A size is a model's parameter, and the number of states that it must give.
type size struct {
	n      int
	states int64
}

type benchmark struct {
	name         string
	full, medium size
	// spinDepth is how deep Spin's search goes on one core and on two.
	spinDepth [2]int
	// rumurSlot is what one slot of rumur's set counts against --set-capacity.
	rumurSlot int64
}

var benchmarks = []benchmark{
	{"twophase", size{9, 10_340_352}, size{7, 296_448}, [2]int{100, 100}, 72},
	{"german", size{5, 22_030_785}, size{4, 1_105_353}, [2]int{50_000, 50_000}, 112},
	{"ticket", size{65536, 8_454_144}, size{4096, 528_384}, [2]int{3_200_000, 200_000}, 112},
	natural,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == searchCommand {
		search(os.Args[2:])
		return
	}
	if len(os.Args) == 2 && forms[os.Args[1]] != nil {
		forms[os.Args[1]]()
		return
	}
	quick := flag.Bool("quick", false, "use the medium sizes")
	runs := flag.Int("runs", 3, "runs of each program, of which the median counts")
	alone := flag.Bool("alone", false, "leave out Spin and rumur")
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(benchmarks, func(b benchmark) bool { return b.name == name }) {
			log.Fatalf("unknown model %q: the models are twophase, german, ticket and paxoscommit", name)
		}
	}
	for _, tool := range []string{"spin", "rumur", "gcc"} {
		if _, err := exec.LookPath(tool); err != nil && !*alone {
			log.Fatalf("%s is not installed: run `apt-get install spin rumur gcc`, or pass -alone", tool)
		}
	}
	fmt.Print(tableHead)
	for _, b := range benchmarks {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), b.name) {
			continue
		}
		at := b.full
		if *quick {
			at = b.medium
		}
		if err := b.compare(at, options{max(1, *runs), *alone}); err != nil {
			log.Fatalf("%s %d: %v", b.name, at.n, err)
		}
	}
}

type options struct {
	runs  int
	alone bool
}

// compare builds every contender, and prints its rows.
func (b benchmark) compare(at size, o options) error {
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	contenders, err := b.contenders(at, o, folder)
	if err == nil {
		err = race(fmt.Sprint(b.name, " ", at.n), at.states, contenders, o.runs, folder)
	}
	if err != nil {
		return err
	}
	return b.raceWithSymmetry(at, o, folder)
}

func (b benchmark) contenders(at size, o options, folder string) ([]*contender, error) {
	if b == natural {
		return bothForms()
	}
	inFile, fileErr := b.inFile(at, asItIs, folder)
	inGo, err := b.inGo(at)
	if err = errors.Join(fileErr, err); err != nil || o.alone {
		return slices.Concat(inFile, inGo), err
	}
	peers, err := b.peers(at, folder)
	return slices.Concat(inFile, inGo, peers), err
}

// race runs the contenders in turn, so that a slow spell of the machine falls on all alike.
func race(model string, states int64, contenders []*contender, runs int, folder string) error {
	for range runs {
		for _, c := range contenders {
			if err := c.run(folder, states); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	printRows(model, states, contenders)
	return nil
}
