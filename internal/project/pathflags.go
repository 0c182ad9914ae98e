package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// pathFlags applies the flags that name paths. Only these can make anything outside the repo readable.
type pathFlags struct {
	location
	head   *gitfs.Snapshot
	config environment.Config
	access files.Access
}

func (p *pathFlags) apply(o Options) (err error) {
	for _, given := range filepath.SplitList(o.ModulePath) {
		if given == "" {
			continue
		}
		dir, err := p.allow("--modulepath", given)
		if err != nil {
			return err
		}
		p.config.BaseModulePath = append(p.config.BaseModulePath, dir)
	}
	for _, pair := range o.PathMap {
		from, given, ok := strings.Cut(pair, "=")
		if !ok || files.InRepo(from) {
			return fmt.Errorf("--path-map %s: write an absolute path of the server, =, and a local path", pair)
		}
		to, err := p.allow("--path-map", given)
		if err != nil {
			return err
		}
		p.access.Mounts = append(p.access.Mounts, files.Mount{From: path.Clean(from), To: to})
	}
	for _, pair := range o.FileMounts {
		name, given, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--file-mount %s: write the mount's name, =, and a local folder", pair)
		}
		p.config.FileMounts[name], err = p.allow("--file-mount", given)
		if err != nil {
			return err
		}
	}
	if o.GlobalHiera != "" {
		p.config.GlobalHiera, err = p.allow("--global-hiera", o.GlobalHiera)
		if err == nil {
			// Its data is beside it, unless it says otherwise.
			_, err = p.allow("--global-hiera", filepath.Dir(o.GlobalHiera))
		}
	}
	return err
}

// allow lets the sides read a path that a flag names, and returns its spelling there. What the head has
// under version control is read from each revision, and anything else from the disk.
func (p *pathFlags) allow(flag, given string) (string, error) {
	name := p.Path(given)
	local := p.Local(given)
	if files.InRepo(name) && p.head.Has(name) && !isSymlink(local) {
		return name, nil
	}
	if err := gitfs.CheckLinks(local); err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	if _, err := os.Stat(local); err != nil {
		return "", fmt.Errorf("%s: there is nothing at %s; check the path", flag, local)
	}
	if name = filepath.ToSlash(local); !slices.Contains(p.access.Folders, name) {
		p.access.Folders = append(p.access.Folders, name)
	}
	return name, nil
}

func isSymlink(local string) bool {
	info, err := os.Lstat(local)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
