package store

import "math/bits"

const (
	hashSeed   = 0x243f6a8885a308d3
	hashFinish = 0xd6e8feb86659fd93
)

func mix(h, word uint64) uint64 {
	hi, lo := bits.Mul64(h^word, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// hashAll hashes as many keys as there are hashes.
func hashAll(hashes, keys []uint64, width int) {
	switch width {
	case 1:
		for i, key := range keys[:len(hashes)] {
			hashes[i] = mix(hashSeed, key) * hashFinish
		}
	case 2:
		for i := range hashes {
			hashes[i] = mix(mix(hashSeed, keys[2*i]), keys[2*i+1]) * hashFinish
		}
	default:
		for i := range hashes {
			h := uint64(hashSeed)
			for _, word := range keys[i*width:][:width] {
				h = mix(h, word)
			}
			hashes[i] = h * hashFinish
		}
	}
}
