// Package twophase is the two-phase commit protocol: a transaction manager and
// some resource managers agree to commit or to abort. Messages are never lost or
// removed, so each can be received any number of times.
package twophase

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// MaxManagers is the most resource managers that a [State] has room for.
const MaxManagers = 10

// A Phase is how far a manager has come.
type Phase uint8

// The phases. The transaction manager is never Prepared.
const (
	Working Phase = iota
	Prepared
	Committed
	Aborted
)

func (p Phase) String() string { return [...]string{"working", "prepared", "committed", "aborted"}[p] }

// A State is the managers and the messages sent so far.
type State struct {
	RM          [MaxManagers]Phase
	TM          Phase
	TMPrepared  [MaxManagers]bool
	MsgPrepared [MaxManagers]bool
	MsgCommit   bool
	MsgAbort    bool
}

// Machine returns the protocol with n resource managers, at most [MaxManagers].
func Machine(n int) model.Machine[State] {
	actions := []model.Action[State]{{
		Name: "TmCommit",
		When: func(s *State) bool {
			for _, prepared := range s.TMPrepared[:n] {
				if !prepared {
					return false
				}
			}
			return s.TM == Working
		},
		Do: func(s *State) { s.TM, s.MsgCommit = Committed, true },
	}, {
		Name: "TmAbort",
		When: func(s *State) bool { return s.TM == Working },
		Do:   func(s *State) { s.TM, s.MsgAbort = Aborted, true },
	}}
	for i := range n {
		actions = append(actions, managerActions(i)...)
	}
	return model.Machine[State]{Name: "twophase", Init: []State{{}}, Actions: actions}
}

func managerActions(i int) []model.Action[State] {
	name := func(rule string) string { return fmt.Sprintf("%s(%d)", rule, i) }
	return []model.Action[State]{{
		Name: name("TmSeePrepared"),
		When: func(s *State) bool { return s.TM == Working && s.MsgPrepared[i] },
		Do:   func(s *State) { s.TMPrepared[i] = true },
	}, {
		Name: name("RmPrepare"),
		When: func(s *State) bool { return s.RM[i] == Working },
		Do:   func(s *State) { s.RM[i], s.MsgPrepared[i] = Prepared, true },
	}, {
		Name: name("RmGiveUp"),
		When: func(s *State) bool { return s.RM[i] == Working },
		Do:   func(s *State) { s.RM[i] = Aborted },
	}, {
		Name: name("RmSeeCommit"),
		When: func(s *State) bool { return s.MsgCommit },
		Do:   func(s *State) { s.RM[i] = Committed },
	}, {
		Name: name("RmSeeAbort"),
		When: func(s *State) bool { return s.MsgAbort },
		Do:   func(s *State) { s.RM[i] = Aborted },
	}}
}

// Properties returns the protocol's promise.
func Properties() []invariants.Property[State] {
	return []invariants.Property[State]{
		invariants.Always("consistent", func(s *State) bool {
			var seen [Aborted + 1]bool
			for _, phase := range s.RM {
				seen[phase] = true
			}
			return !seen[Committed] || !seen[Aborted]
		}).Means("No manager has committed while another has aborted."),
	}
}
