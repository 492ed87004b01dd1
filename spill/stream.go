package spill

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// streamSource cuts one stored segment into blocks and checks it.
type streamSource struct {
	memory       *Memory
	codec        Codec
	stored       checksumReader
	decompressor io.ReadCloser
	// pending is the page that is being filled. Between blocks there is none,
	// since a merge has many sources, and carried is the start of the next record.
	pending, carried []byte
	drained          bool
	ended            bool
}

// checksumReader sums a segment's bytes, and stops before its checksum.
type checksumReader struct {
	from     io.Reader
	left     int64
	checksum uint32
	// err is a failure to read, as opposed to a fault in what was read.
	err error
}

func (r *checksumReader) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, io.EOF
	}
	n, err := r.from.Read(p[:min(int64(len(p)), r.left)])
	r.left -= int64(n)
	r.checksum = crc32.Update(r.checksum, crc32.IEEETable, p[:n])
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

func (r *checksumReader) verify() error {
	var want [checksumSize]byte
	if _, err := io.ReadFull(r.from, want[:]); err != nil {
		return fmt.Errorf("%w: its checksum cannot be read: %w", ErrDamaged, err)
	}
	if r.left != 0 || binary.BigEndian.Uint32(want[:]) != r.checksum {
		return fmt.Errorf("%w: a segment fails its checksum", ErrDamaged)
	}
	return nil
}

func newStreamSource(r io.Reader, storedLength int64, codec Codec, memory *Memory) *streamSource {
	return &streamSource{memory: memory, codec: codec, stored: checksumReader{from: r, left: storedLength - checksumSize}}
}

func (s *streamSource) next() (block, error) {
	for !s.ended {
		if err := s.fill(); err != nil {
			return block{}, s.explain(err)
		}
		page := s.pending
		whole, nextSize := wholeRecords(page)
		switch {
		case s.drained && string(page[whole:]) == endMarker:
			s.ended = true
			if err := s.finish(); err != nil || whole == 0 {
				return block{}, err
			}
			s.pending = nil
			return block{page[:whole], page}, nil
		case s.drained || nextSize < 0:
			return block{}, s.explain(errors.New("a segment is cut short or has an impossible record length"))
		case whole > 0:
			s.pending, s.carried = nil, bytes.Clone(page[whole:])
			return block{page[:whole], page}, nil
		}
		// Grow by steps, so that a false length cannot exhaust memory.
		s.pending = append(s.memory.page(min(nextSize+maxHeader, 4*len(page))), page...)
		s.memory.recycle(page)
	}
	return block{}, nil
}

// fill reads until the pending page is full or the segment is drained.
func (s *streamSource) fill() (err error) {
	if s.pending == nil {
		s.pending, s.carried = append(s.memory.page(len(s.carried)), s.carried...), nil
	}
	var raw io.Reader = &s.stored
	if s.codec != nil {
		if s.decompressor == nil {
			if s.decompressor, err = s.codec.NewReader(raw); err != nil {
				return err
			}
		}
		raw = s.decompressor
	}
	for len(s.pending) < cap(s.pending) && err == nil {
		var n int
		n, err = raw.Read(s.pending[len(s.pending):cap(s.pending)])
		s.pending = s.pending[:len(s.pending)+n]
	}
	if s.drained = errors.Is(err, io.EOF); s.drained {
		return nil
	}
	return err
}

// finish checks the checksum, past any padding that the codec left unread.
func (s *streamSource) finish() error {
	if _, err := io.Copy(io.Discard, &s.stored); err != nil {
		return err
	}
	return s.stored.verify()
}

func (s *streamSource) explain(err error) error {
	if s.stored.err != nil {
		return s.stored.err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

func (s *streamSource) close() {
	if s.decompressor != nil {
		_ = s.decompressor.Close() // Its errors came out of Read.
	}
	s.memory.recycle(s.pending)
	s.pending, s.decompressor, s.ended = nil, nil, true
}

// wholeRecords measures the whole records at the start of b, which may hold
// anything. nextSize is the size of the record after them: 0 if it is unknown
// and negative if it is impossible.
func wholeRecords(b []byte) (whole, nextSize int) {
	for len(b)-whole >= 2 {
		rest := b[whole:]
		size := 2 + int(rest[0]) + int(rest[1])
		if rest[0]|rest[1] >= 0x80 {
			key, value, header := parseHeader(rest)
			if header == 0 || string(rest) == endMarker {
				break
			}
			if key < 0 || value < 0 || key > maxRecord || value > maxRecord-key {
				return whole, -1
			}
			size = header + int(key+value)
		}
		if size > len(rest) {
			return whole, size
		}
		whole += size
	}
	return whole, 0
}
