package spill

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"
)

const (
	// pendingSize is how many records wait while their slots are fetched into
	// the cache.
	pendingSize = 256
	// fetchSize is how many slots are fetched at once. Far more than that do
	// not arrive in time.
	fetchSize = 32
	// maxInlineKey leaves the 16th byte of a slot's key for its tag.
	maxInlineKey = 15
	tagShift     = 56
	longTag      = 1 << 63
	initialSlots = 4 * pendingSize
	// trialRecords is how many records show whether keys repeat at all.
	trialRecords = 1 << 18
)

// slot holds a short key itself, tagged with its length plus one. For a long
// key, low is its hash, and high holds longTag, the key's length in 31 bits and
// its address in 32. In an empty slot, high is zero.
type slot[V any] struct {
	low, high uint64
	value     V
}

// Table folds the values of equal keys in a hash table. It is a cache in front
// of a [Buffer]: what does not fit is passed on, so a key can come out more
// than once. V should hold no pointers, as only its own size is counted.
type Table[V any] struct {
	// Add folds value into the one that key has so far. It copies key.
	Add func(key []byte, value V)

	pending  [pendingSize]slot[V]
	nPending int
	// pendingKeys holds the long keys of pending.
	pendingKeys []byte
	// homes says where the first nFetched of pending begin to probe.
	homes    [pendingSize]uint32
	nFetched int
	// long lists the pending records whose stored keys are yet to be fetched.
	long []uint8

	slots []slot[V]
	keys  arena
	count int
	// added counts records since the last drain, and total all of them.
	added, total int64
	// passing is set once keys have proved too rarely equal to be worth folding.
	passing bool
	drained bool

	// The hash is seeded, and unrelated to the partitioner's, so that no choice
	// of keys makes it slow.
	seed     [2]uint64
	longSeed maphash.Seed
	size     int
	fold     func(a, b V) V
	overflow func(key []byte, value V)
}

// NewTable returns a table of about size bytes at most. Records leave it
// through overflow, in no order, with the key borrowed for the call.
func NewTable[V any](store *Store, size int, fold func(a, b V) V, overflow func(key []byte, value V)) *Table[V] {
	t := &Table[V]{
		keys: arena{memory: store.config.Memory}, size: min(size, MaxBufferSize), fold: fold, overflow: overflow,
		seed: [2]uint64{rand.Uint64(), rand.Uint64()}, longSeed: maphash.MakeSeed(),
	}
	t.Add = t.adder()
	if reused, ok := t.keys.memory.slots.Get().(*[]slot[V]); ok && t.footprint(len(*reused)) <= size {
		t.slots = *reused
	} else {
		t.slots = make([]slot[V], initialSlots)
	}
	return t
}

func isLong(high uint64) bool { return high >= longTag }

func longLength(high uint64) int { return int(high &^ longTag >> 32) }

func (t *Table[V]) pendingKey(high uint64) []byte {
	return t.pendingKeys[uint32(high):][:longLength(high)]
}

func (t *Table[V]) storedKey(high uint64) []byte { return t.keys.at(uint32(high))[:longLength(high)] }

