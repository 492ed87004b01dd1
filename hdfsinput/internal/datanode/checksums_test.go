package datanode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestChecksumsAreThoseOfEachChunkAlone(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	for range 2000 {
		table := []*crc32.Table{castagnoli(), crc32.IEEETable}[random.IntN(2)]
		chunkSize := []int{1, 8, 16, 100, 512, 4096}[random.IntN(6)]
		data := make([]byte, random.IntN(14*chunkSize))
		_, _ = source.Read(data)
		want := []byte("before")
		for at := 0; at < len(data); at += chunkSize {
			want = binary.BigEndian.AppendUint32(want, crc32.Checksum(data[at:min(at+chunkSize, len(data))], table))
		}
		if got := appendChecksums([]byte("before"), data, chunkSize, table); !bytes.Equal(got, want) {
			t.Fatalf("%d bytes in chunks of %d: got %x, want %x", len(data), chunkSize, got, want)
		}
	}
}

func TestVerifyNamesTheDamagedChunk(t *testing.T) {
	const start = 1 << 20
	data := make([]byte, 9*ChunkSize+5)
	sums := appendChecksums(nil, data, ChunkSize, castagnoli())
	s := &Stream{table: castagnoli(), chunkSize: ChunkSize, next: start}
	for at := range data {
		data[at] ^= 1
		want := fmt.Sprintf("at byte %d ", start+at/ChunkSize*ChunkSize)
		if err := s.verify(sums, data); !errors.Is(err, ErrChecksum) || !strings.Contains(err.Error(), want) {
			t.Fatalf("damage at %d: got %v, want a checksum error %s", at, err, want)
		}
		data[at] ^= 1
	}
	if err := s.verify(sums, data); err != nil {
		t.Error(err)
	}
	if err := s.verify(sums[checksumSize:], data); !errors.Is(err, errMalformed) {
		t.Errorf("with a checksum missing: %v", err)
	}
}
