package spill

import (
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// turn is one piece's place in an output whose pieces are made at once but
// written in order. Nobody waits to write a finished piece: that falls to
// whoever finishes the last one before it.
type turn struct {
	// come is closed when all the pieces before this one are written.
	come chan struct{}
	// events counts two: the turn has come, and the piece is finished.
	events atomic.Int32
	write  func() error
	next   *turn
}

func firstTurn() *turn {
	t := &turn{come: make(chan struct{})}
	t.events.Store(1)
	close(t.come)
	return t
}

// extend returns the turn after t, and must be called before t is finished.
func (t *turn) extend() *turn {
	t.next = &turn{come: make(chan struct{})}
	return t.next
}

// finish has write called in its turn. If that has come, it also writes the
// finished pieces that follow.
func (t *turn) finish(write func() error) error {
	for t.write = write; t.events.Add(1) == 2; t = t.next {
		if err := t.write(); err != nil {
			return err
		}
		close(t.next.come)
	}
	return nil
}

// Lender is a writer that can save its caller a copy.
type Lender interface {
	// Lend returns size bytes in which to make what is written next, or nil.
	// They are the caller's until that write.
	Lend(size int) []byte
}

// turnWriter holds up to limit bytes of a piece until its turn has come, and
// from then on passes it straight through.
type turnWriter struct {
	ctx   context.Context
	to    io.Writer
	turn  *turn
	limit int
	held  []byte
}

// Lend implements [Lender].
func (w *turnWriter) Lend(size int) []byte {
	if w.hasTurn() || len(w.held)+size > w.limit {
		return nil
	}
	if w.held == nil {
		w.held = make([]byte, 0, w.limit)
	}
	return w.held[len(w.held):][:size]
}

func (w *turnWriter) Write(p []byte) (int, error) {
	if room := w.Lend(len(p)); room != nil {
		if unsafe.SliceData(room) != unsafe.SliceData(p) {
			copy(room, p)
		}
		w.held = w.held[:len(w.held)+len(p)]
		return len(p), nil
	}
	if err := w.flush(); err != nil {
		return 0, err
	}
	return w.send(p)
}

// send yields, and then writes a page at a time. Otherwise the runtime takes
// each write for a blocked one and moves the goroutine to another thread, which
// can leave a core idle for a kernel tick.
func (w *turnWriter) send(p []byte) (sent int, err error) {
	runtime.Gosched()
	for sent < len(p) && err == nil {
		var n int
		n, err = w.to.Write(p[sent:min(sent+pageSize, len(p))])
		sent += n
	}
	return sent, err
}

func (w *turnWriter) hasTurn() bool {
	select {
	case <-w.turn.come:
		return true
	default:
		return false
	}
}

// flush waits for the turn and writes what is held.
func (w *turnWriter) flush() error {
	select {
	case <-w.turn.come:
	case <-w.ctx.Done():
		return context.Cause(w.ctx)
	}
	if len(w.held) == 0 {
		return nil
	}
	_, err := w.send(w.held)
	w.held = w.held[:0]
	return err
}

// writerStack shares a fixed number of writers. The last one put is the next
// one taken, so a worker mostly gets its own again: filling a buffer that is
// in another core's cache stalls on every line.
type writerStack struct {
	available chan struct{}

	mu   sync.Mutex
	free []*turnWriter
}

func newWriterStack(count int, like turnWriter) *writerStack {
	s := &writerStack{available: make(chan struct{}, count)}
	for range count {
		w := like
		s.put(&w)
	}
	return s
}

func (s *writerStack) put(w *turnWriter) {
	s.mu.Lock()
	s.free = append(s.free, w)
	s.mu.Unlock()
	s.available <- struct{}{}
}

// take waits for a writer.
func (s *writerStack) take(ctx context.Context) (*turnWriter, error) {
	select {
	case <-s.available:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	return w, nil
}
