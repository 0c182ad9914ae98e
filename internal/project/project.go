// Package project turns what the user asked for, and what the repo says about itself, into things
// ready to compile: the environment and compiler of each revision, the changed files, and the fleet.
//
// Each step is a package that returns a value: revisions chooses the states of the repo, settings reads
// what it says of itself, layout finds the environment, modules adds what git does not hold, and inputs
// finds what describes the nodes. A Workspace holds the results, and does not change once it is open.
package project

import (
	"cmp"
	"context"
	"errors"
	"io"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/modcache"
	"puppet-impact/internal/project/modules"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/source/puppetdb"
	"puppet-impact/rules"
)

// Options are the choices that all commands share. Each wins over the setting of the same meaning.
// Local paths may be relative to Dir.
type Options struct {
	// Dir is a folder in the repo, or a plain folder. The default is the current one.
	Dir string
	// Targets are files and folders to work on, which need not be in an environment. If there are any, they
	// rather than Dir say which repo is meant.
	Targets []string

	// Environment is the environment's name, and EnvironmentDir its folder.
	Environment    string
	EnvironmentDir string
	// ModulePath is $basemodulepath, with the system's list separator.
	ModulePath  string
	GlobalHiera string
	// PathMap holds SERVER=LOCAL pairs of paths, and FileMounts NAME=FOLDER pairs.
	PathMap    []string
	FileMounts []string
	// PuppetVersion is zero to leave it to the settings.
	PuppetVersion settings.PuppetVersion

	// Facts is a folder, a file, or "-" for Stdin.
	Facts string
	// PuppetDB, if set, supplies the nodes instead of Facts, and Narrowing picks among them.
	PuppetDB  *puppetdb.Client
	Narrowing puppetdb.Narrowing
	// FactOverrides hold NAME=VALUE pairs.
	FactOverrides []string
	// ENC is a command, or a folder of its answers.
	ENC string
	// EyamlKey is the file of the private key for eyaml values.
	EyamlKey string
	// WholeFleet says that the nodes are all that use the environment.
	WholeFleet bool

	// Unsaved holds texts, by local path, that Open takes in place of the working tree's files. They need not exist.
	Unsaved map[string]string
	// Store, if set, is that of an earlier workspace, so that Open parses only the files that have changed since.
	Store *files.Store

	// CacheDir is this program's own folder for what it keeps between runs, or "" if there is none.
	CacheDir string
	// NoCache says to keep nothing in CacheDir but modules.
	NoCache bool
	// Getenv defaults to os.Getenv.
	Getenv gitfs.Getenv
	Stdin  io.Reader
}

// Workspace is one or two revisions of a control repo. It is safe for concurrent use.
type Workspace struct {
	location
	// Top is the folder of the repo that holds the environment or the modules around Options.Targets.
	Top string
	// Settings serve both sides. They are those of the head or, if it has none, those on disk.
	Settings *settings.Settings
	// BaseSettings are those of the base, for the rules that a change may not loosen. They are nil unless
	// the workspace is from Compare.
	BaseSettings *settings.Settings
	// Unproven says why the two revisions, or the set-up, cannot prove an edit safe: a merge conflict, a
	// target that deploys another environment, a guessed hierarchy.
	Unproven []rules.Unproven
	// Messages are those of the commits that make up the change. There are none if it is not all committed.
	Messages []string
	// Coverage records what runs at the head.
	Coverage *coverage.Recorder
	Store    *files.Store
	// Base is nil unless the workspace is from Compare.
	Head, Base *Side
	// Changes are the repo's files that differ between the sides.
	Changes []gitfs.Change
	// ModuleChanges are the files that differ because the Puppetfile pins other versions. Each has the
	// path at which r10k installs it, which is also where the sides' trees have it.
	ModuleChanges []gitfs.Change
	// Pins are the modules that the Puppetfile gains, loses or pins differently.
	Pins []rules.ModuleChange
	// Unresolved are the modules that differ between the sides in ways that ModuleChanges cannot show.
	Unresolved []modules.Unresolved
	// Notes are things about the set-up that a reader of any result should know. Those about the nodes are
	// in the fleet's Notes.
	Notes []string

	builder      *builder
	installation *modules.Installation
	// change is nil unless the workspace is from Compare.
	change *change
	nodes  *fleetLoader
	// isBorrowed says that another workspace opened the repo, and closes it.
	isBorrowed bool
}

