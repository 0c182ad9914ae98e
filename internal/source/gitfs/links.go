package gitfs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CheckLinks refuses a local path on which a symlink that git tracks leads out of its working tree. The
// user chose the path, but whoever made the commit chose where it goes. The path need not exist.
func CheckLinks(local string) error {
	local, err := filepath.Abs(local)
	for ; err == nil && local != filepath.Dir(local); local = filepath.Dir(local) {
		if info, err := os.Lstat(local); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		if top := trackedIn(local); top != "" && !Confined(top, local) {
			return fmt.Errorf("%s is a symlink of the repo that leads to none of its files, so it is not followed; name the real path", local)
		}
	}
	return err
}

// trackedIn returns the top of the working tree whose index holds a symlink, or "".
func trackedIn(link string) string {
	dir, err := realPath(filepath.Dir(link))
	if err != nil {
		return ""
	}
	repo, err := Open(dir, func(string) string { return "" })
	if err != nil {
		return ""
	}
	defer repo.Close()
	name, _ := filepath.Rel(repo.Dir, filepath.Join(dir, filepath.Base(link)))
	if index, err := repo.Index(); err == nil && !index.Has(filepath.ToSlash(name)) {
		return ""
	}
	return repo.Dir
}

// Confined reports whether a local path leads to something below top, which must be a real path, and
// not to git's own files.
func Confined(top, local string) bool {
	resolved, err := realPath(local)
	if err != nil {
		return false
	}
	name, err := filepath.Rel(top, resolved)
	isGit := func(element string) bool { return strings.EqualFold(element, ".git") }
	return err == nil && filepath.IsLocal(name) && !slices.ContainsFunc(strings.Split(name, string(filepath.Separator)), isGit)
}
