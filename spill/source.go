package spill

import (
	"fmt"
	"io"
	"os"

	"github.com/gomr-dev/gomr/internal/pagecache"
)

// block is one or more whole records.
type block struct {
	records []byte
	// page, if set, holds the records and is the receiver's to recycle.
	page []byte
}

// source gives the blocks of a segment in order.
type source interface {
	// next returns a block with no records at the end, and with an error.
	next() (block, error)
	close()
}

type memorySource [][]byte

func (s *memorySource) next() (block, error) {
	if len(*s) == 0 {
		return block{}, nil
	}
	records := (*s)[0]
	*s = (*s)[1:]
	return block{records: records}, nil
}

func (*memorySource) close() {}

// fileSource reads a segment from disk. It holds its file open only between
// the first block and the last.
type fileSource struct {
	store   *Store
	segment Segment
	file    *os.File
	stream  *streamSource
}

func (s *fileSource) next() (block, error) {
	if s.stream == nil {
		file, err := os.Open(s.segment.path)
		if err != nil {
			return block{}, err
		}
		entry := s.segment.entry
		var from io.ReaderAt = file
		if s.store.config.DropCache && s.segment.finished {
			from = &droppingReader{pagecache.Trail{File: file, Start: entry.Offset}}
		}
		stored := io.NewSectionReader(from, entry.Offset, entry.StoredLength)
		s.file, s.stream = file, newStreamSource(stored, entry.StoredLength, s.segment.codec, s.store.config.Memory)
		s.store.bytesRead.Add(entry.StoredLength)
	}
	b, err := s.stream.next()
	if err != nil {
		err = fmt.Errorf("%s at %d: %w", s.segment.path, s.segment.entry.Offset, err)
	}
	if b.records == nil {
		s.close()
	}
	return b, err
}

func (s *fileSource) close() {
	if s.file != nil {
		s.stream.close()
		_ = s.file.Close() // It was only read.
		s.file = nil
	}
}

// droppingReader takes what it has read out of the page cache.
type droppingReader struct{ trail pagecache.Trail }

func (r *droppingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.trail.File.ReadAt(p, offset)
	r.trail.Reach(offset + int64(n))
	return n, err
}

func (s *Store) source(segment Segment) source {
	switch {
	case segment.sharded != nil:
		return unsortedSource{}
	case segment.onDisk():
		return &fileSource{store: s, segment: segment}
	}
	return new(memorySource(segment.blocks))
}

// sources leaves out the segments in memory that are empty.
func (s *Store) sources(segments []Segment) []source {
	sources := make([]source, 0, len(segments))
	for _, segment := range segments {
		if segment.onDisk() || segment.RawSize() > 0 {
			sources = append(sources, s.source(segment))
		}
	}
	return sources
}