// Revision chooses one state of the repo. The zero value is the working tree.
type Revision struct {
	// Head names a commit.
	Head string
	// Staged chooses the index.
	Staged bool
}

// Open returns a workspace of one revision. The working tree is read as a server would read that
// checkout, ignored files included, and needs no git.
func Open(options Options, revision Revision) (*Workspace, error) {
	where, err := locate(options, revision != Revision{})
	if err != nil {
		return nil, err
	}
	w, err := open(options, where, revision)
	if err != nil {
		return nil, errors.Join(err, where.close())
	}
	return w, nil
}

func open(options Options, where location, revision Revision) (_ *Workspace, err error) {
	head := revisions.Folder(where.Dir)
	for local, text := range options.Unsaved {
		if name := where.Path(local); files.InRepo(name) {
			head.Files = head.Files.WithText(name, text)
		}
	}
	if revision != (Revision{}) {
		if head, err = revisions.One(where.repo, revision.Head, revision.Staged); err != nil {
			return nil, err
		}
	}
	store := cmp.Or(options.Store, new(files.Store))
	found, err := where.readSettings(store, head)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(options, where, store, found, head)
	if err != nil {
		return nil, err
	}
	w, err := b.workspace(draft{revision: head})
	if err != nil {
		return nil, err
	}
	// A comparison has its guesses in Unproven, and its report has one line for what the set-up lacks. For one
	// revision both are notes.
	if note := w.installation.MissingNote; note != "" {
		w.Notes = append(w.Notes, note)
	}
	for _, guess := range w.Head.Layout.Guesses {
		w.Notes = append(w.Notes, guess.String())
	}
	w.nodes = newFleetLoader(w, new(streams))
	return w, nil
}

// ReadSettings returns the settings that hold in a folder, for a command that needs nothing else of a repo.
func ReadSettings(options Options) (*settings.Settings, error) {
	where, err := locate(options, false)
	if err != nil {
		return nil, err
	}
	found, err := where.readSettings(new(files.Store), revisions.Folder(where.Dir))
	return found.Settings, errors.Join(err, where.close())
}

// Options returns those that the workspace was opened with.
func (w *Workspace) Options() Options { return w.builder.options }

// SettingsDir returns the folder of the repo in which the settings file is, or should be.
func (w *Workspace) SettingsDir() string { return w.Head.Layout.SettingsDir }

// FetchModules brings the modules that the sides pin into the cache, except for those that are installed
// at the pinned version. They are used by workspaces that are opened afterwards.
func (w *Workspace) FetchModules(ctx context.Context, forge *modcache.Forge) []modules.Download {
	return w.installation.Fetch(ctx, forge)
}

// AskedPuppetDB reports whether a compile rests on a reply that may be another the next time.
func (w *Workspace) AskedPuppetDB() bool { return w.builder.answers.Asked() }

// Err returns an error if git or PuppetDB could not supply what was asked for. Both are read lazily, and a
// compile takes such a failure for its own, so no result counts while this is not nil.
func (w *Workspace) Err() error {
	if err := w.builder.answers.Err(); err != nil || w.repo == nil {
		return err
	}
	return w.repo.Err()
}

// Close releases the repo's files, and removes the temporary ones.
func (w *Workspace) Close() error {
	err := w.nodes.close()
	if w.isBorrowed {
		return err
	}
	return errors.Join(err, w.close())
}
