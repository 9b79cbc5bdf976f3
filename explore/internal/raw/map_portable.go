//go:build !linux || purego

package raw

import "errors"

const canMap = false

func remap([]byte, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmap([]byte) {}

func populate([]byte) {}
