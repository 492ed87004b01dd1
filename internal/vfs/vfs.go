// Package vfs puts the local disk and HDFS behind one interface.
package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/gomr-dev/gomr/hdfsinput/located"
)

// ErrLocked means that a live process holds the lock.
var ErrLocked = errors.New("locked by a running job")

// FS is a file system. Paths are qualified, as in [located.File]. Errors name
// the path and match [fs.ErrNotExist], [fs.ErrExist] and [fs.ErrPermission].
// An FS is safe for concurrent use; the readers and writers it returns are
// not, and they stop when the context that opened them ends.
type FS interface {
	// Stat describes a file, with its blocks, or a folder.
	Stat(ctx context.Context, path string) (located.File, error)
	// List describes a folder's children, with their blocks, by name.
	List(ctx context.Context, dir string) ([]located.File, error)
	// ListPrefix is List for the children whose names start with prefix. It
	// costs little however many others there are.
	ListPrefix(ctx context.Context, dir, prefix string) ([]located.File, error)
	// Open reads the first file.Size bytes of file.Path. It fails if the file
	// has become shorter or, where file.ID is set, has been replaced.
	Open(ctx context.Context, file located.File) (io.ReadSeekCloser, error)
	// Create makes a file that does not exist yet, in a folder that does.
	// The data is durable once Close returns nil.
	Create(ctx context.Context, path string, options CreateOptions) (io.WriteCloser, error)
	// MkdirAll makes a folder and its missing parents, with perm less the umask.
	MkdirAll(ctx context.Context, path string, perm fs.FileMode) error
	// Chmod sets permissions exactly.
	Chmod(ctx context.Context, path string, perm fs.FileMode) error
	// CopyAccess gives to the group, permissions and ACL of from.
	CopyAccess(ctx context.Context, from, to string) error
	// Rename moves a file or folder atomically and durably. It fails with
	// [fs.ErrExist] if anything is at to, even an empty folder.
	Rename(ctx context.Context, from, to string) error
	// RemoveAll deletes a tree. A missing path is no error.
	RemoveAll(ctx context.Context, path string) error
	// Trash moves a tree to the trash where that is on, and else deletes it.
	// The trash files it under originalPath.
	Trash(ctx context.Context, path, originalPath string) error
	// Lock holds the file at path, which it creates if need be, until Close or
	// the death of this process. It fails with [ErrLocked] while another holds it.
	Lock(ctx context.Context, path string) (io.Closer, error)
	// User is the short name under which files at path are created.
	User(ctx context.Context, path string) (string, error)
}

// CreateOptions are the properties of a new file. Zero values mean the file
// system's defaults.
type CreateOptions struct {
	// Perm is applied exactly; the default is 0666 less the umask.
	Perm        fs.FileMode
	Replication int
	// Temporary says that the file need not outlast a crash of the machine,
	// which saves waiting for the local disk.
	Temporary bool
	// DropCache has a local file leave the page cache as it reaches the disk.
	DropCache bool
}
