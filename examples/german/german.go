// Package german is German's cache coherence protocol: some clients share one
// cache line, which holds one bit, through a home directory.
package german

import (
	"fmt"

	"github.com/latebrake-tools/modelcheck/invariants"
	"github.com/latebrake-tools/modelcheck/model"
)

// MaxClients is the most clients that a [State] has room for.
const MaxClients = 5

// Access is what a client holds or asks for.
type Access uint8

// The kinds of access. As a request, None is an empty channel.
const (
	None Access = iota
	Shared
	Exclusive
)

func (a Access) String() string { return [...]string{"none", "shared", "exclusive"}[a] }

// An Order is a message from home to a client.
type Order uint8

// The orders.
const (
	NoOrder Order = iota
	Invalidate
	GrantShared
	GrantExclusive
)

func (o Order) String() string {
	return [...]string{"none", "invalidate", "grant shared", "grant exclusive"}[o]
}

// A Client is one cache, its three one-slot channels, and what home knows of it.
// Data that means nothing at the moment is 0.
type Client struct {
	Cache, Req                   Access
	Down                         Order
	Ack, Sharer, ToInv           bool
	CacheData, DownData, AckData uint8
}

// A State is the clients and their home.
type State struct {
	Clients     [MaxClients]Client
	Cmd         Access // the request being served
	Cur         uint8  // whose it is
	ExGranted   bool
	Mem, Latest uint8
}

// Machine returns the protocol with n clients, at most [MaxClients].
func Machine(n int) model.Machine[State] {
	m := model.Machine[State]{Name: "german", Init: []State{{}}}
	for i := range uint8(n) {
		for _, a := range append(clientActions(i), homeActions(i)...) {
			a.Name = fmt.Sprintf(a.Name, i)
			m.Actions = append(m.Actions, a)
		}
	}
	return m
}

// clientActions returns what client i does, with %d for i in the names.
func clientActions(i uint8) []model.Action[State] {
	return []model.Action[State]{{
		Name: "AskShared(%d)",
		When: func(s *State) bool { return s.Clients[i].Req == None && s.Clients[i].Cache == None },
		Do:   func(s *State) { s.Clients[i].Req = Shared },
	}, {
		Name: "AskExclusive(%d)",
		When: func(s *State) bool { return s.Clients[i].Req == None && s.Clients[i].Cache != Exclusive },
		Do:   func(s *State) { s.Clients[i].Req = Exclusive },
	}, {
		Name: "Acknowledge(%d)",
		When: func(s *State) bool { return s.Clients[i].Down == Invalidate && !s.Clients[i].Ack },
		Do:   func(s *State) { s.Clients[i].acknowledge() },
	}, {
		Name: "TakeShared(%d)",
		When: func(s *State) bool { return s.Clients[i].Down == GrantShared },
		Do:   func(s *State) { s.Clients[i].take(Shared) },
	}, {
		Name: "TakeExclusive(%d)",
		When: func(s *State) bool { return s.Clients[i].Down == GrantExclusive },
		Do:   func(s *State) { s.Clients[i].take(Exclusive) },
	}, {
		Name: "Write(%d, 0)",
		When: func(s *State) bool { return s.Clients[i].Cache == Exclusive },
		Do:   func(s *State) { s.Clients[i].CacheData, s.Latest = 0, 0 },
	}, {
		Name: "Write(%d, 1)",
		When: func(s *State) bool { return s.Clients[i].Cache == Exclusive },
		Do:   func(s *State) { s.Clients[i].CacheData, s.Latest = 1, 1 },
	}}
}

// homeActions returns what home does for client i, with %d for i in the names.
func homeActions(i uint8) []model.Action[State] {
	return []model.Action[State]{{
		Name: "AcceptShared(%d)",
		When: func(s *State) bool { return s.Cmd == None && s.Clients[i].Req == Shared },
		Do:   func(s *State) { s.accept(i) },
	}, {
		Name: "AcceptExclusive(%d)",
		When: func(s *State) bool { return s.Cmd == None && s.Clients[i].Req == Exclusive },
		Do:   func(s *State) { s.accept(i) },
	}, {
		Name: "Invalidate(%d)",
		When: func(s *State) bool {
			c := &s.Clients[i]
			return c.ToInv && c.Down == NoOrder && (s.Cmd == Exclusive || s.Cmd == Shared && s.ExGranted)
		},
		Do: func(s *State) { s.Clients[i].Down, s.Clients[i].ToInv = Invalidate, false },
	}, {
		Name: "CollectAck(%d)",
		When: func(s *State) bool { return s.Clients[i].Ack && s.Cmd != None },
		Do:   func(s *State) { s.collect(i) },
	}, {
		Name: "GrantShared(%d)",
		When: func(s *State) bool { return s.Cmd == Shared && s.canGrant(i) },
		Do:   func(s *State) { s.grant(i, GrantShared) },
	}, {
		Name: "GrantExclusive(%d)",
		When: func(s *State) bool { return s.Cmd == Exclusive && s.canGrant(i) && !s.hasSharers() },
		Do:   func(s *State) { s.grant(i, GrantExclusive) },
	}}
}

func (c *Client) acknowledge() {
	if c.Cache == Exclusive {
		c.AckData = c.CacheData
	}
	c.Down, c.Ack, c.Cache, c.CacheData = NoOrder, true, None, 0
}

func (c *Client) take(access Access) {
	c.Cache, c.CacheData, c.Down, c.DownData = access, c.DownData, NoOrder, 0
}

func (s *State) accept(i uint8) {
	s.Cmd, s.Cur, s.Clients[i].Req = s.Clients[i].Req, i, None
	for j := range s.Clients {
		s.Clients[j].ToInv = s.Clients[j].Sharer
	}
}

func (s *State) collect(i uint8) {
	c := &s.Clients[i]
	if s.ExGranted {
		s.Mem, s.ExGranted = c.AckData, false
	}
	c.Ack, c.Sharer, c.AckData = false, false, 0
}

func (s *State) canGrant(i uint8) bool {
	return s.Cur == i && s.Clients[i].Down == NoOrder && !s.ExGranted
}

func (s *State) hasSharers() bool {
	for j := range s.Clients {
		if s.Clients[j].Sharer {
			return true
		}
	}
	return false
}

func (s *State) grant(i uint8, order Order) {
	c := &s.Clients[i]
	c.Down, c.DownData, c.Sharer = order, s.Mem, true
	s.ExGranted, s.Cmd, s.Cur = order == GrantExclusive, None, 0
}

// Properties returns the protocol's promise.
func Properties() []invariants.Property[State] {
	return []invariants.Property[State]{
		invariants.Always("coherent", coherent).
			Means("An exclusive copy is the only one, and every copy in use holds the latest value."),
	}
}

func coherent(s *State) bool {
	holders, exclusive := 0, false
	for i := range s.Clients {
		c := &s.Clients[i]
		if c.Cache == None {
			continue
		}
		if c.CacheData != s.Latest {
			return false
		}
		holders++
		exclusive = exclusive || c.Cache == Exclusive
	}
	return (!exclusive || holders == 1) && (s.ExGranted || s.Mem == s.Latest)
}
