//go:build !gc || go1.27 || !(amd64 || arm64) || purego

package raw

const knownMaps = false
