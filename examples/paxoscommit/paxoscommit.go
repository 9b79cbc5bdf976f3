// Package paxoscommit is Gray and Lamport's Paxos Commit. Each resource manager's vote is chosen
// by an instance of Paxos of its own, and the transaction commits if all of them choose "prepared".
// Messages stay in one set, so each can be received late, often or never.
package paxoscommit

import (
	"iter"
	"slices"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

const (
	managers  = 2
	acceptors = 3
	ballots   = 2 // 0 is a manager's own, and the others a leader's
)

// A Msg is of the kind 1a, 1b, 2a, 2b, committed or aborted.
type Msg struct {
	Kind                   string
	Manager, Acceptor, Bal int
	Vote                   Vote // in a 1b, the acceptor's last
}

// A Vote is a value in a ballot. The zero Vote is none.
type Vote struct {
	Bal int
	Val string
}

// A State has, for each manager, what each acceptor has promised and voted.
type State struct {
	Managers Transaction
	Promised [managers][acceptors]int
	Voted    [managers][acceptors]Vote
	Msgs     model.Set[Msg]
}

// sent yields the messages of a kind that pass keep.
func (s *State) sent(kind string, keep func(Msg) bool) iter.Seq[Msg] {
	return func(yield func(Msg) bool) {
		for m := range s.Msgs.All() {
			if m.Kind == kind && keep(m) && !yield(m) {
				return
			}
		}
	}
}

// Machine returns the protocol in which any of the given sets of acceptors is a quorum.
func Machine(quorums ...[]int) model.Machine[State] {
	// replies yields a quorum's messages of one kind, for each quorum of which all have sent one.
	replies := func(s *State, kind string, keep func(Msg) bool) (all [][]Msg) {
		for _, q := range quorums {
			if heard := slices.Collect(s.sent(kind, func(m Msg) bool { return keep(m) && slices.Contains(q, m.Acceptor) })); len(heard) == len(q) {
				all = append(all, heard)
			}
		}
		return all
	}
	chosen := func(s *State, rm int, val string) bool {
		for bal := range ballots {
			if replies(s, "2b", func(m Msg) bool { return m.Manager == rm && m.Vote == Vote{bal, val} }) != nil {
				return true
			}
		}
		return false
	}
	send := func(s *State, m Msg) { s.Msgs.Add(m) }
	// forAcceptors offers each message of a kind to each acceptor that has promised no more than its ballot less lead.
	forAcceptors := func(kind string, lead int) func(*State) iter.Seq[Msg] {
		all := model.SetOf(slices.Concat(quorums...)...)
		return func(s *State) iter.Seq[Msg] {
			return func(yield func(Msg) bool) {
				for m := range s.sent(kind, func(Msg) bool { return true }) {
					for m.Acceptor = range all.All() {
						if s.Promised[m.Manager][m.Acceptor]+lead <= m.Bal && !yield(m) {
							return
						}
					}
				}
			}
		}
	}
	return model.Machine[State]{Name: "paxoscommit", Init: []State{{Managers: start}}, Actions: []model.Action[State]{
		model.Each("vote", func(s *State) iter.Seq[Move] { return s.Managers.moves("working", "prepared", "aborted") }, func(s *State, m Move) {
			s.Managers[m.Manager] = m.To
			send(s, Msg{Kind: "2a", Manager: m.Manager, Vote: Vote{0, m.To}})
		}),
		model.Each("ask", func(*State) iter.Seq[Msg] {
			return func(yield func(Msg) bool) {
				for i := 0; i < managers*(ballots-1) && yield(Msg{Kind: "1a", Manager: i % managers, Bal: 1 + i/managers}); i++ {
				}
			}
		}, send),
		model.Each("promise", forAcceptors("1a", 1), func(s *State, m Msg) {
			s.Promised[m.Manager][m.Acceptor] = m.Bal
			m.Kind, m.Vote = "1b", s.Voted[m.Manager][m.Acceptor]
			send(s, m)
		}),
		model.Each("propose", func(s *State) iter.Seq[Msg] {
			var proposals []Msg
			for ask := range s.sent("1a", func(Msg) bool { return true }) {
				same := func(m Msg) bool { return m.Manager == ask.Manager && m.Bal == ask.Bal }
				if slices.Collect(s.sent("2a", same)) != nil {
					continue
				}
				for _, promises := range replies(s, "1b", same) {
					latest := Vote{-1, "aborted"}
					for _, m := range promises {
						if m.Vote.Val != "" && m.Vote.Bal > latest.Bal {
							latest = m.Vote
						}
					}
					proposals = append(proposals, Msg{Kind: "2a", Manager: ask.Manager, Bal: ask.Bal, Vote: Vote{ask.Bal, latest.Val}})
				}
			}
			return slices.Values(proposals)
		}, send),
		model.Each("accept", forAcceptors("2a", 0), func(s *State, m Msg) {
			s.Promised[m.Manager][m.Acceptor], s.Voted[m.Manager][m.Acceptor], m.Kind = m.Bal, m.Vote, "2b"
			send(s, m)
		}),
		{Name: "commit", When: func(s *State) bool { return chosen(s, 0, "prepared") && chosen(s, 1, "prepared") }, Do: func(s *State) { send(s, Msg{Kind: "committed"}) }},
		{Name: "abort", When: func(s *State) bool { return chosen(s, 0, "aborted") || chosen(s, 1, "aborted") }, Do: func(s *State) { send(s, Msg{Kind: "aborted"}) }},
		model.Each("learn", func(s *State) iter.Seq[Move] {
			outcomes := slices.DeleteFunc([]string{"committed", "aborted"}, func(kind string) bool { return !s.Msgs.Has(Msg{Kind: kind}) })
			return s.Managers.moves("", outcomes...)
		}, func(s *State, m Move) { s.Managers[m.Manager] = m.To }),
	}}
}

// Properties says that the managers cannot tell the protocol from plain transaction commit, and that it can commit.
var Properties = []invariants.Property[State]{
	invariants.Refines("is-transaction-commit", Commit, func(s *State) Transaction { return s.Managers }),
	invariants.Sometimes("commits", func(s *State) bool { return s.Managers == Transaction{"committed", "committed"} }),
}
