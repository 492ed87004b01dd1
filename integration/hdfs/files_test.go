//go:build integration

package hdfs_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"syscall"
	"testing"

	"github.com/gomr-dev/gomr/hdfsinput"
	"github.com/gomr-dev/gomr/hdfsinput/located"
	"github.com/gomr-dev/gomr/integration/harness"
	"github.com/gomr-dev/gomr/internal/vfs"
)

func shared(t *testing.T) (*harness.Site, client, string) {
	t.Helper()
	t.Parallel()
	site := harness.Shared(t)
	return site, connect(t, site, hdfsinput.Options{}), site.Dir(t)
}

func TestHadoopReadsWhatWeWrite(t *testing.T) {
	site, c, dir := shared(t)
	var all []byte
	for i, size := range []int{0, 1, 511, 512, 513, 128 << 10, mib - 1, mib, mib + 1, 5*mib + 77} {
		data := randomBytes(size)
		file := c.write(fmt.Sprintf("%s/f%d", dir, i), data, hdfsinput.CreateOptions{BlockSize: mib})
		if file.Size != int64(size) || len(file.Blocks) != (size+mib-1)/mib {
			t.Errorf("wrote %d bytes, got %d in %d blocks", size, file.Size, len(file.Blocks))
		}
		c.wantContent(file, data)
		c.wantRanges(file, data)
		all = append(all, data...)
	}
	if got := site.Hadoop(t, "fs", "-cat", dir+"/f*").Stdout; got != string(all) {
		t.Errorf("Hadoop read %d bytes that differ from the %d written", len(got), len(all))
	}
}

func TestWeReadWhatHadoopWrites(t *testing.T) {
	site, c, dir := shared(t)
	data := randomBytes(3*mib + 5)
	put := site.HadoopCommand(t, "fs", "-Ddfs.checksum.type=CRC32", "-Ddfs.bytes-per-checksum=4096", "-Ddfs.blocksize=2m", "-put", "-", dir+"/f")
	put.Stdin = bytes.NewReader(data)
	harness.Succeed(t, put)
	c.wantContent(c.stat(dir+"/f"), data)
	c.wantRanges(c.stat(dir+"/f"), data)
}

func TestReadingGoesOnAfterASmallFirstRead(t *testing.T) {
	_, c, dir := shared(t)
	data := randomBytes(9*mib + 3)
	file := c.write(dir+"/f", data, hdfsinput.CreateOptions{BlockSize: 4 * mib})
	for _, start := range []int{0, 1, 513, 4*mib - 1, 4 * mib} {
		for _, size := range []int{100, 512, 5000, 32 << 10} {
			r, err := c.Open(t.Context(), file)
			harness.Check(t, err)
			_, err = r.Seek(int64(start), io.SeekStart)
			harness.Check(t, err)
			var got bytes.Buffer
			_, err = io.CopyBuffer(struct{ io.Writer }{&got}, r, make([]byte, size))
			harness.Check(t, errors.Join(err, r.Close()))
			if !bytes.Equal(got.Bytes(), data[start:]) {
				t.Errorf("reading %d at a time from %d gave %d bytes that differ", size, start, got.Len())
			}
		}
	}
}

func TestListing(t *testing.T) {
	_, c, dir := shared(t)
	names := []string{"A", "_gomr-1", "_gomr-2", "_gomr.", "a b", "a%20+#?", "z", "é", "日本"}
	for i := range 1100 { // more than a page
		names = append(names, fmt.Sprintf("d%04d", i))
	}
	slices.Sort(names)
	for _, name := range names {
		harness.Check(t, c.MkdirAll(t.Context(), dir+"/"+name, fs.ModePerm))
	}
	for prefix, want := range map[string][]string{
		"": names, "_gomr-": {"_gomr-1", "_gomr-2"}, "d0000": {"d0000"}, "z": {"z"}, "é": {"é"}, "日": {"日本"}, "none": nil,
	} {
		files, err := c.ListPrefix(t.Context(), dir, prefix)
		harness.Check(t, err)
		if !slices.EqualFunc(files, want, func(f located.File, name string) bool { return f.IsDir && f.Path == dir+"/"+name }) {
			t.Errorf("prefix %q: got %d entries that differ from the %d wanted", prefix, len(files), len(want))
		}
	}
}

