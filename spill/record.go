package spill

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gomr-dev/gomr/internal/writable"
)

// ErrDamaged means that stored map output is not what was written.
var ErrDamaged = errors.New("map output is damaged")

// Records is a stream of records in key order.
type Records interface {
	// Next moves to the next record. It returns false at the end or on error.
	Next() bool
	// Key is borrowed until the next record.
	Key() []byte
	// Value is borrowed until the next record.
	Value() []byte
	Err() error
}

// Codec compresses segments on disk. Closing one of its streams must leave
// the underlying one open.
type Codec interface {
	NewReader(io.Reader) (io.ReadCloser, error)
	NewWriter(io.Writer) (io.WriteCloser, error)
}

const (
	// maxHeader is the size of two VInts of five bytes.
	maxHeader = 10
	// maxRecord is the most that Hadoop's int32 lengths can frame.
	maxRecord = math.MaxInt32 - 64
	// endMarker is two lengths of -1.
	endMarker    = "\xff\xff"
	checksumSize = 4
)

func recordTooLarge(size int) error {
	return fmt.Errorf("a map output record of %d bytes is over the limit of 2 GiB", size)
}

// appendRecord may overwrite dst's capacity past the record.
func appendRecord(dst, key, value []byte) []byte {
	// A copy would branch on the lengths, which in short records is most of the cost.
	if at := len(dst); len(key)|len(value) < 16 && cap(dst)-at >= 34 && canLoad16(key) && canLoad16(value) {
		room := (*[34]byte)(dst[at:cap(dst)])
		room[0], room[1] = byte(len(key)), byte(len(value))
		copy16(room[2:], key)
		copy16(room[2+len(key)&15:], value)
		return dst[:at+2+len(key)+len(value)]
	}
	if len(key)|len(value) < 0x80 {
		dst = append(dst, byte(len(key)), byte(len(value)))
	} else {
		dst = writable.AppendVLong(dst, int64(len(key)))
		dst = writable.AppendVLong(dst, int64(len(value)))
	}
	return append(append(dst, key...), value...)
}

// recordBounds gives where the key, the value and the next record start in b,
// which must begin with a whole record.
func recordBounds(b []byte) (key, value, end int) {
	k, v := int(b[0]), int(b[1])
	if k|v < 0x80 {
		return 2, 2 + k, 2 + k + v
	}
	return longRecordBounds(b)
}

func longRecordBounds(b []byte) (key, value, end int) {
	k, v, header := parseHeader(b)
	return header, header + int(k), header + int(k+v)
}

// parseHeader reads a record's two lengths. Its size is 0 if b is too short.
func parseHeader(b []byte) (keyLength, valueLength int64, size int) {
	keyLength, n := writable.VLong(b)
	valueLength, m := writable.VLong(b[n:])
	if n == 0 || m == 0 {
		return 0, 0, 0
	}
	return keyLength, valueLength, n + m
}

func firstKey(records []byte) []byte {
	key, value, _ := recordBounds(records)
	return records[key:value]
}
