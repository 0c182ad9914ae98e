package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

const fetchRemedy = "run `puppet-impact modules fetch`"

// installer chooses the copy of each pinned module that each side compiles with.
type installer struct {
	*Workspace
	// drafts are the head and, if there is one, the base.
	drafts    []*draft
	untracked map[string]gitfs.Untracked
}

// ModuleStatus says which copy of a module in the Puppetfile a side uses.
type ModuleStatus struct {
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
	// inPlace says that the side finds it without help.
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

func (in *installer) run() {
	names := map[string]bool{}
	for _, d := range in.drafts {
		for name := range d.pins {
			names[name] = true
		}
		if names := d.Puppetfile.Variables; names != nil {
			in.note("the Puppetfile reads environment variables, which are taken to be unset: %s", humanize.List(names, 8))
		}
		if d.PuppetfileErr != nil {
			in.note("%v; the modules from there on are unknown", d.PuppetfileErr)
		}
	}
	head := in.drafts[0]
	base := in.drafts[len(in.drafts)-1]
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if a, b := head.pins[name], base.pins[name]; a != nil && b != nil && a.Pin == b.Pin && head.pathOf(a) == base.pathOf(b) {
			in.installUnchanged(name)
		} else {
			in.installChanged(name, head, base)
		}
	}
	if fault := cmp.Or(head.PuppetfileErr, base.PuppetfileErr); fault != nil && head.Puppetfile != base.Puppetfile {
		in.Unsettled = append(in.Unsettled, Unsettled{File: head.env.PuppetfilePath(), Line: 1,
			Why: "the Puppetfile cannot be read to its end, so any module may differ", Remedy: "mend " + fault.Error()})
	}
	in.noteModules(head.Modules)
}

// choose returns the best copy for a side's pin: the installed one if it fits, else a fetched one. For a
// bump the fetched one comes first, so that a local patch is not taken for part of the change.
func (in *installer) choose(d *draft, module *puppetfile.Module, bumped bool) Copy {
	installed := in.installedCopy(d, module)
	if installed.Fit == Fits && (!bumped || installed.local == "") {
		return installed
	}
	if local := in.moduleCache().Find(modcache.WantOf(module, d.controlBranch())); local != "" && fs.ValidPath(d.pathOf(module)) {
		return Copy{Place: Fetched, Version: versionIn(local), Fit: Fits, local: local}
	}
	return installed
}

