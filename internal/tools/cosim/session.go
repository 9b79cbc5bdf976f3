package cosim

// This file talks to one process of the program: it sends requests ahead, and compares each answer as it comes.

import (
	"context"
	"fmt"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/subject/design"
	"github.com/latebrake-tools/modelcheck/internal/tools/subprocess"
)

// window is the most requests that are sent ahead of their answers.
const window = 2048

// A session compares nothing after its first mismatch, and sends nothing after an error.
type session struct {
	ctx     context.Context
	program *subprocess.Program
	graph   design.Graph
	reader  *reader

	mismatch *mismatch
	err      error
	steps    int64 // that were answered

	// onKey, if not nil, is told of each step that the program answered rightly.
	onKey func(*request, *answer)

	ahead       [2 * window]request // a ring, with room for the drops that onKey adds
	first, next uint
	accepted    []*answer // by label, the last
	free        []uint32
	ids         uint32
}

// A replica is one of the copies that the program keeps.
type replica struct {
	id    uint32
	depth int32
	run   design.Run
	path  *path
	key   uint32 // in a search of pairs
}

func (c *replica) state() uint32 { return c.path.To }

// A request is one that awaits its answer. from is nil in a new, and a drop has only its id.
type request struct {
	from *replica
	step
	id   uint32
	drop bool
}

func (r *request) path() *path {
	if r.from == nil {
		return &path{nil, r.step}
	}
	return &path{r.from.path, r.step}
}

// A mismatch is a path whose last step the program answers wrongly.
type mismatch struct {
	*path
	got *answer
}

func start(ctx context.Context, o *Options, r *reader, g design.Graph) (*session, error) {
	program, err := subprocess.Start(o.Command, o.CallTimeout)
	return &session{ctx: ctx, program: program, graph: g, reader: r}, err
}

// use changes the graph, once no copy is left.
func (s *session) use(g design.Graph) {
	s.drain()
	s.graph, s.accepted = g, nil
}

func (s *session) stopped() bool { return s.mismatch != nil || s.err != nil }

func (s *session) newID() uint32 {
	if n := len(s.free); n > 0 {
		id := s.free[n-1]
		s.free = s.free[:n-1]
		return id
	}
	s.ids++
	return s.ids - 1
}

// begin makes a copy in the initial state with an index.
func (s *session) begin(index int) *replica {
	s.makeRoom()
	at := s.graph.Outline().Starts[index]
	r := request{step: step{at.Edge, int32(index)}, id: s.newID()}
	s.send(r)
	return &replica{id: r.id, run: at.Run, path: r.path()}
}

// ask sends a step. Whoever gets the request must drop its id, or keep it with [request.replica].
func (s *session) ask(from *replica, next step) request {
	s.makeRoom()
	r := request{from: from, step: next, id: s.newID()}
	s.send(r)
	return r
}

func (r *request) replica() *replica {
	return &replica{id: r.id, depth: r.from.depth + 1, run: r.from.run.After(r.Edge), path: r.path()}
}

// try takes a step and keeps nothing of it.
func (s *session) try(from *replica, next step) { s.drop(s.ask(from, next).id) }

// advance takes a step, and drops the copy that it was taken from.
func (s *session) advance(from *replica, next step) *replica {
	r := s.ask(from, next)
	s.drop(from.id)
	return r.replica()
}

// play makes a copy at the end of a sequence.
func (s *session) play(q sequence) *replica {
	c := s.begin(q.start)
	for _, next := range q.steps {
		c = s.advance(c, next.within(c.run))
	}
	return c
}

func (s *session) drop(id uint32) {
	s.send(request{id: id, drop: true})
	s.free = append(s.free, id)
}

func (s *session) send(r request) {
	if s.err == nil {
		s.program.Send(func(line []byte) []byte { return s.appendRequest(line, &r) })
		s.ahead[s.next%uint(len(s.ahead))] = r
		s.next++
	}
}

func (s *session) appendRequest(line []byte, r *request) []byte {
	switch {
	case r.drop:
		line = strconv.AppendUint(append(line, `{"op":"drop","id":`...), uint64(r.id), 10)
	case r.from == nil:
		line = fmt.Appendf(line, `{"op":"new","id":%d,%s`, r.id, s.graph.Outline().Starts[r.way].Request)
	default:
		line = strconv.AppendUint(append(line, `{"op":"step","from":`...), uint64(r.from.id), 10)
		line = strconv.AppendUint(append(line, `,"id":`...), uint64(r.id), 10)
		line = r.from.run.AppendRequest(append(line, ','), r.Edge, int(r.way))
	}
	return append(line, '}')
}

func (s *session) waiting() bool { return s.next != s.first && !s.stopped() }

func (s *session) makeRoom() {
	for s.next-s.first >= window && s.err == nil {
		s.receive()
	}
}

// drain waits for every answer.
func (s *session) drain() {
	for s.waiting() {
		s.receive()
	}
}

// receive takes the next answer. A request that meets an error stays unanswered.
func (s *session) receive() {
	r := s.ahead[s.first%uint(len(s.ahead))]
	text := func() []byte { return s.appendRequest(nil, &r) }
	line, err := s.program.Next(s.ctx, text)
	if s.err = err; err != nil {
		return
	} else if s.mismatch != nil {
		s.first++
		return
	}
	if r.drop {
		if why := whyNoAnswerToDrop(line); why != "" {
			s.err = s.program.Reject(text(), why)
			return
		}
		s.first++
		return
	}
	for int(r.Label) >= len(s.accepted) {
		s.accepted = append(s.accepted, &answer{})
	}
	if string(line) != s.accepted[r.Label].line {
		got, why := s.reader.read(line)
		if why != "" {
			s.err = s.program.Reject(text(), why)
			return
		}
		if !s.reader.agrees(&s.graph.Label(r.Label).Want, got) {
			s.first, s.mismatch = s.first+1, &mismatch{r.path(), got}
			return
		}
		s.accepted[r.Label] = got
	}
	s.first++
	if r.from != nil {
		s.steps++
	}
	if s.onKey != nil {
		s.onKey(new(r), s.accepted[r.Label])
	}
}

// unanswered returns the path of each step that was sent and has no answer.
func (s *session) unanswered() (paths []*path) {
	for i := s.first; i != s.next; i++ {
		if r := &s.ahead[i%uint(len(s.ahead))]; !r.drop {
			paths = append(paths, r.path())
		}
	}
	return paths
}

// resume goes on after a mismatch, and passes over the answers that were then awaited.
func (s *session) resume() {
	for s.mismatch != nil && s.next != s.first && s.err == nil {
		s.receive()
	}
	s.mismatch = nil
}

// finish ends the process, which must then leave no error behind.
func (s *session) finish() {
	if s.drain(); !s.stopped() {
		s.err = s.program.Finish(s.ctx)
	}
	s.program.Stop()
}
