package edits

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

// Edit is what a change does to one path. A rename is two edits.
type Edit struct {
	Path   string
	Change *gitfs.Change
	Class  rules.Class
	// InHierarchy says that a Hiera level of the environment or the global layer can name the file.
	InHierarchy bool
	// Pin is set for a file of a module that the Puppetfile pins.
	Pin *Pin
	// Pinned lists, for the Puppetfile, the edits of the modules' files. ModuleMissing says that there are
	// more, in a module of which one version is not available.
	Pinned        []*Edit
	ModuleMissing bool

	// Versions reads the file on first use, since most edits of a large change concern no node.
	Versions func() Versions
	// Keys compares the two versions as Hiera data.
	Keys  func() datafile.Changes
	Hunks func() []Hunk
	// NewWords and OldWords are the words that the edit adds and removes. Callers share the slices.
	NewWords, OldWords func() []Word

	server   datafile.Server
	keyWords trace.Memo[string, KeyWords]
}

// Versions are the two contents of a file. One that is absent is nil.
type Versions struct {
	Before, After *files.Blob
	// Unreadable says that one is there but could not be read, so nothing about it is proven.
	Unreadable bool
}

func newEdit(name string, change *gitfs.Change, before, after *files.Tree, server datafile.Server) *Edit {
	e := &Edit{Path: name, Change: change, server: server}
	e.Versions = sync.OnceValue(func() Versions {
		old, oldErr := before.Read(trace.Untracked, trace.Bytes, name)
		now, newErr := after.Read(trace.Untracked, trace.Bytes, name)
		failed := func(err error) bool { return err != nil && !errors.Is(err, fs.ErrNotExist) }
		return Versions{old, now, failed(oldErr) || failed(newErr)}
	})
	e.Keys = sync.OnceValue(func() datafile.Changes { return server.Diff(e.Versions().Before, e.Versions().After) })
	e.Hunks = sync.OnceValue(func() []Hunk { return hunksOf(textOf(e.Versions().Before), textOf(e.Versions().After)) })
	e.NewWords = sync.OnceValue(e.newWords)
	e.OldWords = sync.OnceValue(e.oldWords)
	return e
}

// KeyChange returns what becomes of a top-level key, or nil if it stays as it is.
func (e *Edit) KeyChange(name string) *datafile.KeyChange {
	keys := e.Keys().Keys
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

// Opaque reports whether anything at or below the path may differ.
func (e *Edit) Opaque() bool { return e.Change.Link || e.Change.Submodule }

// Differs reports whether a reader of the given kind can tell the two versions apart.
func (e *Edit) Differs(kind trace.Kind) bool {
	v := e.Versions()
	switch {
	case v.Unreadable:
		return true
	case v.Before == v.After:
		return false
	case kind == trace.DataFile:
		return e.Keys().Loadability || !e.loads(v.Before) || !e.loads(v.After)
	case kind == trace.Document && e.Class.Purpose == rules.EnvironmentConf:
		return !slices.Equal(settingLines(v.Before), settingLines(v.After))
	case v.Before == nil || v.After == nil:
		return true
	case kind == trace.Document:
		return !e.sameDocument(v.Before, v.After)
	}
	digest, isCode := digests[kind]
	if !isCode {
		return true
	}
	old, oldErr := digest.Of(v.Before)
	now, newErr := digest.Of(v.After)
	return oldErr != nil || newErr != nil || old != now
}

func (e *Edit) loads(blob *files.Blob) bool {
	if blob == nil {
		return true
	}
	root, err := e.server.Hiera(blob.Path).Of(blob)
	return err == nil && (root.Style == datafile.Mapping || root.IsBlank())
}

func (e *Edit) sameDocument(a, b *files.Blob) bool {
	const bom = "\ufeff"
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(a.Path)) || strings.HasPrefix(a.Text, bom) != strings.HasPrefix(b.Text, bom) {
		return false
	}
	old, oldErr := e.server.Hiera(a.Path).Of(a)
	now, newErr := e.server.Hiera(b.Path).Of(b)
	return oldErr == nil && newErr == nil && value.Identical(old.Value, now.Value)
}

// Inert reports whether the edit means nothing to any node, known or not: it is comments or layout.
func (e *Edit) Inert() bool {
	if e.Opaque() {
		return false
	}
	if e.HoldsData() {
		return !e.Differs(trace.DataFile) && len(e.Keys().Keys) == 0
	}
	extension := path.Ext(e.Path)
	switch e.Class.Purpose {
	case rules.HieraConfig, rules.ModuleMetadata, rules.ToolSettings, rules.EnvironmentConf:
		return !e.Differs(trace.Document)
	case rules.Manifest:
		return !e.Differs(trace.Manifest)
	case rules.Puppetfile:
		return !e.Differs(trace.Ruby) && len(e.Pinned) == 0 && !e.ModuleMissing
	case rules.RubyFunction, rules.Plugin, rules.Fact:
		// What is in facts.d is run as a program, so its mode and its first line count.
		return extension == ".rb" && !strings.Contains(e.Path, "/facts.d/") && !e.Differs(trace.Ruby)
	case rules.Template:
		return extension == ".epp" && !e.Differs(trace.EPP) || extension == ".erb" && !e.Differs(trace.ERB)
	}
	return false
}

// Matters reports whether the edit may mean something to Puppet, or to anything else.
func (e *Edit) Matters() bool { return e.Class.Purpose != rules.Documentation && !e.Inert() }

// HoldsData reports whether the file is Hiera data, or looks like the data of a hierarchy that is not available.
func (e *Edit) HoldsData() bool {
	return e.Class.Purpose == rules.HieraData || e.Class.Purpose == rules.UnplacedData
}

// Readable reports whether code that did not run here could read the edit on the server. No compile reads
// documentation, a CI definition or this tool's settings.
func (e *Edit) Readable() bool {
	switch e.Class.Purpose {
	case rules.Tooling, rules.ToolSettings, rules.Task:
		return false
	}
	return e.Matters()
}

// OnlyModeDiffers reports whether the file has the same content on both sides.
func (e *Edit) OnlyModeDiffers() bool {
	v := e.Versions()
	return v.Before != nil && v.After != nil && v.Before.Text == v.After.Text
}

// Parses reports whether the head's version is valid code, if its name tells a language.
func (e *Edit) Parses() bool {
	kinds := map[string]trace.Kind{".pp": trace.Manifest, ".epp": trace.EPP, ".erb": trace.ERB, ".rb": trace.Ruby}
	kind, known := kinds[path.Ext(e.Path)]
	if !known || e.Versions().After == nil {
		return true
	}
	_, err := digests[kind].Of(e.Versions().After)
	return err == nil
}

// Deleted reports whether the head lacks the file.
func (e *Edit) Deleted() bool { return e.Change.Action == gitfs.Deleted || e.Path != e.Change.Path }

// EscapesTraces reports whether the edit may alter what the agent refuses, though no compile reads it: it
// is to a library that a type loads only to check a value, or it removes a type that is only purged.
func (e *Edit) EscapesTraces() bool {
	switch {
	case e.Class.Purpose != rules.Plugin || path.Ext(e.Path) != ".rb" || strings.Contains(e.Path, "/lib/puppet/provider/"):
		return false
	case strings.Contains(e.Path, "/lib/puppet/type/"):
		return e.Versions().After == nil
	}
	return !e.Inert()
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
