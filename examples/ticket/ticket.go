// Package ticket is a ticket lock for four threads, whose counters wrap around.
// Its state space is very deep and only a few dozen states wide.
package ticket

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Threads is the number of threads that share the lock.
const Threads = 4

// A Place is where a thread is in its loop.
type Place uint8

// The places.
const (
	Idle Place = iota
	Waiting
	Critical
)

func (p Place) String() string { return [...]string{"idle", "waiting", "critical"}[p] }

// A State is the lock and its threads.
type State struct {
	Next, Serving uint16
	Ticket        [Threads]uint16
	PC            [Threads]Place
}

// Machine returns the lock with counters that wrap at n, at most 65536. The
// lock is correct only if n is at least [Threads].
func Machine(n int) model.Machine[State] {
	m := model.Machine[State]{Name: "ticket", Init: []State{{}}}
	after := func(counter uint16) uint16 { return uint16((int(counter) + 1) % n) }
	for i := range Threads {
		name := func(rule string) string { return fmt.Sprintf("%s(%d)", rule, i) }
		m.Actions = append(m.Actions, []model.Action[State]{{
			Name: name("Draw"),
			When: func(s *State) bool { return s.PC[i] == Idle },
			Do:   func(s *State) { s.Ticket[i], s.Next, s.PC[i] = s.Next, after(s.Next), Waiting },
		}, {
			Name: name("Enter"),
			When: func(s *State) bool { return s.PC[i] == Waiting && s.Ticket[i] == s.Serving },
			Do:   func(s *State) { s.PC[i] = Critical },
		}, {
			Name: name("Leave"),
			When: func(s *State) bool { return s.PC[i] == Critical },
			Do:   func(s *State) { s.Serving, s.Ticket[i], s.PC[i] = after(s.Serving), 0, Idle },
		}}...)
	}
	return m
}

// Properties returns the lock's promise.
func Properties() []invariants.Property[State] {
	return []invariants.Property[State]{
		invariants.Always("mutual-exclusion", func(s *State) bool {
			critical := 0
			for _, pc := range s.PC {
				if pc == Critical {
					critical++
				}
			}
			return critical <= 1
		}).Means("At most one thread is in the critical section."),
	}
}
