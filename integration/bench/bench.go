package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gomr-dev/gomr/integration/minicluster/cluster"
	"github.com/gomr-dev/gomr/integration/minicluster/hadoop"
	"github.com/gomr-dev/gomr/internal/conf"
	"github.com/gomr-dev/gomr/internal/vfs"
)

type bench struct {
	options
	dir        string // in workDir, removed at the end
	fsys       *vfs.Mux
	seed       maphash.Seed
	standalone hadoop.JVM
	cluster    *cluster.Cluster // nil until a case needs it
	prepared   sync.Map         // see once
	versions   sync.Map         // of the peers, by name
}

// newBench makes the work folder and, on all cores, the inputs that are not cached.
func newBench(ctx context.Context, o options, cases []benchCase) (b *bench, err error) {
	b = &bench{options: o, seed: maphash.MakeSeed()}
	if b.fsys, err = vfs.NewMux(conf.New()); err != nil {
		return nil, err
	}
	if o.workDir, err = filepath.Abs(o.workDir); err != nil {
		return nil, err
	}
	if b.dir, err = os.MkdirTemp(o.workDir, "gomr-bench-"); err != nil {
		return nil, fmt.Errorf("--work: %w", err)
	}
	if err := b.prepare(ctx, cases); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *bench) prepare(ctx context.Context, cases []benchCase) (err error) {
	if err := os.Mkdir(b.tempDir(), 0o755); err != nil {
		return err
	}
	if b.standalone, err = hadoop.Standalone(b.tempDir()); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, c := range cases {
		if c.input.fill != nil {
			group.Go(func() error {
				_, err := c.input.localDir(ctx, b)
				return err
			})
		}
	}
	return group.Wait()
}

func (b *bench) close() error {
	err := b.fsys.Close()
	if b.cluster != nil {
		err = errors.Join(err, b.cluster.Down())
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}

func (b *bench) tempDir() string { return filepath.Join(b.dir, "tmp") }

// env returns a contestant's environment, which names no cluster but the benchmark's.
func (b *bench) env(s site) []string {
	env := append(cluster.NeutralEnv(), "TMPDIR="+b.tempDir())
	if s != onDisk {
		env = append(env, b.cluster.Env()...)
	}
	return env
}

func (b *bench) noteVersion(peer, version string) { b.versions.Store(peer, version) }

// once returns what prepare returned the first time that this key was given.
func once[T any](b *bench, key string, prepare func() (T, error)) (T, error) {
	first, _ := b.prepared.LoadOrStore(key, sync.OnceValues(prepare))
	return first.(func() (T, error))()
}

func localPath(qualified string) string {
	path, _ := vfs.LocalPath(qualified)
	return path
}

// runAll prints each case as it ends. A case that fails does not stop the rest.
func (b *bench) runAll(ctx context.Context, cases []benchCase, w io.Writer) error {
	table := newTable(w, b.options)
	var failures []error
	for _, c := range cases {
		samples, err := b.runCase(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		table.add(c, samples, err)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	table.end(&b.versions)
	return errors.Join(failures...)
}

// runCase returns the samples of each tool. They take turns, so that a change
// in the machine's load falls on all. Each one's first output is checked.
func (b *bench) runCase(ctx context.Context, c benchCase) ([][]sample, error) {
	j, err := b.plan(ctx, c)
	if err != nil {
		return nil, err
	}
	var ref referee
	if c.permutes {
		input, err := b.digest(ctx, j.input, "", unordered)
		if err := cmp.Or(err, ref.judge("the input", input)); err != nil {
			return nil, err
		}
	}
	samples, spent := make([][]sample, len(c.tools)), make([]time.Duration, len(c.tools))
	for round := range b.runs {
		for i, t := range c.tools {
			if round > 0 && spent[i] >= b.patience {
				continue
			}
			s, err := b.runOnce(ctx, t, j)
			if err == nil && round == 0 && !t.noOutput {
				var got digest
				if got, err = b.digest(ctx, j.output, cmp.Or(c.outputs, "^part-"), c.order); err == nil {
					err = ref.judge(t.name, got)
				}
			}
			if err := errors.Join(err, b.fsys.RemoveAll(ctx, j.output)); err != nil {
				return nil, fmt.Errorf("%s: %w", t.name, err)
			}
			samples[i], spent[i] = append(samples[i], s), spent[i]+s.wall
		}
	}
	return samples, nil
}

func (b *bench) plan(ctx context.Context, c benchCase) (j job, err error) {
	j = job{site: c.site, reducers: b.reducers, output: vfs.FromLocal(filepath.Join(b.dir, "out"))}
	if c.order == allPartsSorted { // With one part there would be nothing to sample.
		j.reducers = slices.Max([]int{j.reducers, runtime.NumCPU(), 2})
	}
	if c.site != onDisk {
		if err := b.startCluster(ctx); err != nil {
			return j, err
		}
	}
	if c.site == onYARN {
		j.output = b.cluster.URI() + "/bench/out"
	}
	if c.input.customers != nil {
		if j.customers, err = b.inputDir(ctx, *c.input.customers, c.site); err != nil {
			return j, err
		}
	}
	j.input, err = b.inputDir(ctx, c.input, c.site)
	return j, err
}

func (b *bench) runOnce(ctx context.Context, t tool, j job) (sample, error) {
	if err := b.settle(ctx, j); err != nil {
		return sample{}, err
	}
	cmd, err := t.command(ctx, b, j)
	switch {
	case err != nil:
		return sample{}, err
	case j.site != onYARN:
		return measure(cmd)
	}
	if err := b.awaitIdle(ctx); err != nil {
		return sample{}, err
	}
	return measureOnYARN(cmd)
}
