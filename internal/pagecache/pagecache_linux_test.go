package pagecache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func cachedPages(t *testing.T, f *os.File, offset int64, length int) (n int) {
	t.Helper()
	mapped, err := unix.Mmap(int(f.Fd()), offset, length, unix.PROT_READ, unix.MAP_SHARED)
	check(t, err)
	states := make([]byte, length/os.Getpagesize())
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&mapped[0])), uintptr(length), uintptr(unsafe.Pointer(&states[0])))
	if errno != 0 {
		t.Fatal(errno)
	}
	check(t, unix.Munmap(mapped))
	for _, state := range states {
		n += int(state & 1)
	}
	return n
}

func TestTrailDropsWhatItHasPassedAndLosesNothing(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "file"))
	check(t, err)
	defer func() { check(t, f.Close()) }()
	content := bytes.Repeat([]byte("1234567\n"), 5*trailStep/8)
	_, err = f.Write(content)
	var fs unix.Statfs_t
	check(t, errors.Join(err, unix.Fstatfs(int(f.Fd()), &fs)))

	trail := Trail{File: f, Start: trailStep}
	// A length of zero would tell the kernel to drop the rest of the file.
	for _, offset := range []int64{-trailStep, 0, trailStep, 2*trailStep - 1} {
		if trail.Reach(offset); trail.end != 0 {
			t.Fatalf("at %d, dropped up to %d", offset, trail.end)
		}
	}
	trail.Reach(2 * trailStep)
	check(t, f.Sync())
	if trail.Reach(4*trailStep - 1); trail.end != 3*trailStep {
		t.Errorf("dropped up to %d", trail.end)
	}

	// A page that another processor has just used may stay, and tmpfs has only the cache.
	pages := 2 * trailStep / os.Getpagesize()
	if cached := cachedPages(t, f, trailStep, 2*trailStep); cached > pages/2 && fs.Type != unix.TMPFS_MAGIC {
		t.Errorf("%d of %d pages are still cached", cached, pages)
	}
	if got, err := os.ReadFile(f.Name()); err != nil || !bytes.Equal(got, content) {
		t.Errorf("the file has changed: %v", err)
	}
}
