package textfile

import (
	"context"
	"io"
)

// Interruptible returns a reader that fails when ctx ends, even while source,
// a terminal or a pipe, has nothing to give.
func Interruptible(ctx context.Context, source io.Reader) (_ io.Reader, stop func()) {
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, source)
		w.CloseWithError(err)
	}()
	release := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	return r, func() {
		release()
		r.Close()
	}
}
