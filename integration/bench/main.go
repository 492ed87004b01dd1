// Bench times gomr beside Hadoop, Spark and DuckDB on seeded data, checks that
// their outputs agree, and prints a Markdown table.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/gomr-dev/gomr/internal/conf"
)

type options struct {
	cases, peers []string
	size         int64
	runs         int
	patience     time.Duration
	reducers     int
	gomrFlags    []string
	input        string
	workDir      string
	duckDB       string
	cold         bool
	list         bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 2 && args[0] == bareClientArg {
		return readWithBareClient(args[1])
	}
	o, err := parseFlags(args)
	if err != nil {
		return err
	}
	if o.list {
		printCases(os.Stdout)
		return nil
	}
	cases, err := selectCases(o.cases, o.peers)
	if err != nil {
		return err
	}
	if o.input != "" {
		for i := range cases {
			cases[i].input = dataset{name: "own", folder: o.input}
		}
	}
	b, err := newBench(ctx, o, cases)
	if err != nil {
		return err
	}
	return errors.Join(b.runAll(ctx, cases, os.Stdout), b.close())
}

func parseFlags(args []string) (o options, err error) {
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.BoolVar(&o.list, "list", false, "list the cases and their groups")
	flags.StringSliceVar(&o.cases, "cases", []string{"core"}, "cases or groups to run, or all")
	flags.StringSliceVar(&o.peers, "peers", peerNames, "whom to compare with, or none")
	size := flags.String("size", "1g", "bytes of input")
	flags.StringVar(&o.input, "input", "", "a local folder of your own, in place of the cases' seeded input")
	flags.IntVar(&o.runs, "runs", 5, "runs of each tool on each case")
	flags.DurationVar(&o.patience, "patience", 15*time.Second, "run a tool no more on a case once its runs have taken this long")
	flags.IntVarP(&o.reducers, "reducers", "r", 1, "reducers")
	gomrFlags := flags.String("gomr-flags", "", "more flags for gomr's jobs, such as '--memory 1g'")
	flags.StringVar(&o.workDir, "work", "/dev/shm", "where output, temporary files and the cluster go: best a tmpfs")
	flags.BoolVar(&o.cold, "cold", false, "start each run as a nightly job does: local input not cached, and the machine idle")
	flags.StringVar(&o.duckDB, "duckdb", "duckdb", "DuckDB's command")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.gomrFlags = strings.Fields(*gomrFlags)
	if o.size, err = conf.ParseBytes(*size); err != nil {
		return o, fmt.Errorf("--size: %w", err)
	}
	if flags.NArg() > 0 || o.size < 1 || o.runs < 1 || o.reducers < 1 {
		return o, errors.New("takes only flags, and --size, --runs and --reducers must be positive")
	}
	for _, peer := range o.peers {
		if peer != "none" && !slices.Contains(peerNames, peer) {
			return o, fmt.Errorf("no peer %q: want %s or none", peer, strings.Join(peerNames, ", "))
		}
	}
	return o, nil
}
