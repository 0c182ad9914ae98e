//go:build darwin || freebsd || netbsd

package gitfs

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime returns when a file's inode last changed, which unlike the mtime no program can set.
func changeTime(info fs.FileInfo) (time.Time, bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return time.Time{}, false
	}
	return time.Unix(stat.Ctimespec.Unix()), true
}
