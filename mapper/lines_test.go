package mapper_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gomr-dev/gomr/mapper"
	"github.com/gomr-dev/gomr/splitter"
)

const bom = "\xef\xbb\xbf"

// drain returns a reader's records, each as its value or as "key=value".
func drain(r mapper.RecordReader) (records []string, err error) {
	var record mapper.Record
	for err = r.Next(&record); err == nil; err = r.Next(&record) {
		if cap(record.Key) != len(record.Key) || cap(record.Value) != len(record.Value) {
			return nil, errors.New("a record's capacity is not clipped")
		}
		if record.Key == nil {
			records = append(records, string(record.Value))
		} else {
			records = append(records, string(record.Key)+"="+string(record.Value))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return records, errors.Join(err, r.Close())
}

func readPiece(format mapper.InputFormat, file io.ReadSeeker, piece splitter.Piece) ([]string, error) {
	r, err := format.NewReader(file, piece)
	if err != nil {
		return nil, err
	}
	return drain(r)
}

func pieceOf(name string, data []byte, start, length int) splitter.Piece {
	return splitter.Piece{Path: "file:/" + name, Start: int64(start), Length: int64(min(length, len(data)-start)), FileSize: int64(len(data))}
}

// readInPieces joins the records of all the file's pieces of one size.
func readInPieces(format mapper.InputFormat, name string, data []byte, size int) (all []string, err error) {
	for start := 0; start == 0 || start < len(data); start += size {
		records, err := readPiece(format, bytes.NewReader(data), pieceOf(name, data, start, size))
		if all = append(all, records...); err != nil {
			return all, err
		}
	}
	return all, nil
}

func readWhole(format mapper.InputFormat, name string, data []byte) ([]string, error) {
	return readInPieces(format, name, data, len(data)+1)
}

func checkSizes(t testing.TB, format mapper.InputFormat, name string, data []byte, want []string, sizes ...int) {
	t.Helper()
	for _, size := range sizes {
		if got, err := readInPieces(format, name, data, size); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%+v on %.80q in pieces of %d:\n got %d: %.200s, %v\nwant %d: %.200s",
				format, data, size, len(got), fmt.Sprintf("%q", got), err, len(want), fmt.Sprintf("%q", want))
		}
	}
}

// sweep checks every size of piece.
func sweep(t testing.TB, format mapper.InputFormat, name string, data []byte, want []string) {
	t.Helper()
	for size := 1; size <= len(data)+1; size++ {
		checkSizes(t, format, name, data, want, size)
	}
}

func wantBadData(t *testing.T, err error, mentions ...string) {
	t.Helper()
	if !errors.Is(err, mapper.ErrBadData) {
		t.Fatalf("got %v, want bad data", err)
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("%q does not mention %q", err, text)
		}
	}
}

var anyLineEnd = regexp.MustCompile("\r\n|\r|\n")

// naiveLines is the slow twin of the line reader.
func naiveLines(format mapper.Lines, text string) []string {
	text = strings.TrimPrefix(text, bom)
	lines := anyLineEnd.Split(text, -1)
	if format.Delimiter != "" {
		lines = strings.Split(text, format.Delimiter)
	}
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines[min(format.SkipHeader, len(lines)):]
}

func TestLinesAtEverySplitSize(t *testing.T) {
	for _, c := range []struct {
		name   string
		format mapper.Lines
		in     string
		want   []string
	}{
		{"CRLF", mapper.Lines{}, "r1\r\nr2\r\nr3\r\nr4", []string{"r1", "r2", "r3", "r4"}},
		{"mixed ends", mapper.Lines{}, "a\rb\r\nc\n\rd", []string{"a", "b", "c", "", "d"}},
		{"LF alone", mapper.Lines{Delimiter: "\n"}, "a\rb\r\nc\n\rd", []string{"a\rb\r", "c", "\rd"}},
		{"byte order marks", mapper.Lines{}, bom + "k\n" + bom + "k\nk\n", []string{"k", bom + "k", "k"}},
		{"only a byte order mark", mapper.Lines{}, bom, nil},
		{"parts of the delimiter", mapper.Lines{Delimiter: "xyz"}, "1xyxyz2xxyz3xy", []string{"1xy", "2x", "3xy"}},
		{"overlapping delimiter", mapper.Lines{Delimiter: "\n\n"}, "a\n\n\nb\n\n\n\nc\n\nd", []string{"a", "\nb", "", "c", "d"}},
		{"header", mapper.Lines{SkipHeader: 1}, "id\n1\n2\n3\n", []string{"1", "2", "3"}},
		{"header past the end", mapper.Lines{SkipHeader: 5}, "id\n1\n", nil},
		{"not UTF-8", mapper.Lines{}, "caf\xe9\ncaf\xe8\n\xff\x00z\n", []string{"caf\xe9", "caf\xe8", "\xff\x00z"}},
		{"dropped lines", mapper.Lines{DropFrom: 4}, "ab\nabc\nab\r\nc\nlong one\nabc", []string{"ab", "c", "abc"}},
		{"empty", mapper.Lines{}, "", nil},
	} {
		t.Run(c.name, func(t *testing.T) { sweep(t, c.format, "f", []byte(c.in), c.want) })
	}
}

var testDelimiters = []string{"", "", "\n", "a", "ab", "aa", "aba", "aab", "\n\n", "\r\n", "abab"}

func randomText(random *rand.Rand, alphabet string, size int) []byte {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return text
}

