// Package project turns what the user asked for, and what the repo says about itself, into things
// ready to compile: the environment and compiler of each revision, the changed files, and the fleet.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/source/puppetdb"
	"puppet-impact/internal/source/snapshot"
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

	// CacheDir is this program's own folder for what it keeps between runs, or "" if there is none.
	CacheDir string
	// Getenv defaults to os.Getenv.
	Getenv gitfs.Getenv
	Stdin  io.Reader
}

// Workspace is one or two revisions of a control repo.
type Workspace struct {
	// Dir is the local folder to which the paths of the repo are relative.
	Dir string
	// Top is the folder of the repo that holds the environment or the modules around Options.Targets.
	Top string
	// Settings are those of the head, and serve both sides.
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
	// Unsettled are the modules that differ between the sides in ways that ModuleChanges cannot show.
	Unsettled []Unsettled
	// Notes are things about the set-up that a reader of any result should know.
	Notes []string

	options Options
	answers *puppetdb.Answers
	taken   *snapshot.Snapshot
	// repo is nil for a plain folder.
	repo *gitfs.Repo
	// start is Options.Dir as a path of the repo.
	start string
}

// Unsettled is a module of which one side's version is not at hand. Nodes that use it are uncertain.
type Unsettled struct {
	// Module is "" if any module may differ.
	Module string
	// File and Line are where its version is pinned.
	File string
	Line int
	// Why says what changed and what is missing, and Remedy how to supply that.
	Why, Remedy string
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
	w, err := locate(options, revision != Revision{})
	if err != nil {
		return nil, err
	}
	head := w.folder(w.Dir)
	if revision != (Revision{}) {
		head, err = w.revision(revision)
	}
	if err == nil {
		err = w.prepare(head, nil)
	}
	return w.orClose(err)
}

// locate finds the repo. Unless git is needed, a folder that git cannot read, or knows nothing of,
// counts as a plain one.
func locate(options Options, needsGit bool) (*Workspace, error) {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	dir, err := localDir(cmp.Or(options.Dir, "."))
	if err != nil {
		return nil, fmt.Errorf("%w; give -C the folder of the control repo", err)
	}
	options.Dir = dir
	w := &Workspace{Dir: dir, Store: new(files.Store), Coverage: new(coverage.Recorder), options: options, start: ".", answers: &puppetdb.Answers{Client: options.PuppetDB}}
	if len(options.Targets) > 0 {
		if dir, err = w.targetDir(); err != nil {
			return nil, err
		}
		w.surround(dir)
	}
	repo, err := gitfs.Open(dir, options.Getenv)
	switch {
	case errors.Is(err, gitfs.ErrNoRepo) && needsGit:
		return nil, fmt.Errorf("%w; run this in a clone of the control repo, or name one with -C", err)
	case err != nil && needsGit:
		return nil, err
	case err != nil:
		return w, nil
	}
	start, inside := relative(repo.Dir, dir)
	if !needsGit && (!inside || start != "." && !tracks(repo, start)) {
		return w, repo.Close()
	}
	w.repo = repo
	if inside {
		w.Dir = repo.Dir
		w.start = start
	}
	return w, nil
}

func tracks(repo *gitfs.Repo, name string) bool {
	index, err := repo.Index()
	return err != nil || index.Has(name)
}

func localDir(name string) (string, error) {
	dir, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %s", dir)
	}
	return filepath.EvalSymlinks(dir)
}

// relative returns a local path as a path of the repo whose top is given.
func relative(top, local string) (string, bool) {
	name, err := filepath.Rel(top, local)
	return filepath.ToSlash(name), top != "" && err == nil && filepath.IsLocal(name)
}

// Local returns the absolute form of a path that the user gave.
func (w *Workspace) Local(given string) string {
	if filepath.IsAbs(given) {
		return filepath.Clean(given)
	}
	return filepath.Join(w.options.Dir, given)
}

// Path returns a path that the user gave as package files spells it: relative to the top of the repo if
// it lies there, and absolute otherwise.
func (w *Workspace) Path(given string) string {
	local := w.Local(given)
	if name, inside := relative(w.Dir, local); inside {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(local); err == nil {
		if name, inside := relative(w.Dir, resolved); inside {
			return name
		}
	}
	return filepath.ToSlash(local)
}

func (w *Workspace) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(w.Notes, text) {
		w.Notes = append(w.Notes, text)
	}
}

// Err returns an error if git or PuppetDB could not supply what was asked for. Both are read lazily, so
// a command calls it when its work is done, and reports nothing else if it fails.
func (w *Workspace) Err() error {
	if err := w.answers.Err(); err != nil || w.repo == nil {
		return err
	}
	return w.repo.Err()
}

// Close releases the repo's files.
func (w *Workspace) Close() error {
	if w.repo == nil {
		return nil
	}
	return w.repo.Close()
}

func (w *Workspace) orClose(err error) (*Workspace, error) {
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func parseOverrides(flag string, assignments []string) ([]fleet.Override, error) {
	overrides := make([]fleet.Override, len(assignments))
	for i, assignment := range assignments {
		var err error
		overrides[i], err = fleet.ParseOverride(assignment)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return overrides, nil
}
