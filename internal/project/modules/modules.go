// Package modules adds to a revision what git does not hold and a server has: the modules that the
// Puppetfile pins, and whatever else is ignored on the module path or among the data.
//
// Nothing is written. A copy of a module is laid over the revision's files, at the path where r10k would
// install it.
package modules

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// Site is where copies of modules are looked for.
type Site struct {
	// Repo is nil for a plain folder.
	Repo *gitfs.Repo
	// Dir is the local folder to which the paths of the repo are relative.
	Dir string
	// CacheDir is this program's folder for what it keeps between runs, or "".
	CacheDir string
	Store    *files.Store
}

// Side is a revision as git has it, with its layout.
type Side struct {
	revisions.Revision
	Config environment.Config
	Access files.Access
	// Datadirs are the folders of the site's Hiera data, in which ignored files count.
	Datadirs []string
}

// InstalledSide is a Side with its modules.
type InstalledSide struct {
	Files  *gitfs.Snapshot
	Config environment.Config
	// Puppetfile is empty if there is none, and Modules says which copy of each module in it is used.
	Puppetfile *puppetfile.File
	Modules    []Status
	// PuppetfileErr says why the Puppetfile was not read to its end.
	PuppetfileErr error

	submodules    []string
	controlBranch string
}

// IsInstalled reports whether a path is third-party code that git does not supply.
func (s *InstalledSide) IsInstalled(name string) bool {
	return (!files.InRepo(name) || within(name, s.Config.Installed)) && !within(name, s.submodules)
}

// ReadInPlace returns the modules that are read where they lie, and not where r10k would put them.
func (s *InstalledSide) ReadInPlace() (names []string) {
	for _, module := range s.Modules {
		if module.Copy.inPlace {
			names = append(names, module.Name)
		}
	}
	return names
}

// Installation is the result of Install.
type Installation struct {
	// Sides are in the order in which they were given.
	Sides []*InstalledSide
	// Pins are the modules that the Puppetfile gains, loses or pins differently, sorted by name.
	Pins []rules.ModuleChange
	// Unresolved are the modules that differ between the sides in ways that their files cannot show.
	Unresolved []Unresolved
	// MissingNote names the pinned modules of the head that are not installed, or is "".
	MissingNote string
	// Notes are further things about the modules that a reader of any result should know.
	Notes []string

	site Site
}

// Unresolved is a module of which one side's version is not available. Nodes that use it are uncertain.
type Unresolved struct {
	// Module is "" if any module may differ.
	Module string
	// File and Line are where its version is pinned.
	File string
	Line int
	// Why says what changed and what is missing, and Remedy how to supply that.
	Why, Remedy string
}

// installer is the state of one Install.
type installer struct {
	Installation
	// drafts are the head and, if there is one, the base.
	drafts    []*draft
	untracked map[string]gitfs.Untracked
}

// draft is a side while modules are being added to it.
type draft struct {
	InstalledSide
	revision revisions.Revision
	// env is the environment as git has it.
	env            *environment.Environment
	puppetfileText string
	pins           map[string]*puppetfile.Module
	// searched are the folders whose ignored files count: the module path and the datadirs.
	searched []string
}

// Install takes the head and, if there is one, the base.
func Install(site Site, sides ...Side) (*Installation, error) {
	in := &installer{Installation: Installation{site: site}}
	var branches []string
	for _, side := range sides {
		branches = append(branches, side.ControlBranch)
	}
	for _, side := range sides {
		d := newDraft(site.Store, side, branches)
		in.drafts = append(in.drafts, d)
		in.Sides = append(in.Sides, &d.InstalledSide)
	}
	if err := in.findUntracked(); err != nil {
		return nil, err
	}
	var pinned []string
	for _, d := range in.drafts {
		for _, module := range d.pins {
			pinned = append(pinned, d.pathOf(module))
		}
	}
	for _, d := range in.drafts {
		for _, name := range slices.Sorted(maps.Keys(in.untracked)) {
			if item := in.untracked[name]; item.Ignored && !overlaps(name, pinned) {
				in.addIgnored(d, item)
			}
		}
		in.markSubmodules(d)
	}
	in.installPins()
	return &in.Installation, nil
}

func (in *installer) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(in.Notes, text) {
		in.Notes = append(in.Notes, text)
	}
}

// newDraft reads a side's Puppetfile. branches are those of all sides.
func newDraft(store *files.Store, side Side, branches []string) *draft {
	env := environment.New(files.NewTree(store, side.Files, side.Access), side.Config)
	d := &draft{revision: side.Revision, env: env, pins: map[string]*puppetfile.Module{}}
	d.Files = side.Files
	d.Config = side.Config
	d.Config.Installed = slices.Clone(side.Config.Installed)
	d.Config.Absent = slices.Clone(side.Config.Absent)
	d.controlBranch = side.ControlBranch
	if d.controlBranch == "" {
		// r10k names an environment after its branch.
		d.controlBranch = env.Name
	}
	d.searched = slices.Concat(env.ModulePath(trace.Untracked), side.Datadirs)
	d.readPuppetfile()
	if d.PuppetfileErr != nil {
		d.Config.Incomplete = true
	}
	for _, module := range d.Puppetfile.Modules {
		switch {
		case d.isRepoItself(module, branches):
			d.Config.Lone = &environment.Module{Name: module.Name, Path: env.Root}
		case module.Source != puppetfile.Local:
			d.pins[module.Name] = module
		}
	}
	return d
}

