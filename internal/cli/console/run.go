package console

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/files/safefile"
	"github.com/latebrake-tools/modelcheck/internal/limits/watchdog"
)

// How long a command may go on after its context has ended. A search needs up to
// a second to give up on a stuck function and name it. A load has nothing to say.
const (
	workGrace = 1500 * time.Millisecond
	loadGrace = 500 * time.Millisecond
)

// A run is one execution of a command line.
//
// The command works on a goroutine of its own, with a context that ends at
// Ctrl-C, --timeout or the memory limit. It should then return its partial
// result. If it does not, as when it waits on a pipe or is deep in a parser, the
// run abandons it between two writes, and lets it write nothing more.
type run struct {
	Process
	claims    claims
	maxMemory int64
	progress  progressLine

	loading  atomic.Pointer[string] // what is being loaded, if anything
	printing atomic.Bool            // stdout is being written
	printed  atomic.Bool

	writing   sync.Mutex // held while a file is written or removed
	abandoned atomic.Bool
}

type runKey struct{}

// runOf returns cmd's run, or a new one for a command that [Execute] did not start.
func runOf(cmd *cobra.Command) *run {
	if ctx := cmd.Context(); ctx != nil {
		if r, is := ctx.Value(runKey{}).(*run); is {
			return r
		}
	}
	return new(run)
}

var (
	errTimeLimit = errors.New("time limit reached")
	errAbandoned = errors.New("the command has been stopped")
)

// supervise makes cmd and its subcommands work under r.
func (r *run) supervise(cmd *cobra.Command) {
	if work := cmd.RunE; work != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			return r.execute(cmd, func() error {
				if err := claimOutputs(cmd); err != nil {
					return err
				}
				return work(cmd, args)
			})
		}
	}
	for _, child := range cmd.Commands() {
		r.supervise(child)
	}
}

func (r *run) execute(cmd *cobra.Command, work func() error) error {
	signalled := cmd.Context()
	ctx, stop := context.WithCancelCause(signalled)
	defer stop(nil)
	if timeout := valueOf[time.Duration](cmd, "timeout"); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errTimeLimit)
		defer cancel()
	}
	var overrun <-chan struct{}
	if limit := targetOf[memoryLimit](cmd, "max-memory"); limit != nil {
		r.maxMemory = limit.bytes(r.DefaultMemory)
		if r.Dedicated {
			var release func()
			overrun, release = watchMemory(r.maxMemory, stop)
			defer release()
		}
	}
	cmd.SetContext(ctx)

	done := make(chan error, 1)
	go func() {
		err := Fail(Broken, errors.New("a function of the model ended its goroutine; return a value instead of calling Fatal or Goexit"))
		defer func() { done <- err }()
		err = work()
	}()
	select {
	case err := <-done:
		return stopped(ctx, err)
	case <-ctx.Done():
	}
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for ended := time.Now(); ; {
		select {
		case err := <-done:
			return stopped(ctx, err)
		case <-overrun:
			return r.abandon(ctx)
		case <-poll.C:
		}
		// A result that waits for a slow reader, such as a pager, is lost only to a signal.
		waiting := r.printing.Load() && signalled.Err() == nil
		if late := time.Since(ended); late > workGrace && !waiting || late > loadGrace && r.loading.Load() != nil {
			return r.abandon(ctx)
		}
	}
}

// stopped keeps the end of ctx from being taken for bad input.
func stopped(ctx context.Context, err error) error {
	if code, _ := Outcome(err); code == BadInput && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return Fail(Undecided, errors.New(watchdog.Interruption(ctx)))
	}
	return err
}

func (r *run) abandon(ctx context.Context) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.abandoned.Store(true)
	reason := watchdog.Interruption(ctx)
	if name := r.loading.Load(); name != nil {
		return Fail(Undecided, errors.New(reason+" while "+*name+" was being loaded"))
	}
	return Fail(Undecided, errors.New(reason+" before the command had finished"))
}

// change writes or removes the file at path, unless the command is abandoned.
func (r *run) change(path string, do func() error) error {
	if !safefile.IsStream(path) { // which may wait for ever, and is never whole
		r.writing.Lock()
		defer r.writing.Unlock()
	}
	if r.abandoned.Load() {
		return errAbandoned
	}
	return do()
}

// Load calls load, which takes no context. Should the command be stopped
// meanwhile, it ends promptly and names what was being loaded.
func Load[T any](cmd *cobra.Command, name string, load func() (T, error)) (T, error) {
	r := runOf(cmd)
	defer r.loading.Store(r.loading.Swap(&name))
	return load()
}
