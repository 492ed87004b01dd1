package spill

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

// Sorter is a sorting algorithm, such as [sort.Sort], like Hadoop's
// map.sort.class. No two records compare equal, so it need not be stable.
type Sorter func(records sort.Interface)

// entry stands for a record while it is sorted.
type entry struct {
	prefix  uint64
	address uint32
	size    uint32
}

const (
	// prefixSize is how many bytes of a key an entry holds. The eighth says how
	// many there are, or prefixSize+1 if the key goes on.
	prefixSize = 7
	// maxDigitBits keeps the counts and the heads of the buckets in the cache.
	maxDigitBits = 12
	// insertionLimit is the size up to which insertion beats a radix pass.
	insertionLimit = 24
)

// keyPrefix orders keys by their first bytes.
func keyPrefix(key []byte) uint64 {
	return keyWord(key)&^0xff | uint64(min(len(key), prefixSize+1))
}

func (e entry) keyGoesOn() bool { return byte(e.prefix) > prefixSize }

// radixSorter is a stable most-significant-digit radix sort.
type radixSorter struct {
	batch *batch
	// counts is a stack of the passes' histograms.
	counts []uint32
}

// sort orders entries whose keys share depth bytes, and whose prefixes hold
// the bytes that follow. spare is as long as entries.
func (s *radixSorter) sort(entries, spare []entry, depth int) {
	s.sortPrefixes(entries, spare)
	for start := 0; start < len(entries)-1; {
		end := start + 1
		for end < len(entries) && entries[end].prefix == entries[start].prefix {
			end++
		}
		if end-start > 1 && entries[start].keyGoesOn() {
			ties := entries[start:end]
			s.sort(ties, spare[:len(ties)], s.deepen(ties, depth+prefixSize))
		}
		start = end
	}
}

// deepen loads the prefixes at depth. Where those would all tie again, it goes
// on to the first byte in which any two keys differ. It returns the depth.
func (s *radixSorter) deepen(entries []entry, depth int) int {
	if s.loadPrefixes(entries, depth) || !entries[0].keyGoesOn() {
		return depth
	}
	shared := s.batch.key(entries[0])[depth:]
	for _, e := range entries[1:] {
		shared = shared[:commonPrefix(shared, s.batch.key(e)[depth:])]
	}
	s.loadPrefixes(entries, depth+len(shared))
	return depth + len(shared)
}

func (s *radixSorter) loadPrefixes(entries []entry, depth int) (differ bool) {
	var some, all uint64 = 0, 1<<64 - 1
	for i := range entries {
		s.batch.prefetch(entries, i)
		prefix := keyPrefix(s.batch.key(entries[i])[depth:])
		entries[i].prefix = prefix
		some, all = some|prefix, all&prefix
	}
	return some != all
}

func (s *radixSorter) sortPrefixes(entries, spare []entry) {
	if len(entries) <= insertionLimit {
		insertAll(entries, entries)
		return
	}
	var differing uint64
	for i := range entries {
		differing |= entries[i].prefix ^ entries[0].prefix
	}
	if differing == 0 {
		return
	}
	// Spare buckets make most of the last ones hold one entry or none.
	digit, width := chooseDigit(differing, min(bits.Len(uint(len(entries)))+2, maxDigitBits))
	base := len(s.counts)
	s.counts = slices.Grow(s.counts, 1<<width)[:base+1<<width]
	ends := s.counts[base:]
	clear(ends)
	distribute(entries, spare, ends, digit)

	start := uint32(0)
	for _, end := range ends {
		if end-start > insertionLimit {
			s.sortPrefixes(spare[start:end], entries[start:end])
		}
		start = end
	}
	s.counts = s.counts[:base]
	// This sorts the small buckets on the way back.
	insertAll(entries, spare)
}

// digit picks a number out of three bytes of a prefix. It leaves out the high
// bits that all entries share, which in text are three or four of each byte.
type digit [3]struct {
	rotation int
	mask     uint64
}

// chooseDigit takes up to limit bits, from the first of differing on.
func chooseDigit(differing uint64, limit int) (d digit, width int) {
	for i := 0; i < len(d) && differing != 0 && width < limit; i++ {
		end := bits.Len64(differing)
		taken := min((end-1)%8+1, limit-width)
		for j := range i {
			d[j].rotation, d[j].mask = d[j].rotation+taken, d[j].mask<<taken
		}
		d[i].rotation, d[i].mask = taken-end, 1<<taken-1
		differing, width = differing&(1<<(end-taken)-1), width+taken
	}
	return d, width
}

func (d *digit) of(prefix uint64) uint64 {
	return bits.RotateLeft64(prefix, d[0].rotation)&d[0].mask |
		bits.RotateLeft64(prefix, d[1].rotation)&d[1].mask |
		bits.RotateLeft64(prefix, d[2].rotation)&d[2].mask
}

// distribute copies from into to by a digit, and leaves in the zeroed ends
// where each bucket ends.
func distribute(from, to []entry, ends []uint32, d digit) {
	for i := range from {
		ends[d.of(from[i].prefix)]++
	}
	var start uint32
	for bucket, count := range ends {
		ends[bucket] = start
		start += count
	}
	for _, e := range from {
		next := &ends[d.of(e.prefix)]
		to[*next] = e
		*next++
	}
}

// insertAll is an insertion sort from one slice into another, or into itself.
func insertAll(to, from []entry) {
	to = to[:len(from)]
	for i, e := range from {
		for ; i > 0 && to[i-1].prefix > e.prefix; i-- {
			to[i] = to[i-1]
		}
		to[i] = e
	}
}

// sortable shows entries to a [Sorter].
type sortable struct {
	batch   *batch
	entries []entry
}

func (s sortable) Len() int      { return len(s.entries) }
func (s sortable) Swap(i, j int) { s.entries[i], s.entries[j] = s.entries[j], s.entries[i] }

func (s sortable) Less(i, j int) bool {
	a, b := s.entries[i], s.entries[j]
	if a.prefix != b.prefix {
		return a.prefix < b.prefix
	}
	return cmp.Or(bytes.Compare(s.batch.key(a), s.batch.key(b)), cmp.Compare(a.address, b.address)) < 0
}
