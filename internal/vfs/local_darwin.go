package vfs

import "golang.org/x/sys/unix"

func renameExclusive(from, to string) error {
	return unix.RenamexNp(from, to, unix.RENAME_EXCL)
}

// copyACL does nothing: macOS offers its ACLs only through the C library.
func copyACL(_, _ string) error { return nil }
