package task

import (
	"cmp"
	"context"
	"io"

	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/mapper"
	"github.com/gomr-dev/gomr/spill"
)

// Records is a task's share of earlier stages' map output, in key order.
type Records struct {
	*spill.Merger
	context *Context
	count   int64
	// storedPerRaw turns the merge's progress into the bytes that were fetched.
	// It is zero where progress is reported elsewhere.
	storedPerRaw float64
	reported     int64
}

// Next implements [spill.Records]. An error fails the attempt.
func (r *Records) Next() bool {
	if r.context.progress.monitor.Poll() != nil {
		return false
	}
	if !r.Merger.Next() {
		r.context.Fail(r.Merger.Err())
		return false
	}
	if r.count++; r.count%1024 == 0 && r.storedPerRaw > 0 {
		done := int64(float64(r.Consumed()) * r.storedPerRaw)
		r.context.progress.bytes.Add(done - r.reported)
		r.reported = done
	}
	return true
}

// Err is the attempt's first error.
func (r *Records) Err() error { return context.Cause(r.context) }

func (r *Records) finish() error {
	r.context.count(job.TaskGroup, "REDUCE_INPUT_RECORDS", r.count)
	return r.Close()
}

// fetchOwn returns this task's partition, sorted, and counts it as its input.
// storedPerRaw is how many bytes were fetched for each that is to be merged.
func (c *Context) fetchOwn(stages []int) (all []spill.Segment, storedPerRaw float64, err error) {
	var stored, raw int64
	for _, stage := range stages {
		segments, err := c.assignment.Fetch(c, stage, c.Attempt().Index, c.store)
		if err != nil {
			return nil, 0, err
		}
		for _, segment := range segments {
			stored += segment.Size()
		}
		c.count(job.TaskGroup, "SHUFFLED_MAPS", int64(len(segments)))
		c.count(job.TaskGroup, "MERGED_MAP_OUTPUTS", int64(len(segments)))
		segments, err = c.store.SortShards(segments, c.slotsEach(), func(records *spill.Reader) (*spill.Output, error) {
			return c.worker.config.Plan.Stages[stage].SortShard(c, records)
		})
		if err != nil {
			return nil, 0, err
		}
		all = append(all, segments...)
	}
	for _, segment := range all {
		raw += segment.RawSize()
	}
	c.count(job.TaskGroup, "REDUCE_SHUFFLE_BYTES", stored)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.result.InputBytes += stored
	return all, float64(stored) / float64(max(raw, 1)), nil
}

// Merged returns this task's partition of those stages. Equal keys come in
// the order of the stages, and within one in input order.
func (c *Context) Merged(stages ...int) (*Records, error) {
	segments, storedPerRaw, err := c.fetchOwn(stages)
	if err != nil {
		return nil, err
	}
	merge := c.store.Merge
	if c.coresEach() > 1 {
		merge = c.store.MergeAhead
	}
	merger, err := merge(segments)
	if err != nil {
		return nil, err
	}
	records := &Records{Merger: merger, context: c, storedPerRaw: storedPerRaw}
	c.onClose(records.finish)
	return records, nil
}

// Broadcast returns the map output of a stage that has one partition, which
// every task of this one may read.
func (c *Context) Broadcast(stage int) (spill.Records, error) {
	segments, err := c.assignment.Fetch(c, stage, 0, c.store)
	if err != nil {
		return nil, err
	}
	merger, err := c.store.Merge(segments)
	if err != nil {
		return nil, err
	}
	c.onClose(merger.Close)
	return merger, nil
}

// CountGroups counts the keys that a reducer has seen.
func (c *Context) CountGroups(n int64) { c.count(job.TaskGroup, "REDUCE_INPUT_GROUPS", n) }

// WriteMerged writes this task's part from its partition of those stages, and
// counts each key as a group.
// convert must keep nothing from one key to the next or, without wholeKeys,
// from one record to the next: where cores are idle and the format's output can
// be joined, it is called for many key ranges at once.
func (c *Context) WriteMerged(stages []int, wholeKeys bool, part *File, convert func(*Records, mapper.RecordWriter) error) error {
	cores := c.coresEach()
	if text, ok := part.format.(mapper.Text); !ok || text.Codec != nil || cores < 2 {
		records, err := c.Merged(stages...)
		if err != nil {
			return err
		}
		defer func() { c.CountGroups(records.Keys()) }()
		return convert(records, part)
	}
	segments, storedPerRaw, err := c.fetchOwn(stages)
	if err != nil {
		return err
	}
	return c.store.MergeRanges(segments, &part.file, spill.Ranges{
		Workers: cores, WholeKeys: wholeKeys,
		Memory: c.worker.budget.work * int64(c.slotsEach()) * 3 / 4,
		Done: func(size, keys int64) {
			c.progress.bytes.Add(int64(float64(size) * storedPerRaw))
			c.CountGroups(keys)
		},
		Encode: func(merger *spill.Merger, to io.Writer) error {
			writer, err := part.format.NewWriter(to)
			if err != nil {
				return err
			}
			records, counted := &Records{Merger: merger, context: c}, &countedWriter{RecordWriter: writer, context: c}
			err = cmp.Or(convert(records, counted), records.Err(), writer.Close(), records.finish())
			c.countOutput(counted.records)
			return err
		},
	})
}
