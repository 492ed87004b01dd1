package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// site is where a case's files and tasks are.
type site int

const (
	onDisk site = iota // local files, local runner
	onHDFS             // HDFS, local runner
	onYARN
)

// order is what a case's output promises about the keys, the text before each line's first tab.
type order int

const (
	unordered order = iota
	eachPartSorted
	allPartsSorted
)

type benchCase struct {
	name, group string
	input       dataset
	site        site
	tools       []tool // gomr first

	order    order
	permutes bool   // the output is the input's lines
	outputs  string // a regular expression for the output files' names; "^part-" by default
}

const coreGroup = "core"

func allCases() []benchCase {
	core := []benchCase{
		wordCount("wordcount", coreGroup, zipfWords),
		sorting("sort", coreGroup, randomKeys),
		sorting("sort-urls", coreGroup, urlKeys),
		grep("grep", coreGroup, zipfWords),
	}
	others := []benchCase{
		wordCount("oneline", "startup", oneLine),

		wordCount("yarn-oneline", "yarn", oneLine).on(onYARN),
		wordCount("yarn-wordcount", "yarn", zipfWords).on(onYARN),
		sorting("yarn-sort", "yarn", randomKeys).on(onYARN),
		streamingCat("yarn-streaming-cat", "yarn").on(onYARN),
		sessions("yarn-sessions", "yarn").on(onYARN),

		{
			name: "hdfs-grep", group: "hdfs", input: zipfWords, site: onHDFS,
			tools: []tool{gomrRun("grep", "--pattern", needle), hadoopJob("grep"), bareClient},
		},
		{
			name: "plan", group: "plan", input: tinyFilesInHDFS, site: onHDFS, outputs: `^job\.split(metainfo)?$`,
			tools: []tool{gomrSplits, hadoopPlan},
		},
		{
			name: "sort-budget", group: "memory", input: randomKeys.scaled(2), order: eachPartSorted, permutes: true,
			tools: []tool{gomrRun("sort", "--memory", "256m")},
		},
		streamingCat("streaming-cat", "streaming"),
	}
	return slices.Concat(core, others, scalingCases(core), apiCases(), readCases(), shapeCases())
}

func scalingCases(core []benchCase) (cases []benchCase) {
	for _, c := range core {
		c.name, c.group, c.tools = "scaling-"+c.name, "scaling", []tool{c.tools[0], onOneCore(c.tools[0])}
		cases = append(cases, c)
	}
	return cases
}

func apiCases() []benchCase {
	return []benchCase{
		sessions("sessions", "api"),
		{name: "join", group: "api", input: orders, tools: []tool{gomrExample("join"), hadoopJob("join")}},
		{
			name: "total-sort", group: "api", input: randomKeys, order: allPartsSorted, permutes: true,
			tools: []tool{gomrRun("sort", "--total-order"), hadoopJob("total-sort")},
		},
	}
}

// readCases search the same records in each format and codec, so reading is nearly all the work.
func readCases() []benchCase {
	read := func(name string, input dataset, format string, settings ...string) benchCase {
		settings = append(settings, "-Dmapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input."+format+"InputFormat")
		return benchCase{name: "read-" + name, group: "read", input: input, tools: []tool{
			gomrRun(append([]string{"grep", "--pattern", needle}, settings...)...), hadoopJob("grep", settings...),
		}}
	}
	zstd := read("zstd", zstdRecords, "Text")
	zstd.tools = zstd.tools[:1] // Hadoop needs libhadoop for zstd, and its jars lack it.
	return []benchCase{
		read("text", plainRecords, "Text"),
		read("keyvalue", plainRecords, "KeyValueText"),
		read("nlines", plainRecords, "NLine", "-Dmapreduce.input.lineinputformat.linespermap=1000000"),
		read("fixed", plainRecords, "FixedLength", fmt.Sprint("-Dfixedlengthinputformat.record.length=", recordLength)),
		read("gzip", encodedRecords(".gz", "gzip"), "Text"),
		read("deflate", encodedRecords(".deflate", "default"), "Text"),
		read("bzip2", encodedRecords(".bz2", "bzip2"), "Text"),
		read("snappy", encodedRecords(".snappy", "snappy"), "Text"),
		read("lz4", encodedRecords(".lz4", "lz4"), "Text"),
		zstd,
		read("sequence", encodedRecords(".seq", "default", "NONE"), "SequenceFile"),
		read("sequence-record", encodedRecords(".seq", "snappy", "RECORD"), "SequenceFile"),
		read("sequence-block", encodedRecords(".seq", "snappy", "BLOCK"), "SequenceFile"),
	}
}

