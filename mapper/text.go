package mapper

import (
	"cmp"
	"io"
	"sync"

	"github.com/gomr-dev/gomr/spill"
)

// Text is Hadoop's TextOutputFormat: a line of key, separator and value per
// record. An absent side drops the separator, and two give no line.
type Text struct {
	// Separator is a tab in Hadoop.
	Separator string
	// Codec, if set, compresses the file, whose name then ends in CodecSuffix.
	Codec       spill.Codec
	CodecSuffix string
	// Background compresses and writes on another goroutine, while the next
	// lines are being made.
	Background bool
}

const textBufferSize = 256 << 10

var textBuffers = sync.Pool{New: func() any { return new([textBufferSize]byte) }}

// Suffix implements [OutputFormat].
func (t Text) Suffix() string { return t.CodecSuffix }

// NewWriter implements [OutputFormat].
func (t Text) NewWriter(file io.Writer) (RecordWriter, error) {
	w := &textWriter{to: file, separator: t.Separator}
	if t.Codec != nil {
		compressor, err := t.Codec.NewWriter(file)
		if err != nil {
			return nil, err
		}
		w.to, w.compressor = compressor, compressor
	}
	w.own = textBuffers.Get().(*[textBufferSize]byte)
	if t.Background {
		w.spare = textBuffers.Get().(*[textBufferSize]byte)
	} else {
		w.lender, _ = w.to.(spill.Lender)
	}
	w.chooseBuffer()
	return w, nil
}

type textWriter struct {
	to         io.Writer
	compressor io.Closer
	separator  string
	// buffer is own, or on loan.
	buffer, own *[textBufferSize]byte
	lender      spill.Lender
	used        int
	// spare is the buffer in the background, whose outcome comes on written.
	spare   *[textBufferSize]byte
	written chan error
}

// chooseBuffer must follow each write, which ends a loan.
func (w *textWriter) chooseBuffer() {
	w.buffer = w.own
	if w.lender != nil {
		if lent := w.lender.Lend(textBufferSize); lent != nil {
			w.buffer = (*[textBufferSize]byte)(lent)
		}
	}
}

func (w *textWriter) Write(key, value []byte) error {
	separator := w.separator
	if key == nil || value == nil {
		if key == nil && value == nil {
			return nil
		}
		separator = ""
	}
	if size := len(key) + len(separator) + len(value) + 1; size > textBufferSize-w.used {
		if err := w.flush(); err != nil {
			return err
		}
		if size > textBufferSize {
			return w.writeEach(key, []byte(separator), value, []byte{'\n'})
		}
	}
	line := append(w.buffer[:w.used], key...)
	for i := range len(separator) { // It is short, so this beats a copy.
		line = append(line, separator[i])
	}
	w.used = len(append(append(line, value...), '\n'))
	return nil
}

func (w *textWriter) writeEach(parts ...[]byte) error {
	if err := w.await(); err != nil {
		return err
	}
	defer w.chooseBuffer()
	for _, part := range parts {
		if _, err := w.to.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func (w *textWriter) flush() error {
	lines := w.buffer[:w.used]
	w.used = 0
	if err := w.await(); err != nil || len(lines) == 0 {
		return err
	}
	defer w.chooseBuffer()
	if w.spare == nil {
		_, err := w.to.Write(lines)
		return err
	}
	written := make(chan error, 1)
	w.own, w.spare, w.written = w.spare, w.own, written
	go func() {
		_, err := w.to.Write(lines)
		written <- err
	}()
	return nil
}

func (w *textWriter) await() error {
	written := w.written
	if written == nil {
		return nil
	}
	w.written = nil
	return <-written
}

func (w *textWriter) Close() error {
	if w.buffer == nil {
		return nil
	}
	err := cmp.Or(w.flush(), w.await())
	textBuffers.Put(w.own)
	if w.spare != nil {
		textBuffers.Put(w.spare)
	}
	w.buffer, w.own, w.spare = nil, nil, nil
	if w.compressor != nil {
		err = cmp.Or(err, w.compressor.Close())
	}
	return err
}
