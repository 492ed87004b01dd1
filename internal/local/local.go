// Package local runs a job in this process, on all its cores.
package local

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gomr-dev/gomr/internal/commit"
	"github.com/gomr-dev/gomr/internal/driver"
	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/internal/scheduler"
	"github.com/gomr-dev/gomr/internal/sidefiles"
	"github.com/gomr-dev/gomr/internal/staging"
	"github.com/gomr-dev/gomr/internal/task"
	"github.com/gomr-dev/gomr/internal/vfs"
)

// Run runs a job to its end, and fills in summary but for how it ended.
func Run(ctx context.Context, j *driver.Job, summary *job.Summary) error {
	summary.ID = fmt.Sprintf("job_local%d_0001", rand.Int32())
	output, err := commit.Begin(ctx, j.FS, j.CommitOptions(summary))
	if err != nil {
		return err
	}
	defer func() { driver.CleanedUp(summary, output.Close(ctx)) }()

	scratch, err := claimScratch(ctx, j, summary.ID)
	defer func() { driver.CleanedUp(summary, scratch.remove(ctx)) }()
	if err != nil {
		return err
	}
	staged, err := createStaging(ctx, j, summary.ID, scratch.paths[0])
	if err != nil {
		return err
	}
	defer func() { driver.CleanedUp(summary, staged.Remove(ctx)) }()
	summary.Warnings = append(summary.Warnings, staged.Kept()...)
	staged.Describe(j.Conf, j.Plan, j.Splits)
	if err := staged.Write(ctx, j.Conf, j.Plan, j.Splits); err != nil {
		return err
	}

	host := thisHost(j)
	worker, err := newWorker(ctx, j, task.WorkerConfig{
		JobID: summary.ID, Host: host, ScratchDirs: scratch.paths, Split: staged.SplitReader(j.Plan),
	})
	if err != nil {
		return err
	}
	if err := drive(ctx, j, host, worker, output, summary); err != nil {
		return err
	}
	return output.Publish(ctx)
}

// createStaging stages within the scratch folder, so that even a crash leaves
// nothing for good, unless the user wants the files somewhere.
func createStaging(ctx context.Context, j *driver.Job, jobID, scratch string) (*staging.Dir, error) {
	settings, err := staging.ReadSettings(j.Conf)
	if err != nil {
		return nil, err
	}
	if settings.Keep {
		scratch = os.TempDir()
	}
	root, err := qualifyLocal(ctx, j, cmp.Or(settings.LocalRoot, scratch))
	if err != nil {
		return nil, err
	}
	return staging.CreateLocal(ctx, j.FS, root, jobID, settings)
}

// qualifyLocal takes a path with no scheme to be on the local disk.
func qualifyLocal(ctx context.Context, j *driver.Job, path string) (string, error) {
	if root, _ := vfs.Split(path); root == "" {
		path = vfs.LocalRoot + path
	}
	return j.FS.Qualify(ctx, path)
}

func newWorker(ctx context.Context, j *driver.Job, config task.WorkerConfig) (worker *task.Worker, err error) {
	config.Plan, config.Conf, config.FS, config.Stderr = j.Plan, j.Conf, j.FS, j.Stderr
	if config.Settings, err = task.ReadSettings(j.Conf); err != nil {
		return nil, err
	}
	config.SideDir = filepath.Join(config.ScratchDirs[0], "side")
	if err := os.Mkdir(config.SideDir, 0o700); err != nil {
		return nil, err
	}
	if err := sidefiles.Localize(ctx, j.FS, j.Plan.SideFiles, config.SideDir); err != nil {
		return nil, err
	}
	return task.NewWorker(config)
}

// thisHost names this machine as the splits do, if they name it at all.
func thisHost(j *driver.Job) string {
	name, _ := os.Hostname()
	name = j.Conf.Reader().Trimmed(vfs.HostKey, cmp.Or(name, "localhost"))
	for _, splits := range j.Splits {
		for _, split := range splits {
			for _, host := range split.Hosts {
				if host == name || host == "localhost" || sameShortName(host, name) {
					return host
				}
			}
		}
	}
	return name
}

// sameShortName reports whether host is name with a domain.
func sameShortName(host, name string) bool {
	return len(host) > len(name) && host[len(name)] == '.' && host[:len(name)] == name
}

func drive(ctx context.Context, j *driver.Job, host string, worker *task.Worker, output *commit.Output, summary *job.Summary) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	settings := j.Settings
	settings.Scheduler.Nodes = map[string]string{host: ""}
	settings.Scheduler.LocalityWait, settings.Scheduler.ReleaseOutputs = 0, true
	e := newExecutor(ctx, worker, output)
	defer func() { driver.CleanedUp(summary, e.close()) }()
	e.driver = driver.New(ctx, driver.Config{
		JobID: summary.ID, Stages: j.Stages(), Settings: settings, Executor: e,
		Commit: output.Commit, OnProgress: j.OnProgress, StuckIsFatal: true, StopWait: time.Second,
	})
	go e.pool.Watch(ctx, scheduler.SweepInterval, e.driver.Progressed)
	e.driver.AddWorker(driver.Worker{ID: "local", Host: host, Slots: worker.Slots()})
	return e.driver.Run(summary)
}