func FuzzLines(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		f.Add(randomText(random, "aab\n\r", random.IntN(30)), uint8(random.Uint32()), uint8(random.IntN(4)))
	}
	f.Fuzz(func(t *testing.T, data []byte, delimiter, header uint8) {
		data = data[:min(len(data), 64)]
		format := mapper.Lines{Delimiter: testDelimiters[int(delimiter)%len(testDelimiters)], SkipHeader: int(header % 4), AllowBinary: true}
		want := naiveLines(format, string(data))
		sweep(t, format, "f", data, want)

		// Every byte is then at the edge of the buffer once.
		file := bytes.NewReader(data)
		got, err := readPiece(format, readSeeker{iotest.OneByteReader(file), file}, pieceOf("f", data, 0, len(data)))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%+v on %q, byte by byte: got %q, %v; want %q", format, data, got, err, want)
		}
	})
}

type readSeeker struct {
	io.Reader
	io.Seeker
}

func TestLinesLongerThanTheBuffer(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, delimiter := range []string{"", "\n", "\r\n", "\n\n"} {
		var data []byte
		for range 12 {
			data = append(data, bytes.Repeat([]byte("x"), random.IntN(1<<random.IntN(20)))...)
			data = append(data, randomText(random, "\r\n\n", 1<<random.IntN(14))...)
		}
		data = append(append(data, bytes.Repeat([]byte("\n"), 20_001)...), bytes.Repeat([]byte("y"), 300_000)...)
		format := mapper.Lines{Delimiter: delimiter, SkipHeader: 2}
		checkSizes(t, format, "f", data, naiveLines(format, string(data)), 9_001, 128<<10, 1<<30)
	}
}

func TestLinesBelongToHadoopsSplits(t *testing.T) {
	data := []byte(bom + "\nbb\ncc\n")
	var got []string
	for start := 0; start < len(data); start += 4 {
		r, err := mapper.Lines{}.NewReader(bytes.NewReader(data), pieceOf("f", data, start, 4))
		if err != nil {
			t.Fatal(err)
		}
		var record mapper.Record
		for r.Next(&record) == nil {
			got = append(got, fmt.Sprintf("%d:%d:%s", start, record.Offset, record.Value))
		}
	}
	if want := []string{"0:0:", "0:4:bb", "4:7:cc"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

type countedFile struct {
	io.ReadSeeker
	bytes int
}

func (f *countedFile) Read(p []byte) (int, error) {
	n, err := f.ReadSeeker.Read(p)
	f.bytes += n
	return n, err
}

func TestLinesReadLittlePastTheirPiece(t *testing.T) {
	for name, data := range map[string][]byte{
		"short lines": bytes.Repeat([]byte("some words\n"), 300_000),
		"one line":    bytes.Repeat([]byte("x"), 3_000_000),
	} {
		file := &countedFile{ReadSeeker: bytes.NewReader(data)}
		if _, err := readPiece(mapper.Lines{}, file, pieceOf("f", data, 1000, 200_000)); err != nil || file.bytes > 210_000 {
			t.Errorf("%s: read %d bytes for a piece of 200000: %v", name, file.bytes, err)
		}
	}
}

func TestLinesOverTheLimitFail(t *testing.T) {
	format := mapper.Lines{MaxRecord: 5}
	sweep(t, format, "f", []byte("a\n12345\r\n12345"), []string{"a", "12345", "12345"})
	_, err := readWhole(format, "f", []byte("a\n123456\nb\n"))
	wantBadData(t, err, "file:/f", "offset 2", "gomr.input.record.max.bytes")

	data := make([]byte, 8<<20)
	file := &countedFile{ReadSeeker: bytes.NewReader(data)}
	_, err = readPiece(mapper.Lines{MaxRecord: 1 << 20}, file, pieceOf("f", data, 0, len(data)))
	if wantBadData(t, err, "offset 0"); file.bytes > 2<<20 {
		t.Errorf("read %d bytes before failing", file.bytes)
	}
}

func TestDroppedLinesAreReported(t *testing.T) {
	data := []byte("a\n" + strings.Repeat("x", 1<<20) + "\nb\n1234567890\n")
	r, err := mapper.Lines{DropFrom: 10, MaxRecord: 100}.NewReader(bytes.NewReader(data), pieceOf("f", data, 0, len(data)))
	if err != nil {
		t.Fatal(err)
	}
	got, err := drain(r)
	warnings := r.(mapper.Warner).Warnings()
	if err != nil || !slices.Equal(got, []string{"a", "b"}) || len(warnings) != 1 || !strings.Contains(warnings[0], "2, the first at offset 2") {
		t.Errorf("got %q, %v, warnings %q", got, err, warnings)
	}
}

func TestLineReaderOfAPipe(t *testing.T) {
	got, err := drain(mapper.NewLineReader(strings.NewReader(bom+"a\r\nb\rc"), "stdout", 0))
	if want := []string{bom + "a", "b", "c"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestLinesAllocateNothing(t *testing.T) {
	for _, line := range []string{"some words\n", "some words\r\n"} {
		data := bytes.Repeat([]byte(line), 500_000)
		r, err := mapper.Lines{}.NewReader(bytes.NewReader(data), pieceOf("f", data, 0, len(data)))
		var record mapper.Record
		// The mean is rounded down, which drops a stray allocation of the runtime's.
		allocations := testing.AllocsPerRun(4, func() {
			for i := 0; i < 90_000 && err == nil; i++ {
				err = r.Next(&record)
			}
		})
		if allocations > 0 || err != nil {
			t.Errorf("%q: %v allocations, %v", line, allocations, err)
		}
	}
}

func BenchmarkLines(b *testing.B) {
	for name, end := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		data := bytes.Repeat([]byte(strings.Repeat("x", 100-len(end))+end), 200_000)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				r, err := mapper.Lines{}.NewReader(bytes.NewReader(data), pieceOf("f", data, 0, len(data)))
				var record mapper.Record
				for err == nil {
					err = r.Next(&record)
				}
				if !errors.Is(err, io.EOF) || r.Close() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
