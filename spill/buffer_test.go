package spill

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomr-dev/gomr/internal/compress"
)

const oneMB = 1 << 20

func diskStore(t *testing.T, config Config) *Store {
	config.Dirs = []string{t.TempDir()}
	store := NewStore(t.Context(), config)
	t.Cleanup(func() { check(t, store.Close()) })
	return store
}

// hundredBytes returns records of a 10-byte key and a 90-byte value.
func hundredBytes(n, partitions int) []record {
	r := rand.New(rand.NewPCG(1, 1))
	records := make([]record, n)
	for i := range records {
		records[i] = record{fmt.Sprintf("%010d", r.IntN(1e9)), fmt.Sprintf("%090d", i), i % partitions}
	}
	return records
}

func passThrough(in Records, emit func(key, value []byte)) error {
	for in.Next() {
		emit(in.Key(), in.Value())
	}
	return nil
}

func TestSpillStartsAtThreshold(t *testing.T) {
	for _, share := range []float64{0.25, 0.8, 1} {
		fit := int(oneMB*share) / (100 + recordOverhead)
		// The margin is for the ends of pages, which records cannot use.
		for records, want := range map[int]int{fit - 10: 1, fit + 1: 2} {
			_, stats := collect(t, diskStore(t, Config{}), BufferOptions{Size: oneMB, SpillAt: share}, hundredBytes(records, 1))
			if stats.Spills != want {
				t.Errorf("%d records at share %v: %d spills, want %d", records, share, stats.Spills, want)
			}
		}
	}
}

func TestMapGoesOnDuringSpill(t *testing.T) {
	spilling, resume := make(chan struct{}, 9), make(chan struct{})
	store := diskStore(t, Config{})
	buffer := store.NewBuffer(BufferOptions{Size: oneMB, SpillAt: 0.6, Combiner: func(in Records, emit func(key, value []byte)) error {
		spilling <- struct{}{}
		<-resume
		return passThrough(in, emit)
	}})
	// These fill 95% of the buffer, while the spill of its first 60% is held up.
	records := hundredBytes(oneMB*95/100/(100+recordOverhead), 1)
	for _, r := range records {
		check(t, buffer.Collect([]byte(r.key), []byte(r.value), 0))
	}
	<-spilling
	close(resume)
	if got := merged(t, store, 0, must(buffer.Finish())); !slices.Equal(got, plainSort(records, 0)) {
		t.Error("records differ from a plain sort")
	}
	check(t, buffer.Close())
}

func TestIndexCacheOverflowsToDisk(t *testing.T) {
	const partitions = 5
	store, records := diskStore(t, Config{}), hundredBytes(30_000, partitions)
	options := BufferOptions{Partitions: partitions, Size: oneMB, IndexCacheSize: 2 * partitions * indexEntrySize}
	buffer := store.NewBuffer(options)
	for _, r := range records {
		check(t, buffer.Collect([]byte(r.key), []byte(r.value), r.partition))
	}
	output := must(buffer.Finish())
	indexes, err := filepath.Glob(filepath.Join(store.config.Dirs[0], "*.index"))
	check(t, err)
	if stats := buffer.Stats(); stats.Spills != 5 || stats.IndexFiles != 3 || len(indexes) != 3+1 {
		t.Errorf("got %+v and %d index files; want 5 spills, 3 of their indexes and the final one", stats, len(indexes))
	}
	check(t, buffer.Close())
	for partition := range partitions {
		if !slices.Equal(merged(t, store, partition, output), plainSort(records, partition)) {
			t.Errorf("partition %d differs from a plain sort", partition)
		}
	}
}

func TestMergeInSeveralPasses(t *testing.T) {
	records := hundredBytes(40_000, 1) // 7 spills
	for factor, want := range map[int]int64{2: 5, 3: 2, 6: 1, 7: 0} {
		store := diskStore(t, Config{MergeFactor: factor})
		output, stats := collect(t, store, BufferOptions{Size: oneMB}, records)
		if got := store.Stats().Merges; stats.Spills != 7 || got != want {
			t.Errorf("factor %d: %d spills took %d early merges, want 7 and %d", factor, stats.Spills, got, want)
		}
		if !slices.Equal(merged(t, store, 0, output), plainSort(records, 0)) {
			t.Errorf("factor %d: records differ from a plain sort", factor)
		}
	}
}

