package edits

import (
	"slices"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// Pin is the line of the Puppetfile through which a module's file changes.
type Pin struct {
	Puppetfile *Edit
	Line       int
}

// Of returns the classified edits of a workspace that compares two revisions.
func Of(w *project.Workspace) *Set {
	set := NewSet(w.Base.Environment, w.Head.Environment, changedFiles(w))
	set.classify(w.Base, w.Head)
	set.tieToPuppetfile(w)
	return set
}

// changedFiles returns the files that differ. The Puppetfile counts as one whenever a module does, as
// when a pin follows the control repo's branch.
func changedFiles(w *project.Workspace) []gitfs.Change {
	changes := slices.Concat(w.Changes, w.ModuleChanges)
	name := w.Head.Environment.PuppetfilePath()
	listed := slices.ContainsFunc(w.Changes, func(c gitfs.Change) bool { return c.Path == name })
	if !listed && len(w.ModuleChanges)+len(w.Unresolved) > 0 {
		changes = append(changes, gitfs.Change{Action: gitfs.Modified, Path: name})
	}
	return changes
}

// tieToPuppetfile makes the Puppetfile answer for the files of the modules that it pins.
func (c *Set) tieToPuppetfile(w *project.Workspace) {
	puppetfile := c.At(w.Head.Environment.PuppetfilePath())
	if puppetfile == nil {
		return
	}
	puppetfile.ModuleMissing = len(w.Unresolved) > 0
	lines := map[string]int{}
	for _, module := range w.Head.Modules {
		lines[module.Name] = module.Line
	}
	for _, change := range w.ModuleChanges {
		for _, name := range []string{change.Path, change.OldPath} {
			e := c.At(name)
			if e == nil {
				continue
			}
			e.Pin = &Pin{puppetfile, puppetfile.FirstLine()}
			if module, _ := w.Head.Environment.ModuleOf(trace.Untracked, name); module != nil && lines[module.Name] > 0 {
				e.Pin.Line = lines[module.Name]
			}
			puppetfile.Pinned = append(puppetfile.Pinned, e)
		}
	}
}

// Subject returns the edit that the report names for this one: the Puppetfile for a pinned module's file.
func (e *Edit) Subject() *Edit {
	if e.Pin != nil {
		return e.Pin.Puppetfile
	}
	return e
}

// WeighsOnPin reports whether a module's file counts toward the level of a bump. That leaves out what
// every release changes and nothing on a node reads.
func (e *Edit) WeighsOnPin() bool {
	switch e.Class.Purpose {
	case rules.ModuleMetadata, rules.ModuleOther, rules.Tooling, rules.UnplacedData:
		return false
	}
	return e.Matters()
}