func (in *installer) installedCopy(d *draft, module *puppetfile.Module) Copy {
	at := d.pathOf(module)
	found := Copy{Place: Installed}
	if item, ok := in.untracked[at]; ok && item.Kind.IsDir() && (d.Commit == "" || !d.files.Has(at)) {
		found.local = filepath.Join(in.Dir, at)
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

// installUnchanged gives the sides one copy, so that they do not differ by what happens to be at hand.
// Only a pin that follows the control repo's branch can mean two things.
func (in *installer) installUnchanged(name string) {
	copies := make([]Copy, len(in.drafts))
	for i, d := range in.drafts {
		if i == 0 || d.pins[name].ControlBranch || copies[0].inPlace || copies[0].Place == Nowhere {
			copies[i] = in.choose(d, d.pins[name], false)
		}
	}
	for i, d := range in.drafts {
		chosen := copies[i]
		other := copies[len(copies)-1-i]
		if chosen.Place == Nowhere && other.inPlace && other.local != "" {
			continue // the module path no longer, or not yet, leads to where the module is
		}
		if other.Place == Fetched && chosen.Place != Fetched || chosen.Place == Nowhere && other.local != "" {
			chosen, chosen.inPlace = other, false
		}
		d.use(d.pins[name], chosen)
	}
}

// installChanged gives each side its own version if both are at hand. Otherwise they share one, and the
// module is unsettled.
func (in *installer) installChanged(name string, head, base *draft) {
	sides := []*draft{head, base}
	copies := make([]Copy, 2)
	var missing []string
	for i, d := range sides {
		if module := d.pins[name]; module != nil {
			copies[i] = in.choose(d, module, true)
			// Where the sides' copies lie at one path, their files can be compared.
			copies[i].inPlace = copies[i].inPlace && (copies[i].local == "" || !fs.ValidPath(d.pathOf(module)))
			if copies[i].Fit != Fits {
				missing = append(missing, module.String())
			}
		}
	}
	// One folder cannot be two versions, though its metadata may suit both pins.
	if copies[0].local != "" && copies[0].local == copies[1].local && len(missing) == 0 && copies[0].Place == Installed {
		missing = []string{"one of them"}
	}
	for i, d := range sides {
		switch module := d.pins[name]; {
		case module == nil: // r10k purges it
		case copies[i].Place == Nowhere && copies[1-i].local != "":
			d.use(module, Copy{Place: copies[1-i].Place, Version: copies[1-i].Version, Fit: Misfits, local: copies[1-i].local})
		default:
			d.use(module, copies[i])
		}
	}
	in.reportChange(name, head, base, missing)
}

func (in *installer) reportChange(name string, head, base *draft, missing []string) {
	now := head.pins[name]
	before := base.pins[name]
	unsettled := Unsettled{Module: name, File: head.env.PuppetfilePath(), Line: 1, Remedy: fetchRemedy + " with the same --base and --head"}
	switch {
	case now == nil:
		unsettled.Why = name + " leaves the Puppetfile"
	case before == nil:
		unsettled.Why = fmt.Sprintf("%s is added at %s", name, now.Pin)
		unsettled.Line = now.Line
	case now.Origin != before.Origin:
		unsettled.Why = fmt.Sprintf("%s now comes from %s", name, puppetfile.Redact(now.Origin))
		unsettled.Line = now.Line
	default:
		unsettled.Why = fmt.Sprintf("%s goes from %s to %s", name, before.Pin, now.Pin)
		unsettled.Line = now.Line
	}
	switch left := head.env.Module(trace.Untracked, name); {
	case len(missing) > 0:
		missing = slices.Compact(missing)
		unsettled.Why += fmt.Sprintf(", and %s %s not at hand", strings.Join(missing, " and "), humanize.Pick(len(missing), "is", "are"))
	case now == nil && left != nil && !fs.ValidPath(left.Path):
		unsettled.Why += ", but is still on --modulepath here"
		unsettled.Remedy = "remove it from --modulepath, unless the server has it there too"
	default:
		return
	}
	in.Unsettled = append(in.Unsettled, unsettled)
}

// use puts a copy where r10k would.
func (d *draft) use(module *puppetfile.Module, chosen Copy) {
	d.Modules = append(d.Modules, ModuleStatus{module, chosen})
	at := d.pathOf(module)
	switch inRepo := fs.ValidPath(at); {
	case chosen.Place == Nowhere && isBundled(module):
	case chosen.Place == Nowhere:
		d.config.Absent = append(d.config.Absent, module.Name)
		if inRepo && !d.files.Has(at) {
			d.files = d.files.WithUnknown(at)
		}
	case inRepo && !chosen.inPlace:
		d.files = d.files.With(at, chosen.local, fs.ModeDir)
	case chosen.local == "":
		// What is committed is the repo's own, whatever the Puppetfile says.
		return
	}
	d.config.Installed = append(d.config.Installed, at)
}

// isBundled reports whether a module holds only types that come with the agent, which are known here anyway.
func isBundled(module *puppetfile.Module) bool {
	bundled := []string{"augeas", "cron", "host", "mount", "selinux", "sshkeys", "yumrepo"}
	kind, isCore := strings.CutSuffix(module.Name, "_core")
	return isCore && slices.Contains(bundled, kind)
}

func (in *installer) noteModules(modules []ModuleStatus) {
	var absent, misfits, floating []string
	for _, m := range modules {
		switch {
		case m.Copy.Place == Nowhere && !isBundled(m.Module):
			absent = append(absent, m.Name)
		case m.Copy.Fit == Misfits:
			misfits = append(misfits, fmt.Sprintf("%s (%s, pinned to %s)", m.Name, cmp.Or(m.Copy.Version, "another commit"), m.Pin))
		}
		if m.Floats() {
			floating = append(floating, m.Name)
		}
	}
	if len(absent) > 0 {
		in.note("not installed, so what needs them is uncertain: %s; %s, or name their folder with --modulepath", humanize.List(absent, 8), fetchRemedy)
	}
	if len(misfits) > 0 {
		in.note("compiled with a version other than the pinned one: %s; %s", humanize.List(misfits, 8), fetchRemedy)
	}
	if len(floating) > 0 {
		in.note("the Puppetfile lets versions float, so the server may have others: %s; pin a release, a tag or a commit", humanize.List(floating, 8))
	}
}
