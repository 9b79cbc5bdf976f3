//go:build unix

package main

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Paxos Commit packed by hand. Values: 0 none, 1 prepared, 2 aborted.
func packedPaxosCommit() {
	type S struct {
		RM              [2]uint8
		MBal, Voted     [2][3]uint8 // Voted: 0 never, else 2*ballot + value
		Asked           [2]bool
		Promised        [2][3]uint8 // 0 not sent, else 1 + Voted at the time
		Proposed        [2][2]uint8
		Accepted        [2][2][3]uint8
		Commit, Aborted bool
	}
	quorums := [][2]int{{0, 1}, {0, 2}, {1, 2}}
	decided := func(s *S, rm int, val uint8) bool {
		for bal := range 2 {
			for _, q := range quorums {
				if a := &s.Accepted[rm][bal]; a[q[0]] == val && a[q[1]] == val {
					return true
				}
			}
		}
		return false
	}
	m := model.Machine[S]{Name: "packed", Init: []S{{}}, Actions: []model.Action[S]{
		act("commit", 0, func(s *S) bool { return decided(s, 0, 1) && decided(s, 1, 1) }, func(s *S) { s.Commit = true }),
		act("abort", 0, func(s *S) bool { return decided(s, 0, 2) || decided(s, 1, 2) }, func(s *S) { s.Aborted = true })}}
	for rm := range 2 {
		m.Actions = append(m.Actions,
			act("prepare", rm, func(s *S) bool { return s.RM[rm] == 0 }, func(s *S) { s.RM[rm], s.Proposed[rm][0] = 1, 1 }),
			act("giveUp", rm, func(s *S) bool { return s.RM[rm] == 0 }, func(s *S) { s.RM[rm], s.Proposed[rm][0] = 2, 2 }),
			act("seeCommit", rm, func(s *S) bool { return s.Commit }, func(s *S) { s.RM[rm] = 3 }),
			act("seeAbort", rm, func(s *S) bool { return s.Aborted }, func(s *S) { s.RM[rm] = 2 }),
			act("ask", rm, nil, func(s *S) { s.Asked[rm] = true }))
		for i, q := range quorums {
			m.Actions = append(m.Actions, act("propose", 3*rm+i,
				func(s *S) bool { return s.Proposed[rm][1] == 0 && s.Promised[rm][q[0]] > 0 && s.Promised[rm][q[1]] > 0 },
				func(s *S) {
					if s.Proposed[rm][1] = max(s.Promised[rm][q[0]], s.Promised[rm][q[1]]) - 1; s.Proposed[rm][1] == 0 {
						s.Proposed[rm][1] = 2
					}
				}))
		}
		for acc := range 3 {
			m.Actions = append(m.Actions, act("promise", 3*rm+acc, func(s *S) bool { return s.Asked[rm] && s.MBal[rm][acc] == 0 },
				func(s *S) { s.MBal[rm][acc], s.Promised[rm][acc] = 1, 1+s.Voted[rm][acc] }))
			for bal := range uint8(2) {
				m.Actions = append(m.Actions, act("accept", 6*rm+2*acc+int(bal), func(s *S) bool { return s.Proposed[rm][bal] > 0 && s.MBal[rm][acc] <= bal },
					func(s *S) {
						v := s.Proposed[rm][bal]
						s.MBal[rm][acc], s.Voted[rm][acc], s.Accepted[rm][bal][acc] = bal, 2*bal+v, v
					}))
			}
		}
	}
	r := check(m, invariants.Always("consistent", func(s *S) bool { return s.RM != [2]uint8{3, 2} && s.RM != [2]uint8{2, 3} }))
	fmt.Println(r.States, r.Verdict)
}
