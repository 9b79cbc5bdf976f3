//go:build !linux || purego

package raw

import "errors"

// CanMap reports whether a large [Buffer] lies outside the Go heap.
const CanMap = false

func remap([]byte, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmap([]byte) {}

func populate([]byte) {}
