package staging

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gomr-dev/gomr/internal/conf"
	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/internal/task"
	"github.com/gomr-dev/gomr/internal/vfs"
	"github.com/gomr-dev/gomr/splitter"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func splitsOf(n int) (splits []splitter.Split) {
	for i := range n {
		piece := splitter.Piece{Path: fmt.Sprint("hdfs://nn/in/", i), Length: 10, FileSize: 10, FileID: uint64(i)}
		splits = append(splits, splitter.Split{Pieces: []splitter.Piece{piece}, Rank: i, Hosts: []string{"a"}, CachedHosts: []string{"a"}})
	}
	return splits
}

func TestSplitsOfSeveralStagesComeBack(t *testing.T) {
	ctx, root := t.Context(), t.TempDir()
	d, err := Create(ctx, &vfs.Local{}, vfs.FromLocal(root), "job_1_0001", Settings{})
	check(t, err)
	plan := &task.Plan{Stages: []task.Stage{{Source: &task.Source{}}, {}, {Source: &task.Source{}}}}
	// The second source is too large for the reader's cache.
	splits := [][]splitter.Split{splitsOf(3), nil, splitsOf(20_000)}
	check(t, d.Write(ctx, conf.New(), plan, splits))
	all, err := d.ReadSplits(ctx, plan)
	check(t, err)
	if len(all[0]) != 3 || all[1] != nil || len(all[2]) != 20_000 {
		t.Errorf("got %d and %d splits", len(all[0]), len(all[2]))
	}
	for _, id := range []job.Task{{Stage: 0, Index: 2}, {Stage: 2, Index: 19_999}} {
		split, err := d.SplitReader(plan)(ctx, id)
		check(t, err)
		if diff := cmp.Diff(splits[id.Stage][id.Index], split, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%v: %s", id, diff)
		}
	}
	check(t, d.Remove(ctx))
	if left, _ := filepath.Glob(filepath.Join(root, "*", ".staging", "*")); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
}

type otherUser struct{ vfs.Local }

func (*otherUser) User(context.Context, string) (string, error) { return "someone-else", nil }

func TestWrongModeIsRepairedAndWrongOwnerRefused(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o777))
	check(t, MakePrivate(t.Context(), &vfs.Local{}, vfs.FromLocal(dir)))
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
	if err := MakePrivate(t.Context(), &otherUser{}, vfs.FromLocal(dir)); err == nil || !strings.Contains(err.Error(), "must belong to someone-else") {
		t.Errorf("got %v", err)
	}
}

// YARN's client reads the settings on other goroutines while they are staged.
func TestOnlyDescribeChangesTheSettings(t *testing.T) {
	d, err := Create(t.Context(), &vfs.Local{}, vfs.FromLocal(t.TempDir()), "job_1_0001", Settings{})
	check(t, err)
	c, plan, splits := conf.New(), &task.Plan{Stages: []task.Stage{{Source: &task.Source{}}}}, [][]splitter.Split{splitsOf(3)}
	check(t, d.Write(t.Context(), c, plan, splits))
	if keys := c.Keys(); len(keys) > 0 {
		t.Errorf("Write set %q", keys)
	}
	d.Describe(c, plan, splits)
	want := map[string]string{"mapreduce.job.maps": "3", "mapreduce.job.dir": d.Path}
	if diff := cmp.Diff(want, maps.Collect(c.All())); diff != "" {
		t.Error(diff)
	}
}
