package change

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/rules"
)

// edit is what a change does to one path. A rename is two edits.
type edit struct {
	path   string
	change *gitfs.Change
	class  rules.Class
	// inHierarchy says that a level of the environment or the global layer can name the file.
	inHierarchy bool
	// pin is set for a file of a module that the Puppetfile pins. pinned lists those, for the Puppetfile,
	// and unsettled says that there are more, which are not at hand.
	pin       *pin
	pinned    []*edit
	unsettled bool

	// versions reads the file on first use, since most edits of a large change concern no node.
	versions func() versions
	keys     func() datafile.Changes
	hunks    func() []hunk
}

// versions are the two contents of a file. One that is absent is nil.
type versions struct {
	before, after *files.Blob
	// unreadable says that one is there but could not be read, so nothing about it is proven.
	unreadable bool
}

func newEdit(name string, change *gitfs.Change, before, after *files.Tree) *edit {
	e := &edit{path: name, change: change}
	e.versions = sync.OnceValue(func() versions {
		old, oldErr := before.Read(trace.Untracked, trace.Bytes, name)
		now, newErr := after.Read(trace.Untracked, trace.Bytes, name)
		failed := func(err error) bool { return err != nil && !errors.Is(err, fs.ErrNotExist) }
		return versions{old, now, failed(oldErr) || failed(newErr)}
	})
	e.keys = sync.OnceValue(func() datafile.Changes { return datafile.Diff(e.versions().before, e.versions().after) })
	e.hunks = sync.OnceValue(func() []hunk { return hunksOf(textOf(e.versions().before), textOf(e.versions().after)) })
	return e
}

// keyChange returns what becomes of a top-level key, or nil if it stays as it is.
func (e *edit) keyChange(name string) *datafile.KeyChange {
	keys := e.keys().Keys
	if i, ok := slices.BinarySearchFunc(keys, name, func(k datafile.KeyChange, name string) int { return strings.Compare(k.Key, name) }); ok {
		return &keys[i]
	}
	return nil
}

func textOf(blob *files.Blob) string {
	if blob == nil {
		return ""
	}
	return blob.Text
}

// opaque reports whether anything at or below the path may differ.
func (e *edit) opaque() bool { return e.change.Link || e.change.Submodule }

// differs reports whether a reader of the given kind can tell the two versions apart.
func (e *edit) differs(kind trace.Kind) bool {
	v := e.versions()
	switch {
	case v.unreadable:
		return true
	case v.before == v.after:
		return false
	case kind == trace.DataFile:
		return e.keys().Loadability || !loads(v.before) || !loads(v.after)
	case kind == trace.Document && e.class.Purpose == rules.EnvironmentConf:
		return !slices.Equal(settingLines(v.before), settingLines(v.after))
	case v.before == nil || v.after == nil:
		return true
	case kind == trace.Document:
		return !sameDocument(v.before, v.after)
	}
	digest, isCode := digests[kind]
	if !isCode {
		return true
	}
	old, oldErr := digest.Of(v.before)
	now, newErr := digest.Of(v.after)
	return oldErr != nil || newErr != nil || old != now
}

func loads(blob *files.Blob) bool {
	if blob == nil {
		return true
	}
	root, err := datafile.Hiera(blob.Path).Of(blob)
	return err == nil && (root.Style == datafile.Mapping || root.IsBlank())
}

func sameDocument(a, b *files.Blob) bool {
	const bom = "\ufeff"
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(a.Path)) || strings.HasPrefix(a.Text, bom) != strings.HasPrefix(b.Text, bom) {
		return false
	}
	old, oldErr := datafile.Hiera(a.Path).Of(a)
	now, newErr := datafile.Hiera(b.Path).Of(b)
	return oldErr == nil && newErr == nil && value.Identical(old.Value, now.Value)
}

// inert reports whether the edit means nothing to any node, known or not: it is comments or layout.
func (e *edit) inert() bool {
	if e.opaque() {
		return false
	}
	extension := path.Ext(e.path)
	switch e.class.Purpose {
	case rules.HieraData:
		return !e.differs(trace.DataFile) && len(e.keys().Keys) == 0
	case rules.HieraConfig, rules.ModuleMetadata, rules.ToolSettings, rules.EnvironmentConf:
		return !e.differs(trace.Document)
	case rules.Manifest:
		return !e.differs(trace.Manifest)
	case rules.Puppetfile:
		return !e.differs(trace.Ruby) && len(e.pinned) == 0 && !e.unsettled
	case rules.RubyFunction, rules.Plugin, rules.Fact:
		// What is in facts.d is run as a program, so its mode and its first line count.
		return extension == ".rb" && !strings.Contains(e.path, "/facts.d/") && !e.differs(trace.Ruby)
	case rules.Template:
		return extension == ".epp" && !e.differs(trace.EPP) || extension == ".erb" && !e.differs(trace.ERB)
	}
	return false
}

// matters reports whether the edit may mean something to Puppet, or to anything else.
func (e *edit) matters() bool { return e.class.Purpose != rules.Documentation && !e.inert() }

// escapesTraces reports whether the edit may alter what the agent refuses, though no compile reads it: it
// is to a library that a type loads only to check a value, or it removes a type that is only purged.
func (e *edit) escapesTraces() bool {
	switch {
	case e.class.Purpose != rules.Plugin || path.Ext(e.path) != ".rb" || strings.Contains(e.path, "/lib/puppet/provider/"):
		return false
	case strings.Contains(e.path, "/lib/puppet/type/"):
		return e.versions().after == nil
	}
	return !e.inert()
}

// settingLines returns environment.conf without its comments and blank lines.
func settingLines(blob *files.Blob) (lines []string) {
	for line := range strings.Lines(textOf(blob)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}
