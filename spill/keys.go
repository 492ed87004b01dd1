package spill

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// smallestPage is the least unit in which any supported system maps memory.
const smallestPage = 4096

// canLoad16 reports whether the 16 bytes from the start of b lie in one page
// with it, and so are mapped.
func canLoad16(b []byte) bool {
	return len(b) > 0 && uintptr(unsafe.Pointer(unsafe.SliceData(b)))%smallestPage <= smallestPage-16
}

// load16 returns b, which has under 16 bytes, as two little-endian words padded
// with zeros. Keys vary in length, so branching on it would mispredict; instead
// it reads past b, as the runtime's own hash and compare do. Ask canLoad16 first.
//
//go:nocheckptr
//go:norace
func load16(b []byte) (low, high uint64) {
	wide, mask := (*[16]byte)(unsafe.Pointer(unsafe.SliceData(b))), &byteMasks[len(b)&15]
	return binary.LittleEndian.Uint64(wide[:]) & mask[0], binary.LittleEndian.Uint64(wide[8:]) & mask[1]
}

// copy16 copies from, which has under 16 bytes, and pads it to 16. Ask canLoad16 first.
func copy16(to, from []byte) {
	low, high := load16(from)
	binary.LittleEndian.PutUint64(to, low)
	binary.LittleEndian.PutUint64(to[8:], high)
}

func load16Copy(b []byte) (low, high uint64) {
	var padded [16]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
}

// byteMasks[n] keeps the first n bytes of two little-endian words.
var byteMasks = func() (masks [16][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// keyWord returns the first 8 bytes of key as a big-endian word, padded with
// zeros. It reads into key's capacity, which in a page is nearly always there.
func keyWord(key []byte) uint64 {
	if cap(key) < 8 {
		low, _ := load16Copy(key)
		return bits.ReverseBytes64(low)
	}
	return bits.ReverseBytes64(binary.LittleEndian.Uint64(key[:8]) & byteMasks[min(len(key), 8)][0])
}

// commonPrefix returns how many leading bytes a and b share.
func commonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	readable := min(cap(a), cap(b))
	i := 0
	for ; i < n && i+8 <= readable; i += 8 {
		if diff := binary.LittleEndian.Uint64(a[i:i+8]) ^ binary.LittleEndian.Uint64(b[i:i+8]); diff != 0 {
			return min(n, i+bits.TrailingZeros64(diff)/8)
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return min(n, i)
}
