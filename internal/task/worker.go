package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"

	"github.com/gomr-dev/gomr/internal/conf"
	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/internal/panics"
	"github.com/gomr-dev/gomr/internal/vfs"
	"github.com/gomr-dev/gomr/mapper"
	"github.com/gomr-dev/gomr/spill"
	"github.com/gomr-dev/gomr/splitter"
)

// WorkerConfig is what the attempts of one job in one process share.
type WorkerConfig struct {
	Plan     *Plan
	JobID    string
	Conf     *conf.Conf
	Settings Settings
	FS       vfs.FS
	Host     string
	// Cores defaults to all.
	Cores int
	// ScratchDirs exist, and are private to the user.
	ScratchDirs []string
	// SideDir holds the plan's side files under their names.
	SideDir string
	// Stderr takes the diagnostics of child processes. It defaults to ours.
	Stderr io.Writer
	Split  func(context.Context, job.Task) (splitter.Split, error)
}

// Assignment is one attempt, with the places that it reads and writes.
type Assignment struct {
	Attempt job.Attempt
	// Name is the attempt's name in Hadoop's form.
	Name string
	// OutputDir is the attempt's private folder, which its first write makes.
	OutputDir string
	// MapOutputDir, if set, is an existing local folder for file.out and its
	// index. Otherwise map output stays in memory or in a scratch folder.
	MapOutputDir string
	// Fetch returns one partition of a stage's map output, in input order.
	Fetch func(ctx context.Context, stage, partition int, store *spill.Store) ([]spill.Segment, error)
	// Progress may be nil.
	Progress *Progress
}

// Result is the outcome of an attempt that succeeded.
type Result struct {
	Counters job.Counters
	// MapOutput is to be released once no task needs it.
	MapOutput      *spill.Output
	MapOutputBytes int64
	InputBytes     int64
	Spills         int
	WroteOutput    bool
	Warnings       []string
}

// Worker runs attempts within one memory budget.
type Worker struct {
	config WorkerConfig
	budget budget
	memory *spill.Memory
	// Once the job has spilled more than is cacheable, its tasks drop the pages
	// that they are done with, which leaves the cache to those still to be read.
	spilled   atomic.Int64
	cacheable int64
}

// NewWorker returns a worker for one job.
func NewWorker(config WorkerConfig) (*Worker, error) {
	if len(config.ScratchDirs) == 0 {
		return nil, errors.New("a worker needs a scratch folder")
	}
	config.Cores = cmp.Or(config.Cores, runtime.GOMAXPROCS(0))
	if config.Stderr == nil {
		config.Stderr = os.Stderr
	}
	budget := divide(config.Settings, config.Cores, config.Plan.Children)
	return &Worker{config: config, budget: budget, memory: spill.NewMemory(budget.keep), cacheable: cacheableSpills()}, nil
}

// Slots is how many attempts may run at once.
func (w *Worker) Slots() int { return w.budget.slots }

// Run makes one attempt. Its error is a *[job.TaskError], with which the result
// has only InputBytes.
func (w *Worker) Run(ctx context.Context, assignment Assignment) (Result, error) {
	c := w.newContext(ctx, assignment)
	defer c.cancel(nil)
	c.Fail(panics.Catch(c.run))
	file, offset := c.Position()
	c.closeAll()
	w.spilled.Add(c.store.Stats().FileBytesWritten)
	if c.Err() == nil {
		return c.finalResult(), nil
	}

	err := context.Cause(c)
	if c.result.MapOutput != nil {
		err = errors.Join(err, c.result.MapOutput.Release())
	}
	return Result{InputBytes: c.result.InputBytes}, &job.TaskError{
		Attempt: assignment.Attempt, Name: assignment.Name, Host: w.config.Host, File: file, Offset: offset,
		Split:     c.splitName(file),
		Permanent: isPermanent(err), Message: explain(err), Err: err,
	}
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Permanent marks an error that no other attempt would avoid.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanentError{err}
}

func isPermanent(err error) bool {
	return errors.As(err, new(permanentError)) || errors.Is(err, mapper.ErrBadData)
}

func explain(err error) string {
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Sprintf("the disk is full: %v", err)
	}
	return err.Error()
}
