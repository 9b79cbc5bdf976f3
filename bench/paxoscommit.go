//go:build unix

package main

import (
	"fmt"
	"iter"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// Paxos Commit as a Go engineer would first write it: structs, strings and a set of messages.
type Msg struct {
	Kind, Val           string
	Ins, Acc, MBal, Bal int
}
type Acceptor struct {
	MBal, Bal int
	Val       string
}
type Paxos struct {
	RM   [2]string
	Acc  [2][3]Acceptor
	Msgs model.Set[Msg]
}

var majorities = [][2]int{{0, 1}, {0, 2}, {1, 2}}

func where(s *Paxos, keep func(Msg) bool) iter.Seq[Msg] {
	return func(yield func(Msg) bool) {
		for m := range s.Msgs.All() {
			if keep(m) && !yield(m) {
				return
			}
		}
	}
}

func decided(s *Paxos, rm int, val string) bool {
	for bal := range 2 {
		for _, q := range majorities {
			if s.Msgs.Has(Msg{Kind: "2b", Ins: rm, Bal: bal, Val: val, Acc: q[0]}) && s.Msgs.Has(Msg{Kind: "2b", Ins: rm, Bal: bal, Val: val, Acc: q[1]}) {
				return true
			}
		}
	}
	return false
}

func proposals(s *Paxos, rm int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for range where(s, func(m Msg) bool { return m.Kind == "2a" && m.Ins == rm && m.Bal == 1 }) {
			return
		}
		for _, q := range majorities {
			heard, val := 0, "aborted"
			for m := range where(s, func(m Msg) bool { return m.Kind == "1b" && m.Ins == rm && (m.Acc == q[0] || m.Acc == q[1]) }) {
				if heard++; m.Bal == 0 {
					val = m.Val
				}
			}
			if heard == 2 && !yield(val) {
				return
			}
		}
	}
}

func paxosCommit() {
	start := Paxos{RM: [2]string{"working", "working"}}
	for i := range 6 {
		start.Acc[i/3][i%3] = Acceptor{Bal: -1, Val: "none"}
	}
	m := model.Machine[Paxos]{Name: "paxoscommit", Init: []Paxos{start}, Actions: []model.Action[Paxos]{
		act("commit", 0, func(s *Paxos) bool { return decided(s, 0, "prepared") && decided(s, 1, "prepared") }, func(s *Paxos) { s.Msgs.Add(Msg{Kind: "commit"}) }),
		act("abort", 0, func(s *Paxos) bool { return decided(s, 0, "aborted") || decided(s, 1, "aborted") }, func(s *Paxos) { s.Msgs.Add(Msg{Kind: "abort"}) })}}
	for rm := range 2 {
		for _, val := range []string{"prepared", "aborted"} {
			m.Actions = append(m.Actions, act(val, rm, func(s *Paxos) bool { return s.RM[rm] == "working" },
				func(s *Paxos) { s.RM[rm] = val; s.Msgs.Add(Msg{Kind: "2a", Ins: rm, Val: val}) }))
		}
		m.Actions = append(m.Actions,
			act("seeCommit", rm, func(s *Paxos) bool { return s.Msgs.Has(Msg{Kind: "commit"}) }, func(s *Paxos) { s.RM[rm] = "committed" }),
			act("seeAbort", rm, func(s *Paxos) bool { return s.Msgs.Has(Msg{Kind: "abort"}) }, func(s *Paxos) { s.RM[rm] = "aborted" }),
			act("ask", rm, nil, func(s *Paxos) { s.Msgs.Add(Msg{Kind: "1a", Ins: rm, Bal: 1}) }),
			model.Each(fmt.Sprint("propose", rm), func(s *Paxos) iter.Seq[string] { return proposals(s, rm) },
				func(s *Paxos, val string) { s.Msgs.Add(Msg{Kind: "2a", Ins: rm, Bal: 1, Val: val}) }))
	}
	for acc := range 3 {
		m.Actions = append(m.Actions,
			model.Each(fmt.Sprint("promise", acc), func(s *Paxos) iter.Seq[Msg] {
				return where(s, func(m Msg) bool { return m.Kind == "1a" && s.Acc[m.Ins][acc].MBal < m.Bal })
			}, func(s *Paxos, m Msg) {
				a := &s.Acc[m.Ins][acc]
				a.MBal = m.Bal
				s.Msgs.Add(Msg{Kind: "1b", Ins: m.Ins, MBal: m.Bal, Bal: a.Bal, Val: a.Val, Acc: acc})
			}),
			model.Each(fmt.Sprint("accept", acc), func(s *Paxos) iter.Seq[Msg] {
				return where(s, func(m Msg) bool { return m.Kind == "2a" && s.Acc[m.Ins][acc].MBal <= m.Bal })
			}, func(s *Paxos, m Msg) {
				s.Acc[m.Ins][acc] = Acceptor{m.Bal, m.Bal, m.Val}
				s.Msgs.Add(Msg{Kind: "2b", Ins: m.Ins, Bal: m.Bal, Val: m.Val, Acc: acc})
			}))
	}
	r := check(m, invariants.Always("consistent", func(s *Paxos) bool {
		return s.RM != [2]string{"committed", "aborted"} && s.RM != [2]string{"aborted", "committed"}
	}))
	fmt.Println(r.States, r.Verdict)
}
