//go:build unix

package fleet

import "golang.org/x/sys/unix"

func stampOf(local string) (stamp, bool) {
	var stat unix.Stat_t
	err := unix.Stat(local, &stat)
	return stamp{Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}, err == nil
}
