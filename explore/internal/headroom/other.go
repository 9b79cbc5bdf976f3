//go:build !linux && !darwin && !windows

package headroom

func available() (int64, bool) { return 0, false }