func TestEachCodec(t *testing.T) {
	records := hundredBytes(15_000, 2)
	for _, name := range []string{"snappy", "lz4", "zstd", "deflate", "gzip"} {
		store := diskStore(t, Config{Codec: must(compress.ForWriting(name))})
		output, stats := collect(t, store, BufferOptions{Partitions: 3, Size: oneMB}, records)
		if stats.Spills != 3 || output.Size() > output.rawSize/2 {
			t.Errorf("%s: %d spills, %d bytes stored of %d", name, stats.Spills, output.Size(), output.rawSize)
		}
		for partition := range 3 {
			if !slices.Equal(merged(t, store, partition, output), plainSort(records, partition)) {
				t.Errorf("%s: partition %d differs from a plain sort", name, partition)
			}
		}
	}
}

func TestRecordLargerThanBuffer(t *testing.T) {
	huge := strings.Repeat("x", 3*oneMB)
	records := []record{{key: "b", value: "1"}, {key: "b", value: huge}, {key: huge}, {key: "a"}, {key: "b", value: "2"}}
	store := diskStore(t, Config{})
	output, _ := collect(t, store, BufferOptions{Size: oneMB}, records)
	if !slices.Equal(merged(t, store, 0, output), plainSort(records, 0)) {
		t.Error("records differ from a plain sort")
	}
}

// MapTask.mergeParts combines again only from mapreduce.map.combine.minspills.
func TestCombinerRunsAtSpillAndMerge(t *testing.T) {
	for records, want := range map[int]int64{5_000: 5_000, 10_000: 10_000, 15_000: 30_000} {
		_, stats := collect(t, diskStore(t, Config{}), BufferOptions{Size: oneMB, Combiner: passThrough}, hundredBytes(records, 1))
		if stats.CombineInputRecords != want || stats.CombineOutputRecords != want {
			t.Errorf("%d records: got %+v, want %d combined", records, stats, want)
		}
	}
}

func TestSpillErrorReachesTheMap(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	withCombiner := func(combiner Combiner) *Buffer {
		partition := func(key, _ []byte) int { return strings.Count(string(key), "!") }
		return diskStore(t, Config{}).NewBuffer(BufferOptions{Size: oneMB, Combiner: combiner, Partition: partition})
	}
	for want, buffer := range map[string]*Buffer{
		"no such file": NewStore(t.Context(), Config{Dirs: []string{filepath.Join(t.TempDir(), "gone")}}).NewBuffer(BufferOptions{Size: oneMB}),
		"canceled":     NewStore(cancelled, Config{Memory: NewMemory(1 << 30)}).NewBuffer(BufferOptions{Size: oneMB}),
		"panic: boom":  withCombiner(func(Records, func(_, _ []byte)) error { panic("boom") }),
		`wrote "a"`: withCombiner(func(_ Records, emit func(_, _ []byte)) error {
			emit([]byte("b"), nil)
			emit([]byte("a"), nil)
			return nil
		}),
		`wrote "a!"`: withCombiner(func(_ Records, emit func(_, _ []byte)) error { emit([]byte("a!"), nil); return nil }),
	} {
		var err error
		for _, r := range hundredBytes(10_000, 1) {
			err = buffer.Collect([]byte(r.key), []byte(r.value), 0)
		}
		if _, finishErr := buffer.Finish(); err == nil || !errors.Is(finishErr, err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v and then %v, want %q from both", err, finishErr, want)
		}
		check(t, buffer.Close())
	}
}

// The bytes are those of Hadoop's IFile.Writer and SpillRecord for two Text pairs.
func TestFilesEqualHadoops(t *testing.T) {
	dir := t.TempDir()
	collect(t, diskStore(t, Config{}), BufferOptions{Dir: dir}, []record{{key: "\x01b", value: "\x0222"}, {key: "\x01a", value: "\x011"}})
	for name, want := range map[string]string{
		OutputFile: "020201610131" + "02030162023232" + "ffff" + "4cfc7334",
		IndexFile:  "0000000000000000" + "000000000000000f" + "0000000000000013" + "00000000f8c6442f",
	} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		check(t, err)
		if got := hex.EncodeToString(data); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		if mode := must(os.Stat(filepath.Join(dir, name))).Mode(); mode != fs.FileMode(servedFile) {
			t.Errorf("%s: mode %v", name, mode)
		}
	}
}

