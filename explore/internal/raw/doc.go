// Package raw holds all of the search's unsafe code and assembly: it views
// states as words, keeps large tables outside the garbage collector's heap, and
// has the few loops that Go cannot make fast enough.
//
// Everything here that depends on a processor or an operating system has a
// portable version, which the build tag "purego" selects everywhere.
package raw
