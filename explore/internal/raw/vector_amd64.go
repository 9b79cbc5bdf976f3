//go:build gc && !purego && !race

package raw

import "golang.org/x/sys/cpu"

// hasVectors is false under the race detector, which cannot see into assembly.
var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

//go:noescape
func lookVector(x *Index, q *Query, shift uint, next, room int) (added int)

//go:noescape
func enterVector(x *Index, hashes []uint64, shift uint, first int)

//go:noescape
func foldVector(dst *uint64, dstStep int, src *uint64, srcStep, fours int, f *Fold)
