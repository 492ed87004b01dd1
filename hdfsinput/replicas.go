package hdfsinput

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/gomr-dev/gomr/hdfsinput/internal/datanode"
	"github.com/gomr-dev/gomr/hdfsinput/internal/hdfspb"
)

// suspicion is about as long as a namenode takes to notice a dead datanode.
const suspicion = 10 * time.Minute

// suspects are the datanodes that lately did not answer. Reads try them last
// and writes avoid them, so that a frozen one costs its timeout only once.
type suspects struct {
	mu    sync.Mutex
	nodes map[string]suspect // by uuid
}

type suspect struct {
	node  *hdfspb.Datanode
	until time.Time
}

func (s *suspects) add(node *hdfspb.Datanode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.nodes == nil {
		s.nodes = map[string]suspect{}
	}
	s.nodes[node.Id.GetUuid()] = suspect{node, time.Now().Add(suspicion)}
}

func (s *suspects) has(node *hdfspb.Datanode) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.nodes[node.Id.GetUuid()].until)
}

func (s *suspects) list() (nodes []*hdfspb.Datanode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, suspect := range s.nodes {
		if time.Now().Before(suspect.until) {
			nodes = append(nodes, suspect.node)
		}
	}
	return nodes
}

// blame names the node in err, and suspects it unless it showed life.
func (n *namenode) blame(ctx context.Context, node *hdfspb.Datanode, err error) error {
	if _, refused := errors.AsType[*datanode.Refusal](err); !refused && !errors.Is(err, datanode.ErrChecksum) && ctx.Err() == nil {
		n.suspects.add(node)
	}
	return fmt.Errorf("datanode %s: %w", n.datanodes.Address(node.Id, node.Id.GetDataPort()), err)
}

// replicas returns a block's replicas, best first: on this host, then cached,
// then by the namenode's idea of distance. For an erasure-coded group they are
// the blocks of the group, whose ids count up from its own.
func (n *namenode) replicas(block *hdfspb.LocatedBlock) ([]datanode.Replica, error) {
	const suspect, remote, uncached = 4, 2, 1
	replicas := make([]datanode.Replica, len(block.Nodes))
	cost := map[*hdfspb.Datanode]int{}
	for i, encoded := range block.Nodes {
		node, err := decodeNode(encoded)
		if err != nil {
			return nil, err
		}
		replicas[i] = datanode.Replica{Node: node, Block: block.Block, Token: block.Token}
		if i < len(block.Indices) && i < len(block.Tokens) {
			member := proto.CloneOf(block.Block)
			*member.Id += uint64(block.Indices[i])
			replicas[i].Block, replicas[i].Token = member, block.Tokens[i]
		}
		if n.suspects.has(node) {
			cost[node] += suspect
		}
		if host := n.client.options.Host; !strings.EqualFold(node.Id.GetHost(), host) && node.Id.GetIp() != host {
			cost[node] += remote
		}
		if i >= len(block.Cached) || !block.Cached[i] {
			cost[node] += uncached
		}
	}
	slices.SortStableFunc(replicas, func(a, b datanode.Replica) int { return cmp.Compare(cost[a.Node], cost[b.Node]) })
	return replicas, nil
}

// replicaReader reads a block from the first of its replicas that works.
type replicaReader struct {
	namenode *namenode
	replicas []datanode.Replica // those that have not failed
	length   int64
	stream   *datanode.Stream // from replicas[0]
	asked    bool
	failed   failures
	corrupt  []datanode.Replica
}

func (r *replicaReader) readAt(ctx context.Context, p []byte, offset int64) (int, error) {
	for len(r.replicas) > 0 && ctx.Err() == nil {
		n, err := r.readFirst(ctx, p, offset)
		if err == nil {
			r.reportCorrupt(ctx)
			return n, nil
		}
		r.close()
		if errors.Is(err, datanode.ErrChecksum) {
			r.corrupt = append(r.corrupt, r.replicas[0])
		}
		r.failed = append(r.failed, r.namenode.blame(ctx, r.replicas[0].Node, err))
		r.replicas = r.replicas[1:]
	}
	return 0, r.failed
}

func (r *replicaReader) readFirst(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if r.stream == nil || !r.stream.Reaches(offset) {
		r.close()
		if r.stream, err = r.namenode.datanodes.Read(ctx, r.replicas[0], offset, r.requestEnd(offset, len(p))); err != nil {
			return 0, err
		}
	}
	return r.stream.ReadAt(p, offset)
}

// requestEnd asks for no more than a small first read of a large block wants.
// That is mostly a split's last record, and to break off a long request wastes
// the connection and megabytes in flight.
func (r *replicaReader) requestEnd(offset int64, size int) int64 {
	const smallRead, largeRest = 32 << 10, 2 << 20
	first := !r.asked
	r.asked = true
	if first && size <= smallRead && r.length-offset >= largeRest {
		return offset + int64(size)
	}
	return r.length
}

// reportCorrupt has the namenode replace the replicas that failed a checksum.
// It is for when the data has been had elsewhere, which clears this machine.
func (r *replicaReader) reportCorrupt(ctx context.Context) {
	for _, replica := range r.corrupt {
		node, _ := proto.Marshal(replica.Node) // it was decoded from the same
		_ = r.namenode.do(ctx, "reportBadBlocks", &hdfspb.BadBlocksRequest{Blocks: []*hdfspb.LocatedBlock{{
			Block: replica.Block, Offset: new(uint64(0)), Nodes: [][]byte{node}, Corrupt: new(false),
			Token: replica.Token, Cached: []bool{false},
		}}}) // a courtesy: the read has succeeded
	}
	r.corrupt = nil
}

func (r *replicaReader) close() {
	if r.stream != nil {
		r.stream.Close()
		r.stream = nil
	}
}