func TestErrorsAreStandard(t *testing.T) {
	_, c, dir := shared(t)
	ctx := t.Context()
	file := c.write(dir+"/f", []byte("x"), hdfsinput.CreateOptions{})
	for _, missing := range []string{dir + "/none", dir + "/none/x", file.Path + "/x"} {
		_, err := c.Stat(ctx, missing)
		wantError(t, err, fs.ErrNotExist, missing)
		_, err = c.List(ctx, missing)
		wantError(t, err, fs.ErrNotExist, missing)
		_, err = c.Open(ctx, located.File{Path: missing})
		wantError(t, err, fs.ErrNotExist, missing)
		_, err = c.Create(ctx, missing+"/y", hdfsinput.CreateOptions{})
		wantError(t, err, fs.ErrNotExist, missing)
		wantError(t, c.Rename(ctx, missing, dir+"/g"), fs.ErrNotExist, missing)
		harness.Check(t, c.RemoveAll(ctx, missing))
	}
	_, err := c.List(ctx, file.Path)
	wantError(t, err, syscall.ENOTDIR)
	_, err = c.Open(ctx, c.stat(dir))
	wantError(t, err, syscall.EISDIR)
	_, err = c.Create(ctx, file.Path, hdfsinput.CreateOptions{})
	wantError(t, err, fs.ErrExist)
}

func TestRenameNeverOverwrites(t *testing.T) {
	_, c, dir := shared(t)
	a, b := c.write(dir+"/a", []byte("a"), hdfsinput.CreateOptions{}), c.write(dir+"/b", []byte("b"), hdfsinput.CreateOptions{})
	harness.Check(t, c.MkdirAll(t.Context(), dir+"/empty", fs.ModePerm))
	harness.Check(t, c.MkdirAll(t.Context(), dir+"/full/x", fs.ModePerm))
	for _, from := range []string{a.Path, dir + "/full"} {
		for _, to := range []string{b.Path, dir + "/empty"} {
			wantError(t, c.Rename(t.Context(), from, to), fs.ErrExist, to)
		}
	}
	c.wantContent(b, []byte("b"))
	harness.Check(t, c.Rename(t.Context(), a.Path, dir+"/c"))
	c.wantContent(c.stat(dir+"/c"), []byte("a"))
}

func TestChangedFileFailsByName(t *testing.T) {
	site, c, dir := shared(t)
	data := randomBytes(2 * mib)
	replaced := c.write(dir+"/replaced", data, hdfsinput.CreateOptions{})
	harness.Check(t, c.RemoveAll(t.Context(), replaced.Path))
	c.write(replaced.Path, data, hdfsinput.CreateOptions{})
	_, err := c.read(replaced)
	wantError(t, err, hdfsinput.ErrChanged, replaced.Path, "replaced")

	truncated := c.write(dir+"/truncated", data, hdfsinput.CreateOptions{BlockSize: mib})
	site.Hadoop(t, "fs", "-truncate", fmt.Sprint(mib), truncated.Path)
	_, err = c.read(truncated)
	wantError(t, err, hdfsinput.ErrChanged, truncated.Path, "truncated")
}

func TestFileBeingWrittenIsReadToItsVisibleLength(t *testing.T) {
	_, c, dir := shared(t)
	data := randomBytes(2 * mib)
	const flushed = mib + 256<<10 // whole packets, which are not held back
	w, err := c.Create(t.Context(), dir+"/log", hdfsinput.CreateOptions{BlockSize: mib})
	harness.Check(t, err)
	_, err = w.Write(data[:flushed])
	harness.Check(t, err)
	var planned located.File
	harness.Eventually(t, "the flushed bytes are visible", func() bool {
		files, err := c.List(t.Context(), dir)
		harness.Check(t, err)
		planned = files[0]
		return planned.Size == flushed
	})
	if len(planned.Blocks) != 2 || planned.Blocks[1].Length != flushed-mib {
		t.Errorf("blocks: %v", planned.Blocks)
	}
	c.wantContent(planned, data[:flushed])
	_, err = w.Write(data[flushed:])
	harness.Check(t, err)
	c.wantContent(planned, data[:flushed])
	harness.Check(t, w.Close())
	c.wantContent(planned, data[:flushed])
}

func TestLockHasOneHolder(t *testing.T) {
	site, c, dir := shared(t)
	other, path := connect(t, site, hdfsinput.Options{}), dir+"/lock"
	for range 2 { // a new file, then an existing one
		lock, err := c.Lock(t.Context(), path)
		harness.Check(t, err)
		for _, rival := range []client{c, other} {
			_, err = rival.Lock(t.Context(), path)
			wantError(t, err, hdfsinput.ErrLocked, path)
		}
		harness.Check(t, lock.Close())
	}
	lock, err := other.Lock(t.Context(), path)
	harness.Check(t, err)
	harness.Check(t, other.RemoveAll(t.Context(), path))
	harness.Check(t, lock.Close())
}

