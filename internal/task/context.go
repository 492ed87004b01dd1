package task

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/gomr-dev/gomr/internal/conf"
	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/internal/panics"
	"github.com/gomr-dev/gomr/mapper"
	"github.com/gomr-dev/gomr/spill"
	"github.com/gomr-dev/gomr/splitter"
)

// Context is what a stage's code sees of its attempt. It ends at the attempt's
// first error. Its methods are safe for concurrent use; each reader or writer
// that they return belongs to one goroutine, until [Stage.Run] returns. The
// attempt then flushes, closes and checks them all.
type Context struct {
	context.Context
	cancel     context.CancelCauseFunc
	worker     *Worker
	stage      *Stage
	assignment Assignment
	progress   *Progress
	store      *spill.Store
	split      splitter.Split
	dropCache  bool

	mu       sync.Mutex
	input    *mapper.Input
	shuffle  *shuffle
	closers  []func() error
	counters map[counterName]*Counter
	result   Result
}

func (w *Worker) newContext(ctx context.Context, assignment Assignment) *Context {
	c := &Context{
		worker: w, stage: &w.config.Plan.Stages[assignment.Attempt.Stage], assignment: assignment,
		progress: cmp.Or(assignment.Progress, &Progress{}), counters: map[counterName]*Counter{},
		dropCache: w.spilled.Load() > w.cacheable,
	}
	c.Context, c.cancel = context.WithCancelCause(ctx)
	c.progress.monitor.Check = func() error {
		c.Alive()
		return context.Cause(c)
	}
	context.AfterFunc(c, c.progress.monitor.Raise)
	c.store = spill.NewStore(c, spill.Config{
		Memory: w.memory, Dirs: w.config.ScratchDirs, Codec: w.config.Settings.Codec,
		MergeFactor: w.budget.mergeFactor, DropCache: c.dropCache, Alive: c.Alive,
	})
	return c
}

func (c *Context) run() (err error) {
	if c.stage.Source != nil {
		if c.split, err = c.worker.config.Split(c, c.assignment.Attempt.Task); err != nil {
			return err
		}
		c.result.InputBytes = c.split.Length()
	}
	if err := c.stage.Run(c); err != nil {
		return err
	}
	if c.input != nil {
		c.Fail(c.input.Err())
	}
	if c.Err() != nil || c.stage.Partitions == 0 {
		return nil
	}
	return c.finishShuffle()
}

// Fail ends the attempt with err, unless that is nil or it has ended already.
func (c *Context) Fail(err error) {
	if err != nil {
		c.cancel(err)
		c.progress.monitor.Raise()
	}
}

func (c *Context) onClose(closer func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closers = append(c.closers, closer)
}

func (c *Context) closeAll() {
	for _, closer := range slices.Backward(c.closers) {
		c.Fail(panics.Catch(closer))
	}
	c.Fail(c.store.Close())
}

// Attempt identifies this attempt.
func (c *Context) Attempt() job.Attempt { return c.assignment.Attempt }

// Name is the attempt's name in Hadoop's form.
func (c *Context) Name() string { return c.assignment.Name }

// JobID is the job's name in Hadoop's form.
func (c *Context) JobID() string { return c.worker.config.JobID }

// Conf is the job's configuration, which must not be changed.
func (c *Context) Conf() *conf.Conf { return c.worker.config.Conf }

// Split is the task's input. It is empty in a stage with no source.
func (c *Context) Split() splitter.Split { return c.split }

// SideDir holds the plan's side files under their names.
func (c *Context) SideDir() string { return c.worker.config.SideDir }

// ScratchDir is a private local folder, which other attempts share.
func (c *Context) ScratchDir() string { return c.worker.config.ScratchDirs[0] }

// Stderr takes the diagnostics of child processes.
func (c *Context) Stderr() io.Writer { return c.worker.config.Stderr }

// WorkMemory is how many bytes of the budget this attempt has to work with.
func (c *Context) WorkMemory() int64 { return c.worker.budget.work }

// tasksAtOnce is how many of the stage's tasks may be running in this process.
func (c *Context) tasksAtOnce() int {
	if c.stage.Source != nil {
		return c.worker.budget.slots
	}
	return min(c.stage.Tasks, c.worker.budget.slots)
}

func (c *Context) coresEach() int { return c.worker.config.Cores / c.tasksAtOnce() }

// slotsEach is how many slots' memory the attempt may use.
func (c *Context) slotsEach() int { return c.worker.budget.slots / c.tasksAtOnce() }

// Alive shows that the attempt is not hung. Reading a record does so too.
func (c *Context) Alive() { c.progress.ticks.Add(1) }

// SetStatus says what the attempt is doing.
func (c *Context) SetStatus(text string) {
	c.progress.status.Store(&text)
	c.Alive()
}

// Warn adds a line to the job's summary.
func (c *Context) Warn(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.result.Warnings = append(c.result.Warnings, text)
}
