package datanode

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"
)

// castagnoli is made on first use, to spare local jobs the time.
var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// appendChecksums appends the checksum of each chunk of data, as packets hold them.
func appendChecksums(sums, data []byte, chunkSize int, table *crc32.Table) []byte {
	if table == castagnoli() {
		sums, data = appendInterleaved(sums, data, chunkSize)
	}
	for chunk := range slices.Chunk(data, chunkSize) {
		sums = binary.BigEndian.AppendUint32(sums, crc32.Checksum(chunk, table))
	}
	return sums
}