func TestEveryFlippedBitIsCaught(t *testing.T) {
	for _, codec := range []Codec{nil, must(compress.ForWriting("snappy"))} {
		dir, store := t.TempDir(), diskStore(t, Config{Codec: codec, Memory: NewMemory(1 << 30)})
		records := []record{{key: "a", value: strings.Repeat("v", 130)}, {key: "b"}}
		collect(t, store, BufferOptions{Dir: dir}, records)
		files := map[string][]byte{}
		for _, name := range []string{OutputFile, IndexFile} {
			var err error
			files[name], err = os.ReadFile(filepath.Join(dir, name))
			check(t, err)
		}
		receive := func() error {
			index, err := ReadIndex(bytes.NewReader(files[IndexFile]))
			if err == nil {
				_, err = store.Receive(bytes.NewReader(files[OutputFile]), index[0])
			}
			return err
		}
		check(t, receive())
		for name, data := range files {
			for bit := range 8 * len(data) {
				data[bit/8] ^= 1 << (bit % 8)
				if err := receive(); !errors.Is(err, ErrDamaged) {
					t.Fatalf("bit %d of %s: got %v", bit, name, err)
				}
				data[bit/8] ^= 1 << (bit % 8)
			}
		}
	}
}

func TestDamagedSpillFailsTheMerge(t *testing.T) {
	store := diskStore(t, Config{})
	output, _ := collect(t, store, BufferOptions{}, hundredBytes(5_000, 1))
	data, err := os.ReadFile(output.path)
	check(t, err)
	data[50] ^= 4
	check(t, os.WriteFile(output.path, data, privateFile))
	merger := must(store.Merge(segmentsOf(t, []*Output{output}, 0)))
	readAll(merger, 0)
	if !errors.Is(merger.Err(), ErrDamaged) {
		t.Errorf("got %v", merger.Err())
	}
	check(t, merger.Close())
}

func FuzzReader(f *testing.F) {
	f.Add([]byte("\x02\x02\x01a\x011\x02\x03\x01b\x0222\xff\xff\x4c\xfc\x73\x34"))
	f.Add([]byte("\x8c\x7f\xff\xff\x00\x00"))
	f.Fuzz(func(t *testing.T, segment []byte) {
		reader := NewReader(bytes.NewReader(segment), int64(len(segment)), nil)
		size := 0
		for reader.Next() {
			size += len(reader.Key()) + len(reader.Value())
		}
		if err := reader.Close(); size > len(segment) || err != nil && !errors.Is(err, ErrDamaged) {
			t.Errorf("read %d bytes of %d, then %v", size, len(segment), err)
		}
	})
}

func TestCombineOnlyRepeats(t *testing.T) {
	for keys, want := range map[int]int64{1000: 0, 500: 1000} {
		var records []record
		for i := range 1000 {
			records = append(records, record{key: fmt.Sprint("a long shared prefix ", i%keys)})
		}
		store := NewStore(t.Context(), Config{Memory: NewMemory(1 << 20)})
		output, stats := collect(t, store, BufferOptions{CombineOnlyRepeats: true, Combiner: func(in Records, emit func(key, value []byte)) error {
			for in.Next() {
				emit(in.Key(), in.Value())
			}
			return nil
		}}, records)
		if stats.CombineInputRecords != want || !slices.Equal(merged(t, store, 0, output), plainSort(records, 0)) {
			t.Errorf("%d keys: the combiner read %d records, want %d, or the output differs", keys, stats.CombineInputRecords, want)
		}
	}
}

func TestOutputCanBeReadAgainAfterItLeavesTheCache(t *testing.T) {
	records := hundredBytes(100_000, 2)
	store := diskStore(t, Config{DropCache: true})
	output, _ := collect(t, store, BufferOptions{Partitions: 2, Size: 4 * oneMB}, records)
	for _, partition := range []int{1, 0, 1} {
		if !slices.Equal(merged(t, store, partition, output), plainSort(records, partition)) {
			t.Errorf("partition %d differs from a plain sort", partition)
		}
	}
}
