package project

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// draft is a side while modules are being added to it.
type draft struct {
	*Side
	// env is the environment as git has it.
	env  *environment.Environment
	pins map[string]*puppetfile.Module
	// searched are the folders whose ignored files count: the module path and the datadirs.
	searched []string
}

// installModules adds to the sides what git does not hold and a server has: the modules that the
// Puppetfile pins, and whatever else is ignored on the module path or among the data.
func (w *Workspace) installModules(sides []*Side) error {
	drafts := make([]*draft, len(sides))
	for i, side := range sides {
		drafts[i] = w.newDraft(side)
	}
	untracked, err := w.untracked(drafts)
	if err != nil {
		return err
	}
	var pinned []string
	for _, d := range drafts {
		for _, module := range d.pins {
			pinned = append(pinned, d.pathOf(module))
		}
	}
	for _, d := range drafts {
		for _, name := range slices.Sorted(maps.Keys(untracked)) {
			if item := untracked[name]; item.Ignored && !overlaps(name, pinned) {
				w.addIgnored(d, item)
			}
		}
		w.markSubmodules(d)
	}
	(&installer{Workspace: w, drafts: drafts, untracked: untracked}).run()
	return nil
}

func (w *Workspace) newDraft(side *Side) *draft {
	d := &draft{Side: side, env: w.environmentOf(side), pins: map[string]*puppetfile.Module{}}
	d.searched = slices.Concat(d.env.ModulePath(trace.Untracked), datadirsOf(d.env.Tree, d.env.HieraPath(), hierasim.EnvironmentLayer, d.env.Name))
	side.Puppetfile, d.PuppetfileErr = puppetfile.Parser.Load(d.env.Tree, nil, d.env.PuppetfilePath())
	if side.Puppetfile == nil {
		side.Puppetfile = new(puppetfile.File)
	}
	if errors.Is(d.PuppetfileErr, fs.ErrNotExist) {
		d.PuppetfileErr = nil
	}
	side.config.Incomplete = side.config.Incomplete || d.PuppetfileErr != nil
	for _, module := range side.Puppetfile.Modules {
		if module.Source != puppetfile.Local {
			d.pins[module.Name] = module
		}
	}
	return d
}

// pathOf returns where r10k installs a module.
func (d *draft) pathOf(module *puppetfile.Module) string {
	dir := d.env.Path(module.Dir)
	if resolved, err := d.env.Tree.Resolve(trace.Untracked, dir); err == nil {
		dir = resolved
	}
	return path.Join(dir, module.Name)
}

// untracked returns what is on disk but not in git, in the folders that are searched or installed to.
func (w *Workspace) untracked(drafts []*draft) (map[string]gitfs.Untracked, error) {
	var dirs []string
	for _, d := range drafts {
		dirs = append(dirs, d.searched...)
		for _, module := range d.pins {
			dirs = append(dirs, path.Dir(d.pathOf(module)))
		}
	}
	slices.Sort(dirs)
	found := map[string]gitfs.Untracked{}
	for _, dir := range slices.Compact(dirs) {
		if w.repo == nil || !fs.ValidPath(dir) {
			continue
		}
		items, err := w.repo.Untracked(dir)
		// A folder that is read as it is needs git only to tell whose code is whose.
		if err != nil && !drafts[0].complete() {
			return nil, err
		}
		for _, item := range items {
			found[item.Path] = item
		}
	}
	return found, nil
}

// addIgnored adds an ignored file or folder, unless the side has its own, or lacks the module around it.
func (w *Workspace) addIgnored(d *draft, item gitfs.Untracked) {
	if !d.complete() {
		parent := path.Dir(item.Path)
		if d.files.Has(item.Path) || !d.files.Has(parent) && !slices.Contains(d.searched, parent) {
			return
		}
		d.files = d.files.With(item.Path, filepath.Join(w.Dir, item.Path), item.Kind)
	}
	d.config.Installed = append(d.config.Installed, item.Path)
}

// markSubmodules makes what is in an absent submodule unknown, where it would seem not to exist.
func (w *Workspace) markSubmodules(d *draft) {
	var lacking []string
	for name, absent := range d.files.Submodules() {
		d.submodules = append(d.submodules, name)
		d.config.Installed = append(d.config.Installed, name)
		if !absent {
			continue
		}
		if d.complete() {
			d.files = d.files.WithUnknown(name)
		}
		if slices.Contains(d.env.ModulePath(trace.Untracked), path.Dir(name)) {
			d.config.Absent = append(d.config.Absent, path.Base(name))
			lacking = append(lacking, name)
		}
	}
	if len(lacking) > 0 {
		w.note(humanize.Pick(len(lacking), "the submodule %s is not at hand, so what needs it", "the submodules %s are not at hand, so what needs them")+
			" is uncertain; run `git submodule update --init`", humanize.List(lacking, 8))
	}
}

// localFolder returns where a folder of a side is on disk, or "" if it is only in git.
func (d *draft) localFolder(name string) string {
	resolved, err := d.env.Tree.Resolve(trace.Untracked, name)
	switch {
	case err != nil:
		return ""
	case !files.InRepo(resolved):
		return filepath.FromSlash(resolved)
	case d.complete():
		return filepath.Join(d.dir, resolved)
	}
	return ""
}

func isLocalDir(local string) bool {
	info, err := os.Stat(local)
	return err == nil && info.IsDir()
}

// overlaps reports whether a path is, holds or lies in one of the folders.
func overlaps(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		_, inside := files.Below(name, dir)
		_, around := files.Below(dir, name)
		return inside || around
	})
}
