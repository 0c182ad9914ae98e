package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/gitfs"
)

// Comparison chooses the two sides of a change.
type Comparison struct {
	Revision
	// Base names the branch or commit to compare with. The default is HEAD for the index, and otherwise
	// the branch that the change would be merged into.
	Base string
	// Tips compares with Base itself rather than with the merge base.
	Tips bool
	// BaseDir is a plain folder to compare Options.Dir with, without git.
	BaseDir string

	// BaseVersion is the version of the base, if it is not that of the head.
	BaseVersion settings.PuppetVersion
	// Deprecated: BasePuppetVersion is BaseVersion without a minor version.
	BasePuppetVersion int
	// HeadFacts hold NAME=VALUE pairs that override facts at the head only.
	HeadFacts []string
}

// Compare returns a workspace of two revisions, with the files that differ.
func Compare(options Options, c Comparison) (*Workspace, error) {
	if c.BaseDir != "" && (c.Base != "" || c.Revision != Revision{}) {
		return nil, errors.New("--base-dir compares two folders, so leave out --base, --head and --staged")
	}
	w, err := locate(options, c.BaseDir == "")
	if err != nil {
		return nil, err
	}
	return w.orClose(w.compare(c))
}

func (w *Workspace) compare(c Comparison) error {
	find := w.revisions
	if c.BaseDir != "" {
		find = w.folders
	}
	head, base, err := find(c)
	if err != nil {
		return err
	}
	head.overrides, err = parseOverrides("--head-fact", c.HeadFacts)
	if err != nil {
		return err
	}
	base.puppetVersion = cmp.Or(c.BaseVersion, settings.PuppetVersion{Major: c.BasePuppetVersion})
	if err := w.prepare(head, base); err != nil {
		return err
	}
	head.dropsLegacyFacts = base.puppetVersion.Major < head.puppetVersion.Major
	w.Changes, w.ModuleChanges, err = w.ChangesBetween(base, head)
	return cmp.Or(err, w.Err())
}

// ChangesBetween returns the files that differ between two sides: the repo's own, and those of modules
// that the Puppetfile pins.
func (w *Workspace) ChangesBetween(base, head *Side) (own, ofModules []gitfs.Change, err error) {
	changes, err := gitfs.Diff(base.files, head.files)
	for _, change := range changes {
		wasOwn := change.Action != gitfs.Added && !base.installed(cmp.Or(change.OldPath, change.Path))
		isOwn := change.Action != gitfs.Deleted && !head.installed(change.Path)
		switch {
		case wasOwn, isOwn && (head.Commit != "" || !w.isInput(change.Path)):
			own = append(own, change)
		case !isOwn && !change.Submodule: // a module that is not at hand is among the unsettled
			ofModules = append(ofModules, change)
		}
	}
	return own, ofModules, err
}

// isInput reports whether a path of the repo is among the facts or ENC answers that a flag names. New
// files there are what the change is tried on, and not part of it.
func (w *Workspace) isInput(name string) bool {
	return slices.ContainsFunc([]string{w.options.Facts, w.options.ENC}, func(given string) bool {
		if given == "" {
			return false
		}
		rest, inside := files.Below(name, w.Path(given))
		return inside && (rest == "." || w.Path(given) != "." && w.Path(given) != w.Head.Environment.Root)
	})
}

func (w *Workspace) folders(c Comparison) (head, base *Side, err error) {
	dir, err := localDir(w.Local(c.BaseDir))
	if err != nil {
		return nil, nil, fmt.Errorf("%w; give --base-dir a copy of the control repo before the change", err)
	}
	err = w.Close()
	w.Dir = w.options.Dir
	w.start = "."
	w.repo = nil
	base = w.folder(dir)
	base.Name = c.BaseDir
	return w.folder(w.Dir), base, err
}

func (w *Workspace) revisions(c Comparison) (head, base *Side, err error) {
	if head, err = w.revision(c.Revision); err != nil {
		return nil, nil, err
	}
	tip, err := w.repo.Resolve(cmp.Or(c.Head, "HEAD"))
	if errors.Is(err, gitfs.ErrNoCommits) && c.Base == "" {
		return head, &Side{Name: "the empty repository", files: gitfs.Empty()}, nil
	}
	if err != nil {
		return nil, nil, err
	}
	name := c.Base
	if name == "" && c.Staged {
		name = "HEAD"
	} else if name == "" {
		if name, err = w.repo.DefaultBase(); err != nil {
			return nil, nil, err
		}
	}
	hash, err := w.repo.Resolve(name)
	if err != nil {
		return nil, nil, err
	}
	if !c.Tips {
		if hash, err = w.repo.MergeBase(hash, tip); err != nil {
			return nil, nil, fmt.Errorf("%s and %s: %w", name, cmp.Or(c.Head, "HEAD"), err)
		}
	}
	base, err = w.commit(name, hash)
	return head, base, err
}

func (w *Workspace) folder(dir string) *Side {
	return &Side{Name: "the working tree", files: gitfs.Folder(dir), dir: dir}
}

func (w *Workspace) revision(r Revision) (*Side, error) {
	switch {
	case r.Staged && r.Head != "":
		return nil, errors.New("--staged and --head both choose the head, so leave one out")
	case r.Staged:
		index, err := w.repo.Index()
		return &Side{Name: "the index", Branch: w.repo.Branch(), files: index}, err
	case r.Head == "":
		tree, err := w.repo.WorkingTree()
		return &Side{Name: "the working tree", Branch: w.repo.SourceBranch(), files: tree}, err
	}
	hash, err := w.repo.Resolve(r.Head)
	if err != nil {
		return nil, err
	}
	return w.commit(r.Head, hash)
}

func (w *Workspace) commit(name string, hash gitfs.Hash) (*Side, error) {
	snapshot, err := w.repo.Commit(hash)
	return &Side{Name: name, Commit: hash.String(), Branch: w.repo.BranchOf(name), files: snapshot}, err
}

// At returns a further commit of the repo, set up as the base is.
func (w *Workspace) At(commit string) (*Side, error) {
	if w.repo == nil {
		return nil, gitfs.ErrNoRepo
	}
	side, err := w.revision(Revision{Head: commit})
	if err != nil {
		return nil, err
	}
	// What there is to say about a third revision is of no concern to the reader.
	quiet := *w
	quiet.Notes = nil
	quiet.Unsettled = nil
	side.puppetVersion = cmp.Or(w.Base, w.Head).puppetVersion
	return side, quiet.build(side)
}
