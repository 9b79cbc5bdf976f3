package cosim_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// The test binary is also the program, if its first argument is this.
const asProgram = "stand-in"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asProgram {
		serve(os.Args[2:])
		return
	}
	m.Run()
}

// A guard is examples/machines/guard.toml, with whatever faults are asked for.
type guard struct {
	state             string
	attempt, failures int
	tags              []int
	faults            []string
}

func (g *guard) has(fault string) bool { return slices.Contains(g.faults, fault) }

var sharedRestarts int

func (g *guard) placed(tag int, outcome string) {
	current := tag == g.attempt || g.has("untagged") || g.has("wraps") && (g.attempt-tag)%16 == 0
	if !current || g.state != "awaiting" {
		return
	}
	if g.state = "verified"; outcome == "landed" {
		g.failures = 0
	} else if g.failures++; g.failures != 8 || !g.has("eighth") {
		g.state = "rejected"
	}
}

type request struct {
	Op, Event string
	From, ID  int
	ResultOf  int `json:"result_of"`
	Args      struct{ Outcome string }
	Answers   []struct {
		Outcome string
		Late    bool
	}
}

func (g *guard) answer(r request) map[string]any {
	a := map[string]any{}
	switch r.Event {
	case "restart":
		g.state, g.attempt, a["calls"] = "awaiting", g.attempt+1, []any{map[string]any{"name": "place"}}
		if sharedRestarts++; g.has("shared") && sharedRestarts == 40 || g.has("forgets") && g.attempt == 2 || g.has("forgets-all") {
			delete(a, "calls")
		}
		if r.Answers[0].Late {
			g.tags = append(slices.Clip(g.tags), g.attempt)
		} else {
			g.placed(g.attempt, r.Answers[0].Outcome)
		}
	case "place_result":
		g.placed(g.tags[r.ResultOf], r.Args.Outcome)
	}
	canRace := g.state == "initial" && !g.has("starts-shut") || g.state == "verified"
	if r.Event == "frame" {
		a["effects"] = map[string]any{"drove": canRace}
	}
	switch {
	case g.has("digits"):
		a["gates"] = map[string]any{"can_race": map[bool]int{true: 1}[canRace]}
	case g.has("misspells"):
		a["gates"] = map[string]any{"can_rave": canRace}
	case g.has("sometimes") && r.Event == "frame", !g.has("sometimes") && !g.has("shy"):
		a["gates"] = map[string]any{"can_race": canRace}
	}
	switch {
	case g.has("key"), g.has("key-at-first") && r.Op == "new":
		a["key"] = g.state
	case g.has("one-key"):
		a["key"] = "x"
	case g.has("counting-key"):
		a["key"] = fmt.Sprint(g.state, g.attempt)
	case g.has("drifting-key"):
		a["key"] = fmt.Sprint(g.state, g.attempt > 20)
	}
	return a
}

// serve is strict about the numbers of its copies, and flushes only before it waits.
func serve(faults []string) {
	in, out := bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)
	copies := map[int]*guard{}
	for {
		if in.Buffered() == 0 {
			out.Flush()
		}
		line, err := in.ReadBytes('\n')
		var r request
		if err != nil || json.Unmarshal(line, &r) != nil {
			break
		}
		if (copies[r.ID] != nil) != (r.Op == "drop") || r.Op == "step" && copies[r.From] == nil {
			panic("a wrong number in " + string(line))
		}
		g := guard{state: "initial", faults: faults}
		if r.Op == "drop" {
			delete(copies, r.ID)
			fmt.Fprintln(out, "{}")
			continue
		} else if r.Op == "step" {
			g = *copies[r.From]
		}
		switch trouble := r.Event == "frame" && g.state == "rejected"; {
		case trouble && g.has("dies"):
			fmt.Fprintln(os.Stderr, "assertion failed: placed")
			os.Exit(134)
		case trouble && g.has("hangs"):
			time.Sleep(time.Hour)
		case trouble && g.has("logs"):
			fmt.Fprintln(out, "frame 7")
		case trouble && g.has("doubles"):
			fmt.Fprintln(out, `{"gates":{"can_race":false}}`)
		case trouble && g.has("floods"):
			for {
				fmt.Fprint(out, strings.Repeat("x", 4096))
			}
		}
		text, _ := json.Marshal(g.answer(r))
		copies[r.ID] = &g
		fmt.Fprintf(out, "%s\n", text)
	}
	if out.Flush(); slices.Contains(faults, "leaks") {
		os.Exit(23)
	}
}
