package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// Comparison chooses the two sides of a change.
type Comparison struct {
	Revision
	// Base names the branch or commit to compare with. The default is HEAD for the index, and otherwise
	// the branch that the change would be merged into.
	Base string
	// Tips compares the two sides as they stand, without merging them.
	Tips bool
	// BaseDir is a plain folder to compare Options.Dir with, without git.
	BaseDir string

	// BaseVersion is the version of the base, if it is not that of the head.
	BaseVersion settings.PuppetVersion
	// HeadFacts hold NAME=VALUE pairs that override facts at the head only.
	HeadFacts []string
	// WhatIf says that the run has more to compare than the files, such as an OpenTofu plan, so that a commit
	// may be compared with itself even in CI.
	WhatIf bool
}

// change is what a comparison is made from, whichever settings it is judged under.
type change struct {
	options    Options
	comparison Comparison
	where      location
	store      *files.Store
	pair       *revisions.Pair
	// ofHead and ofBase are the settings of the two sides.
	ofHead, ofBase foundSettings
	streams        streams
}

// Compare returns a workspace of two revisions, with the files that differ.
func Compare(options Options, comparison Comparison) (*Workspace, error) {
	c := &change{options: options, comparison: comparison, store: new(files.Store)}
	w, err := c.open()
	if err != nil {
		return nil, errors.Join(err, c.where.close())
	}
	return w, nil
}

func (c *change) open() (_ *Workspace, err error) {
	if c.comparison.BaseDir != "" {
		err = c.chooseFolders()
	} else {
		err = c.chooseRevisions()
	}
	if err != nil {
		return nil, err
	}
	c.ofHead, err = c.where.readSettings(c.store, c.pair.Head)
	if err != nil {
		return nil, err
	}
	c.ofBase = c.where.readBaseSettings(c.store, c.pair.Base, c.ofHead)
	return c.workspace(c.ofHead)
}

func (c *change) chooseFolders() (err error) {
	if c.comparison.Base != "" || c.comparison.Revision != (Revision{}) {
		return errors.New("--base-dir compares two folders, so leave out --base, --head and --staged")
	}
	c.where, err = plainFolder(c.options)
	if err != nil {
		return err
	}
	dir, err := localDir(c.where.Local(c.comparison.BaseDir))
	if err != nil {
		return fmt.Errorf("%w; give --base-dir a copy of the control repo before the change", err)
	}
	c.pair = &revisions.Pair{Head: revisions.Folder(c.where.Dir), Base: revisions.Folder(dir)}
	c.pair.Base.Name = c.comparison.BaseDir
	return nil
}

func (c *change) chooseRevisions() (err error) {
	c.where, err = locate(c.options, true)
	if err != nil {
		return err
	}
	chosen := c.comparison
	c.pair, err = revisions.Compare(c.where.repo, revisions.Choice{
		Head: chosen.Head, Staged: chosen.Staged, Base: chosen.Base, Tips: chosen.Tips,
		WhatIf: chosen.WhatIf || len(chosen.HeadFacts) > 0 || chosen.BaseVersion.Major != 0,
		Inputs: c.where.inputPaths(c.options),
	})
	return err
}

