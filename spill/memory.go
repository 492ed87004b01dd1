package spill

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	pageBits = 16
	// pageSize is small enough to keep one per merged segment in the cache,
	// and large enough to make a system call per page cheap.
	pageSize = 1 << pageBits

	hugePageSize = 2 << 20
	slabSize     = 2 * hugePageSize
)

// Memory holds the pages that the tasks of one process share, and the
// allowance for map output that stays off the disk. It is safe for concurrent
// use.
type Memory struct {
	allowance, allocated atomic.Int64

	mu   sync.Mutex
	free [][]byte

	// Fresh memory costs more in page faults than sorting it does, so the
	// large arrays are passed on from task to task too.
	entries sync.Pool
	slots   sync.Pool
	bins    sync.Pool
}

// NewMemory lets up to keep bytes of map output stay in memory.
func NewMemory(keep int64) *Memory {
	m := &Memory{}
	m.allowance.Store(keep)
	return m
}

// reserve takes n bytes of the allowance if it has them.
func (m *Memory) reserve(n int64) bool {
	for {
		left := m.allowance.Load()
		if left < n {
			return false
		}
		if m.allowance.CompareAndSwap(left, left-n) {
			return true
		}
	}
}

func (m *Memory) unreserve(n int64) { m.allowance.Add(n) }

// page returns an empty slice with room for at least size bytes.
func (m *Memory) page(size int) []byte {
	if size > pageSize {
		return make([]byte, 0, size)
	}
	if page := m.reuse(); page != nil {
		return page
	}
	return m.grow()
}

func (m *Memory) reuse() (page []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.free) - 1; last >= 0 {
		page, m.free = m.free[last], m.free[:last]
	}
	return page
}

// grow makes pages and returns one. It may have to help the garbage collector,
// so it holds no lock meanwhile.
func (m *Memory) grow() []byte {
	size := slabSize
	switch allocated := m.allocated.Load(); {
	case allocated < hugePageSize:
		size = pageSize // A small job should not wait for megabytes to be zeroed.
	case allocated < 16*slabSize:
		size = hugePageSize // Several tasks may grow a small budget at once.
	}
	m.allocated.Add(int64(size))
	pages := slices.Collect(slices.Chunk(makeHuge[byte](size), pageSize))
	m.recycle(pages[1:]...)
	return pages[0][:0]
}

// recycle takes pages back. Those of another size are left to the collector.
func (m *Memory) recycle(pages ...[]byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, page := range pages {
		if cap(page) == pageSize {
			m.free = append(m.free, page[:0])
		}
	}
}

// makeHuge is make, on huge pages where the slice is large: they save page
// faults, and TLB misses under random access.
func makeHuge[T any](n int) []T {
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(s[0]); size >= hugePageSize {
		adviseHugePages(uintptr(unsafe.Pointer(&s[0])), size)
	}
	return s
}