// shapeCases are inputs on which a fast path could turn into a slow one.
func shapeCases() []benchCase {
	const group = "shapes"
	return []benchCase{
		wordCount("wordcount-distinct", group, distinctWords),
		wordCount("wordcount-long", group, longWords),
		wordCount("wordcount-cyrillic", group, cyrillicWords),
		wordCount("wordcount-files", group, smallFiles, // Only Hadoop is told to combine them.
			"-Dmapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat",
			"-Dmapreduce.input.fileinputformat.split.maxsize=134217728"),
		sorting("sort-equal", group, equalKeys),
		sorting("sort-sorted", group, ascendingKeys),
		sorting("sort-reversed", group, descendingKeys),
	}
}

func wordCount(name, group string, input dataset, hadoopSettings ...string) benchCase {
	return benchCase{name: name, group: group, input: input, order: eachPartSorted, tools: []tool{
		gomrRun("wordcount"), duckDBQuery(duckDBWordCount), sparkJob("wordcount"), hadoopJob("wordcount", hadoopSettings...),
	}}
}

func sorting(name, group string, input dataset) benchCase {
	return benchCase{name: name, group: group, input: input, order: eachPartSorted, permutes: true, tools: []tool{
		gomrRun("sort"), duckDBQuery(duckDBSort), sparkJob("sort"), hadoopJob("sort"),
	}}
}

func grep(name, group string, input dataset) benchCase {
	return benchCase{name: name, group: group, input: input, tools: []tool{
		gomrRun("grep", "--pattern", needle), duckDBQuery(duckDBGrep), sparkJob("grep"), hadoopJob("grep"),
	}}
}

func streamingCat(name, group string) benchCase {
	return benchCase{name: name, group: group, input: randomKeys, order: eachPartSorted, permutes: true, tools: []tool{
		gomrStreaming, hadoopStreaming,
	}}
}

func sessions(name, group string) benchCase {
	return benchCase{name: name, group: group, input: clicks, tools: []tool{gomrExample("sessions"), hadoopJob("sessions")}}
}

// on moves a case to the cluster, where only Hadoop can follow.
func (c benchCase) on(s site) benchCase {
	c.site = s
	return c.against([]string{hadoopName})
}

// against keeps gomr and the named peers.
func (c benchCase) against(peers []string) benchCase {
	c.tools = slices.DeleteFunc(slices.Clone(c.tools), func(t tool) bool {
		return t.name != gomrName && !slices.Contains(peers, t.name)
	})
	return c
}

// selectCases returns the named cases and groups. Those on the cluster come
// last, so that its daemons do not disturb the others.
func selectCases(names, peers []string) ([]benchCase, error) {
	var local, remote []benchCase
	known := map[string]bool{}
	for _, c := range allCases() {
		known[c.name], known[c.group], known["all"] = true, true, true
		switch {
		case !slices.ContainsFunc(names, func(name string) bool { return name == c.name || name == c.group || name == "all" }):
		case c.site == onDisk:
			local = append(local, c.against(peers))
		default:
			remote = append(remote, c.against(peers))
		}
	}
	for _, name := range names {
		if !known[name] {
			return nil, fmt.Errorf("no case or group %q; see --list", name)
		}
	}
	return append(local, remote...), nil
}

func printCases(w io.Writer) {
	fmt.Fprintln(w, "| Case | Group | Input | Peers |\n|---|---|---|---|")
	for _, c := range allCases() {
		var peers []string
		for _, t := range c.tools[1:] {
			peers = append(peers, t.name)
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s |\n", c.name, c.group, c.input.about, strings.Join(peers, ", "))
	}
}
