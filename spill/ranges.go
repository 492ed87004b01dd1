package spill

import (
	"bytes"
	"cmp"
	"sort"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gomr-dev/gomr/internal/panics"
)

// rangeCutter cuts sorted sources into consecutive key ranges, each of which
// can be merged on its own. It looks at a few records per page, not at each.
type rangeCutter struct {
	windows []window
	// depth is how many blocks of one source a range takes at most.
	depth int
	// wholeKeys keeps all the records of a key in one range.
	wholeKeys bool
	// readers is how many sources may be read at once.
	readers int
}

// window is the blocks of a source that have been read but are in no range yet.
type window struct {
	source source
	blocks []block
	ended  bool
	// taken is its part of the range that is being cut.
	taken memorySource
}

// keyRange is part of each source.
type keyRange struct {
	sources []source
	// pages may be recycled once this range and all before it are done.
	pages    [][]byte
	size     int64
	firstKey []byte
}

// next returns a range with no sources at the end. Where the sources hardly
// overlap, as with sorted input, it takes several cuts to fill a range.
func (c *rangeCutter) next() (r keyRange, err error) {
	for depth, last := c.depth, false; !last && r.size < rangeSize/4; {
		if err := c.fill(depth + 1); err != nil {
			return keyRange{}, err
		}
		bound, owner := c.bound(depth)
		before := r.size
		for i := range c.windows {
			c.windows[i].cut(&r, c.reach(i, depth, bound, owner))
		}
		// A cut is empty only where one key fills a window.
		if last = owner < 0; r.size == before {
			depth *= 2
		}
	}
	for i := range c.windows {
		c.windows[i].addTo(&r)
	}
	return r, nil
}

// fill shares out the reading, which checks each record and may decompress it.
func (c *rangeCutter) fill(blocks int) error {
	var next atomic.Int64
	read := func() (err error) {
		for i := next.Add(1) - 1; i < int64(len(c.windows)) && err == nil; i = next.Add(1) - 1 {
			err = c.windows[i].fill(blocks)
		}
		return err
	}
	var helpers errgroup.Group
	for range c.readers - 1 {
		helpers.Go(func() error { return panics.Catch(read) })
	}
	return cmp.Or(panics.Catch(read), helpers.Wait())
}

// bound finds the least key that begins a window's block at depth, and the
// first window that has it. Every smaller key has been read. The owner is -1
// if all that is left has been.
func (c *rangeCutter) bound(depth int) (bound []byte, owner int) {
	owner = -1
	for i, w := range c.windows {
		if len(w.blocks) > depth {
			if key := firstKey(w.blocks[depth].records); owner < 0 || bytes.Compare(key, bound) < 0 {
				bound, owner = key, i
			}
		}
	}
	return bound, owner
}

// position is a record's place in a window.
type position struct{ block, offset int }

// reach is where the range ends in window i. Keys equal to the bound belong
// to it as far as they precede the owner's in the merge.
func (c *rangeCutter) reach(i, depth int, bound []byte, owner int) position {
	blocks := c.windows[i].blocks
	switch {
	case owner < 0:
		return position{block: len(blocks)}
	case i == owner && !c.wholeKeys:
		return position{block: depth}
	}
	limit := 0
	if i < owner && !c.wholeKeys {
		limit = 1
	}
	beyond := func(records []byte) bool { return bytes.Compare(firstKey(records), bound) >= limit }
	n := sort.Search(len(blocks), func(b int) bool { return beyond(blocks[b].records) })
	if n == 0 {
		return position{}
	}
	records := blocks[n-1].records
	for offset := 0; offset < len(records); {
		if beyond(records[offset:]) {
			return position{n - 1, offset}
		}
		_, _, size := recordBounds(records[offset:])
		offset += size
	}
	return position{block: n}
}

func (w *window) fill(blocks int) error {
	for !w.ended && len(w.blocks) < blocks {
		b, err := w.source.next()
		if err != nil {
			return err
		}
		if w.ended = b.records == nil; !w.ended {
			w.blocks = append(w.blocks, b)
		}
	}
	return nil
}

// cut takes the records before end for r.
func (w *window) cut(r *keyRange, end position) {
	take := func(records []byte) {
		w.taken, r.size = append(w.taken, records), r.size+int64(len(records))
	}
	for _, b := range w.blocks[:end.block] {
		take(b.records)
		if b.page != nil {
			r.pages = append(r.pages, b.page)
		}
	}
	w.blocks = w.blocks[end.block:]
	if end.offset > 0 {
		shared := &w.blocks[0]
		take(shared.records[:end.offset])
		shared.records = shared.records[end.offset:]
	}
}

func (w *window) addTo(r *keyRange) {
	if len(w.taken) == 0 {
		return
	}
	if key := firstKey(w.taken[0]); r.firstKey == nil || bytes.Compare(key, r.firstKey) < 0 {
		r.firstKey = key
	}
	r.sources, w.taken = append(r.sources, new(w.taken)), nil
}
