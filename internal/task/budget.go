package task

import (
	"cmp"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

const (
	// baseMemory is the program itself, and slotMemory a task's file buffers.
	baseMemory = 20 << 20
	slotMemory = 4 << 20
	// A task with less than minWorkMemory spills too often to be worth a core,
	// and more than maxWorkMemory is of no use to a split of the usual size.
	minWorkMemory = 16 << 20
	maxWorkMemory = 512 << 20
	// mergedFileMemory is what a merge holds for each file: a page, and the
	// start of the record that follows it.
	mergedFileMemory = 96 << 10
	// codecMemory is a generous guess at one decompressor's state.
	codecMemory = 1 << 20
)

// The shares of a slot that go to the sort buffer, alone and behind a fold
// table. The rest is for the merge that may be feeding them.
const (
	bufferShare     = 0.75
	foldBufferShare = 0.25
)

// budget divides a process's memory. Each slot has work bytes for sorting,
// folding and merging, and finished map output may keep what is left.
type budget struct {
	slots       int
	work        int64
	keep        int64
	sortSize    int
	mergeFactor int
}

func divide(s Settings, cores int, children bool) budget {
	usable := s.Memory - s.Memory/16 - baseMemory
	if children {
		usable /= 2
	}
	b := budget{sortSize: s.sortSize}
	least := max(minWorkMemory, int64(s.sortSize)*4/3)
	b.slots = int(max(1, min(int64(cores), usable/(least+slotMemory))))
	share := usable/int64(b.slots) - slotMemory
	b.work = max(min(share*3/4, maxWorkMemory), min(least, share), 1<<20)
	b.keep = max(0, (share-b.work)*int64(b.slots))

	perFile := int64(mergedFileMemory)
	if s.Codec != nil {
		perFile += codecMemory
	}
	b.mergeFactor = cmp.Or(s.mergeFactor, max(2, min(int(b.work/4/perFile), openFileLimit()/4/b.slots)))
	return b
}

// bufferSize is the sort buffer of a task that has share of its slot for it.
func (b budget) bufferSize(share float64) int {
	return cmp.Or(b.sortSize, int(float64(b.work)*share))
}

// tableSize is at most what the sort buffer behind the table leaves.
func (b budget) tableSize() int {
	return min(b.bufferSize(bufferShare-foldBufferShare), int(b.work)-b.bufferSize(foldBufferShare))
}

// cacheableSpills is the most that a job might spill without the disk seeing
// it. By default Linux lets a fifth of its memory wait to be written.
func cacheableSpills() int64 {
	machine, err := memlimit.FromSystem()
	if err != nil {
		return math.MaxInt64
	}
	return int64(machine / 4)
}

func openFileLimit() int {
	limit := unix.Rlimit{Cur: 256}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // It fails only for an unknown resource.
	return int(min(limit.Cur, 1<<20))
}
