// Package client submits jobs to YARN, follows them and kills them.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/gomr-dev/gomr/internal/commit"
	"github.com/gomr-dev/gomr/internal/driver"
	"github.com/gomr-dev/gomr/internal/ipc"
	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/internal/shuffle"
	"github.com/gomr-dev/gomr/internal/staging"
	"github.com/gomr-dev/gomr/internal/token"
	"github.com/gomr-dev/gomr/internal/truststore"
	"github.com/gomr-dev/gomr/internal/vfs"
	"github.com/gomr-dev/gomr/internal/yarn/container"
	"github.com/gomr-dev/gomr/internal/yarn/link"
	"github.com/gomr-dev/gomr/internal/yarn/yarnpb"
)

// submission is a job on its way to YARN.
type submission struct {
	*application
	settings
	job      *driver.Job
	binary   []byte
	manifest container.Manifest
}

// Run submits a job and, unless it is to be detached, follows it to its end.
// If ctx ends, it kills the job.
func Run(ctx context.Context, j *driver.Job, summary *job.Summary) error {
	if role, _ := container.Role(); role != "" {
		return errors.New("this process is a container of a job, so it must call gomr.Serve before anything else")
	}
	cluster, err := Connect(j.Conf, j.FS)
	if err != nil {
		return err
	}
	defer cluster.Close()
	s := &submission{application: &application{Cluster: cluster, submitter: true, secret: link.NewSecret(), output: j.Spec.Output}, job: j}
	if err := s.prepare(ctx, summary); err != nil {
		return err
	}
	if s.staged, err = staging.Create(ctx, j.FS, s.root, summary.ID, s.staging); err != nil {
		return err
	}
	summary.Warnings = append(summary.Warnings, s.staged.Kept()...)
	if err := s.stage(ctx, summary); err != nil {
		driver.CleanedUp(summary, s.staged.Remove(ctx))
		return err
	}
	err = s.rm.Submit(ctx, s.app, s.submission)
	switch {
	case ipc.Exception(err) != "":
		driver.CleanedUp(summary, s.staged.Remove(ctx))
		return fmt.Errorf("YARN refused the job: %w", err)
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("%w; in case the job was accepted all the same, run: gomr kill %s", err, summary.ID)
	}
	return s.await(ctx, summary, s.detach, j.OnProgress)
}

// prepare makes all the checks that need nothing uploaded, and gets the job's id.
func (s *submission) prepare(ctx context.Context, summary *job.Summary) (err error) {
	if s.settings, err = readSettings(s.conf); err != nil {
		return err
	}
	if s.root, err = s.fs.Qualify(ctx, s.staging.ClusterRoot); err != nil {
		return err
	}
	if err := errors.Join(s.checkPaths(), s.describe(summary)); err != nil {
		return err
	}
	if s.binary, err = readBinary(s.settings.binary, s.arch); err != nil {
		return err
	}
	var largest *yarnpb.Resource
	if s.app, largest, err = s.rm.NewApp(ctx); err != nil {
		return err
	}
	for _, size := range []container.Size{s.manifest.Worker, s.manifest.Master} {
		if size.MemoryMB > largest.GetMemoryMb() || size.Cores > int(largest.GetVcores()) {
			return fmt.Errorf("the job needs a container of %d MB and %d vcores, and the cluster's largest has %d MB and %d; "+
				"lower --memory, mapreduce.map.memory.mb, mapreduce.map.cpu.vcores or their twins for reducers and the master",
				size.MemoryMB, size.Cores, largest.GetMemoryMb(), largest.GetVcores())
		}
	}
	summary.ID = s.app.JobID()
	return commit.Check(ctx, s.fs, s.job.CommitOptions(summary))
}

// checkPaths refuses the client's own disk, unless the whole cluster works on a
// shared one.
func (s *submission) checkPaths() error {
	if _, shared := vfs.LocalPath(s.root); shared {
		return nil
	}
	files := s.job.Files()
	for _, path := range append(files[:len(files)-len(s.job.Plan.SideFiles)], s.output) {
		if _, isLocal := vfs.LocalPath(path); isLocal {
			return fmt.Errorf("%s is on this machine's disk, which the cluster's nodes cannot reach: use HDFS, or --runner local", path)
		}
	}
	return nil
}

// describe fills in what the manifest takes from the plan and the settings.
func (s *submission) describe(summary *job.Summary) error {
	j := s.job
	worker, workerErr := container.WorkerSize(j.Conf, j.Plan.Children)
	master, masterErr := container.MasterSize(j.Conf)
	_, portsErr := container.MasterPorts(j.Conf)
	fetching, err := shuffle.ReadSettings(j.Conf)
	if err := errors.Join(workerErr, masterErr, portsErr, err); err != nil {
		return err
	}
	s.manifest = container.Manifest{
		Spec: j.Spec, Fingerprint: j.Plan.Fingerprint(), Overwrite: j.Overwrite, Start: summary.Start,
		Master: master, Worker: worker, Tiny: s.isTiny(j.Stages()), Attached: !s.detach,
	}
	if s.manifest.Tiny {
		s.manifest.Master = worker
		s.manifest.Master.MemoryMB = max(master.MemoryMB, worker.MemoryMB)
	}
	if fetching.TLS && container.Shuffles(j.Plan) {
		s.manifest.Trusted, err = truststore.Read(j.Conf)
	}
	return err
}

// stage uploads the job, and completes the request that submits it.
func (s *submission) stage(ctx context.Context, summary *job.Summary) error {
	user, err := s.login.User()
	if err != nil {
		return err
	}
	s.staged.Describe(s.conf, s.job.Plan, s.job.Splits)
	var tokens []token.Token
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.staged.WriteFile(ctx, container.SecretFile, s.secret) })
	group.Go(func() error { return s.staged.Write(ctx, s.conf, s.job.Plan, s.job.Splits) })
	group.Go(func() error { return s.stageManifest(ctx) })
	group.Go(func() (err error) {
		tokens, err = s.tokens(ctx)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	launch := container.Launch{JobID: summary.ID, Conf: s.conf, Manifest: &s.manifest, User: user, Shuffles: container.Shuffles(s.job.Plan)}
	launch.Credentials, err = container.Credentials(tokens, s.secret, staging.Shipped(s.conf))
	s.submission.Master, s.submission.Resource = launch.MasterContext(), s.manifest.Master.Resource()
	s.submission.Master.RenewalSettings = s.renewal
	return err
}

func (s *submission) stageManifest(ctx context.Context) error {
	nodes, err := s.rm.Nodes(ctx)
	if err != nil {
		return err
	}
	s.manifest.Nodes = map[string]string{}
	for _, node := range nodes {
		s.manifest.Nodes[node.Id.GetHost()] = node.Rack
	}
	if s.manifest.Binary, err = s.uploadBinary(ctx); err != nil {
		return err
	}
	if s.manifest.SideFiles, err = s.uploadSideFiles(ctx); err != nil {
		return err
	}
	data, err := json.Marshal(s.manifest)
	if err != nil {
		return err
	}
	return s.staged.WriteFile(ctx, container.ManifestFile, data)
}
