package change

import (
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// pin is the line of the Puppetfile through which a module's file changes.
type pin struct {
	puppetfile *edit
	line       int
}

// changedFiles returns the files that differ. The Puppetfile counts as one whenever a module does, as
// when a pin follows the control repo's branch.
func changedFiles(w *project.Workspace) []gitfs.Change {
	changes := slices.Concat(w.Changes, w.ModuleChanges)
	name := w.Head.Environment.PuppetfilePath()
	if len(w.ModuleChanges)+len(w.Unsettled) > 0 && !slices.ContainsFunc(w.Changes, func(c gitfs.Change) bool { return c.Path == name }) {
		changes = append(changes, gitfs.Change{Action: gitfs.Modified, Path: name})
	}
	return changes
}

// tieToPuppetfile makes the Puppetfile answer for the files of the modules that it pins.
func (c *checker) tieToPuppetfile() {
	puppetfile := c.changes.byPath[c.Head.Environment.PuppetfilePath()]
	if puppetfile == nil {
		return
	}
	puppetfile.unsettled = len(c.Unsettled) > 0
	lines := map[string]int{}
	for _, module := range c.Head.Modules {
		lines[module.Name] = module.Line
	}
	for _, change := range c.ModuleChanges {
		for _, name := range []string{change.Path, change.OldPath} {
			e := c.changes.byPath[name]
			if e == nil {
				continue
			}
			e.pin = &pin{puppetfile, puppetfile.firstLine()}
			if module, _ := c.Head.Environment.ModuleOf(trace.Untracked, name); module != nil && lines[module.Name] > 0 {
				e.pin.line = lines[module.Name]
			}
			puppetfile.pinned = append(puppetfile.pinned, e)
		}
	}
}

// subject returns the edit that the report names for this one.
func (e *edit) subject() *edit {
	if e.pin != nil {
		return e.pin.puppetfile
	}
	return e
}

// weighsOnPin leaves out what every release changes, and nothing on a node reads.
func (e *edit) weighsOnPin() bool {
	return e.class.Purpose != rules.ModuleMetadata && e.class.Purpose != rules.ModuleOther && e.matters()
}

// unsettledDoubts covers the modules that a trace reads from, and of which one version is not at hand.
func (c *checker) unsettledDoubts(reads *trace.Set) (doubts []doubt) {
	if len(c.Unsettled) == 0 {
		return nil
	}
	all := c.inputs().Inputs()
	ids := reads.IDs()
	for _, unsettled := range c.Unsettled {
		var dirs []string
		for _, s := range []*side{c.base, c.head} {
			if module := s.Environment.Module(trace.Untracked, unsettled.Module); module != nil {
				dir, _ := s.Environment.Tree.Resolve(trace.Untracked, module.Path)
				dirs = append(dirs, dir)
			}
		}
		// Every node looks for plugins in every module, so only what it found counts.
		uses := func(id trace.ID) bool {
			return all[id].Path != "" && all[id].Kind > trace.Listing && slices.ContainsFunc(dirs, func(dir string) bool {
				_, inside := files.Below(all[id].Path, dir)
				return inside && stateOf(c.base.Environment.Tree, all[id].Path)+stateOf(c.head.Environment.Tree, all[id].Path) != isAbsent
			})
		}
		if unsettled.Module == "" || slices.ContainsFunc(ids, uses) {
			doubts = append(doubts, doubt{unsettled.File, unsettled.Why, unsettled.Remedy})
		}
	}
	return doubts
}

// submoduleDoubts covers the submodules that a node reads from, and of which one commit is not at hand.
func submoduleDoubts(touches []touch) (doubts []doubt) {
	for _, t := range touches {
		if t.edit.change.Submodule {
			doubts = append(doubts, doubt{
				"submodule " + t.edit.path, "one of its two commits is not at hand",
				"run `git submodule update --init`, and fetch both commits there",
			})
		}
	}
	return doubts
}
