package spill

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// The names of a map output's files, which Hadoop's shuffle service expects.
const (
	OutputFile = "file.out"
	IndexFile  = OutputFile + indexSuffix

	indexSuffix = ".index"
)

// Output is sorted records by partition, in memory or on disk. Any number of
// goroutines may read it.
type Output struct {
	memory     *Memory
	partitions int
	// shards, if set, is how many unsorted segments each partition has.
	shards     int
	rawSize    int64
	storedSize int64
	reserved   int64
	// finished tells a map's whole output from a task's short-lived files.
	finished bool

	// In memory, partition p is blocks[starts[p]:starts[p+1]], within pages.
	pages  [][]byte
	blocks [][]byte
	starts []int32

	// On disk, index is nil unless it is cached.
	path        string
	codec       Codec
	index       []IndexEntry
	indexOnDisk bool
}

// Segment is one partition of one [Output], and lasts as long as that does.
type Segment struct {
	blocks [][]byte
	// A [Sharder]'s segment only says where its shards are, since a reader may
	// hold thousands.
	sharded    *Output
	firstShard int

	path     string
	codec    Codec
	entry    IndexEntry
	finished bool
}

// FileSegment is the segment that entry locates in the file.out at path.
func FileSegment(path string, entry IndexEntry, codec Codec) Segment {
	return Segment{path: path, entry: entry, codec: codec, finished: true}
}

// Size is the segment's stored length, as it is or would be on disk.
func (s Segment) Size() int64 { return s.entry.StoredLength }

// RawSize is the size of the segment's records, before compression.
func (s Segment) RawSize() int64 { return max(0, s.entry.RawLength-int64(len(endMarker))) }

func (s Segment) onDisk() bool { return s.path != "" }

// Size is the length that file.out has, or would have.
func (o *Output) Size() int64 { return o.storedSize }

// Segment returns one partition.
func (o *Output) Segment(partition int) (Segment, error) {
	if partition < 0 || partition >= o.partitions {
		return Segment{}, fmt.Errorf("map output has %d partitions, so no partition %d", o.partitions, partition)
	}
	if o.shards == 0 {
		return o.segment(partition)
	}
	whole := Segment{sharded: o, firstShard: partition * o.shards, entry: IndexEntry{RawLength: int64(len(endMarker))}}
	for i := range o.shards {
		shard, err := o.segment(whole.firstShard + i)
		if err != nil {
			return Segment{}, err
		}
		whole.entry.RawLength += shard.RawSize()
		whole.entry.StoredLength += shard.Size()
	}
	return whole, nil
}

func (o *Output) segment(partition int) (Segment, error) {
	if o.path != "" {
		entry, err := o.indexEntry(partition)
		return Segment{path: o.path, entry: entry, codec: o.codec, finished: o.finished}, err
	}
	if o.starts == nil {
		return Segment{}, errors.New("map output was read after its release")
	}
	blocks := o.blocks[o.starts[partition]:o.starts[partition+1]]
	raw := int64(len(endMarker))
	for _, block := range blocks {
		raw += int64(len(block))
	}
	return Segment{blocks: blocks, entry: IndexEntry{RawLength: raw, StoredLength: raw + checksumSize}}, nil
}

// indexEntry leaves the index's checksum unread: a wrong entry makes the
// segment fail its own.
func (o *Output) indexEntry(partition int) (IndexEntry, error) {
	if o.index != nil {
		return o.index[partition], nil
	}
	var entry IndexEntry
	file, err := os.Open(o.path + indexSuffix)
	if err != nil {
		return entry, err
	}
	err = binary.Read(io.NewSectionReader(file, int64(partition)*indexEntrySize, indexEntrySize), binary.BigEndian, &entry)
	return entry, errors.Join(err, file.Close())
}

// evictIndex moves a cached index to its file.
func (o *Output) evictIndex(perm os.FileMode) error {
	file, err := createFile(o.path+indexSuffix, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(encodeIndex(o.index))
	o.index, o.indexOnDisk = nil, true
	return errors.Join(err, file.Close())
}

// Release frees the output's memory and removes its files. No segment of it
// may be in use.
func (o *Output) Release() error {
	var err error
	if o.path != "" {
		err = os.Remove(o.path)
	}
	if o.indexOnDisk {
		err = errors.Join(err, os.Remove(o.path+indexSuffix))
	}
	o.memory.recycle(o.pages...)
	o.memory.unreserve(o.reserved)
	*o = Output{memory: o.memory, partitions: o.partitions}
	return err
}

// createFile sets perm whatever the umask is, since the shuffle service reads
// map output through the group.
func createFile(path string, perm os.FileMode) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(perm); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
