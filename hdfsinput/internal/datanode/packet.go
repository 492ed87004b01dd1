package datanode

import (
	"encoding/binary"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/gomr-dev/gomr/hdfsinput/internal/hdfspb"
)

// A block travels in packets, the last of which is empty:
//
//	4 + size of checksums and data (4) | size of header (2) | PacketHeader |
//	a four-byte checksum per chunk | data
const (
	lengthsSize  = 6
	checksumSize = 4
	maxPacket    = 16 << 20

	// ChunkSize is the stretch under one checksum in the blocks that we write.
	ChunkSize = 512
	// PacketSize is the most data that a [Packet] takes.
	PacketSize = 128 << 10
	// headroom leaves space in front of a packet's data for all the rest.
	headroom = 64 + PacketSize/ChunkSize*checksumSize

	heartbeatNumber = -1
)

type buffer = [headroom + PacketSize]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// Packet is data on its way to a pipeline.
type Packet struct {
	// Data has room for [PacketSize] bytes. Append to it.
	Data []byte

	buffer *buffer
	frame  []byte
	number int64
}

// NewPacket returns an empty packet.
func NewPacket() *Packet {
	b := buffers.Get().(*buffer)
	return &Packet{Data: b[headroom : headroom : headroom+PacketSize], buffer: b}
}

// Release ends the use of p.
func (p *Packet) Release() {
	buffers.Put(p.buffer)
	*p = Packet{}
}

// Seal gives the packet its place in a block. An empty packet ends the block.
func (p *Packet) Seal(number, offset int64) {
	sumsSize := (len(p.Data) + ChunkSize - 1) / ChunkSize * checksumSize
	prefix := packetPrefix(number, offset, len(p.Data), sumsSize)
	start := headroom - sumsSize - len(prefix)
	appendChecksums(append(p.buffer[start:start], prefix...), p.Data, ChunkSize, castagnoli())
	p.frame, p.number = p.buffer[start:headroom+len(p.Data)], number
}

func packetPrefix(number, offset int64, dataSize, sumsSize int) []byte {
	header := &hdfspb.PacketHeader{
		Offset: &offset, Number: &number, Length: new(int32(dataSize)),
		Last: new(dataSize == 0 && number != heartbeatNumber),
	}
	prefix := binary.BigEndian.AppendUint32(make([]byte, 0, 32), uint32(4+sumsSize+dataSize))
	prefix = binary.BigEndian.AppendUint16(prefix, uint16(proto.Size(header)))
	prefix, _ = proto.MarshalOptions{}.MarshalAppend(prefix, header) // numbers cannot fail
	return prefix
}
