package datanode

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/gomr-dev/gomr/hdfsinput/internal/hdfspb"
)

// ErrChecksum means that a replica's data does not match its checksums.
var ErrChecksum = errors.New("checksum error")

var errMalformed = errors.New("the datanode sent a malformed packet")

const (
	// readSize takes many packets in one system call. Reading one at a time wakes
	// the datanode as often, and doubles the kernel's work.
	readSize  = 2 << 20
	skipLimit = 512 << 10
)

type readBuffer = [readSize]byte

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

// Replica is one node's copy of a block.
type Replica struct {
	Node  *hdfspb.Datanode
	Block *hdfspb.Block
	Token *hdfspb.Token
}

// Stream reads a range of a replica. It releases a packet's data only once all
// of it has arrived and matches its checksums.
type Stream struct {
	dialer    *Dialer
	conn      *conn
	table     *crc32.Table // nil for a file written without checksums
	chunkSize int
	computed  []byte // the last packet's checksums

	pooled   *readBuffer
	buffer   []byte
	unparsed []byte // the part of buffer that holds later packets
	header   hdfspb.PacketHeader

	verified []byte // the current packet's data
	next     int64  // the offset of the next packet
	end      int64
}

// Read opens the range from offset to end of a replica.
func (d *Dialer) Read(ctx context.Context, replica Replica, offset, end int64) (*Stream, error) {
	id := replica.Node.Id
	if c := d.reuse(ctx, d.Address(id, id.GetDataPort())); c != nil {
		// Only a silent node is not worth a new connection.
		if s, err := d.startRead(c, replica, offset, end); err == nil || errors.Is(err, errSilent) {
			return s, err
		}
	}
	c, err := d.connect(ctx, id, replica.Token)
	if err != nil {
		return nil, err
	}
	return d.startRead(c, replica, offset, end)
}

func (d *Dialer) startRead(c *conn, replica Replica, offset, end int64) (*Stream, error) {
	response, err := c.request(opReadBlock,
		&hdfspb.ReadBlock{Header: d.header(replica.Block, replica.Token), Offset: &offset, Length: end - offset})
	info := response.GetRead()
	if err == nil && (info.GetChecksum().GetChunkSize() <= 0 || info.Offset > offset || info.Checksum.Type > hdfspb.Checksum_CRC32C) {
		err = errMalformed
	}
	if err != nil {
		c.close()
		return nil, err
	}
	s := &Stream{dialer: d, conn: c, chunkSize: int(info.Checksum.ChunkSize), next: info.Offset, end: end}
	switch info.Checksum.Type {
	case hdfspb.Checksum_CRC32:
		s.table = crc32.IEEETable
	case hdfspb.Checksum_CRC32C:
		s.table = castagnoli()
	case hdfspb.Checksum_NONE:
	}
	s.pooled = readBuffers.Get().(*readBuffer)
	s.buffer = s.pooled[:]
	return s, nil
}

// ReadAt reads at least a byte at offset, which [Stream.Reaches] must allow.
func (s *Stream) ReadAt(p []byte, offset int64) (int, error) {
	for offset >= s.next {
		if err := s.readPacket(); err != nil {
			return 0, err
		}
	}
	return copy(p[:min(int64(len(p)), s.end-offset)], s.verified[int64(len(s.verified))-(s.next-offset):]), nil
}

// Reaches reports whether offset is in the current packet, or so little past it
// that skipping ahead beats a new request.
func (s *Stream) Reaches(offset int64) bool {
	return offset >= s.next-int64(len(s.verified)) && offset < min(s.end, s.next+skipLimit)
}

// Close keeps the connection for another read if this one ran to its end.
func (s *Stream) Close() {
	if s.next >= s.end && s.finish() {
		s.dialer.keep(s.conn)
	} else {
		s.conn.close()
	}
	readBuffers.Put(s.pooled)
	*s = Stream{}
}

func (s *Stream) finish() bool {
	_, data, err := s.parsePacket()
	return err == nil && len(data) == 0 && s.header.GetLast() && len(s.unparsed) == 0 &&
		s.conn.send(nil, &hdfspb.ReadStatus{Status: hdfspb.Status_CHECKSUM_OK}) == nil
}

func (s *Stream) readPacket() error {
	s.verified = nil
	sums, data, err := s.parsePacket()
	switch {
	case err != nil:
		return err
	case len(data) == 0:
		return &Refusal{fmt.Sprintf("the replica ends at byte %d, before %d", s.next, s.end)}
	case s.header.GetOffset() != s.next:
		return errMalformed
	}
	if err := s.verify(sums, data); err != nil {
		return err
	}
	s.verified = data
	s.next += int64(len(data))
	return nil
}

func (s *Stream) verify(sums, data []byte) error {
	if s.table == nil {
		return nil
	}
	s.computed = appendChecksums(s.computed[:0], data, s.chunkSize, s.table)
	if bytes.Equal(sums, s.computed) {
		return nil
	}
	if len(sums) != len(s.computed) {
		return errMalformed
	}
	same := 0
	for sums[same] == s.computed[same] {
		same++
	}
	return fmt.Errorf("%w at byte %d of the block", ErrChecksum, s.next+int64(same/checksumSize*s.chunkSize))
}

func (s *Stream) parsePacket() (sums, data []byte, err error) {
	lengths, err := s.take(lengthsSize)
	if err != nil {
		return nil, nil, err
	}
	bodySize, headerSize := int(binary.BigEndian.Uint32(lengths))-4, int(binary.BigEndian.Uint16(lengths[4:]))
	if bodySize < 0 || bodySize > maxPacket {
		return nil, nil, errMalformed
	}
	packet, err := s.take(headerSize + bodySize)
	if err != nil {
		return nil, nil, err
	}
	if proto.Unmarshal(packet[:headerSize], &s.header) != nil || uint(s.header.GetLength()) > uint(bodySize) {
		return nil, nil, errMalformed
	}
	dataStart := len(packet) - int(s.header.GetLength())
	return packet[headerSize:dataStart], packet[dataStart:], nil
}

// take returns the next n bytes, which last until the next call.
func (s *Stream) take(n int) ([]byte, error) {
	if have := len(s.unparsed); have < n {
		if len(s.buffer) < n {
			s.buffer = make([]byte, 2*n)
		}
		copy(s.buffer, s.unparsed)
		got, err := io.ReadAtLeast(s.conn, s.buffer[have:], n-have)
		if s.unparsed = s.buffer[:have+got]; err != nil {
			return nil, unexpectedEnd(err)
		}
	}
	taken := s.unparsed[:n]
	s.unparsed = s.unparsed[n:]
	return taken, nil
}
