package project

import (
	"fmt"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/gitfs"
)

// foundSettings are settings, with where they come from.
type foundSettings struct {
	*settings.Settings
	// source is the text of their files.
	source string
	// fromDisk says that they belong to no revision.
	fromDisk bool
	notes    []string
}

func (l location) settingsIn(store *files.Store, snapshot *gitfs.Snapshot) (found foundSettings, err error) {
	found.Settings, found.source, err = settings.Read(files.NewTree(store, snapshot, files.Access{}), l.start)
	return found, err
}

// readSettings returns the settings of the head or, if it has none, those on disk: git may ignore them,
// or the head may be older than they are. A note says so when settings on disk are passed over.
func (l location) readSettings(store *files.Store, head revisions.Revision) (foundSettings, error) {
	ofHead, err := l.settingsIn(store, head.Files)
	// A bare repository has no files on disk.
	if err != nil || head.Dir != "" || l.repo.Dir == "" {
		return ofHead, err
	}
	onDisk, err := l.settingsIn(store, gitfs.Folder(l.Dir))
	switch {
	case ofHead.File == "":
		onDisk.fromDisk = true
		return onDisk, err
	case err != nil || onDisk.File != "" && !sameText(onDisk.source, ofHead.source):
		ofHead.notes = []string{fmt.Sprintf("the settings of %s are used, and those on disk differ from them", head.Name)}
	}
	return ofHead, nil
}

// readBaseSettings returns the settings under which the base was judged, where ofHead are those in use.
func (l location) readBaseSettings(store *files.Store, base revisions.Revision, ofHead foundSettings) foundSettings {
	ofBase, err := l.settingsIn(store, base.Files)
	switch {
	case err != nil:
		// No check passed under them, and the change that fixes them must be able to.
		note := fmt.Sprintf("the settings of %s cannot be read, so the defaults stand for them: %v", base.Name, err)
		return foundSettings{Settings: new(settings.Settings), notes: []string{note}}
	case ofBase.File == "" && ofHead.fromDisk:
		// Settings that are no part of the change hold for both sides.
		return ofHead
	}
	return ofBase
}

// sameText ignores the line ends that a checkout may have converted.
func sameText(a, b string) bool {
	return strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}
