//go:build !linux && !darwin && !freebsd && !netbsd

package gitfs

import (
	"io/fs"
	"time"
)

// changeTime reports that the time at which a file's inode changed is not known on this system.
func changeTime(fs.FileInfo) (time.Time, bool) { return time.Time{}, false }