func TestLockLapsesOnlyWithItsHolder(t *testing.T) {
	harness.Full(t)
	site, c, dir := shared(t)
	live, dead := connect(t, site, hdfsinput.Options{}), connect(t, site, hdfsinput.Options{})
	_, err := live.Lock(t.Context(), dir+"/live")
	harness.Check(t, err)
	_, err = dead.Lock(t.Context(), dir+"/dead")
	harness.Check(t, err)
	harness.Check(t, dead.Close())
	harness.Eventually(t, "the dead client's lock is free", func() bool {
		_, err := c.Lock(t.Context(), dir+"/dead")
		return err == nil
	})
	_, err = c.Lock(t.Context(), dir+"/live")
	wantError(t, err, hdfsinput.ErrLocked)
}

func TestPermissions(t *testing.T) {
	site, _, dir := shared(t)
	c := connect(t, site, hdfsinput.Options{Settings: map[string]string{"fs.permissions.umask-mode": "u=rwx,g=rx,o="}})
	harness.Check(t, c.MkdirAll(t.Context(), dir+"/d", fs.ModePerm))
	harness.Check(t, c.MkdirAll(t.Context(), dir+"/sticky", fs.ModePerm))
	harness.Check(t, c.Chmod(t.Context(), dir+"/sticky", fs.ModeSticky|0o777))
	c.write(dir+"/default", nil, hdfsinput.CreateOptions{})
	c.write(dir+"/exact", nil, hdfsinput.CreateOptions{Perm: 0o644})
	user, err := c.User()
	harness.Check(t, err)
	for name, want := range map[string]fs.FileMode{"d": 0o750, "sticky": fs.ModeSticky | 0o777, "default": 0o640, "exact": 0o644} {
		if got := c.stat(dir + "/" + name); got.Perm != want || got.Owner != user {
			t.Errorf("%s is %v of %s, want %v of %s", name, got.Perm, got.Owner, want, user)
		}
	}
}

func TestCopyAccessCopiesTheACL(t *testing.T) {
	site, c, dir := shared(t)
	for _, name := range []string{"/from", "/to"} {
		harness.Check(t, c.MkdirAll(t.Context(), dir+name, 0o750))
	}
	site.Hadoop(t, "fs", "-setfacl", "-m", "user:ann:rwx,mask::r-x,default:group:readers:r-x", dir+"/from")
	harness.Check(t, c.CopyAccess(t.Context(), dir+"/from", dir+"/to"))
	var acls [][]byte
	for entry := range bytes.SplitSeq([]byte(site.Hadoop(t, "fs", "-getfacl", dir+"/*").Stdout), []byte("# file: ")) {
		_, acl, _ := bytes.Cut(entry, []byte("\n"))
		acls = append(acls, acl)
	}
	if len(acls) != 3 || !bytes.Equal(acls[1], acls[2]) || !bytes.Contains(acls[2], []byte("user:ann:rwx")) {
		t.Errorf("ACLs differ: %s", acls)
	}
}

func TestTrashKeepsEveryVersion(t *testing.T) {
	site, _, dir := shared(t)
	_, name := vfs.Split(dir)
	c := connect(t, site, hdfsinput.Options{Settings: map[string]string{"fs.trash.interval": "60", "dfs.user.home.dir.prefix": name + "/homes"}})
	for _, version := range []string{"1", "2"} {
		c.write(dir+"/old", []byte(version), hdfsinput.CreateOptions{})
		harness.Check(t, c.Trash(t.Context(), dir+"/old", dir+"/out"))
	}
	user, err := c.User()
	harness.Check(t, err)
	kept, err := c.ListPrefix(t.Context(), dir+"/homes/"+user+"/.Trash/Current"+name, "out")
	harness.Check(t, err)
	if len(kept) != 2 {
		t.Fatalf("the trash holds %v", kept)
	}
	c.wantContent(kept[0], []byte("1"))
	c.wantContent(kept[1], []byte("2"))
}

func TestContextStopsReadersAndWriters(t *testing.T) {
	_, c, dir := shared(t)
	data := randomBytes(4 * mib)
	ctx, cancel := context.WithCancel(t.Context())
	r, err := c.Open(ctx, c.write(dir+"/in", data, hdfsinput.CreateOptions{}))
	harness.Check(t, err)
	defer r.Close()
	w, err := c.Create(ctx, dir+"/out", hdfsinput.CreateOptions{})
	harness.Check(t, err)
	_, err = io.CopyN(w, r, mib)
	harness.Check(t, err)
	cancel()
	_, err = io.ReadAll(r)
	wantError(t, err, context.Canceled)
	wantError(t, w.Close(), context.Canceled)
}

func TestUnreachableNamenode(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	harness.Check(t, listener.Close())
	address := listener.Addr().String()
	_, err = connect(t, harness.Local(), hdfsinput.Options{}).Stat(t.Context(), "hdfs://"+address+"/x")
	wantError(t, err, nil, "cannot reach the namenode at "+address, "connection refused")
}
