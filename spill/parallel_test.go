package spill

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// spread deals n records out to outputs, and returns what their merge prints.
func spread(t *testing.T, store *Store, n, parts int) (outputs []*Output, printed []byte) {
	t.Helper()
	all := hundredBytes(n, 1)
	for records := range slices.Chunk(all, n/parts) {
		output, _ := collect(t, store, BufferOptions{}, records)
		outputs = append(outputs, output)
	}
	for _, r := range plainSort(all, 0) {
		printed = fmt.Appendf(printed, "%s=%s\n", r.key, r.value)
	}
	return outputs, printed
}

func TestRangesMergeEarlyOnlyWhatMemoryCannotHold(t *testing.T) {
	const records, files = 100_000, 100
	store := diskStore(t, Config{MergeFactor: files})
	outputs, want := spread(t, store, records, files)
	for affordable, rewritten := range map[int64]int64{files: 0, files - 10: records / 5, files / 4: records} {
		var got bytes.Buffer
		before := store.Stats().RecordsWritten
		check(t, store.MergeRanges(segmentsOf(t, outputs, 0), &got, Ranges{Workers: 3, Memory: affordable * segmentCost, Encode: printRecords}))
		if n := store.Stats().RecordsWritten - before; n != rewritten || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("room for %d files: rewrote %d records, want %d; right output: %t", affordable, n, rewritten, bytes.Equal(got.Bytes(), want))
		}
	}
	requireAllFreed(t, store, 0, outputs)
}

func TestMergeHoldsOnePageForEachFile(t *testing.T) {
	const files = 8
	store := diskStore(t, Config{})
	outputs, _ := spread(t, store, 20_000, files)
	reading := diskStore(t, Config{})
	merged(t, reading, 0, outputs...)
	if pages := reading.config.Memory.allocated.Load() / pageSize; pages > files+1 {
		t.Errorf("took %d pages for %d files", pages, files)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestRangesStopAtAnyFailure(t *testing.T) {
	store := diskStore(t, Config{})
	outputs, want := spread(t, store, 200_000, 4)
	errFault := errors.New("fault")
	for fault := range 6 {
		var calls atomic.Int64
		fails := func(kind int) bool { return fault%2 == kind && calls.Add(1) == int64(1+fault/2) }
		var got []byte
		to := writerFunc(func(p []byte) (int, error) {
			if fails(0) {
				return 0, errFault
			}
			got = append(got, p...)
			return len(p), nil
		})
		err := store.MergeRanges(segmentsOf(t, outputs, 0), to, Ranges{Workers: 3, Memory: 1 << 30, Encode: func(m *Merger, to io.Writer) error {
			if fails(1) {
				return errFault
			}
			return printRecords(m, to)
		}})
		if !errors.Is(err, errFault) || !bytes.HasPrefix(want, got) {
			t.Errorf("fault %d: got %v after %d bytes", fault, err, len(got))
		}
	}
}

func TestTurnsWriteInOrderHoweverPiecesFinish(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 5))
	var got, want bytes.Buffer
	var pieces sync.WaitGroup
	next := firstTurn()
	for i := range 500 {
		w := &turnWriter{ctx: t.Context(), to: &got, turn: next, limit: 16}
		next = next.extend()
		words := slices.Repeat([]string{fmt.Sprint(i, " ")}, r.IntN(8)) // Some pass the limit.
		for _, word := range words {
			want.WriteString(word)
		}
		pieces.Go(func() {
			var err error
			for _, word := range words {
				runtime.Gosched()
				var room []byte
				if i%2 == 0 {
					room = w.Lend(len(word))
				}
				runtime.Gosched() // The turn may come during a loan.
				_, failure := w.Write(append(room[:0], word...))
				err = cmp.Or(err, failure)
			}
			if err := cmp.Or(err, w.turn.finish(w.flush)); err != nil {
				t.Error(err)
			}
		})
	}
	pieces.Wait()
	if got.String() != want.String() {
		t.Errorf("got %s", &got)
	}
}

func TestMergeAheadMayBeLeftEarly(t *testing.T) {
	store := diskStore(t, Config{MergeFactor: 2})
	outputs, _ := spread(t, store, 40_000, 4)
	inputs, err := os.ReadDir(store.config.Dirs[0])
	check(t, err)
	merger := must(store.MergeAhead(segmentsOf(t, outputs, 0)))
	if !merger.Next() {
		t.Fatal(merger.Err())
	}
	check(t, merger.Close())
	check(t, merger.Close())
	if left, _ := os.ReadDir(store.config.Dirs[0]); len(left) != len(inputs) {
		t.Errorf("%d files are left, want the %d of the inputs", len(left), len(inputs))
	}
}

func TestDamageFailsMergesOnOtherGoroutines(t *testing.T) {
	store := diskStore(t, Config{})
	outputs, _ := spread(t, store, 40_000, 4)
	data, err := os.ReadFile(outputs[2].path)
	check(t, err)
	data[50] ^= 4
	check(t, os.WriteFile(outputs[2].path, data, privateFile))

	merger := must(store.MergeAhead(segmentsOf(t, outputs, 0)))
	readAll(merger, 0)
	if !errors.Is(merger.Err(), ErrDamaged) {
		t.Errorf("ahead: got %v", merger.Err())
	}
	check(t, merger.Close())
	if err := store.MergeRanges(segmentsOf(t, outputs, 0), io.Discard, Ranges{Workers: 3, Memory: 1 << 30, Encode: printRecords}); !errors.Is(err, ErrDamaged) {
		t.Errorf("in ranges: got %v", err)
	}
}

func TestWriterStackGivesTheLastWriterPutAndNoMoreThanItHas(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stack := newWriterStack(2, turnWriter{})
	first, _ := stack.take(ctx)
	stack.put(first)
	again, _ := stack.take(ctx)
	other, _ := stack.take(ctx)
	if first == nil || again != first || other == nil || other == first {
		t.Errorf("took %p, then after putting it back %p and %p", first, again, other)
	}
	cancel()
	if third, err := stack.take(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a third of two writers: %p, %v", third, err)
	}
}
