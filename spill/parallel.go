package spill

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gomr-dev/gomr/internal/panics"
)

const (
	// rangeSize is what a key range aims to hold: enough to make cutting it
	// cheap, and little enough for its output to be still in the cache when it
	// is written. With many segments it is a page of each.
	rangeSize = 2 << 20
	// The memory of a merge, in ranges' sizes: what the cutter has read, and what
	// each range holds, with its output, until it is written.
	cutterCost = 3
	rangeCost  = 2.5
	// waitingRanges lets the workers go on while the output is being written.
	waitingRanges = 4
	// A merge of 3 ranges at once keeps two cores busy.
	segmentCost = (cutterCost + 3*rangeCost) * pageSize
)

// Ranges says how [Store.MergeRanges] shares out a merge.
type Ranges struct {
	// Workers is how many ranges may be merged at once.
	Workers int
	// Memory bounds what the workers hold, in bytes. Fewer run if it is short.
	Memory int64
	// WholeKeys keeps the records of a key in one range, which must then fit
	// in memory.
	WholeKeys bool
	// Encode turns one range into bytes. Several calls run at once. The writer
	// is a [Lender].
	Encode func(records *Merger, to io.Writer) error
	// Done, if set, is told of each range, in order: its share of
	// [Segment.RawSize], and how many keys begin in it.
	Done func(size, keys int64)
}

// MergeRanges merges segments on several cores, by cutting them into key
// ranges, and writes to w what each range encodes to, in key order.
func (s *Store) MergeRanges(segments []Segment, w io.Writer, options Ranges) (err error) {
	segments, intermediate, err := s.gather(segments, options.Workers, int(options.Memory/segmentCost))
	if err != nil {
		return err
	}
	sources := s.sources(segments)
	defer func() {
		for _, source := range sources {
			source.close()
		}
		err = cmp.Or(err, s.discard(intermediate...))
	}()

	pagesEach := max(1, rangeSize/pageSize/max(1, len(sources)))
	size := max(rangeSize, min(len(sources)*pageSize, int(rawSize(segments))))
	inFlight := max(1, min(options.Workers+waitingRanges, int((float64(options.Memory)/float64(size)-cutterCost)/rangeCost)))

	group, ctx := errgroup.WithContext(s.ctx)
	m := &rangeMerge{store: s, options: options, outputs: newWriterStack(inFlight, turnWriter{ctx: ctx, to: w, limit: size * 3 / 2}), turn: firstTurn()}
	m.cutter = rangeCutter{depth: pagesEach + 1, wholeKeys: options.WholeKeys, readers: min(options.Workers, countFiles(segments))}
	for _, source := range sources {
		m.cutter.windows = append(m.cutter.windows, window{source: source})
	}
	for range max(1, min(options.Workers, inFlight)) {
		group.Go(func() error { return panics.Catch(func() error { return m.work(ctx) }) })
	}
	return group.Wait()
}

type rangeMerge struct {
	store   *Store
	options Ranges
	// outputs has one for each range that may yet be cut before one is written.
	outputs *writerStack
	// lastKey ended the last range that was written.
	lastKey []byte

	mu     sync.Mutex
	cutter rangeCutter
	cutErr error
	// turn is the next range's.
	turn *turn
}

func (m *rangeMerge) work(ctx context.Context) error {
	for {
		output, err := m.outputs.take(ctx)
		if err != nil {
			return err
		}
		r, turn, err := m.claim()
		if len(r.sources) == 0 {
			m.outputs.put(output)
			return err
		}
		output.turn = turn
		merger := m.store.newMerger(r.sources)
		if err := cmp.Or(m.options.Encode(merger, output), merger.Err()); err != nil {
			return err
		}
		if err := turn.finish(func() error { return m.retire(r, merger, output) }); err != nil {
			return err
		}
	}
}

// claim cuts the next range.
func (m *rangeMerge) claim() (r keyRange, t *turn, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cutErr == nil {
		r, m.cutErr = m.cutter.next()
	}
	t, m.turn = m.turn, m.turn.extend()
	return r, t, m.cutErr
}

// retire runs in the range's turn.
func (m *rangeMerge) retire(r keyRange, merger *Merger, output *turnWriter) error {
	if err := output.flush(); err != nil {
		return err
	}
	keys := merger.Keys()
	if m.lastKey != nil && bytes.Equal(m.lastKey, r.firstKey) {
		keys--
	}
	m.lastKey = append([]byte{}, merger.lastKey...)
	m.store.config.Memory.recycle(r.pages...)
	if m.options.Done != nil {
		m.options.Done(r.size, keys)
	}
	m.outputs.put(output)
	return nil
}
