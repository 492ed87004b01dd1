package spill

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const (
	privateFile = 0o600
	servedFile  = 0o640
)

// destination says where an output is to go.
type destination struct {
	// size is an estimate of the records' size, to tell if they fit in memory.
	size int64
	// dir, if set, is where file.out goes instead.
	dir string
}

// sink stores the pages that a writer fills.
type sink interface {
	// take stores page[start:], which holds whole records of one partition.
	take(page []byte, start int) error
	// turn gives up a full page, which may be nil.
	turn(page []byte)
	endPartition() error
	// close gives up the last page. It is called even after an error.
	close(page []byte) error
}

// writer frames records into pages, partition by partition. Its first error
// sticks.
type writer struct {
	store   *Store
	sink    sink
	page    []byte
	start   int // of what the sink has not yet taken from page
	records int64
	rawSize int64
	err     error
}

// write makes an output, which the store owns, from what fill adds to each
// partition.
func (s *Store) write(to destination, partitions int, fill func(partition int, w *writer) error) (*Output, error) {
	output := &Output{memory: s.config.Memory, partitions: partitions}
	sink, err := s.newSink(output, to)
	if err != nil {
		return nil, err
	}
	s.own(output)
	w := &writer{store: s, sink: sink}
	defer func() { s.recordsWritten.Add(w.records) }()
	if err := w.fillAll(partitions, fill); err != nil {
		return nil, cmp.Or(err, s.discard(output))
	}
	output.rawSize = w.rawSize
	return output, nil
}

func (s *Store) newSink(output *Output, to destination) (sink, error) {
	if to.dir == "" && s.config.Memory.reserve(to.size) {
		output.reserved = to.size
		return newMemorySink(output), nil
	}
	var file *os.File
	var err error
	if to.dir != "" {
		file, err = createFile(filepath.Join(to.dir, OutputFile), servedFile)
	} else {
		file, err = os.CreateTemp(s.config.Dirs[rand.IntN(len(s.config.Dirs))], "spill*.out")
	}
	if err != nil {
		return nil, err
	}
	return newFileSink(s, output, file), nil
}

func (w *writer) fillAll(partitions int, fill func(partition int, w *writer) error) (err error) {
	defer func() { err = cmp.Or(err, w.sink.close(w.page)) }()
	for partition := range partitions {
		w.fail(fill(partition, w))
		w.flush()
		if w.err != nil {
			return w.err
		}
		if err := w.sink.endPartition(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) add(key, value []byte) {
	if size := maxHeader + len(key) + len(value); size > cap(w.page)-len(w.page) {
		w.turnPage(size)
	}
	w.page = appendRecord(w.page, key, value)
	w.records++
}

// addRecords takes records that are already framed. The caller counts them.
func (w *writer) addRecords(records []byte) {
	if len(records) > cap(w.page)-len(w.page) {
		w.turnPage(len(records))
	}
	w.page = append(w.page, records...)
}

// addPage takes over a page of framed records. The caller counts them.
func (w *writer) addPage(page []byte) {
	w.flush()
	w.fail(w.store.checkpoint())
	w.sink.turn(w.page)
	w.page, w.start = page, 0
}

func (w *writer) addAll(records Records) error {
	for w.err == nil && records.Next() {
		w.add(records.Key(), records.Value())
	}
	return records.Err()
}

func (w *writer) turnPage(size int) {
	w.flush()
	w.fail(w.store.checkpoint())
	if w.err != nil && size <= cap(w.page) {
		w.page, w.start = w.page[:0], 0 // Nothing more is kept, so use no more memory.
		return
	}
	w.sink.turn(w.page)
	w.page, w.start = w.store.config.Memory.page(size), 0
}

func (w *writer) flush() {
	if w.err == nil && w.start < len(w.page) {
		w.rawSize += int64(len(w.page) - w.start)
		w.err = w.sink.take(w.page, w.start)
	}
	w.start = len(w.page)
}

func (w *writer) fail(err error) { w.err = cmp.Or(w.err, err) }