// inputPaths returns the paths of the repo that --facts and --enc name.
func (l location) inputPaths(options Options) (paths []string) {
	for _, given := range slices.Concat([]string{options.Facts, options.ENC}, strings.Fields(options.ENC)) {
		if name := l.Path(given); given != "" && files.InRepo(name) && name != "." && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// workspace returns the comparison under some settings.
func (c *change) workspace(inUse foundSettings) (*Workspace, error) {
	overrides, err := parseOverrides("--head-fact", c.comparison.HeadFacts)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(c.options, c.where, c.store, inUse, c.pair.Head)
	if err != nil {
		return nil, err
	}
	w, err := b.workspace(draft{revision: c.pair.Head}, draft{revision: c.pair.Base, version: c.comparison.BaseVersion})
	if err != nil {
		return nil, err
	}
	w.change = c
	w.BaseSettings = c.ofBase.Settings
	w.Messages = c.pair.Messages
	w.Notes = slices.Concat(c.pair.Notes, w.Notes, c.ofBase.notes)
	w.Head.overrides = overrides
	keepsLegacyFacts := inUse.IncludeLegacyFacts != nil && *inUse.IncludeLegacyFacts
	w.Head.dropsLegacyFacts = w.Base.Version.Major < w.Head.Version.Major && !keepsLegacyFacts
	w.Changes, w.ModuleChanges, err = w.ChangesBetween(w.Base, w.Head)
	if err != nil {
		return nil, err
	}
	w.nodes = newFleetLoader(w, &c.streams)
	w.Unproven = slices.Concat(c.pair.Unproven(w.Head.Environment.Name), unprovenGuesses(w.Head, w.Base), w.nodes.unproven())
	return w, w.Err()
}

func unprovenGuesses(sides ...*Side) (unproven []rules.Unproven) {
	for _, side := range sides {
		for _, guess := range side.Layout.Guesses {
			if !slices.ContainsFunc(unproven, func(u rules.Unproven) bool { return u.Why == guess.What }) {
				unproven = append(unproven, rules.Unproven{Part: rules.KnownInputs, Why: guess.What, Remedy: guess.Remedy()})
			}
		}
	}
	return unproven
}

// Rules returns the settings by which findings and changes are judged. In a comparison, the base's rule
// severities, ignored paths, ignored changes and policies hold where the head's are looser.
func (w *Workspace) Rules() *settings.Settings {
	if !w.SettingsChanged() {
		return w.Settings
	}
	return settings.Stricter(w.change.ofHead.Settings, w.change.ofBase.Settings)
}

// SettingsChanged reports whether the change edits the settings, or the file of keys that they name.
func (w *Workspace) SettingsChanged() bool {
	c := w.change
	return c != nil && (c.ofHead.File != c.ofBase.File || !sameText(c.ofHead.source, c.ofBase.source))
}

// UnderBaseSettings returns the same comparison with the settings of the base on both sides, so that a
// change cannot pass a gate by a stub or a list of nodes of its own. Close it before w.
func (w *Workspace) UnderBaseSettings() (*Workspace, error) {
	if w.change == nil {
		return nil, errors.New("one revision has no base")
	}
	other, err := w.change.workspace(w.change.ofBase)
	if err != nil {
		return nil, fmt.Errorf("under the settings of %s: %w", w.Base.Name, err)
	}
	other.isBorrowed = true
	return other, nil
}

// WhatIf reports whether the sides differ in more than files: in facts, or in the version of Puppet.
// Traces then say nothing about which nodes change, and every node has to be compiled on both sides.
func (w *Workspace) WhatIf() bool {
	return w.Base != nil && (len(w.Head.overrides) > 0 || w.Base.Version != w.Head.Version)
}

// ChangesBetween returns the files that differ between two sides: the repo's own, and those of modules
// that the Puppetfile pins.
func (w *Workspace) ChangesBetween(base, head *Side) (own, ofModules []gitfs.Change, err error) {
	changes, err := gitfs.Diff(base.installed.Files, head.installed.Files)
	inputs := slices.DeleteFunc(w.inputPaths(w.builder.options), func(name string) bool { return name == head.Environment.Root })
	for _, changed := range changes {
		wasOwn := changed.Action != gitfs.Added && !base.installed.IsInstalled(cmp.Or(changed.OldPath, changed.Path))
		isOwn := changed.Action != gitfs.Deleted && !head.installed.IsInstalled(changed.Path)
		switch {
		case wasOwn, isOwn && !w.isLooseInput(changed.Path, head, inputs):
			own = append(own, changed)
		case !isOwn && !changed.Submodule: // a module that is not available is among the unresolved
			ofModules = append(ofModules, changed)
		}
	}
	return own, ofModules, err
}

// isLooseInput reports whether a new file is among the facts or ENC answers that a flag names, and git does
// not track it. Such a file is what the change is tried on, and not part of it.
func (w *Workspace) isLooseInput(name string, head *Side, inputs []string) bool {
	isInput := slices.ContainsFunc(inputs, func(input string) bool {
		_, inside := files.Below(name, input)
		return inside
	})
	return isInput && head.Commit == "" && (w.repo == nil || !w.Committed(name))
}

// UserLines maps a file of the head, which may be the result of a merge, to the user's own copy: it returns
// the name there, and a function from a line at the head to the line there.
func (w *Workspace) UserLines(file string) (string, func(line int) int) {
	if w.change == nil {
		return file, func(line int) int { return line }
	}
	return w.change.pair.UserLines(file)
}

// At returns a further commit of the repo, set up as the base is.
func (w *Workspace) At(commit string) (*Side, error) {
	if w.repo == nil {
		return nil, gitfs.ErrNoRepo
	}
	revision, err := revisions.One(w.repo, commit, false)
	if err != nil {
		return nil, err
	}
	sides, _, err := w.builder.build(nil, draft{revision: revision, version: cmp.Or(w.Base, w.Head).Version})
	if err != nil {
		return nil, err
	}
	return sides[0], nil
}