// hash ignores the address of a long key.
func hash(low, high uint64, seed *[2]uint64) uint64 {
	hi, lo := bits.Mul64(low^seed[0], min(high, longTag)^seed[1])
	// Without a second round, some seeds cluster keys that count upwards.
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

func (t *Table[V]) foldPending() {
	pending := t.pending[:t.nPending]
	t.added += int64(len(pending))
	t.total += int64(len(pending))
	if t.passing {
		t.passOn(pending, t.pendingKey)
	} else {
		t.foldAll(pending)
		t.makeRoom()
	}
	t.nPending, t.nFetched, t.pendingKeys, t.long = 0, 0, t.pendingKeys[:0], t.long[:0]
}

// foldAll takes the records through one step at a time, so that their cache
// misses overlap. It sorts out, with no branch, those whose key is in its home
// slot, which leaves the branches that cannot be predicted to the few others.
func (t *Table[V]) foldAll(pending []slot[V]) {
	t.fetch()
	var atHome, away [pendingSize]uint8
	nAway := sortOut(t.slots, pending, &t.homes, &atHome, &away)
	t.fetch() // This gets the last long keys.
	slots, fold := t.slots, t.fold
	for _, i := range atHome[:len(pending)-nAway] {
		s := &slots[t.homes[i]]
		s.value = fold(s.value, t.pending[i].value)
	}
	for _, i := range away[:nAway] {
		t.probe(&t.pending[i], t.homes[i])
	}
}

// sortOut has the registers to itself.
//
//go:noinline
func sortOut[V any](slots, pending []slot[V], homes *[pendingSize]uint32, atHome, away *[pendingSize]uint8) (nAway int) {
	for i := range pending {
		p, s := &pending[i], &slots[homes[uint8(i)]]
		atHome[uint8(i-nAway)], away[uint8(nAway)] = uint8(i), uint8(i)
		nAway += int(min((s.low^p.low)|(s.high^p.high)|p.high>>63, 1)) // Only a long key has the top bit.
	}
	return nAway
}

func (t *Table[V]) probe(p *slot[V], at uint32) {
	for mask := uint32(len(t.slots) - 1); ; at = (at + 1) & mask {
		s := &t.slots[at]
		if s.low == p.low && (s.high == p.high && !isLong(p.high) || t.sameLongKey(s, p)) {
			s.value = t.fold(s.value, p.value)
			return
		}
		if s.high == 0 {
			t.insert(s, p)
			return
		}
	}
}

func (t *Table[V]) sameLongKey(s, p *slot[V]) bool {
	return isLong(s.high&p.high) && bytes.Equal(t.storedKey(s.high), t.pendingKey(p.high))
}

func (t *Table[V]) insert(s, p *slot[V]) {
	*s = *p
	t.count++
	if !isLong(p.high) {
		return
	}
	key := t.pendingKey(p.high)
	if !t.keys.hasRoom(len(key)) {
		t.keys.turnPage(len(key))
	}
	s.high = p.high>>32<<32 | uint64(address(len(t.keys.pages)-1, len(t.keys.open)))
	t.keys.open = append(t.keys.open, key...)
}

// footprint counts the old slots too, which are there while a table grows.
func (t *Table[V]) footprint(slots int) int {
	return slots*int(unsafe.Sizeof(slot[V]{}))*3/2 + t.keys.size
}

// makeRoom keeps the table at most 5/8 full, so that probes stay short.
func (t *Table[V]) makeRoom() {
	slots := len(t.slots)
	if t.count+pendingSize > slots/8*5 {
		slots *= 2
	}
	distinct := t.added >= trialRecords && int64(t.count) > t.added/16*15
	switch {
	case distinct || t.footprint(slots) > t.size:
		t.passing, t.drained = distinct, true
		t.drain()
	case slots > len(t.slots):
		t.grow(slots)
	}
}

func (t *Table[V]) grow(size int) {
	slots, mask := makeHuge[slot[V]](size), uint32(size-1)
	for _, s := range t.slots {
		if s.high != 0 {
			at := uint32(hash(s.low, s.high, &t.seed)) & mask
			for slots[at].high != 0 {
				at = (at + 1) & mask
			}
			slots[at] = s
		}
	}
	t.slots = slots
}

// drain is for when nothing is pending. It takes a few slots at a time, so
// that each is read and cleared while it is in the cache.
func (t *Table[V]) drain() {
	for slots := range slices.Chunk(t.slots, pendingSize) {
		used := t.pending[:gatherUsed(slots, &t.pending)]
		clear(slots)
		for i := 0; i < len(used) && t.keys.size > 0; i++ {
			t.fetchLongKey(used[i].high)
		}
		t.passOn(used, t.storedKey)
	}
	t.keys.release()
	t.count, t.added = 0, 0
}

// gatherUsed has no branch, which spares a misprediction for each slot.
//
//go:noinline
func gatherUsed[V any](slots []slot[V], used *[pendingSize]slot[V]) (n int) {
	for i := range slots {
		used[uint8(n)] = slots[i]
		n += int(min(slots[i].high, 1))
	}
	return n
}

func (t *Table[V]) passOn(slots []slot[V], longKey func(high uint64) []byte) {
	var inline [16]byte
	for _, s := range slots {
		if isLong(s.high) {
			t.overflow(longKey(s.high), s.value)
			continue
		}
		binary.LittleEndian.PutUint64(inline[:], s.low)
		binary.LittleEndian.PutUint64(inline[8:], s.high)
		t.overflow(inline[:s.high>>tagShift-1], s.value)
	}
}

// Overflowed reports whether records have left the table before Flush. If not,
// Flush gives each key once.
func (t *Table[V]) Overflowed() bool { return t.drained }

// Held is about how many bytes the table's keys and values take.
func (t *Table[V]) Held() int { return t.count*int(unsafe.Sizeof(slot[V]{})) + t.keys.size }

// Flush passes on all that the table holds, and ends its use. It returns how
// many records were added.
func (t *Table[V]) Flush() int64 {
	t.foldPending()
	// Slots that this task hardly used would only slow the next one down.
	worthKeeping := t.drained || t.count > len(t.slots)/16
	t.drain()
	if slots := t.slots; worthKeeping {
		t.keys.memory.slots.Put(&slots)
	}
	t.slots = nil
	return t.total
}
