//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A contender is one program at one setting, and what its runs took.
type contender struct {
	name    string
	command []string
	// states finds the number of states in the output of a run that found no error.
	states  *regexp.Regexp
	peer    bool
	atLeast bool // it may count more states, and its row says how many
	counted int64
	forks   bool // so that its memory is that of several processes, and is not measured

	seconds []float64
	bytes   []int64
}

func (c *contender) run(folder string, want int64) error {
	cmd := exec.Command(c.command[0], c.command[1:]...)
	cmd.Dir = folder
	started := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(started)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	found := c.states.FindAllSubmatch(output, -1)
	if c.counted = 0; found != nil {
		c.counted, _ = strconv.ParseInt(strings.ReplaceAll(string(found[len(found)-1][1]), ",", ""), 10, 64) // 0 is never right
	}
	if c.counted < want || c.counted > want && !c.atLeast {
		return fmt.Errorf("it did not pass with %d states:\n%s", want, output)
	}
	peak := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	c.seconds, c.bytes = append(c.seconds, took.Seconds()), append(c.bytes, peak)
	return nil
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

const tableHead = "| Model | Checker | Wall s | Times the first | Peak MiB | Bytes a state |\n|---|---|--:|--:|--:|--:|\n"

// printRows compares each contender with the first, and marks the fastest peer.
func printRows(model string, states int64, all []*contender) {
	var fastest *contender
	for _, c := range all {
		if c.peer && (fastest == nil || median(c.seconds) < median(fastest.seconds)) {
			fastest = c
		}
	}
	for _, c := range all {
		seconds, bytes := median(c.seconds), median(c.bytes)
		ratio, memory := fmt.Sprintf("%.1f", seconds/median(all[0].seconds)), fmt.Sprintf("%d | %.1f", bytes>>20, float64(bytes)/float64(states))
		if c == fastest {
			ratio = "**" + ratio + "**"
		}
		if c.forks {
			memory = " | "
		}
		if c.counted != states {
			c.name += fmt.Sprintf(", keeping %d states for %d", c.counted, states)
		}
		fmt.Printf("| %s | %s | %.2f | %s | %s |\n", model, c.name, seconds, ratio, memory)
		model = ""
	}
}
