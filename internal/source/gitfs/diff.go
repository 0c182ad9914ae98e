package gitfs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"puppet-impact/internal/base/files"
)

// Action is what a change does to a file.
type Action string

// The actions. A renamed file may be edited as well, and a modified one may differ only in its mode.
const (
	Added    Action = "added"
	Deleted  Action = "deleted"
	Modified Action = "modified"
	Renamed  Action = "renamed"
)

// Change is one file that differs between two snapshots.
type Change struct {
	Action Action
	// Path is the new path, or the old one of a deleted file.
	Path string
	// OldPath is set for a renamed file only.
	OldPath string
	// Link says that a symlink is on either side, so everything at or below the path may differ.
	Link bool
	// Submodule says that the path is a submodule whose files cannot be compared, since one of its two
	// commits is not available. Otherwise the files in a submodule are listed like any others.
	Submodule bool

	old, new *entry
}

// A few trees that name each other many times can stand for more files than any disk holds.
const (
	maxDepth   = 256
	maxVisited = 2_000_000
)

var errTooManyFiles = fmt.Errorf("the change has over %d files or over %d levels of folders; compare closer revisions", maxVisited, maxDepth)

// Diff returns the files that differ, sorted by path.
func Diff(base, head *Snapshot) ([]Change, error) {
	var d differ
	if err := d.compare(".", base.root, head.root, 0); err != nil {
		return nil, err
	}
	changes := findRenames(d.changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes, nil
}

type differ struct {
	changes []Change
	visited int
}

// compare takes nil for a side that has nothing at the path.
func (d *differ) compare(name string, a, b *entry, depth int) error {
	d.visited++
	if d.visited > maxVisited || depth > maxDepth {
		return errTooManyFiles
	}
	if knownEqual(a, b) {
		return nil
	}
	if err := d.compareFiles(name, asFile(a), asFile(b)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	olds, oldErr := a.list()
	news, newErr := b.list()
	if err := errors.Join(oldErr, newErr); errors.Is(err, unavailable{}) {
		d.changes = append(d.changes, Change{Action: actionOf(a, b), Path: name, Submodule: true})
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for len(olds)+len(news) > 0 {
		var older, newer *entry
		if len(news) == 0 || len(olds) > 0 && olds[0].name <= news[0].name {
			older = olds[0]
			olds = olds[1:]
		}
		if len(news) > 0 && (older == nil || older.name == news[0].name) {
			newer = news[0]
			news = news[1:]
		}
		if err := d.compare(path.Join(name, cmp.Or(older, newer).name), older, newer, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// knownEqual reports whether two entries are equal in a way that shows without reading them.
func knownEqual(a, b *entry) bool {
	if a == nil || b == nil || a.mode != b.mode {
		return false
	}
	sameSource := !a.hash.IsZero() && a.hash == b.hash || a.disk != "" && a.disk == b.disk
	if a.isDir() {
		return sameSource && a.rules == b.rules
	}
	return sameSource && checkedOutAlike(a, b)
}

func asFile(e *entry) *entry {
	if e.isDir() {
		return nil
	}
	return e
}

func actionOf(a, b *entry) Action {
	switch {
	case a == nil:
		return Added
	case b == nil:
		return Deleted
	}
	return Modified
}

func (d *differ) compareFiles(name string, a, b *entry) error {
	if a == b {
		return nil
	}
	// Files that are stored differently are listed even if they are checked out alike, as git lists them.
	if a != nil && b != nil && a.mode == b.mode && (a.hash.IsZero() || b.hash.IsZero() || a.hash == b.hash) {
		if same, err := sameContent(a, b); same || err != nil {
			return err
		}
	}
	isLink := func(e *entry) bool { return e != nil && e.mode == filemode.Symlink }
	d.changes = append(d.changes, Change{Action: actionOf(a, b), Path: name, Link: isLink(a) || isLink(b), old: a, new: b})
	return nil
}

func sameContent(a, b *entry) (bool, error) {
	older, oldErr := a.content()
	newer, newErr := b.content()
	oldFiltered, _ := errors.AsType[*files.FilteredError](oldErr)
	newFiltered, _ := errors.AsType[*files.FilteredError](newErr)
	switch err := errors.Join(oldErr, newErr); {
	case oldFiltered != nil && newFiltered != nil:
		return *oldFiltered == *newFiltered, nil
	case isUnreadable(err):
		return false, nil
	default:
		return bytes.Equal(older, newer), err
	}
}
