package spill

import (
	"cmp"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gomr-dev/gomr/internal/panics"
)

// SortShards returns segments that can be merged. It replaces those that came
// from a [Sharder] by one for each shard, which lasts until the store is closed.
// sort must turn a shard's records, which come in the order of their segments,
// into an output of one partition. Up to workers calls of it run at once.
func (s *Store) SortShards(segments []Segment, workers int, sort func(*Reader) (*Output, error)) ([]Segment, error) {
	var sorted, sharded []Segment
	for _, segment := range segments {
		if segment.sharded == nil {
			sorted = append(sorted, segment)
		} else {
			sharded = append(sharded, segment)
		}
	}
	if len(sharded) == 0 {
		return sorted, nil
	}
	made := make([]Segment, sharded[0].sharded.shards)
	if slices.ContainsFunc(sharded, func(s Segment) bool { return s.sharded.shards != len(made) }) {
		return nil, errors.New("map outputs differ in their numbers of shards")
	}
	var sorts errgroup.Group
	sorts.SetLimit(max(1, workers))
	for shard := range made {
		sorts.Go(func() error {
			return panics.Catch(func() (err error) {
				made[shard], err = s.sortShard(&shardSource{store: s, rest: sharded, shard: shard, open: &memorySource{}}, sort)
				return err
			})
		})
	}
	err := sorts.Wait()
	return append(made, sorted...), err
}

func (s *Store) sortShard(from source, sort func(*Reader) (*Output, error)) (Segment, error) {
	reader := &Reader{spent: spentPage{memory: s.config.Memory}, cursor: cursor{source: from}}
	defer func() { _ = reader.Close() }() // Its error is taken below.
	if filled, err := reader.cursor.nextBlock(&reader.spent); !filled {
		return Segment{}, err
	}
	output, err := sort(reader)
	if output != nil {
		s.own(output)
	}
	if err := cmp.Or(reader.Err(), err); err != nil {
		return Segment{}, err
	}
	return output.Segment(0)
}

// shardSource reads the same shard of one segment after the other.
type shardSource struct {
	store *Store
	rest  []Segment
	shard int
	open  source
}

func (s *shardSource) next() (block, error) {
	if err := s.store.checkpoint(); err != nil {
		return block{}, err
	}
	for {
		if b, err := s.open.next(); b.records != nil || err != nil || len(s.rest) == 0 {
			return b, err
		}
		part, err := s.rest[0].sharded.segment(s.rest[0].firstShard + s.shard)
		if err != nil {
			return block{}, err
		}
		// One that seems empty is read too, as only its checksum vouches for its index entry.
		s.rest, s.open = s.rest[1:], s.store.source(part)
	}
}

func (s *shardSource) close() { s.open.close() }

// unsortedSource keeps a merge from taking a sharder's segment for empty.
type unsortedSource struct{}

func (unsortedSource) next() (block, error) {
	return block{}, errors.New("map output in shards was merged before it was sorted")
}

func (unsortedSource) close() {}
