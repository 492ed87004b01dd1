package spill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// Config says where and how a [Store] keeps records. Its zero value works.
type Config struct {
	// Memory is shared between stores. Without it, everything goes to disk.
	Memory *Memory
	// Dirs share the scratch files. The default is [os.TempDir].
	Dirs []string
	// Codec compresses what goes to disk. It may be nil.
	Codec Codec
	// MergeFactor is the most files merged at once (default 10). Segments in
	// memory do not count.
	MergeFactor int
	// DropCache has finished map output leave the page cache as it is read. It
	// suits more output than the cache can hold, and sends all of it to the disk.
	DropCache bool
	// Alive, if set, is called often during long merges, from any goroutine.
	Alive func()
}

// Stats counts a store's work.
type Stats struct {
	// RecordsWritten counts a record again for each merge that rewrites it.
	RecordsWritten   int64
	FileBytesRead    int64
	FileBytesWritten int64
	// Merges counts those that were made before the last, to keep its fan-in down.
	Merges int64
}

// Store holds the intermediate data of one task. It is safe for concurrent use.
type Store struct {
	ctx    context.Context
	config Config

	recordsWritten, bytesRead, bytesWritten, merges atomic.Int64

	mu        sync.Mutex
	temporary map[*Output]struct{}
}

// NewStore returns a store whose work stops when ctx ends.
func NewStore(ctx context.Context, config Config) *Store {
	if config.Memory == nil {
		config.Memory = NewMemory(0)
	}
	if len(config.Dirs) == 0 {
		config.Dirs = []string{os.TempDir()}
	}
	config.MergeFactor = max(2, cmp.Or(config.MergeFactor, 10))
	return &Store{ctx: ctx, config: config, temporary: map[*Output]struct{}{}}
}

// Stats returns the counts so far.
func (s *Store) Stats() Stats {
	return Stats{s.recordsWritten.Load(), s.bytesRead.Load(), s.bytesWritten.Load(), s.merges.Load()}
}

// Close frees all that the store holds, but for the outputs that buffers have
// finished. Nothing may still be reading from it.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for output := range s.temporary {
		err = errors.Join(err, output.Release())
	}
	clear(s.temporary)
	return err
}

// Receive copies one stored segment from r and checks it. The copy lasts
// until the store is closed.
func (s *Store) Receive(r io.Reader, entry IndexEntry) (Segment, error) {
	if entry.RawLength < int64(len(endMarker)) || entry.StoredLength < checksumSize {
		return Segment{}, fmt.Errorf("%w: no segment has %d raw and %d stored bytes", ErrDamaged, entry.RawLength, entry.StoredLength)
	}
	from := newStreamSource(r, entry.StoredLength, s.config.Codec, s.config.Memory)
	defer from.close()
	output, err := s.write(destination{size: entry.RawLength}, 1, func(_ int, w *writer) error {
		for w.err == nil {
			block, err := from.next()
			if block.records == nil {
				return err
			}
			w.addRecords(block.records)
			s.config.Memory.recycle(block.page)
		}
		return nil
	})
	if err != nil {
		return Segment{}, err
	}
	return output.Segment(0)
}

// checkpoint is called once per page of work.
func (s *Store) checkpoint() error {
	if s.config.Alive != nil {
		s.config.Alive()
	}
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return nil
}

func (s *Store) own(output *Output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.temporary[output] = struct{}{}
}

func (s *Store) disown(output *Output) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.temporary, output)
}

// handOver gives a finished output to the caller. Its index goes to disk where
// memory is short, since a job holds one per map task.
func (s *Store) handOver(output *Output) (*Output, error) {
	if size := int64(len(output.index) * indexEntrySize); size == 0 || output.memory.reserve(size) {
		output.reserved += size
	} else if err := output.evictIndex(privateFile); err != nil {
		return nil, err
	}
	s.disown(output)
	output.finished = true
	return output, nil
}

func (s *Store) discard(outputs ...*Output) error {
	var err error
	for _, output := range outputs {
		s.disown(output)
		err = errors.Join(err, output.Release())
	}
	return err
}
