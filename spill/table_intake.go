package spill

import (
	"hash/maphash"
	"unsafe"
)

// adder is a closure because a generic method's value costs a second call.
//
//go:noinline
func (t *Table[V]) adder() func(key []byte, value V) {
	return func(key []byte, value V) {
		if len(key) > maxInlineKey || !canLoad16(key) {
			t.addSlowly(key, value)
			return
		}
		low, high := load16(key)
		if t.hold(low, high|uint64(len(key)+1)<<tagShift, value) {
			t.advance()
		}
	}
}

func (t *Table[V]) addSlowly(key []byte, value V) {
	var low, high uint64
	switch {
	case len(key) <= maxInlineKey:
		low, high = load16Copy(key)
		high |= uint64(len(key)+1) << tagShift
	case len(key) <= maxRecord:
		low, high = maphash.Bytes(t.longSeed, key), longTag|uint64(len(key))<<32|uint64(len(t.pendingKeys))
		t.pendingKeys, t.long = append(t.pendingKeys, key...), append(t.long, uint8(t.nPending))
	default:
		t.drained = true
		t.overflow(key, value) // It is for the buffer to refuse.
		return
	}
	if t.hold(low, high, value) || len(t.pendingKeys) > pageSize {
		t.advance()
	}
}

func (t *Table[V]) hold(low, high uint64, value V) (advance bool) {
	p := &t.pending[uint8(t.nPending)]
	p.low, p.high, p.value = low, high, value
	t.nPending++
	return t.nPending&(fetchSize-1) == 0
}

func (t *Table[V]) advance() {
	if t.nPending == pendingSize || len(t.pendingKeys) > pageSize {
		t.foldPending()
	} else if !t.passing {
		t.fetch()
	}
}

// fetch starts to load the slots of the latest records, and the long keys in
// the slots that it loaded before.
func (t *Table[V]) fetch() {
	n := 0
	for ; n < len(t.long) && int(t.long[n]) < t.nFetched; n++ {
		i := t.long[n]
		t.homes[i] = t.approach(t.pending[i].low, t.homes[i])
	}
	t.long = t.long[:copy(t.long, t.long[n:])]

	latest := t.pending[t.nFetched:t.nPending]
	homes, mask, seed := t.homes[t.nFetched:][:len(latest)], uint32(len(t.slots)-1), t.seed
	for i := range latest {
		homes[i] = uint32(hash(latest[i].low, latest[i].high, &seed)) & mask
	}
	size := unsafe.Sizeof(t.pending[0])
	prefetchEach(unsafe.Pointer(&t.slots[0]), homes, size, size+15) // A probe may need the next slot's key too.
	t.nFetched = t.nPending
}

// approach probes up to the first slot that may hold a long key, and fetches
// the key that is there.
func (t *Table[V]) approach(low uint64, at uint32) uint32 {
	slots := t.slots
	for slots[at].low != low && slots[at].high != 0 {
		at = (at + 1) & uint32(len(slots)-1)
	}
	t.fetchLongKey(slots[at].high)
	return at
}

func (t *Table[V]) fetchLongKey(high uint64) {
	if isLong(high) {
		prefetch(unsafe.Pointer(&t.keys.at(uint32(high))[0]), uintptr(min(longLength(high)-1, 128)))
	}
}
