package spill

import "github.com/gomr-dev/gomr/internal/panics"

const (
	// pagesAhead evens out the pace of a merge and its reader.
	pagesAhead = 8
	// aheadFrom is the size of merge that pays for a goroutine.
	aheadFrom = pagesAhead * pageSize
)

// MergeAhead is [Store.Merge] on a goroutine of its own, for a reader that has
// a core to spare.
func (s *Store) MergeAhead(segments []Segment) (*Merger, error) {
	merger, err := s.Merge(segments)
	if err != nil || len(merger.cursors) < 2 || rawSize(segments) < aheadFrom {
		return merger, err
	}
	ahead := &aheadSource{merger: merger, blocks: make(chan block, pagesAhead), unwanted: make(chan struct{})}
	reader := s.newMerger([]source{ahead})
	reader.intermediate, merger.intermediate = merger.intermediate, nil
	go func() {
		defer close(ahead.blocks)
		ahead.err = panics.Catch(ahead.run)
	}()
	return reader, nil
}

// aheadSource is the records of a merge that runs beside its reader.
type aheadSource struct {
	merger   *Merger
	blocks   chan block
	unwanted chan struct{}
	closed   bool
	// err is valid once blocks is closed.
	err error
}

func (s *aheadSource) run() error {
	m := s.merger
	for more := m.Next(); more; {
		page := m.store.config.Memory.page(maxHeader + len(m.Key()) + len(m.Value()))
		for ; more && maxHeader+len(m.Key())+len(m.Value()) <= cap(page)-len(page); more = m.Next() {
			page = appendRecord(page, m.Key(), m.Value())
		}
		select {
		case s.blocks <- block{records: page, page: page}:
		case <-s.unwanted:
			return nil
		}
	}
	return m.Err()
}

func (s *aheadSource) next() (block, error) {
	if b, ok := <-s.blocks; ok {
		return b, nil
	}
	return block{}, s.err
}

func (s *aheadSource) close() {
	if s.closed {
		return
	}
	s.closed = true
	close(s.unwanted)
	for b := range s.blocks {
		s.merger.store.config.Memory.recycle(b.page)
	}
	_ = s.merger.Close() // It has no files of its own to remove.
}
