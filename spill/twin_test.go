package spill

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"

	"github.com/gomr-dev/gomr/internal/compress"
)

type record struct {
	key, value string
	partition  int
}

// keyShapes are the kinds of key that take different paths through the sort,
// the merge and the table.
var keyShapes = []func(*rand.Rand) string{
	func(r *rand.Rand) string { return randomText(r, "\x00\x01\xff", r.IntN(20)) },
	func(r *rand.Rand) string { return randomText(r, "abcdefghijklmnopqrstuvwxyz", 10) },
	func(r *rand.Rand) string { return "https://example.org/a/b/c/" + randomText(r, "ab/", r.IntN(30)) },
	func(r *rand.Rand) string { return strconv.Itoa(r.IntN(50)) },
	func(*rand.Rand) string { return "always the same key" },
	func(r *rand.Rand) string {
		if r.IntN(500) > 0 {
			return strings.Repeat("x", r.IntN(300))
		}
		return strings.Repeat("x", (lastColumn-1+r.IntN(3))*columnSize+r.IntN(2)*pageSize) + randomText(r, "xy", r.IntN(9))
	},
	func(r *rand.Rand) string { // The bytes differ in some bits, and some in none.
		return randomText(r, "AZaz", 1) + "-" + randomText(r, "\x10\x90", r.IntN(3)) + randomText(r, "0123456789\xc3", r.IntN(7))
	},
}

func randomText(r *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func randomRecords(r *rand.Rand, shape, n, partitions int) []record {
	records := make([]record, n)
	padding := strings.Repeat(".", r.IntN(200))
	for i := range records {
		records[i] = record{keyShapes[shape%len(keyShapes)](r), strconv.Itoa(r.Int()) + padding, r.IntN(partitions)}
	}
	return records
}

// plainSort is the naive twin of the buffer and the merges.
func plainSort(records []record, partition int) []record {
	sorted := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return r.partition != partition })
	slices.SortStableFunc(sorted, func(a, b record) int { return cmp.Compare(a.key, b.key) })
	return sorted
}

func must[T comparable](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func collect(t *testing.T, store *Store, options BufferOptions, records []record) (*Output, BufferStats) {
	t.Helper()
	buffer := store.NewBuffer(options)
	for _, r := range records {
		check(t, buffer.Collect([]byte(r.key), []byte(r.value), r.partition))
	}
	output, err := buffer.Finish()
	check(t, err)
	check(t, buffer.Close())
	return output, buffer.Stats()
}

func readAll(records Records, partition int) (all []record) {
	for records.Next() {
		all = append(all, record{string(records.Key()), string(records.Value()), partition})
	}
	return all
}

func merged(t *testing.T, store *Store, partition int, outputs ...*Output) []record {
	t.Helper()
	merger := must(store.Merge(segmentsOf(t, outputs, partition)))
	all := readAll(merger, partition)
	check(t, merger.Err())
	check(t, merger.Close())
	return all
}

func segmentsOf(t *testing.T, outputs []*Output, partition int) (segments []Segment) {
	t.Helper()
	for _, output := range outputs {
		segment, err := output.Segment(partition)
		check(t, err)
		segments = append(segments, segment)
	}
	return segments
}

func printRecords(records *Merger, to io.Writer) error {
	var text []byte
	for records.Next() {
		text = append(append(append(append(text, records.Key()...), '='), records.Value()...), '\n')
	}
	_, err := to.Write(text)
	return err
}

func requireAllFreed(t *testing.T, store *Store, keep int64, outputs []*Output) {
	t.Helper()
	config := store.config
	for _, output := range outputs {
		check(t, output.Release())
	}
	check(t, store.Close())
	if left, _ := os.ReadDir(config.Dirs[0]); len(left) > 0 || config.Memory.allowance.Load() != keep {
		t.Errorf("left %d files and an allowance of %d, want none and %d", len(left), config.Memory.allowance.Load(), keep)
	}
}

func TestSortAndMergeMatchPlainSort(t *testing.T) {
	for seed := range 36 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			keep := []int64{0, 1 << 20, 1 << 30}[r.IntN(3)]
			config := Config{Memory: NewMemory(keep), Dirs: []string{t.TempDir()}, MergeFactor: 2 + r.IntN(5)}
			if r.IntN(3) == 0 {
				config.Codec = must(compress.ForWriting("snappy"))
			}
			store := NewStore(t.Context(), config)
			options := BufferOptions{Partitions: 1 + r.IntN(3), Size: 1 << (16 + r.IntN(7)), IndexCacheSize: 100}
			if r.IntN(5) == 0 {
				options.Sorter = sort.Sort
			}
			var all []record
			var outputs []*Output
			for range r.IntN(9) {
				records := randomRecords(r, seed, r.IntN(1<<r.IntN(14)), options.Partitions)
				output, _ := collect(t, store, options, records)
				all, outputs = append(all, records...), append(outputs, output)
			}
			for partition := range options.Partitions {
				if !slices.Equal(merged(t, store, partition, outputs...), plainSort(all, partition)) {
					t.Errorf("partition %d differs from a plain stable sort", partition)
				}
				ahead := must(store.MergeAhead(segmentsOf(t, outputs, partition)))
				if !slices.Equal(readAll(ahead, partition), plainSort(all, partition)) {
					t.Errorf("partition %d, merged ahead, differs from a plain stable sort", partition)
				}
				check(t, cmp.Or(ahead.Err(), ahead.Close()))
			}
			requireAllFreed(t, store, keep, outputs)
		})
	}
}

