package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomr-dev/gomr/internal/vfs"
)

const (
	// touchedMemory is what the hungriest local tool and its output take on 1 GiB.
	touchedMemory = 4 << 30
	// idleTime lets a virtual machine give its free memory back to its host.
	idleTime = 45 * time.Second
)

// settle puts the machine in the same state before each run, whatever ran last.
func (b *bench) settle(ctx context.Context, j job) error {
	prepareFile, prepareMemory := cacheFile, func() error { return touchMemory(min(4*b.size, touchedMemory)) }
	if b.cold {
		prepareFile, prepareMemory = evictFile, func() error { return idle(ctx) }
	}
	for _, dir := range []string{j.input, j.customers} {
		if local, ok := vfs.LocalPath(dir); ok {
			err := b.eachFile(ctx, dir, "", func(name string, file io.Reader) error {
				return prepareFile(ctx, filepath.Join(local, name), file)
			})
			if err != nil {
				return err
			}
		}
	}
	return prepareMemory()
}

// cacheFile is needed for each run, as some machines drop idle pages within a minute.
func cacheFile(_ context.Context, _ string, file io.Reader) error {
	_, err := io.Copy(io.Discard, file)
	return err
}

func evictFile(ctx context.Context, path string, _ io.Reader) error {
	if out, err := exec.CommandContext(ctx, "dd", "if="+path, "iflag=nocache", "count=0").CombinedOutput(); err != nil {
		return fmt.Errorf("--cold needs GNU dd: %w: %s", err, out)
	}
	return nil
}

// touchMemory makes a virtual machine's host supply pages now. Their first use
// can cost thirty times a later one, and would fall on whichever tool is next.
func touchMemory(size int64) error {
	memory, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return err
	}
	const linuxHugePages = 14
	_ = unix.Madvise(memory, linuxHugePages) // It only saves time.
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	return unix.Munmap(memory)
}

func idle(ctx context.Context) error {
	select {
	case <-time.After(idleTime):
	case <-ctx.Done():
	}
	return ctx.Err()
}
