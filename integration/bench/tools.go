package main

import (
	"context"
	"os/exec"
	"slices"
	"strconv"

	"github.com/gomr-dev/gomr/integration/internal/gobuild"
)

const (
	gomrName   = "gomr"
	hadoopName = "hadoop"
	sparkName  = "spark"
	duckDBName = "duckdb"
	clientName = "hdfs-client"
	singleName = "one-core"
)

var peerNames = []string{duckDBName, sparkName, hadoopName, clientName, singleName}

// job is one run of a case. Its paths are qualified.
type job struct {
	input, customers, output string
	site                     site
	reducers                 int
}

// tool is a contestant. All that it does before returning its command is untimed.
type tool struct {
	name     string
	command  func(ctx context.Context, b *bench, j job) (*exec.Cmd, error)
	noOutput bool
}

// gomrTool runs a Go program of this module.
func gomrTool(pkg string, args func(b *bench, j job) []string) tool {
	return tool{name: gomrName, command: func(ctx context.Context, b *bench, j job) (*exec.Cmd, error) {
		binary, err := once(b, pkg, func() (string, error) { return gobuild.Static(ctx, pkg) })
		cmd := exec.CommandContext(ctx, binary, args(b, j)...)
		cmd.Env = b.env(j.site)
		return cmd, err
	}}
}

func gomrJob(pkg string, args []string) tool {
	return gomrTool(pkg, func(b *bench, j job) []string {
		flags := []string{"-i", j.input, "-o", j.output}
		if !slices.Contains(args, "grep") {
			flags = append(flags, "-r", strconv.Itoa(j.reducers))
		}
		if j.customers != "" {
			flags = append(flags, "--customers", j.customers)
		}
		if j.site == onYARN {
			flags = append(flags, "--runner", "yarn")
		}
		return slices.Concat(args, flags, b.gomrFlags)
	})
}

func gomrRun(args ...string) tool { return gomrJob("cmd/gomr", append([]string{"run"}, args...)) }

func gomrExample(name string) tool { return gomrJob("examples/"+name, nil) }

// onOneCore makes a tool its own peer, so that the ratio is what the other cores gain.
func onOneCore(t tool) tool {
	return tool{name: singleName, command: func(ctx context.Context, b *bench, j job) (*exec.Cmd, error) {
		free, err := t.command(ctx, b, j)
		if err != nil {
			return nil, err
		}
		pinned := exec.CommandContext(ctx, "taskset", append([]string{"-c", "0"}, free.Args...)...)
		pinned.Env = free.Env
		return pinned, nil
	}}
}

var gomrSplits = gomrTool("cmd/gomr", func(_ *bench, j job) []string {
	return []string{"splits", "-i", j.input, "--stage", "file:" + localPath(j.output)}
})

var gomrStreaming = gomrTool("cmd/gomr", func(_ *bench, j job) []string {
	args := []string{"streaming"}
	if j.site == onYARN {
		args = append(args, "-Dmapreduce.framework.name=yarn")
	}
	return append(args, catArgs(j)...)
})

func catArgs(j job) []string {
	return []string{"-input", j.input, "-output", j.output, "-mapper", "cat", "-reducer", "cat", "-numReduceTasks", strconv.Itoa(j.reducers)}
}
