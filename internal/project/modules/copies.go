package modules

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// Status says which copy of a module in the Puppetfile a side uses.
type Status struct {
	*puppetfile.Module
	Copy Copy
}

// Copy is a module's files.
type Copy struct {
	Place Place
	// Version is what its metadata says, or "".
	Version string
	Fit     Fit

	// local is its folder on disk. It is "" for a copy that git supplies.
	local string
	// inPlace says that the side finds it on its module path, so that it need not be laid over the files.
	inPlace bool
}

// Place is where a copy is.
type Place string

// The places.
const (
	Nowhere   Place = ""
	Installed Place = "installed"
	Fetched   Place = "fetched"
)

// Fit says whether a copy is what a pin asks for.
type Fit uint8

// The fits.
const (
	MayFit Fit = iota
	Fits
	Misfits
)

// choose returns the best copy for a side's pin: an installed one if it fits, else a fetched one. For a
// bump the fetched one comes first, so that a local patch is not taken for part of the change.
func (in *installer) choose(d *draft, module *puppetfile.Module, bumped bool) Copy {
	installed := in.firstInstalled(d, module)
	canReplace := fs.ValidPath(d.pathOf(module))
	if installed.Fit != Fits && installed.local != "" && canReplace {
		installed = d.fittingInstead(installed, module)
	}
	if installed.Fit == Fits && (!bumped || installed.local == "") {
		return installed
	}
	if local := in.site.cache().Find(modcache.WantOf(module, d.controlBranch)); local != "" && canReplace {
		return Copy{Place: Fetched, Version: versionIn(local), Fit: Fits, local: local}
	}
	return installed
}

// firstInstalled returns the copy where r10k puts it, or else the first on the module path.
func (in *installer) firstInstalled(d *draft, module *puppetfile.Module) Copy {
	at := d.pathOf(module)
	found := Copy{Place: Installed}
	if item, ok := in.untracked[at]; ok && item.Kind.IsDir() && (d.revision.Commit == "" || !d.Files.Has(at)) {
		found.local = filepath.Join(in.site.Dir, at)
		found.Version = versionIn(found.local)
	} else {
		if other := d.env.Module(trace.Untracked, module.Name); other != nil {
			at = other.Path
		} else if _, err := d.env.Tree.List(trace.Untracked, at); err != nil {
			return Copy{}
		}
		found.local = d.localFolder(at)
		found.inPlace = true
		if metadata, _ := d.env.Metadata(trace.Untracked, &environment.Module{Name: module.Name, Path: at}); metadata != nil {
			found.Version = metadata.Version
		}
	}
	found.Fit = fitOf(found, module.Pin)
	return found
}

// fittingInstead returns a copy further along the module path that is the pinned version, or else first.
func (d *draft) fittingInstead(first Copy, module *puppetfile.Module) Copy {
	for _, dir := range d.env.ModulePath(trace.Untracked) {
		at := path.Join(dir, module.Name)
		local := d.localFolder(at)
		if local == "" || !d.env.Tree.IsDir(trace.Untracked, at) {
			continue
		}
		other := Copy{Place: Installed, Version: versionIn(local), local: local}
		other.Fit = fitOf(other, module.Pin)
		if other.Fit == Fits {
			return other
		}
	}
	return first
}

// localFolder returns where a folder of a side is on disk, or "" if it is only in git.
func (d *draft) localFolder(name string) string {
	resolved, err := d.env.Tree.Resolve(trace.Untracked, name)
	switch {
	case err != nil:
		return ""
	case !files.InRepo(resolved):
		return filepath.FromSlash(resolved)
	case d.isFolder():
		return filepath.Join(d.revision.Dir, resolved)
	}
	return ""
}

// use puts a copy where r10k would.
func (d *draft) use(module *puppetfile.Module, chosen Copy) {
	d.Modules = append(d.Modules, Status{module, chosen})
	at := d.pathOf(module)
	switch inRepo := fs.ValidPath(at); {
	case chosen.Place == Nowhere && isBundled(module):
	case chosen.Place == Nowhere:
		d.Config.Absent = append(d.Config.Absent, module.Name)
		if inRepo && !d.Files.Has(at) {
			d.Files = d.Files.WithUnknown(at)
		}
	case inRepo && !chosen.inPlace:
		d.Files = d.Files.With(at, chosen.local, fs.ModeDir)
	case chosen.local == "":
		// What is committed is the repo's own, whatever the Puppetfile says.
		return
	}
	d.Config.Installed = append(d.Config.Installed, at)
}

// isBundled reports whether a module holds only types that come with the agent, which are known here anyway.
func isBundled(module *puppetfile.Module) bool {
	bundled := []string{"augeas", "cron", "host", "mount", "selinux", "sshkeys", "yumrepo"}
	kind, isCore := strings.CutSuffix(module.Name, "_core")
	return isCore && slices.Contains(bundled, kind)
}

// versionIn returns the version in the metadata of a local module, or "".
func versionIn(local string) string {
	var metadata struct {
		Version string `json:"version"`
	}
	data, err := fs.ReadFile(gitfs.Folder(local), "metadata.json")
	if err != nil || json.Unmarshal(data, &metadata, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return ""
	}
	return metadata.Version
}

// fitOf judges an installed copy by its git checkout, or else by the version in its metadata.
func fitOf(installed Copy, pin puppetfile.Pin) Fit {
	if pin.Floats() {
		return MayFit
	}
	if pin.Source == puppetfile.Git && installed.local != "" {
		if _, err := os.Stat(filepath.Join(installed.local, ".git")); err == nil {
			return fitOfCheckout(installed.local, pin.Version)
		}
	}
	switch {
	case installed.Version == strings.TrimPrefix(pin.Version, "v"):
		return Fits
	case installed.Version != "" && pin.Source == puppetfile.Forge:
		return Misfits
	}
	return MayFit
}

func fitOfCheckout(local, ref string) Fit {
	repo, err := gitfs.Open(local, gitfs.NoEnv)
	if err != nil {
		return MayFit
	}
	defer repo.Close()
	head, err := repo.Resolve("HEAD")
	if err != nil {
		return MayFit
	}
	if pinned, err := repo.Resolve(ref); err == nil && head == pinned {
		return Fits
	}
	return Misfits
}
