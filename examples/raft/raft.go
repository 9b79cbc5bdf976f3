// Package raft is the leader election of Raft, among three servers with empty logs.
package raft

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/network"
)

// An ID names a server. The zero ID is nobody.
type ID int

func (id ID) String() string { return [...]string{"nobody", "a", "b", "c"}[id] }

var servers = []ID{1, 2, 3}

// A Message is a RequestVote or a Vote. A refusal would only pass a term on, and is left out.
type Message interface{ term() int }

type (
	RequestVote struct{ Term int }
	Vote        struct{ Term int }
)

func (m RequestVote) term() int { return m.Term }
func (m Vote) term() int        { return m.Term }

// A Server keeps its Term and VotedFor on disk. It is a candidate while it has Votes, and leads with a majority.
type Server struct {
	Term     int
	VotedFor ID
	Votes    model.Set[ID]
}

// A State is the servers, their messages, and who has ever led each term.
type State struct {
	Servers model.Map[ID, Server]
	Net     network.State[ID, Message]
	Leaders model.Set[model.Pair[int, ID]]
}

// edit changes one server.
func (s *State) edit(id ID, change func(*Server)) {
	server, _ := s.Servers.Get(id)
	change(&server)
	s.Servers.Set(id, server)
}

// Machine returns elections for up to the given number of terms, with at most one crash. If forgetful,
// it has a classic fault: a server does not write its vote to disk.
func Machine(terms int, forgetful bool) model.Machine[State] {
	net := &network.Network[State, ID, Message]{Nodes: servers, Crashes: 1, State: func(s *State) *network.State[ID, Message] { return &s.Net }}
	net.Receive = func(s *State, e network.Envelope[ID, Message]) {
		s.edit(e.To, func(me *Server) {
			if e.Body.term() > me.Term {
				*me = Server{Term: e.Body.term()}
			}
			switch e.Body {
			case RequestVote{me.Term}:
				if me.VotedFor == 0 || me.VotedFor == e.From {
					me.VotedFor = e.From
					net.Send(s, e.To, e.From, Vote{me.Term})
				}
			case Vote{me.Term}:
				if me.Votes.Len() > 0 {
					me.Votes.Add(e.From)
				}
				if 2*me.Votes.Len() > len(servers) {
					s.Leaders.Add(model.Pair[int, ID]{First: me.Term, Second: e.To})
				}
			}
		})
	}
	net.Crash = func(s *State, id ID) {
		s.edit(id, func(me *Server) {
			if me.Votes = (model.Set[ID]{}); forgetful {
				me.VotedFor = 0
			}
		})
	}
	m := model.Machine[State]{Name: "raft", Init: []State{{}}, Assumptions: []model.Assumption{{Name: "terms", Value: fmt.Sprint(terms)}}}
	for _, id := range servers {
		m.Init[0].Servers.Set(id, Server{})
		m.Actions = append(m.Actions, net.At(id, model.Action[State]{
			Name: fmt.Sprintf("timeout(%v)", id),
			When: func(s *State) bool { me, _ := s.Servers.Get(id); return me.Term < terms },
			Do: func(s *State) {
				s.edit(id, func(me *Server) {
					*me = Server{Term: me.Term + 1, VotedFor: id, Votes: model.SetOf(id)}
					for _, other := range servers {
						if other != id {
							net.Send(s, id, other, RequestVote{me.Term})
						}
					}
				})
			},
		}))
	}
	m.Symmetries = model.Interchangeable(len(servers), rename)
	return net.Connect(m)
}

func rename(s *State, to []int) {
	id := func(old ID) ID {
		if old == 0 {
			return 0
		}
		return ID(to[old-1] + 1)
	}
	s.Net.Rename(id, nil)
	s.Leaders.Rename(func(l model.Pair[int, ID]) model.Pair[int, ID] { l.Second = id(l.Second); return l })
	s.Servers.Rename(func(who ID, server Server) (ID, Server) {
		server.VotedFor = id(server.VotedFor)
		server.Votes.Rename(id)
		return id(who), server
	})
}

// Properties are Raft's election safety, and a witness that somebody is elected.
var Properties = []invariants.Property[State]{
	invariants.Always("one-leader-a-term", func(s *State) bool {
		var terms model.Set[int]
		for led := range s.Leaders.All() {
			terms.Add(led.First)
		}
		return terms.Len() == s.Leaders.Len()
	}),
	invariants.Sometimes("elects", func(s *State) bool { return s.Leaders.Len() > 0 }),
}
