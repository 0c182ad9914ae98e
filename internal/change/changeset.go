package change

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/source/gitfs"
)

// anyKey stands in a trace for all the keys that were looked up, where their names are not kept.
var anyKey = trace.Input{Kind: trace.Key}

// touch is one way in which an edit reaches a node.
type touch struct {
	edit *edit
	kind trace.Kind
	// key is set if only this key of a data file matters.
	key *datafile.KeyChange
}

// changeSet tells which traces a change meets. Inputs are numbered while nodes compile, so it judges
// each when it first sees it. It is safe for concurrent use.
type changeSet struct {
	before, after *files.Tree
	// edits are sorted by path.
	edits  []*edit
	byPath map[string]*edit
	// dirs holds every folder above a file that comes or goes.
	dirs map[string]bool

	mu     sync.Mutex
	judged int
	// changed is parallel to changedIDs, which ascend.
	changed    []changedInput
	changedIDs []trace.ID
}

type changedInput struct {
	touches []touch
	// gains are the keys that a data file gains. Each reaches the nodes that also looked it up.
	gains []touch
}

func newChangeSet(before, after *files.Tree, changes []gitfs.Change) *changeSet {
	c := &changeSet{before: before, after: after, byPath: map[string]*edit{}, dirs: map[string]bool{}}
	for i := range changes {
		change := &changes[i]
		for _, name := range []string{change.Path, change.OldPath} {
			if name == "" {
				continue
			}
			e := newEdit(name, change, before, after)
			c.edits = append(c.edits, e)
			if other := c.byPath[name]; other == nil || !other.opaque() {
				c.byPath[name] = e
			}
			for dir := name; dir != "." && (change.Action != gitfs.Modified || e.opaque()); {
				dir = path.Dir(dir)
				c.dirs[dir] = true
			}
		}
	}
	slices.SortStableFunc(c.edits, func(a, b *edit) int { return strings.Compare(a.path, b.path) })
	return c
}

// touches returns the ways in which the change meets a trace. With none, the compile would go the same.
func (c *changeSet) touches(reads *trace.Set) (found []touch) {
	lookedUp := func(key trace.Input) bool {
		id, ok := c.before.Inputs().Find(key)
		return ok && reads.Has(id)
	}
	ids, changed := c.changedInputs()
	for _, i := range reads.Among(ids) {
		input := changed[i]
		found = append(found, input.touches...)
		for _, gain := range input.gains {
			if lookedUp(trace.Input{Kind: trace.Key, Name: gain.key.Key}) || lookedUp(anyKey) {
				found = append(found, gain)
			}
		}
	}
	return found
}

func (c *changeSet) changedInputs() ([]trace.ID, []changedInput) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for inputs := c.before.Inputs().Inputs(); c.judged < len(inputs); c.judged++ {
		if touches, gains := c.judge(inputs[c.judged]); touches != nil || gains != nil {
			c.changedIDs = append(c.changedIDs, trace.ID(c.judged))
			c.changed = append(c.changed, changedInput{touches, gains})
		}
	}
	return c.changedIDs, c.changed
}

func (c *changeSet) judge(input trace.Input) (touches, gains []touch) {
	if input.Path == "" || !files.InRepo(input.Path) {
		return nil, nil
	}
	if e := c.opaqueAbove(input.Path); e != nil {
		return []touch{{edit: e, kind: input.Kind}}, nil
	}
	e := c.byPath[input.Path]
	switch {
	case input.Kind == trace.Listing && (e != nil || c.dirs[input.Path]):
		return c.changedEntries(input.Path), nil
	case c.dirs[input.Path] || e != nil && input.Kind == trace.Exists:
		if stateOf(c.before, input.Path) != stateOf(c.after, input.Path) {
			touches = []touch{{edit: c.firstAt(input.Path), kind: trace.Exists}}
		}
	case e == nil:
	case input.Kind == trace.DataKey:
		if key := e.keyChange(input.Name); key != nil {
			touches = []touch{{e, trace.DataKey, key}}
		}
	case e.differs(input.Kind):
		touches = []touch{{edit: e, kind: input.Kind}}
	case input.Kind == trace.DataFile:
		for i, key := range e.keys().Keys {
			if key.Action == datafile.Added {
				gains = append(gains, touch{e, trace.DataKey, &e.keys().Keys[i]})
			}
		}
	}
	return touches, gains
}

// covers reports whether the file at a path may differ between the revisions.
func (c *changeSet) covers(name string) bool {
	actual, _ := c.after.Resolve(trace.Untracked, name)
	former, _ := c.before.Resolve(trace.Untracked, name)
	return actual != former || c.byPath[actual] != nil || files.InRepo(actual) && c.opaqueAbove(actual) != nil
}

func (c *changeSet) opaqueAbove(name string) *edit {
	for ; name != "."; name = path.Dir(name) {
		if e := c.byPath[name]; e != nil && e.opaque() {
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
func (c *changeSet) changedEntries(dir string) (touches []touch) {
	sides := map[files.Entry]int{}
	for _, tree := range []*files.Tree{c.before, c.after} {
		entries, _ := tree.List(trace.Untracked, dir)
		for _, entry := range entries {
			sides[entry]++
		}
	}
	for entry, count := range sides {
		if e := c.firstAt(path.Join(dir, entry.Name)); count == 1 && e != nil {
			touches = append(touches, touch{edit: e, kind: trace.Listing})
		}
	}
	if touches == nil && stateOf(c.before, dir) != stateOf(c.after, dir) {
		touches = []touch{{edit: c.firstAt(dir), kind: trace.Listing}}
	}
	return touches
}

// firstAt returns the edit of a path or else the first one below it, or nil.
func (c *changeSet) firstAt(name string) *edit {
	if e := c.byPath[name]; e != nil {
		return e
	}
	prefix := strings.TrimPrefix(name+"/", "./")
	i, _ := slices.BinarySearchFunc(c.edits, prefix, func(e *edit, prefix string) int { return strings.Compare(e.path, prefix) })
	if i < len(c.edits) && strings.HasPrefix(c.edits[i].path, prefix) {
		return c.edits[i]
	}
	return nil
}

// loadsFile reports whether the node read the file, rather than only noticing that it is there.
func (t touch) loadsFile() bool { return t.kind != trace.Exists && t.kind != trace.Listing }

// line returns where the touch's key is at the head, or was.
func (t touch) line() int { return cmp.Or(t.key.NewLine, t.edit.lineAfter(t.key.OldLine)) }

func (t touch) keyName() string {
	if t.key == nil {
		return ""
	}
	return t.key.Key
}

func compareTouches(a, b touch) int {
	return cmp.Or(strings.Compare(a.edit.path, b.edit.path), strings.Compare(a.keyName(), b.keyName()), cmp.Compare(b.kind, a.kind))
}
