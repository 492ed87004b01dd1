package spill

import (
	"errors"
	"math"
	"unsafe"
)

// A merge is a tree of losers with offset-value codes (Conner, 1977). A key is
// read as columns of columnSize bytes. Its code, relative to a key that is not
// greater, names the first column in which they differ and holds that column:
//
//	13 bits: lastColumn+1-column | 48 bits: its bytes | 3 bits: how many
//
// Of two codes relative to one key, the smaller is the smaller key's. So most
// matches compare two integers, however long a prefix the keys share.
const (
	columnSize = 6
	lastColumn = 1<<13 - 3
	columnBits = 51

	codeEqual = 0
	// codeFar stands for every difference past the last column.
	codeFar       = 1
	codeExhausted = math.MaxUint64
)

var errUnsorted = errors.New("map output is damaged or was not sorted: a key is less than the one before it")

// codeAt is the code of a key that first differs from its base at offset.
func codeAt(key []byte, offset int) uint64 {
	column := uint(offset) / columnSize
	if column > lastColumn {
		return codeFar
	}
	rest := key[column*columnSize:]
	return uint64(lastColumn+1-column)<<columnBits | keyWord(rest)>>16<<3 | uint64(min(len(rest), columnSize))
}

// relate compares two keys that share at least known bytes. It returns the
// greater one's code relative to the lesser, and whether b is less than a.
func relate(a, b []byte, known int) (code uint64, descending bool) {
	n := known + commonPrefix(a[known:], b[known:])
	switch {
	case n == len(a) && n == len(b):
		return codeEqual, false
	case n == len(a) || n < len(b) && a[n] < b[n]:
		return codeAt(b, n), false
	}
	return codeAt(a, n), true
}

// contender is a cursor in the tree, with its key's code relative to the key
// that beat it.
type contender struct {
	code   uint64
	cursor int
}

// Merger reads several segments as one. Equal keys come in the order of their
// segments.
type Merger struct {
	store   *Store
	cursors []cursor
	spent   spentPage
	// losers[n] lost the match at node n, whose children are 2n and 2n+1.
	// Cursor i is the leaf len(cursors)+i.
	losers []contender
	winner int
	// current is the winner's cursor, or nil before the first record.
	current  *cursor
	done     bool
	consumed int64
	keys     int64
	// lastKey is the key with which a cursor last ended a block.
	lastKey []byte
	err     error
	// intermediate holds the outputs of earlier passes.
	intermediate []*Output
}

func (s *Store) newMerger(sources []source) *Merger {
	m := &Merger{store: s, cursors: make([]cursor, len(sources)), losers: make([]contender, len(sources)), done: len(sources) == 0}
	m.spent.memory = s.config.Memory
	for i, source := range sources {
		m.cursors[i].source = source
	}
	return m
}

// Next implements [Records].
func (m *Merger) Next() bool {
	if m.done {
		return false
	}
	var winner contender
	if m.current == nil {
		winner = m.playAll(1)
	} else {
		winner = m.replay(contender{m.advance(m.current), m.winner})
	}
	m.winner, m.current = winner.cursor, &m.cursors[winner.cursor]
	m.done = winner.code == codeExhausted || m.err != nil
	if m.done {
		return false
	}
	m.keys += int64(min(winner.code, 1)) // The code is relative to the key before.
	return true
}

// advance moves c on and returns the new key's code relative to the old.
func (m *Merger) advance(c *cursor) uint64 {
	previous := c.records[c.key:c.value]
	if c.atBlockEnd() && !m.nextBlock(c) {
		return codeExhausted
	}
	c.step()
	// The hardware cannot follow as many streams as there are cursors.
	prefetch(unsafe.Pointer(&c.records[c.end-1]), 128)
	code, descending := relate(previous, c.records[c.key:c.value], 0)
	if descending {
		m.fail(errUnsorted)
	}
	return code
}

func (m *Merger) nextBlock(c *cursor) bool {
	m.consumed += int64(len(c.records))
	m.lastKey = c.currentKey()
	more, err := c.nextBlock(&m.spent)
	m.fail(err)
	m.fail(m.store.checkpoint())
	return more
}

// replay takes a new key from its leaf to the root. Every loser on that path
// lost to the key that it replaces, so all the codes have one base.
func (m *Merger) replay(c contender) contender {
	losers := m.losers
	code, cursor := c.code, c.cursor
	for node := (len(losers) + cursor) >> 1; node > 0; node >>= 1 {
		loser := &losers[node]
		other := *loser
		if other.code == code {
			c, *loser = m.breakTie(contender{code, cursor}, other)
			cursor = c.cursor
			continue
		}
		// The outcome cannot be predicted, so swap without a branch.
		var swap int
		if other.code < code {
			swap = -1
		}
		swap &= cursor ^ other.cursor
		*loser = contender{max(code, other.code), other.cursor ^ swap}
		code, cursor = min(code, other.code), cursor^swap
	}
	return contender{code, cursor}
}

// playAll reads the first records below node and returns their winner.
func (m *Merger) playAll(node int) contender {
	if leaf := node - len(m.cursors); leaf >= 0 {
		c := &m.cursors[leaf]
		if !m.nextBlock(c) {
			return contender{codeExhausted, leaf}
		}
		c.step()
		return contender{codeAt(c.currentKey(), 0), leaf}
	}
	winner, loser := m.playAll(2*node), m.playAll(2*node+1)
	if winner.code == loser.code {
		winner, loser = m.breakTie(winner, loser)
	} else if loser.code < winner.code {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

// breakTie settles a match between equal codes by the keys themselves.
func (m *Merger) breakTie(a, b contender) (winner, loser contender) {
	if b.cursor < a.cursor {
		a, b = b, a
	}
	if a.code == codeEqual || a.code == codeExhausted || m.err != nil {
		return a, b
	}
	first, second := &m.cursors[a.cursor], &m.cursors[b.cursor]
	known := (lastColumn + 1 - int(a.code>>columnBits)) * columnSize
	code, descending := relate(first.records[first.key:first.value], second.records[second.key:second.value], known)
	if descending {
		a, b = b, a
	}
	b.code = code
	return a, b
}

func (m *Merger) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// Key implements [Records].
func (m *Merger) Key() []byte { return m.current.currentKey() }

// Value implements [Records].
func (m *Merger) Value() []byte { return m.current.currentValue() }

// Err implements [Records].
func (m *Merger) Err() error { return m.err }

// Consumed is how many bytes of the segments' [Segment.RawSize] have been
// read, to the nearest page.
func (m *Merger) Consumed() int64 { return m.consumed }

// Keys is how many distinct keys have been read.
func (m *Merger) Keys() int64 { return m.keys }

// Close frees the merge's files and pages.
func (m *Merger) Close() error {
	for i := range m.cursors {
		m.cursors[i].close(&m.spent)
	}
	intermediate := m.intermediate
	m.done, m.intermediate = true, nil
	return m.store.discard(intermediate...)
}
