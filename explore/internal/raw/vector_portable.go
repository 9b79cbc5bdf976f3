//go:build !amd64 || !gc || purego || race

package raw

const hasVectors = false

func lookVector(*Index, *Query, uint, int, int) int { panic("unreachable") }

func enterVector(*Index, []uint64, uint, int) { panic("unreachable") }

func foldVector(*uint64, int, *uint64, int, int, *Fold) { panic("unreachable") }
