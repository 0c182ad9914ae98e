// Package edits knows the files that a change edits: what each is for, what differs in it, and which traces
// that affects.
package edits

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
)

// AnyKey stands in a trace for all the keys that were looked up, where their names are not kept.
var AnyKey = trace.Input{Kind: trace.Key}

// AffectedRead is something that a node read and that an edit changes.
type AffectedRead struct {
	Edit *Edit
	Kind trace.Kind
	// Key is set if only this key of a data file matters.
	Key *datafile.KeyChange
}

// Set is the edits of one change. Inputs are numbered while nodes compile, so the set decides whether an
// input is changed when it first sees it. It is safe for concurrent use.
type Set struct {
	// All is sorted by path.
	All []*Edit

	before, after *files.Tree
	byPath        map[string]*Edit
	// dirs holds every folder above a file that comes or goes.
	dirs map[string]bool
	// hasOpaque says that some edit is of a symlink or a submodule.
	hasOpaque bool

	mu     sync.Mutex
	judged int
	// changed is parallel to changedIDs, which ascend.
	changed    []changedInput
	changedIDs []trace.ID
}

type changedInput struct {
	affected []AffectedRead
	// gains are the keys that a data file gains. Each reaches the nodes that also looked it up.
	gains []AffectedRead
}

// NewSet returns the edits that turn one environment into another. They are not classified.
func NewSet(before, after *environment.Environment, changes []gitfs.Change) *Set {
	c := &Set{before: before.Tree, after: after.Tree, byPath: map[string]*Edit{}, dirs: map[string]bool{}}
	for i := range changes {
		change := &changes[i]
		for _, name := range []string{change.Path, change.OldPath} {
			if name == "" {
				continue
			}
			e := newEdit(name, change, before.Tree, after.Tree, after.Server())
			c.All = append(c.All, e)
			c.hasOpaque = c.hasOpaque || e.Opaque()
			if other := c.byPath[name]; other == nil || !other.Opaque() {
				c.byPath[name] = e
			}
			for dir := name; dir != "." && (change.Action != gitfs.Modified || e.Opaque()); {
				dir = path.Dir(dir)
				c.dirs[dir] = true
			}
		}
	}
	slices.SortStableFunc(c.All, func(a, b *Edit) int { return strings.Compare(a.Path, b.Path) })
	return c
}

// At returns the edit of a path, or nil.
func (c *Set) At(name string) *Edit { return c.byPath[name] }

// Affected returns the reads of a trace that the change affects. With none, the compile would go the same.
func (c *Set) Affected(reads *trace.Set) (found []AffectedRead) {
	lookedUp := func(key trace.Input) bool {
		id, ok := c.before.Inputs().Find(key)
		return ok && reads.Has(id)
	}
	ids, changed := c.changedInputs()
	for _, i := range reads.Among(ids) {
		input := changed[i]
		found = append(found, input.affected...)
		for _, gain := range input.gains {
			if slices.ContainsFunc(hierasim.InputsOfKey(gain.Key.Key), lookedUp) || lookedUp(AnyKey) {
				found = append(found, gain)
			}
		}
	}
	return found
}

func (c *Set) changedInputs() ([]trace.ID, []changedInput) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for inputs := c.before.Inputs().Inputs(); c.judged < len(inputs); c.judged++ {
		if affected, gains := c.judge(inputs[c.judged]); affected != nil || gains != nil {
			c.changedIDs = append(c.changedIDs, trace.ID(c.judged))
			c.changed = append(c.changed, changedInput{affected, gains})
		}
	}
	return c.changedIDs, c.changed
}

