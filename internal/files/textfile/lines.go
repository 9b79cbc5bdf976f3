package textfile

import (
	"context"
	"io"
)

// OpenLines returns a Scanner over the file at path, or over stdin for "-", and a
// function that closes it. The Scanner fails when ctx ends, even while its source,
// a terminal or a pipe, has nothing to give.
func OpenLines(ctx context.Context, path string, stdin io.Reader) (_ *Scanner, close func(), err error) {
	name, source := "stdin", io.NopCloser(stdin)
	if path != "-" {
		name = path
		if source, err = Open(path); err != nil {
			return nil, nil, err
		}
	}
	input, stop := Interruptible(ctx, source)
	return NewScanner(name, input), func() {
		stop()
		source.Close()
	}, nil
}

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