func TestMergeRangesMatchesPlainSort(t *testing.T) {
	for shape := range keyShapes {
		r := rand.New(rand.NewPCG(uint64(shape), 1))
		store := NewStore(t.Context(), Config{Memory: NewMemory(5 << 20), Dirs: []string{t.TempDir()}, MergeFactor: 100})
		var all []record
		var outputs []*Output
		segments := []int{20, 20, 20, 2 * maxShortSegments}[shape%4]
		for segment := range segments {
			records := randomRecords(r, shape, r.IntN(12_000/segments), 1)
			for i := range records {
				records[i].value += strings.Repeat("-", 1500)
				if shape == 1 { // The segments hardly overlap, as with sorted input.
					records[i].key = fmt.Sprintf("%02d", segment+i%50/49) + records[i].key
				}
			}
			output, _ := collect(t, store, BufferOptions{}, records)
			all, outputs = append(all, records...), append(outputs, output)
		}
		var want bytes.Buffer
		for _, r := range plainSort(all, 0) {
			fmt.Fprintf(&want, "%s=%s\n", r.key, r.value)
		}
		for _, wholeKeys := range []bool{false, true} {
			var got bytes.Buffer
			before := store.Stats().Merges
			ranges, keys := 0, 0
			options := Ranges{Workers: 3, Memory: 1 << 30, WholeKeys: wholeKeys, Encode: printRecords, Done: func(_, n int64) { ranges, keys = ranges+1, keys+int(n) }}
			check(t, store.MergeRanges(segmentsOf(t, outputs, 0), &got, options))
			if !bytes.Equal(got.Bytes(), want.Bytes()) {
				t.Errorf("shape %d, whole keys %t: differs from a plain stable sort", shape, wholeKeys)
			}
			if want := len(slices.CompactFunc(plainSort(all, 0), func(a, b record) bool { return a.key == b.key })); keys != want {
				t.Errorf("shape %d, whole keys %t: counted %d keys, want %d", shape, wholeKeys, keys, want)
			}
			if merges := store.Stats().Merges - before; (merges > 10) != (segments > maxShortSegments) {
				t.Errorf("shape %d: %d segments took %d early merges", shape, segments, merges)
			}
			if oneKey := all[0].key == "always the same key"; (ranges == 1) != (oneKey && wholeKeys) {
				t.Errorf("shape %d, whole keys %t: %d ranges", shape, wholeKeys, ranges)
			}
		}
	}
}

func TestTableMatchesMap(t *testing.T) {
	store := NewStore(t.Context(), Config{})
	for seed := range 3 * len(keyShapes) {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		want, got, calls := map[string]int{}, map[string]int{}, 0
		size := []int{1, 200 << 10, 1 << 30}[seed/len(keyShapes)]
		table := NewTable(store, size, func(a, b int) int { return a + b }, func(key []byte, n int) {
			got[string(key)] += n
			calls++
		})
		for i := range 20_000 {
			key := keyShapes[seed%len(keyShapes)](r)
			want[key] += i
			table.Add([]byte(key), i)
		}
		table.Flush()
		if !maps.Equal(got, want) {
			t.Errorf("seed %d: sums differ from a map's", seed)
		}
		if !table.Overflowed() && calls != len(want) {
			t.Errorf("seed %d: %d records for %d keys without an overflow", seed, calls, len(want))
		}
	}
}

