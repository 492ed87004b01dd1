package vfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/gomr-dev/gomr/hdfsinput/located"
	"github.com/gomr-dev/gomr/internal/pagecache"
)

const (
	// writeBackSize is how much is written before the disk is told to start on
	// it, so that the sync at Close has little left to wait for.
	writeBackSize = 8 << 20
	// writeBackLag is how far behind the disk is likely to be.
	writeBackLag = 8 * writeBackSize
)

var (
	errShrunk   = fmt.Errorf("the file has become shorter since it was listed: %w", io.ErrUnexpectedEOF)
	errReplaced = errors.New("the file has been replaced since it was listed")
)

// Open implements [FS].
func (*Local) Open(ctx context.Context, file located.File) (io.ReadSeekCloser, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err := os.OpenFile(osPath(file.Path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if err := checkUnchanged(f, file); err != nil {
		_ = f.Close()
		return nil, &fs.PathError{Op: "open", Path: f.Name(), Err: err}
	}
	return struct {
		*io.SectionReader
		io.Closer
	}{io.NewSectionReader(localReader{ctx, f}, 0, file.Size), f}, nil
}

func checkUnchanged(f *os.File, listed located.File) error {
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return syscall.EISDIR
	case !info.Mode().IsRegular():
		return errNotRegular
	case listed.ID != 0 && listed.ID != sysStat(info).Ino:
		return errReplaced
	case info.Size() < listed.Size:
		return errShrunk
	}
	return nil
}

// localReader is read only within the listed size, so the end of the file is an error.
type localReader struct {
	ctx  context.Context
	file *os.File
}

func (r localReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	n, err := r.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = &fs.PathError{Op: "read", Path: r.file.Name(), Err: errShrunk}
	}
	return n, err
}

// Create implements [FS].
func (*Local) Create(ctx context.Context, path string, options CreateOptions) (io.WriteCloser, error) {
	f, err := os.OpenFile(osPath(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(options.Perm, 0o666))
	if err != nil {
		return nil, err
	}
	if options.Perm != 0 {
		if err := f.Chmod(options.Perm); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	w := &localWriter{ctx: ctx, file: f, durable: !options.Temporary}
	if options.DropCache {
		w.trail = &pagecache.Trail{File: f}
	}
	return w, nil
}

type localWriter struct {
	ctx     context.Context
	file    *os.File
	durable bool
	trail   *pagecache.Trail
	written int64
	started int64 // how much of it is on its way to the disk
	err     error // the first failure, which Close repeats
}

func (w *localWriter) Write(p []byte) (int, error) {
	if w.err == nil && w.ctx.Err() != nil {
		w.err = context.Cause(w.ctx)
	}
	if w.err != nil {
		return 0, w.err
	}
	var n int
	n, w.err = w.file.Write(p)
	w.written += int64(n)
	// Whole steps only: a page that is being written out stalls the next write to it.
	if ready := w.written - w.written%writeBackSize; w.durable && ready > w.started {
		pagecache.StartWriteBack(w.file, w.started, ready-w.started)
		w.started = ready
		if w.trail != nil {
			w.trail.Reach(ready - writeBackLag)
		}
	}
	return n, w.err
}

func (w *localWriter) Close() error {
	err := cmp.Or(w.err, context.Cause(w.ctx))
	if err == nil && w.durable && w.written > 0 { // an empty file is made durable with its folder
		err = w.file.Sync()
	}
	return cmp.Or(err, w.file.Close())
}
