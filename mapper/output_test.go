package mapper_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gomr-dev/gomr/mapper"
)

func TestHashBytesIsTextHashCode(t *testing.T) {
	for text, want := range map[string]int32{"": 1, "a": 128, "hello": 127791473, "é": -1017, "日本": 43436899} {
		if got := mapper.HashBytes([]byte(text)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	var key []byte
	for want := int32(1); len(key) < 100; {
		key = append(key, byte(random.Uint32()))
		if want = 31*want + int32(int8(key[len(key)-1])); mapper.HashBytes(key) != want {
			t.Fatalf("%x: got %d, want %d", key, mapper.HashBytes(key), want)
		}
	}
}

// limitedFile takes some writes and fails the rest.
type limitedFile struct {
	bytes.Buffer
	writes int
}

func (f *limitedFile) Write(p []byte) (int, error) {
	if f.writes--; f.writes < 0 {
		return 0, io.ErrShortWrite
	}
	return f.Buffer.Write(p)
}

func TestTextInTheBackgroundLosesNoLineAndNoError(t *testing.T) {
	var want strings.Builder
	for i := range 7 {
		want.WriteString(strings.Repeat(string(rune('a'+i)), []int{100_000, 200_000, 300_000}[i%3]) + "\n")
	}
	for writes := range 20 {
		file := &limitedFile{writes: writes}
		writer, err := mapper.Text{Background: true}.NewWriter(file)
		for line := range strings.Lines(want.String()) {
			if err == nil {
				err = writer.Write([]byte(line[:len(line)-1]), nil)
			}
		}
		err = errors.Join(err, writer.Close())
		if whole := file.String() == want.String(); whole != (err == nil) || writes == 19 && !whole {
			t.Errorf("with %d writes: got %d of %d bytes and %v", writes, file.Len(), want.Len(), err)
		}
	}
}

// lendingFile lends at every other call, and spoils the loan at each write.
type lendingFile struct {
	written, lent []byte
	calls, inLoan int
}

func (f *lendingFile) Lend(size int) []byte {
	if f.calls++; f.calls%2 == 0 {
		return nil
	}
	f.lent = make([]byte, size)
	return f.lent
}

func (f *lendingFile) Write(p []byte) (int, error) {
	if len(p) > 0 && len(f.lent) > 0 && &p[0] == &f.lent[0] {
		f.inLoan++
	}
	f.written = append(f.written, p...)
	clear(f.lent)
	f.lent = f.lent[:0]
	return len(p), nil
}

func TestTextIsMadeInWhatTheFileLends(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var want []byte
	file := &lendingFile{}
	writer, err := mapper.Text{}.NewWriter(file)
	check(err)
	for i := range 200 {
		line := bytes.Repeat([]byte{byte('a' + i%26)}, 1+random.IntN(1<<random.IntN(20)))
		check(writer.Write(line, nil))
		want = append(append(want, line...), '\n')
	}
	check(writer.Close())
	if !bytes.Equal(file.written, want) || file.inLoan == 0 {
		t.Errorf("got %d of %d bytes, with %d writes from a loan", len(file.written), len(want), file.inLoan)
	}
}

// TextOutputFormat drops the separator beside a null, but not beside an empty Text.
func TestTextWritesAsTextOutputFormat(t *testing.T) {
	var file bytes.Buffer
	writer, err := mapper.Text{Separator: "=>"}.NewWriter(&file)
	check(err)
	long := strings.Repeat("x", 1<<20)
	for _, record := range [][2][]byte{{[]byte("k"), {}}, {[]byte("k"), nil}, {nil, nil}, {nil, []byte("v")}, {{}, []byte(long)}, {{}, {}}} {
		check(writer.Write(record[0], record[1]))
	}
	check(writer.Close())
	if want := "k=>\nk\nv\n=>" + long + "\n=>\n"; file.String() != want {
		t.Errorf("got %.40q", file.String())
	}
}
