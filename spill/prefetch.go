//go:build amd64 || arm64

package spill

import "unsafe"

// prefetch starts to load the cache lines at an address, at an offset from it
// and halfway between, and does not wait for them. All but the first may lie
// outside any object.
//
//go:noescape
func prefetch(at unsafe.Pointer, offset uintptr)

// prefetchEach fetches those elements of an array, and the line at an offset
// from each. It saves the calls, which cost more than a prefetch does.
//
//go:noescape
func prefetchEach(array unsafe.Pointer, indexes []uint32, elementSize, offset uintptr)
