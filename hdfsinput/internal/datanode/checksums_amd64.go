package datanode

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// interleaved chunks hide the latency of the CRC instruction. hash/crc32 does
// so within one chunk, where joining the parts takes as long as summing them.
const interleaved = 4

// appendInterleaved appends the CRC32C of some leading chunks, and returns the other data.
func appendInterleaved(sums, data []byte, chunkSize int) (appended, rest []byte) {
	chunks := len(data) / chunkSize / interleaved * interleaved
	if chunks == 0 || chunkSize%16 != 0 || !cpu.X86.HasSSE42 {
		return sums, data
	}
	at := len(sums)
	sums = slices.Grow(sums, chunks*checksumSize)[:at+chunks*checksumSize]
	sumChunks(&sums[at], &data[0], chunks, chunkSize)
	return sums, data[chunks*chunkSize:]
}

//go:noescape
func sumChunks(sums, data *byte, chunks, chunkSize int)
