package spill

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Merge reads segments as one stream. Where more of them are on disk than the
// merge factor allows, it first merges some in earlier passes.
func (s *Store) Merge(segments []Segment) (*Merger, error) {
	segments, intermediate, err := s.narrow(segments)
	if err != nil {
		return nil, err
	}
	merger := s.newMerger(s.sources(segments))
	merger.intermediate = intermediate
	return merger, nil
}

// narrow returns segments with the same records, of which at most the merge
// factor are files, and the outputs that it made for them. It joins only
// neighbours, which keeps equal keys in order, and no more than it must.
func (s *Store) narrow(segments []Segment) ([]Segment, []*Output, error) {
	factor := s.config.MergeFactor
	if countFiles(segments) <= factor {
		return segments, nil, nil
	}
	made := make([]*Output, len(segments)) // made[i] holds segments[i], if it is ours
	for excess := countFiles(segments) - factor; excess > 0; {
		var nextSegments []Segment
		var nextMade []*Output
		for len(segments) > 0 {
			n := neighbours(segments, min(factor, excess+1))
			segment, output := segments[0], made[0]
			if n > 1 {
				var err error
				if segment, output, err = s.join(segments[:n], made[:n]); err != nil {
					return nil, nil, err
				}
				excess -= countFiles(segments[:n]) - countFiles([]Segment{segment})
			}
			nextSegments, nextMade = append(nextSegments, segment), append(nextMade, output)
			segments, made = segments[n:], made[n:]
		}
		segments, made = nextSegments, nextMade
	}
	return segments, withoutNil(made), nil
}

// The most segments that are cut into key ranges: short ones leave too few
// ranges, and with thousands of any length the tree falls out of the cache.
const (
	maxShortSegments = 256
	maxLongSegments  = 1024
	longSegment      = 16 * pageSize
)

// gather is narrow for a merge on several cores, which has memory for affordable
// segments. Given too many, the workers first join neighbours: a few for a
// slight excess, or else all, so that both passes have about the same fan-in.
func (s *Store) gather(segments []Segment, workers, affordable int) ([]Segment, []*Output, error) {
	size := rawSize(segments)
	limit := min(affordable, max(maxShortSegments, int(size/longSegment)), maxLongSegments)
	width := min(int(math.Sqrt(float64(len(segments)))), s.config.MergeFactor)
	excess := len(segments) - limit
	if excess <= 0 || width < 2 || size <= rangeSize {
		return s.narrow(segments)
	}
	taken := len(segments)
	if excess < limit {
		taken = min(taken, (excess/(width-1)+1)*width)
	}
	groups := slices.Collect(slices.Chunk(segments[:taken], width))
	joined, outputs := make([]Segment, len(groups)), make([]*Output, len(groups))
	var joins errgroup.Group
	joins.SetLimit(max(1, workers))
	for i, group := range groups {
		joins.Go(func() (err error) {
			joined[i], outputs[i], err = s.join(group, nil)
			return err
		})
	}
	if err := joins.Wait(); err != nil {
		return nil, nil, err
	}
	joined, made, err := s.narrow(append(joined, segments[taken:]...))
	return joined, append(made, outputs...), err
}

// neighbours returns the length of the longest run at the start of segments
// that begins and ends with a file and holds at most the given number of them.
// It is at least 1.
func neighbours(segments []Segment, files int) int {
	n := 1
	if !segments[0].onDisk() {
		return n
	}
	for i := 1; i < len(segments) && files > 1; i++ {
		if segments[i].onDisk() {
			n = i + 1
			files--
		}
	}
	return n
}

// join merges segments into one, and discards the outputs that held them.
func (s *Store) join(segments []Segment, holders []*Output) (Segment, *Output, error) {
	s.merges.Add(1)
	merger := s.newMerger(s.sources(segments))
	merger.intermediate = withoutNil(holders)
	output, err := s.write(destination{size: rawSize(segments)}, 1, func(_ int, w *writer) error { return w.addAll(merger) })
	if err := cmp.Or(err, merger.Close()); err != nil {
		return Segment{}, nil, err
	}
	segment, err := output.Segment(0)
	return segment, output, err
}

func rawSize(segments []Segment) (size int64) {
	for _, segment := range segments {
		size += segment.RawSize()
	}
	return size
}

func countFiles(segments []Segment) (files int) {
	for _, segment := range segments {
		if segment.onDisk() {
			files++
		}
	}
	return files
}

func withoutNil(outputs []*Output) []*Output {
	return slices.DeleteFunc(slices.Clone(outputs), func(o *Output) bool { return o == nil })
}
