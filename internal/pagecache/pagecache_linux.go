package pagecache

import (
	"os"

	"golang.org/x/sys/unix"
)

// StartWriteBack has the disk start on a range. Any real failure shows in the
// file's next sync.
func StartWriteBack(f *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

func drop(f *os.File, offset, length int64) {
	_ = unix.Fadvise(int(f.Fd()), offset, length, unix.FADV_DONTNEED)
}
