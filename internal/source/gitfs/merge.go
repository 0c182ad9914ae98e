package gitfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Merged is the result of Merge.
type Merged struct {
	// Files is nil if there are conflicts.
	Files *Snapshot
	// Conflicts are the paths that a person has to merge, sorted.
	Conflicts []string
	// LacksGit says that some of the conflicts may be none: merging their lines needs the git program.
	LacksGit bool
	// Moved gives the path in ours of each file that theirs renames, by its new path.
	Moved map[string]string
}

// Merge applies to ours what theirs has changed since their common ancestor. It writes nothing to the repo.
//
// Each path takes the side that changed it. A file that both changed is merged by `git merge-file`. A
// rename is first made on the other two trees as well. So if theirs renames a.pp to b.pp while ours edits
// a.pp, all three have b.pp, and ours is the side that changed it.
func Merge(ancestor, ours, theirs *Snapshot) (*Merged, error) {
	m := &merger{Merged: Merged{Moved: map[string]string{}}, ancestor: ancestor.stored, ours: ours.stored, theirs: theirs.stored}
	if err := m.alignRenames(); err != nil {
		return nil, err
	}
	root, err := m.merge(".", m.ancestor, m.ours, m.theirs, 0)
	if err != nil {
		return nil, err
	}
	slices.Sort(m.Conflicts)
	m.Conflicts = slices.Compact(m.Conflicts)
	if len(m.Conflicts) == 0 {
		m.Files = checkOut(cmp.Or(root, Empty().root))
	}
	return &m.Merged, nil
}

type merger struct {
	Merged
	// The roots of the three trees, as git stores them.
	ancestor, ours, theirs *entry
}

// renames returns the new path of each file that a tree has renamed, by its old path.
func (m *merger) renames(root *entry) (map[string]string, error) {
	changes, err := Diff(&Snapshot{root: m.ancestor}, &Snapshot{root: root})
	renamed := map[string]string{}
	for _, change := range changes {
		if change.Action == Renamed {
			renamed[change.OldPath] = change.Path
		}
	}
	return renamed, err
}

func (m *merger) alignRenames() error {
	byUs, err := m.renames(m.ours)
	if err != nil {
		return err
	}
	byThem, err := m.renames(m.theirs)
	if err != nil {
		return err
	}
	for from, to := range byUs {
		if byThem[from] == to {
			m.ancestor = move(m.ancestor, from, to)
			delete(byThem, from)
		} else {
			m.theirs = m.follow(m.theirs, from, to)
		}
	}
	for from, to := range byThem {
		m.ours = m.follow(m.ours, from, to)
		m.Moved[to] = from
	}
	return nil
}

// follow makes one side's rename on the ancestor and on the other side, whose new root it returns.
func (m *merger) follow(other *entry, from, to string) *entry {
	side := &Snapshot{root: other}
	switch file, _ := side.find("rename", from); {
	case asFile(file) == nil: // deleted there, or renamed to something else
		m.Conflicts = append(m.Conflicts, from)
	case !side.Has(to):
		m.ancestor = move(m.ancestor, from, to)
		return move(other, from, to)
	}
	return other
}

func move(root *entry, from, to string) *entry {
	file, _ := (&Snapshot{root: root}).find("rename", from)
	return replace(replace(root, root.name, from, nil), root.name, to, file)
}

// merge takes and returns nil where there is nothing at the path.
func (m *merger) merge(name string, ancestor, ours, theirs *entry, depth int) (*entry, error) {
	switch {
	case depth > maxDepth:
		return nil, errTooManyFiles
	case identical(ancestor, theirs), identical(ours, theirs):
		return ours, nil
	case identical(ancestor, ours):
		return theirs, nil
	case isFolderOrNil(ours) && isFolderOrNil(theirs):
		return m.mergeFolders(name, ancestor, ours, theirs, depth)
	case ancestor.isRegular() && ours.isRegular() && theirs.isRegular():
		return m.mergeFiles(name, ancestor, ours, theirs)
	}
	m.Conflicts = append(m.Conflicts, name)
	return ours, nil
}

func isFolderOrNil(e *entry) bool { return e == nil || e.mode == filemode.Dir }

// identical is false for folders whose hash is not known. What cannot be read differs from everything.
func identical(a, b *entry) bool {
	if a == nil || b == nil || a.mode != b.mode {
		return a == b
	}
	first, _ := a.blobHash()
	second, _ := b.blobHash()
	return !first.IsZero() && first == second
}

func (m *merger) mergeFolders(name string, ancestor, ours, theirs *entry, depth int) (*entry, error) {
	if !isFolderOrNil(ancestor) {
		ancestor = nil
	}
	byName := map[string][3]*entry{}
	for i, dir := range []*entry{ancestor, ours, theirs} {
		children, err := dir.list()
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			versions := byName[child.name]
			versions[i] = child
			byName[child.name] = versions
		}
	}
	var children []*entry
	for _, base := range slices.Sorted(maps.Keys(byName)) {
		versions := byName[base]
		child, err := m.merge(path.Join(name, base), versions[0], versions[1], versions[2], depth+1)
		if err != nil {
			return nil, err
		}
		if child != nil {
			children = append(children, child)
		}
	}
	if len(children) == 0 {
		return nil, nil
	}
	return newDir(path.Base(name), children), nil
}

func (m *merger) mergeFiles(name string, ancestor, ours, theirs *entry) (*entry, error) {
	mode := ours.mode
	if mode == ancestor.mode {
		mode = theirs.mode
	}
	withMode := func(e *entry) *entry {
		changed := *e
		changed.mode = mode
		return &changed
	}
	if ancestor.mode != mode {
		return m.merge(name, withMode(ancestor), withMode(ours), withMode(theirs), 0)
	}
	data, err := mergeLines(ancestor, ours, theirs)
	_, refused := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		content := func() ([]byte, error) { return slices.Clone(data), nil }
		return &entry{name: ours.name, mode: mode, hash: plumbing.ComputeHash(plumbing.BlobObject, data), content: content}, nil
	case errors.Is(err, exec.ErrNotFound):
		m.LacksGit = true
	case !refused && !isUnreadable(err):
		return nil, fmt.Errorf("merging %s: %w", name, err)
	}
	m.Conflicts = append(m.Conflicts, name)
	return ours, nil
}

// mergeLines returns an *exec.ExitError for a conflict, and for binary files. It runs outside the repo, so no
// attribute can name a merge driver.
func mergeLines(ancestor, ours, theirs *entry) ([]byte, error) {
	dir, err := os.MkdirTemp("", "puppet-impact-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for name, version := range map[string]*entry{"ancestor": ancestor, "ours": ours, "theirs": theirs} {
		data, err := version.content()
		if err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return nil, err
		}
	}
	return Command(context.Background(), dir, NoEnv, "merge-file", "--stdout", "--quiet", "ours", "ancestor", "theirs").Output()
}