func (d *draft) readPuppetfile() {
	d.Puppetfile = new(puppetfile.File)
	blob, err := d.env.Tree.Read(trace.Untracked, trace.Ruby, d.env.PuppetfilePath())
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			d.PuppetfileErr = err
		}
		return
	}
	d.puppetfileText = blob.Text
	d.Puppetfile, d.PuppetfileErr = puppetfile.Parser.Of(blob)
	if d.Puppetfile.ReadsEnvironmentName {
		d.Puppetfile, d.PuppetfileErr = puppetfile.ParseIn(d.env.Name, blob.Path, blob.Text)
	}
}

// isRepoItself reports whether the environment is also the module that a declaration installs, from one
// of the branches that are being looked at.
func (d *draft) isRepoItself(module *puppetfile.Module, branches []string) bool {
	followsBranch := module.ControlBranch || module.Branch && slices.Contains(branches, module.Version)
	if module.Source != puppetfile.Git || !followsBranch {
		return false
	}
	metadata, _ := d.env.Metadata(trace.Untracked, &environment.Module{Name: module.Name, Path: d.env.Root})
	return metadata != nil && puppetfile.ShortName(metadata.Name) == module.Name
}

// isFolder reports whether the side is a folder on disk, which has its ignored files without their being added.
func (d *draft) isFolder() bool { return d.revision.Dir != "" }

// pathOf returns where r10k installs a module.
func (d *draft) pathOf(module *puppetfile.Module) string {
	dir := d.env.Path(module.Dir)
	if resolved, err := d.env.Tree.Resolve(trace.Untracked, dir); err == nil {
		dir = resolved
	}
	return path.Join(dir, module.Name)
}

// findUntracked lists what is on disk but not in git, in the folders that are searched or installed to.
func (in *installer) findUntracked() error {
	var dirs []string
	for _, d := range in.drafts {
		dirs = append(dirs, d.searched...)
		for _, module := range d.pins {
			dirs = append(dirs, path.Dir(d.pathOf(module)))
		}
	}
	slices.Sort(dirs)
	in.untracked = map[string]gitfs.Untracked{}
	for _, dir := range slices.Compact(dirs) {
		if in.site.Repo == nil || !fs.ValidPath(dir) {
			continue
		}
		items, err := in.site.Repo.Untracked(dir)
		// A folder that is read as it is needs git only to tell whose code is whose.
		if err != nil && !in.drafts[0].isFolder() {
			return err
		}
		for _, item := range items {
			in.untracked[item.Path] = item
		}
	}
	return nil
}

// addIgnored adds an ignored file or folder, unless the side has its own, or lacks the module around it.
func (in *installer) addIgnored(d *draft, item gitfs.Untracked) {
	if !d.isFolder() {
		parent := path.Dir(item.Path)
		if d.Files.Has(item.Path) || !d.Files.Has(parent) && !slices.Contains(d.searched, parent) {
			return
		}
		d.Files = d.Files.With(item.Path, filepath.Join(in.site.Dir, item.Path), item.Kind)
	}
	d.Config.Installed = append(d.Config.Installed, item.Path)
}

// markSubmodules makes what is in an absent submodule unknown, where it would seem not to exist.
func (in *installer) markSubmodules(d *draft) {
	var lacking []string
	modulePath := d.env.ModulePath(trace.Untracked)
	for name, absent := range d.Files.Submodules(modulePath...) {
		d.submodules = append(d.submodules, name)
		d.Config.Installed = append(d.Config.Installed, name)
		if !absent {
			continue
		}
		if d.isFolder() {
			d.Files = d.Files.WithUnknown(name)
		}
		if slices.Contains(modulePath, path.Dir(name)) {
			d.Config.Absent = append(d.Config.Absent, path.Base(name))
			lacking = append(lacking, name)
		}
	}
	if len(lacking) > 0 {
		in.note(humanize.Pick(len(lacking), "the submodule %s is not available, so what needs it", "the submodules %s are not available, so what needs them")+
			" is uncertain; run `git submodule update --init`", humanize.List(lacking, 8))
	}
}

// within reports whether a path is or lies in one of the folders.
func within(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		_, inside := files.Below(name, dir)
		return inside
	})
}

// overlaps reports whether a path is, holds or lies in one of the folders.
func overlaps(name string, dirs []string) bool {
	return within(name, dirs) || slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, []string{name}) })
}
