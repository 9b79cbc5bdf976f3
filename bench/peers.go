//go:build unix

package main

import (
	"embed"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Both peers store whole states: no bitstate hashing and no hash compaction. Their
// flags are the fastest found, their tables are sized ahead, and rumur keeps no traces.

//go:embed peers
var sources embed.FS

const (
	spinFlags  = "-w -O3 -march=native -DSAFETY -DNOREDUCE -DNOBOUNDCHECK -DNOFAIR"
	rumurFlags = "--deadlock-detection off --counterexample-trace off"
	rumurGCC   = "-std=c11 -O3 -march=native -mcx16 -flto -fwhole-program -finline-limit=10000 " +
		"--param inline-unit-growth=1000 --param large-function-growth=10000 --param large-unit-insns=1000000"
)

var (
	spinCores = [2]string{"-DVECTORSZ=32", "-DNCORE=2 -DMEMLIM=6000 -DVMAX=32 -DPMAX=8 -DQMAX=8"}

	spinStates  = regexp.MustCompile(`(?s)errors: 0\n.*?(\d+) states, stored`)
	rumurStates = regexp.MustCompile(`(?s)No error found.*?(\d+) states`)
	rumurSize   = regexp.MustCompile(`(?m)^const N: .*;`)
)

// peers compiles Spin's and rumur's verifiers in folder, each for one core and two.
func (b benchmark) peers(at size, folder string) ([]*contender, error) {
	if err := errors.Join(b.writePeer(b.name+".pml", at, asItIs, folder), b.writePeer(b.name+".m", at, asItIs, folder)); err != nil {
		return nil, err
	}
	slotBits := bits.Len64(uint64(at.states * 4 / 3)) // so that no table grows
	var all []*contender
	for i, cores := range []string{"1 core", "2 cores"} {
		pan, verifier := fmt.Sprint("./pan", i+1), fmt.Sprint("./rumur", i+1)
		lines := append(rumurLines(b.name, "off", i+1, b.rumurSlot<<slotBits, verifier),
			fmt.Sprintf("spin -DN=%d -a %s.pml", at.n, b.name), fmt.Sprintf("gcc %s %s -o %s pan.c", spinFlags, spinCores[i], pan))
		if err := build(folder, lines...); err != nil {
			return nil, err
		}
		all = append(all,
			&contender{name: "Spin, " + cores, peer: true, forks: i > 0, states: spinStates,
				command: []string{pan, "-E", "-n", fmt.Sprint("-w", slotBits), fmt.Sprint("-m", b.spinDepth[i])}},
			&contender{name: "rumur, " + cores, peer: true, states: rumurStates, command: []string{verifier}})
	}
	return all, nil
}

var asItIs = strings.NewReplacer()

func (b benchmark) writePeer(file string, at size, edits *strings.Replacer, folder string) error {
	text, err := sources.ReadFile("peers/" + file)
	if err != nil {
		return err
	}
	sized := rumurSize.ReplaceAllString(edits.Replace(string(text)), fmt.Sprintf("const N: %d;", at.n))
	return os.WriteFile(filepath.Join(folder, file), []byte(sized), 0o666)
}

func rumurLines(model, symmetry string, threads int, capacity int64, verifier string) []string {
	return []string{
		fmt.Sprintf("rumur %s --symmetry-reduction %s --threads %d --set-capacity %d -o rumur.c %s.m", rumurFlags, symmetry, threads, capacity, model),
		fmt.Sprintf("gcc %s -o %s rumur.c -lpthread", rumurGCC, verifier),
	}
}

// build runs command lines in folder.
func build(folder string, lines ...string) error {
	for _, line := range lines {
		words := strings.Fields(line)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = folder
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", line, err, output)
		}
	}
	return nil
}
