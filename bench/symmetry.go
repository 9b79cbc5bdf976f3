//go:build unix

package main

import (
	"fmt"
	"strings"
)

// A symmetry is the edits that make a model's clients interchangeable, in our file and in rumur's.
type symmetry struct {
	file, murphi *strings.Replacer
	full, medium int64 // orbits
}

var symmetries = map[string]symmetry{
	"twophase": {
		strings.NewReplacer(`manager = "0..N-1"`, `manager = { interchangeable = "N" }`),
		strings.NewReplacer("Manager: 0 .. N - 1", "Manager: scalarset(N)"),
		2_232, 920,
	},
	"german": {
		strings.NewReplacer(`client = "0..N-1"`, `client = { interchangeable = "N" }`, `cur = { type = "client"`, `cur = { type = "client?"`, "cur = 0", "cur = none"),
		strings.NewReplacer("Client: 0 .. N - 1", "Client: scalarset(N)", "cur := 0", "undefine cur", "cur = i", "!isundefined(cur) & cur = i"),
		262_203, 56_161,
	},
}

// raceWithSymmetry times the file against rumur's own reduction, which is a heuristic and may keep several states of an orbit.
func (b benchmark) raceWithSymmetry(at size, o options, folder string) error {
	s, known := symmetries[b.name]
	if !known {
		return nil
	}
	orbits := s.full
	if at == b.medium {
		orbits = s.medium
	}
	ours, err := b.inFile(at, s.file, folder)
	if err != nil {
		return err
	}
	contenders := ours[:1]
	if !o.alone {
		if err := b.writePeer(b.name+".m", at, s.murphi, folder); err != nil {
			return err
		}
		if err := build(folder, rumurLines(b.name, "heuristic", 2, b.rumurSlot<<20, "./reduced")...); err != nil {
			return err
		}
		contenders = append(contenders, &contender{name: "rumur, 2 cores", peer: true, states: rumurStates, command: []string{"./reduced"}, atLeast: true})
	}
	return race(fmt.Sprint(b.name, " ", at.n, " with symmetry"), orbits, contenders, o.runs, folder)
}
