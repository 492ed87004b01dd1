//go:build !linux

package pagecache

import "os"

// StartWriteBack does nothing: only Linux takes such advice.
func StartWriteBack(*os.File, int64, int64) {}

func drop(*os.File, int64, int64) {}
