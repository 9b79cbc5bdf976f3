//go:build gc && !go1.27 && (amd64 || arm64) && !purego

package raw

// knownMaps says that maps are laid out as smallmap.go expects. Admit a new Go
// release only after comparing that file with its internal/runtime/maps.
const knownMaps = true
