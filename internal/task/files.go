package task

import (
	"cmp"
	"fmt"
	"io"

	"github.com/gomr-dev/gomr/internal/job"
	"github.com/gomr-dev/gomr/internal/vfs"
	"github.com/gomr-dev/gomr/mapper"
)

// FileName says where in the job's output a task's file goes.
type FileName struct {
	// Folder is relative to the output, and must stay inside it.
	Folder string
	// Sequence tells apart the files of one task in one folder.
	Sequence int
	// Extra keeps the file's records out of the task's output count.
	Extra bool
}

// File is one of a task's output files. An error fails the attempt.
type File struct {
	countedWriter
	format mapper.OutputFormat
	path   string
	extra  bool
	file   countedFile
}

type countedWriter struct {
	mapper.RecordWriter
	context *Context
	records int64
	err     error
}

func (w *countedWriter) Write(key, value []byte) error {
	if w.err == nil {
		w.records++
		if err := w.RecordWriter.Write(key, value); err != nil {
			w.err = err
			w.context.Fail(err)
		}
	}
	return w.err
}

type countedFile struct {
	io.WriteCloser
	context *Context
	bytes   int64
}

func (f *countedFile) Write(p []byte) (int, error) {
	f.context.Alive()
	n, err := f.WriteCloser.Write(p)
	f.bytes += int64(n)
	return n, err
}

// OutputDir makes and returns the attempt's private folder, whose content
// joins the job's output if this attempt commits.
func (c *Context) OutputDir() (string, error) { return c.outputFolder("") }

func (c *Context) outputFolder(name string) (string, error) {
	c.mu.Lock()
	c.result.WroteOutput = true
	c.mu.Unlock()
	dir := c.assignment.OutputDir
	if name != "" {
		dir = vfs.Join(dir, name)
	}
	return dir, c.worker.config.FS.MkdirAll(c, dir, 0o777)
}

// Part creates the task's part file.
func (c *Context) Part(format mapper.OutputFormat) (*File, error) {
	return c.Create(FileName{}, format)
}

// Create creates an output file, named after the task.
func (c *Context) Create(name FileName, format mapper.OutputFormat) (*File, error) {
	dir, err := c.outputFolder(name.Folder)
	if err != nil {
		return nil, err
	}
	base := c.worker.config.Plan.partName(c.Attempt().Task)
	if name.Sequence > 0 {
		base = fmt.Sprintf("%s-%05d", base, name.Sequence)
	}
	f := &File{format: format, path: vfs.Join(dir, base+format.Suffix()), extra: name.Extra}
	f.context, f.file.context = c, c
	if f.file.WriteCloser, err = c.worker.config.FS.Create(c, f.path, vfs.CreateOptions{DropCache: c.dropCache}); err != nil {
		return nil, err
	}
	if text, ok := format.(mapper.Text); ok && c.coresEach() > 1 {
		text.Background = true
		format = text
	}
	if f.RecordWriter, err = format.NewWriter(&f.file); err != nil {
		return nil, cmp.Or(err, f.file.Close())
	}
	c.onClose(f.Close)
	return f, nil
}

// Close finishes the file. It need not be called.
func (f *File) Close() error {
	if f.RecordWriter == nil {
		return nil
	}
	c := f.context
	err := cmp.Or(f.err, f.RecordWriter.Close(), f.file.Close())
	f.RecordWriter, f.file.WriteCloser, f.err = nil, nil, fmt.Errorf("write %s: it is closed", f.path)
	if !f.extra {
		c.countOutput(f.records)
	}
	c.count(job.OutputGroup, "BYTES_WRITTEN", f.file.bytes)
	c.countFileBytes(f.path, "WRITTEN", f.file.bytes)
	c.Fail(err)
	return err
}
