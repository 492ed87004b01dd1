package spill

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShortRecordsAreFramedWhereverTheyLie(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 6))
	text := []byte(randomText(r, "\x00abc\xff", 2*smallestPage))
	for range 100_000 {
		key, value := text[r.IntN(smallestPage):][:r.IntN(18)], text[r.IntN(smallestPage):][:r.IntN(18)]
		before := append(make([]byte, 0, 3+r.IntN(40)), "old"...)
		want := slices.Concat(before, []byte{byte(len(key)), byte(len(value))}, key, value)
		if got := appendRecord(before, key, value); !bytes.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		if shardOf(key, 1000) != shardOf(bytes.Clone(key), 1000) {
			t.Fatalf("the shard of %q depends on where it lies", key)
		}
	}
}
