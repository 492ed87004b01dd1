package spill

import "io"

// cursor walks the records of a source.
type cursor struct {
	source source
	// The record is records[key:value] and records[value:end]. Offsets spare
	// the hot path the write barriers that slices would need.
	records         []byte
	key, value, end int
	// page holds records.
	page []byte
}

func (c *cursor) currentKey() []byte   { return c.records[c.key:c.value:c.value] }
func (c *cursor) currentValue() []byte { return c.records[c.value:c.end:c.end] }

func (c *cursor) atBlockEnd() bool { return c.end == len(c.records) }

// step moves to the next record of the block.
func (c *cursor) step() {
	key, value, end := recordBounds(c.records[c.end:])
	c.key, c.value, c.end = c.end+key, c.end+value, c.end+end
}

// nextBlock reports whether the source has another block.
func (c *cursor) nextBlock(spent *spentPage) (bool, error) {
	spent.replace(c.page)
	b, err := c.source.next()
	*c = cursor{source: c.source, records: b.records, page: b.page}
	return b.records != nil, err
}

func (c *cursor) close(spent *spentPage) {
	c.source.close()
	spent.replace(c.page)
	spent.replace(nil)
	*c = cursor{source: c.source}
}

// spentPage keeps the page that a cursor last left, since a merge compares each
// key with the one before.
type spentPage struct {
	memory *Memory
	page   []byte
}

func (s *spentPage) replace(page []byte) {
	if s.page != nil {
		s.memory.recycle(s.page)
	}
	s.page = page
}

// Reader reads one stored segment in the order of the file, whatever its keys
// are, so it reads Hadoop's too. The checksum is checked at the end.
type Reader struct {
	cursor cursor
	spent  spentPage
	err    error
}

// NewReader reads the storedLength bytes of a segment. The codec may be nil.
func NewReader(segment io.Reader, storedLength int64, codec Codec) *Reader {
	memory := NewMemory(0)
	return &Reader{spent: spentPage{memory: memory}, cursor: cursor{source: newStreamSource(segment, storedLength, codec, memory)}}
}

// Next implements [Records].
func (r *Reader) Next() bool {
	more := r.err == nil
	if more && r.cursor.atBlockEnd() {
		more, r.err = r.cursor.nextBlock(&r.spent)
	}
	if more {
		r.cursor.step()
	}
	return more
}

// Key implements [Records].
func (r *Reader) Key() []byte { return r.cursor.currentKey() }

// Value implements [Records].
func (r *Reader) Value() []byte { return r.cursor.currentValue() }

// Err implements [Records].
func (r *Reader) Err() error { return r.err }

// Close releases the codec's state, and returns the same as Err.
func (r *Reader) Close() error {
	r.cursor.close(&r.spent)
	return r.err
}
