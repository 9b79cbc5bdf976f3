// Package rules holds LateBrake's engine-free rules: the restart guard, the
// drive decision, the teleport verifier, race progress and its recovery fee,
// checkpoint sampling, brake heat, the speed limits and the braking estimate.
//
// The models call this code, and `modelcheck conform` compares the game's own
// code with it, so a proof is about the rules that the game runs.
//
// Every type is a small comparable value without pointers, so that it can be
// part of a model's state, and no rule allocates. Zero values fail closed: they
// allow no racing, verify no teleport and charge no fee. Units are centimetres,
// seconds and degrees unless a name says otherwise.
//
// Results are the same on every processor. Go may fuse x*y + z into one
// instruction with one rounding, which moves a value across a limit; the
// float64 conversions around products here forbid that.
package rules
