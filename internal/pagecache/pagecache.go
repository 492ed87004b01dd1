// Package pagecache advises the kernel on a file's cached pages. Advice never
// changes what the file holds, so a refusal does not matter.
package pagecache

import "os"

// trailStep is the largest unit in which Linux caches a file on 4 KiB pages. A
// unit is only dropped whole.
const trailStep = 2 << 20

// Trail drops a file's pages behind one who goes through it in order.
type Trail struct {
	File *os.File
	// Start is where the trail begins. Earlier pages are someone else's.
	Start int64

	end int64
}

// Reach says that nothing before offset will be needed again. Pages that are
// not on the disk yet are sent there, and dropped by a later call.
func (t *Trail) Reach(offset int64) {
	if end := offset - offset%trailStep; end > max(t.Start, t.end) {
		drop(t.File, t.Start, end-t.Start)
		t.end = end
	}
}
