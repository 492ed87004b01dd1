package spill

import (
	"encoding/binary"
	"math/bits"
)

// Sharder collects records as a [Buffer] does, but leaves the sorting to
// [Store.SortShards]. It is for what a [Table] gives: where many tasks have the
// same keys, folding them all first leaves each key to be sorted only once.
//
// It holds all records until Finish, and cuts each partition into shards by a
// hash of the key.
type Sharder struct {
	store      *Store
	partitions int
	shards     int
	bins       *[]bin
}

// bin is the records of one shard of one partition.
type bin struct {
	pages [][]byte
	// latest has what does not fill a page yet, and stays in the cache.
	latest []byte
	count  int64
}

// NewSharder returns an empty sharder, which must be closed. All the outputs
// that one reader sorts must have the same number of shards.
func (s *Store) NewSharder(partitions, shards int) *Sharder {
	bins, ok := s.config.Memory.bins.Get().(*[]bin)
	if !ok || len(*bins) != partitions*shards {
		bins = new(make([]bin, partitions*shards))
	}
	return &Sharder{store: s, partitions: partitions, shards: shards, bins: bins}
}

// Collect copies a record into a partition, which must be in range.
func (s *Sharder) Collect(key, value []byte, partition int) error {
	if size := len(key) + len(value); size > maxRecord-recordOverhead {
		return recordTooLarge(size)
	}
	b := &(*s.bins)[partition*s.shards+shardOf(key, s.shards)]
	if size := maxHeader + len(key) + len(value); len(b.latest)+size > pageSize && len(b.latest) > 0 {
		b.pages = append(b.pages, append(s.store.config.Memory.page(len(b.latest)), b.latest...))
		b.latest = b.latest[:0]
	}
	b.latest = appendRecord(b.latest, key, value)
	b.count++
	return nil
}

// shardOf has no seed, so that a job folds in the same groups on every run.
func shardOf(key []byte, shards int) int {
	var sum uint64
	for ; len(key) >= 16; key = key[16:] {
		sum = mix(sum^binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[8:]))
	}
	var low, high uint64
	if canLoad16(key) {
		low, high = load16(key)
	} else {
		low, high = load16Copy(key)
	}
	return int(mix(sum^low, high) >> 32 * uint64(shards) >> 32)
}

func mix(a, b uint64) uint64 {
	const spread = 0x9e3779b97f4a7c15
	return (bits.RotateLeft64(a*spread, 31) ^ b) * spread
}

// Finish returns the output, which is the caller's to release.
func (s *Sharder) Finish() (*Output, error) {
	var to destination
	for _, b := range *s.bins {
		to.size += int64(len(b.latest))
		for _, page := range b.pages {
			to.size += int64(cap(page))
		}
	}
	output, err := s.store.write(to, len(*s.bins), func(i int, w *writer) error {
		b := &(*s.bins)[i]
		for _, page := range b.pages {
			w.addPage(page)
		}
		b.pages = nil
		w.addRecords(b.latest)
		w.records += b.count
		return nil
	})
	if err != nil {
		return nil, err
	}
	output.partitions, output.shards = s.partitions, s.shards
	return s.store.handOver(output)
}

// Stats counts the output as the one spill that it is.
func (s *Sharder) Stats() BufferStats { return BufferStats{Spills: 1} }

// Close passes the sharder's memory on to the next.
func (s *Sharder) Close() error {
	if s.bins == nil {
		return nil
	}
	for i, b := range *s.bins {
		s.store.config.Memory.recycle(b.pages...)
		(*s.bins)[i] = bin{latest: b.latest[:0]}
	}
	s.store.config.Memory.bins.Put(s.bins)
	s.bins = nil
	return nil
}