func TestSortedShardsMatchPlainSort(t *testing.T) {
	for seed := range 3 * len(keyShapes) {
		r := rand.New(rand.NewPCG(uint64(seed), 4))
		keep := []int64{0, 100 << 10, 1 << 30}[seed/len(keyShapes)]
		config := Config{Memory: NewMemory(keep), Dirs: []string{t.TempDir()}}
		store, partitions, shards := NewStore(t.Context(), config), 1+r.IntN(3), 1+r.IntN(20)
		var all []record
		var outputs []*Output
		for range 1 + r.IntN(5) {
			sharder := store.NewSharder(partitions, shards)
			for _, record := range randomRecords(r, seed, 1+r.IntN(1<<r.IntN(12)), partitions) {
				check(t, sharder.Collect([]byte(record.key), []byte(record.value), record.partition))
				all = append(all, record)
			}
			outputs = append(outputs, must(sharder.Finish()))
			check(t, sharder.Close())
		}
		// A buffer's output among them is merged after the shards.
		records := randomRecords(r, seed, 100, partitions)
		output, _ := collect(t, store, BufferOptions{Partitions: partitions}, records)
		all, outputs = append(all, records...), append(outputs, output)

		for partition := range partitions {
			segments := segmentsOf(t, outputs, partition)
			if early := must(store.Merge(segments)); rawSize(segments[:1]) > 0 && (early.Next() || early.Err() == nil) {
				t.Errorf("seed %d: shards were merged unsorted", seed)
			} else {
				check(t, early.Close())
			}
			segments, err := store.SortShards(segments, 3, func(in *Reader) (*Output, error) {
				sorted, _ := collect(t, store, BufferOptions{}, readAll(in, 0))
				return sorted, nil
			})
			check(t, err)
			if got := readAll(must(store.Merge(segments)), partition); !slices.Equal(got, plainSort(all, partition)) {
				t.Errorf("seed %d: partition %d differs from a plain stable sort", seed, partition)
			}
		}
		requireAllFreed(t, store, keep, outputs)
	}
}

func TestShardsAreEven(t *testing.T) {
	const shards, keys = 16, 16_000
	for _, format := range []string{"%d", "%08d", "https://example.org/%d/index.html", "%040d"} {
		var sizes [shards]int
		for i := range keys {
			sizes[shardOf(fmt.Appendf(nil, format, i), shards)]++
		}
		if largest := slices.Max(sizes[:]); largest > keys/shards*5/4 {
			t.Errorf("keys like %s: a shard has %d of %d", format, largest, keys)
		}
	}
}

func TestTableStopsFoldingDistinctKeys(t *testing.T) {
	passed := 0
	table := NewTable(NewStore(t.Context(), Config{}), 1<<30, func(a, b int) int { return a + b }, func(_ []byte, n int) { passed += n })
	const records = trialRecords + 4*pendingSize
	for i := range records {
		table.Add(fmt.Appendf(nil, "%0*d", 10+i%10, i), 1)
	}
	if passed != records || !table.Overflowed() {
		t.Errorf("%d of %d records passed before the flush", passed, records)
	}
}

func TestLoad16MatchesCopy(t *testing.T) {
	data := []byte(randomText(rand.New(rand.NewPCG(0, 3)), "abcdefg\xff", 2*smallestPage))
	for start := range data {
		for n := 0; n < 16 && start+n <= len(data); n++ {
			if !canLoad16(data[start : start+n]) {
				continue
			}
			low, high := load16(data[start : start+n : start+n])
			if wantLow, wantHigh := load16Copy(data[start : start+n]); low != wantLow || high != wantHigh {
				t.Fatalf("%d bytes at %d: got %x %x, want %x %x", n, start, low, high, wantLow, wantHigh)
			}
		}
	}
}

func TestShardIsReadWhateverItsIndexSays(t *testing.T) {
	store := NewStore(t.Context(), Config{Dirs: []string{t.TempDir()}})
	sharder := store.NewSharder(1, 1)
	check(t, sharder.Collect([]byte("key"), []byte("value"), 0))
	output := must(sharder.Finish())
	index, err := os.ReadFile(output.path + indexSuffix)
	check(t, err)
	index[8] ^= 0x80 // the sign of the raw length
	check(t, os.WriteFile(output.path+indexSuffix, index, privateFile))

	var got []record
	_, err = store.SortShards(segmentsOf(t, []*Output{output}, 0), 1, func(in *Reader) (*Output, error) {
		got = readAll(in, 0)
		sorted, _ := collect(t, store, BufferOptions{}, got)
		return sorted, nil
	})
	if want := []record{{key: "key", value: "value"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
}
