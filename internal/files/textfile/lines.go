package textfile

import (
	"context"
	"io"
)

// OpenLines returns a Scanner over the file at path, or over stdin for "-", and a
// function that closes it. The Scanner fails when ctx ends, even while its source,
// a terminal or a pipe, has nothing to give.
func OpenLines(ctx context.Context, path string, stdin io.Reader) (_ *Scanner, closeFile func(), err error) {
	name, source := "stdin", io.NopCloser(stdin)
	if path != "-" {
		name = path
		if source, err = open(path); err != nil {
			return nil, nil, err
		}
	}
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, source)
		w.CloseWithError(err)
	}()
	release := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	return NewScanner(name, r), func() {
		release()
		r.Close()
		source.Close()
	}, nil
}
