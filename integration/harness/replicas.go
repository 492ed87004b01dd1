package harness

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomr-dev/gomr/integration/minicluster/cluster"
	"github.com/gomr-dev/gomr/internal/vfs"
)

// Corrupt flips a bit in each of the datanode's replicas that starts as data does.
func Corrupt(t testing.TB, node cluster.Daemon, data []byte) (found bool) {
	t.Helper()
	Check(t, filepath.WalkDir(node.Path("data"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(entry.Name(), "blk_") {
			return err
		}
		replica, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // The datanode deletes old blocks in its own time.
		}
		if err != nil || !bytes.HasPrefix(replica, data[:100]) {
			return err
		}
		replica[len(replica)/2] ^= 1
		found = true
		return os.WriteFile(path, replica, 0o600)
	}))
	return found
}

// Cache asks a minicluster to hold in memory one replica of each block of a file,
// or of a folder's files, until the test's end. Listings show it some seconds later.
func (s *Site) Cache(t testing.TB, path string) {
	t.Helper()
	pool := "pool-" + rand.Text()
	_, name := vfs.Split(path)
	Check(t, s.Mini.Admin(t.Context(), []string{"cacheadmin", "-addPool", pool},
		[]string{"cacheadmin", "-addDirective", "-pool", pool, "-path", name, "-replication", "1"}))
	t.Cleanup(func() { Check(t, s.Mini.Admin(context.Background(), []string{"cacheadmin", "-removePool", pool})) })
}
