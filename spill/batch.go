package spill

import (
	"encoding/binary"
	"unsafe"
)

const (
	partitionSize = 4
	// recordOverhead is what a record costs in the buffer beside its key and
	// value: its partition, a short header, its entry and that entry's place in
	// the sort's second array.
	recordOverhead = partitionSize + 2 + 2*int(unsafe.Sizeof(entry{}))
)

// batch is the records of one spill, in the order of their arrival. Each is
// its partition, then the record as it will be written.
type batch struct {
	arena
	counts []int // by partition
	// cost is the batch's share of the buffer.
	cost int
}

func newBatch(memory *Memory, partitions int) *batch {
	return &batch{arena: arena{memory: memory}, counts: make([]int, partitions)}
}

func (b *batch) add(key, value []byte, partition int) {
	if size := partitionSize + maxHeader + len(key) + len(value); !b.hasRoom(size) {
		b.cost += b.turnPage(size)
	}
	start := len(b.open)
	header := b.open[start : start+partitionSize]
	binary.LittleEndian.PutUint32(header, uint32(partition))
	// Only the length of b.open changes, which needs no write barrier.
	b.open = b.open[:start+len(appendRecord(header, key, value))]
	b.counts[partition]++
	b.cost += recordOverhead + len(key) + len(value)
}

func (b *batch) records() (n int) {
	for _, count := range b.counts {
		n += count
	}
	return n
}

// index fills entries, grouped by partition and else in the order of arrival.
// It returns the records' framed size.
func (b *batch) index(entries []entry) (size int64) {
	b.seal()
	next := make([]int, len(b.counts))
	for partition := 1; partition < len(next); partition++ {
		next[partition] = next[partition-1] + b.counts[partition-1]
	}
	for number, page := range b.pages {
		for offset := 0; offset < len(page); {
			partition := binary.LittleEndian.Uint32(page[offset:])
			offset += partitionSize
			record := page[offset:]
			key, value, end := recordBounds(record)
			entries[next[partition]] = entry{keyPrefix(record[key:value]), address(number, offset), uint32(end)}
			next[partition]++
			offset += end
			size += int64(end)
		}
	}
	return size
}

func (b *batch) record(e entry) []byte { return b.at(e.address)[:e.size] }

func (b *batch) key(e entry) []byte { return firstKey(b.at(e.address)) }

// fetchAhead is how many records early one is fetched into the cache.
const fetchAhead = 24

// prefetch fetches the record that will soon follow entries[i].
func (b *batch) prefetch(entries []entry, i int) {
	if i += fetchAhead; i < len(entries) {
		prefetch(unsafe.Pointer(&b.at(entries[i].address)[0]), min(uintptr(entries[i].size)-1, 128))
	}
}

// sortedRecords reads entries as [Records].
type sortedRecords struct {
	batch           *batch
	entries         []entry
	next            int
	record          []byte
	key, value, end int
}

func (r *sortedRecords) Next() bool {
	if r.next == len(r.entries) {
		return false
	}
	r.batch.prefetch(r.entries, r.next)
	r.record = r.batch.record(r.entries[r.next])
	r.key, r.value, r.end = recordBounds(r.record)
	r.next++
	return true
}

func (r *sortedRecords) Key() []byte   { return r.record[r.key:r.value:r.value] }
func (r *sortedRecords) Value() []byte { return r.record[r.value:r.end:r.end] }
func (r *sortedRecords) Err() error    { return nil }
