package staging

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gomr-dev/gomr/hdfsinput/located"
	"github.com/gomr-dev/gomr/internal/conf"
	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/internal/login"
	"github.com/gomr-dev/gomr/internal/task"
	"github.com/gomr-dev/gomr/internal/vfs"
	"github.com/gomr-dev/gomr/splitter"
)

// ConfFile holds the job's settings.
const ConfFile = "job.xml"

func firstSource(plan *task.Plan) int {
	return slices.IndexFunc(plan.Stages, func(s task.Stage) bool { return s.Source != nil })
}

// folder is where a stage's splits are: Hadoop's place for the first stage
// that reads files, and stage-N for any other.
func (d *Dir) folder(plan *task.Plan, stage int) string {
	if stage == firstSource(plan) {
		return d.Path
	}
	return vfs.Join(d.Path, fmt.Sprint("stage-", stage))
}

// Describe sets mapreduce.job.maps and mapreduce.job.dir. It comes before [Dir.Write].
func (d *Dir) Describe(c *conf.Conf, plan *task.Plan, splits [][]splitter.Split) {
	if first := firstSource(plan); first >= 0 {
		c.Set("mapreduce.job.maps", strconv.Itoa(len(splits[first])))
	}
	c.Set("mapreduce.job.dir", d.Path)
}

// Write stages c and the splits of each stage that reads files. Others may read c meanwhile.
func (d *Dir) Write(ctx context.Context, c *conf.Conf, plan *task.Plan, splits [][]splitter.Split) error {
	group, ctx := errgroup.WithContext(ctx)
	write := func(folder, name string, data []byte, replication int) {
		group.Go(func() error {
			if folder != d.Path {
				if err := d.fsys.MkdirAll(ctx, folder, folderPerm); err != nil {
					return err
				}
			}
			options := vfs.CreateOptions{Perm: filePerm, Replication: replication, Temporary: true}
			return vfs.WriteFile(ctx, d.fsys, vfs.Join(folder, name), data, options)
		})
	}
	var xml bytes.Buffer
	if err := Shipped(c).WriteXML(&xml); err != nil {
		return err
	}
	write(d.Path, ConfFile, xml.Bytes(), 0)
	for i, stage := range plan.Stages {
		if stage.Source != nil {
			encoded := splitter.Encode(splits[i], splitter.EncodeOptions{OldAPI: plan.OldAPI, MaxHosts: d.settings.MaxHosts})
			write(d.folder(plan, i), splitter.SplitFile, encoded.Split, d.settings.Replication)
			write(d.folder(plan, i), splitter.DetailsFile, encoded.Details, d.settings.Replication)
			write(d.folder(plan, i), splitter.MetaInfoFile, encoded.MetaInfo, 0)
		}
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("staging the job: %w", err)
	}
	return nil
}

// Shipped returns the settings that may leave the client: all but its secrets
// and its own means of logging in.
func Shipped(c *conf.Conf) *conf.Conf {
	c = c.WithoutSecrets()
	for _, key := range []string{login.KeytabKey, login.PrincipalKey, "hadoop.token.files"} {
		c.Unset(key)
	}
	return c
}

// ReadSplits returns all the splits that [Dir.Write] staged.
func (d *Dir) ReadSplits(ctx context.Context, plan *task.Plan) ([][]splitter.Split, error) {
	splits := make([][]splitter.Split, len(plan.Stages))
	for i, stage := range plan.Stages {
		if stage.Source == nil {
			continue
		}
		splitFile, err := vfs.ReadFile(ctx, d.fsys, vfs.Join(d.folder(plan, i), splitter.SplitFile))
		if err != nil {
			return nil, err
		}
		details, err := vfs.ReadFile(ctx, d.fsys, vfs.Join(d.folder(plan, i), splitter.DetailsFile))
		if err != nil {
			return nil, err
		}
		if splits[i], err = splitter.ReadPlan(bytes.NewReader(splitFile), bytes.NewReader(details)); err != nil {
			return nil, err
		}
	}
	return splits, nil
}

// SplitReader returns a function that reads one task's split. It is safe for
// concurrent use.
func (d *Dir) SplitReader(plan *task.Plan) func(context.Context, job.Task) (splitter.Split, error) {
	files := &fileCache{fsys: d.fsys, files: map[string]cachedFile{}}
	return func(ctx context.Context, id job.Task) (splitter.Split, error) {
		splitFile, err := files.open(ctx, vfs.Join(d.folder(plan, id.Stage), splitter.SplitFile))
		if err != nil {
			return splitter.Split{}, err
		}
		defer splitFile.Close()
		details, err := files.open(ctx, vfs.Join(d.folder(plan, id.Stage), splitter.DetailsFile))
		if err != nil {
			return splitter.Split{}, err
		}
		defer details.Close()
		return splitter.ReadSplit(splitFile, details, id.Index)
	}
}

// cacheLimit is the size up to which reading a whole file once is cheaper than
// opening it for each task.
const cacheLimit = 1 << 20

type fileCache struct {
	fsys  vfs.FS
	mu    sync.Mutex
	files map[string]cachedFile
}

type cachedFile struct {
	located.File
	data []byte
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func (c *fileCache) open(ctx context.Context, path string) (io.ReadSeekCloser, error) {
	file, err := c.load(ctx, path)
	if err != nil {
		return nil, err
	}
	if file.Size > cacheLimit {
		return c.fsys.Open(ctx, file.File)
	}
	return memoryFile{bytes.NewReader(file.data)}, nil
}

func (c *fileCache) load(ctx context.Context, path string) (file cachedFile, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file, ok := c.files[path]; ok {
		return file, nil
	}
	if file.File, err = c.fsys.Stat(ctx, path); err == nil && file.Size <= cacheLimit {
		file.data, err = vfs.ReadFile(ctx, c.fsys, path)
	}
	if err == nil {
		c.files[path] = file
	}
	return file, err
}