func (c *Set) judge(input trace.Input) (affected, gains []AffectedRead) {
	if input.Path == "" || !files.InRepo(input.Path) {
		return nil, nil
	}
	if e := c.opaqueAbove(input.Path); e != nil {
		return []AffectedRead{{Edit: e, Kind: input.Kind}}, nil
	}
	e := c.byPath[input.Path]
	switch {
	case input.Kind == trace.Listing && (e != nil || c.dirs[input.Path]):
		return c.changedEntries(input.Path), nil
	case c.dirs[input.Path] || e != nil && input.Kind == trace.Exists:
		if stateOf(c.before, input.Path) != stateOf(c.after, input.Path) {
			affected = []AffectedRead{{Edit: c.firstAt(input.Path), Kind: trace.Exists}}
		}
	case e == nil:
	case input.Kind == trace.DataKey:
		if key := e.KeyChange(input.Name); key != nil {
			affected = []AffectedRead{{e, trace.DataKey, key}}
		}
	case e.Differs(input.Kind):
		affected = []AffectedRead{{Edit: e, Kind: input.Kind}}
	case input.Kind == trace.DataFile:
		for i, key := range e.Keys().Keys {
			if key.Action == datafile.Added {
				gains = append(gains, AffectedRead{e, trace.DataKey, &e.Keys().Keys[i]})
			}
		}
	}
	return affected, gains
}

// Covers reports whether the file at a path may differ between the revisions.
func (c *Set) Covers(name string) bool {
	actual, _ := c.after.Resolve(trace.Untracked, name)
	former, _ := c.before.Resolve(trace.Untracked, name)
	return actual != former || c.byPath[actual] != nil || files.InRepo(actual) && c.opaqueAbove(actual) != nil
}

func (c *Set) opaqueAbove(name string) *Edit {
	for ; c.hasOpaque && name != "."; name = path.Dir(name) {
		if e := c.byPath[name]; e != nil && e.Opaque() {
			return e
		}
	}
	return nil
}

type pathState uint8

const (
	isAbsent pathState = iota
	isFile
	isDir
	isUnreadable
)

// Exists reports whether a tree has anything at a path, be it unreadable.
func Exists(tree *files.Tree, name string) bool { return stateOf(tree, name) != isAbsent }

func stateOf(tree *files.Tree, name string) pathState {
	switch dir, err := tree.Stat(trace.Untracked, name); {
	case errors.Is(err, fs.ErrNotExist):
		return isAbsent
	case err != nil:
		return isUnreadable
	case dir:
		return isDir
	}
	return isFile
}

// changedEntries blames one edit for each entry of a folder that comes, goes or changes its kind.
func (c *Set) changedEntries(dir string) (affected []AffectedRead) {
	sides := map[files.Entry]int{}
	for _, tree := range []*files.Tree{c.before, c.after} {
		entries, _ := tree.List(trace.Untracked, dir)
		for _, entry := range entries {
			sides[entry]++
		}
	}
	for entry, count := range sides {
		if e := c.firstAt(path.Join(dir, entry.Name)); count == 1 && e != nil {
			affected = append(affected, AffectedRead{Edit: e, Kind: trace.Listing})
		}
	}
	if affected == nil && stateOf(c.before, dir) != stateOf(c.after, dir) {
		affected = []AffectedRead{{Edit: c.firstAt(dir), Kind: trace.Listing}}
	}
	return affected
}

// firstAt returns the edit of a path or else the first one below it, or nil.
func (c *Set) firstAt(name string) *Edit {
	if e := c.byPath[name]; e != nil {
		return e
	}
	prefix := strings.TrimPrefix(name+"/", "./")
	i, _ := slices.BinarySearchFunc(c.All, prefix, func(e *Edit, prefix string) int { return strings.Compare(e.Path, prefix) })
	if i < len(c.All) && strings.HasPrefix(c.All[i].Path, prefix) {
		return c.All[i]
	}
	return nil
}

// LoadsFile reports whether the node read the file, rather than only noticing that it is there.
func (t AffectedRead) LoadsFile() bool { return t.Kind != trace.Exists && t.Kind != trace.Listing }

// Line returns where the key of the read is at the head, or was.
func (t AffectedRead) Line() int { return cmp.Or(t.Key.NewLine, t.Edit.LineAfter(t.Key.OldLine)) }

// KeyName returns the name of the key, or "" for a read of the whole file.
func (t AffectedRead) KeyName() string {
	if t.Key == nil {
		return ""
	}
	return t.Key.Key
}

// CompareReads orders reads by file and key.
func CompareReads(a, b AffectedRead) int {
	return cmp.Or(strings.Compare(a.Edit.Path, b.Edit.Path), strings.Compare(a.KeyName(), b.KeyName()), cmp.Compare(b.Kind, a.Kind))
}
