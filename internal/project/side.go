package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
)

// Side is one revision, ready to compile.
type Side struct {
	// Name is how the user would call it: a revision as it was given, "the index" or "the working tree".
	Name string
	// Commit is the full hash, or "" for what is not a commit. Branch may be "" too.
	Commit, Branch string
	Environment    *environment.Environment
	Compiler       *compiler.Compiler
	// CompilerOptions are what Compiler was made with.
	CompilerOptions compiler.Options
	// Puppetfile is empty if there is none, and Modules says which copy of each module in it is used.
	Puppetfile *puppetfile.File
	Modules    []ModuleStatus
	// PuppetfileErr says why the Puppetfile was not read to its end.
	PuppetfileErr error
	// GuessedMount is where the data of the global Hiera layer was found, if nothing said so.
	GuessedMount files.Mount

	files *gitfs.Snapshot
	// dir is set if files is that folder as it is on disk.
	dir              string
	config           environment.Config
	access           files.Access
	puppetVersion    settings.PuppetVersion
	overrides        []fleet.Override
	dropsLegacyFacts bool
	guessedHiera     bool
	unreadData       bool
	submodules       []string
}

// Node returns a node of the fleet as this side sees it.
func (s *Side) Node(node *inventory.Node) *inventory.Node {
	if s.dropsLegacyFacts {
		node = node.WithoutLegacyFacts()
	}
	return fleet.ApplyOverrides(node, s.overrides)
}

// WhatIf reports whether the sides differ in more than files: in facts, or in the version of Puppet.
// Traces then say nothing about which nodes change, and every node has to be compiled on both sides.
func (w *Workspace) WhatIf() bool {
	return w.Base != nil && (len(w.Head.overrides) > 0 || w.Base.puppetVersion != w.Head.puppetVersion)
}

// complete reports whether the side has its ignored files without their being added.
func (s *Side) complete() bool { return s.dir != "" }

// installed reports whether a path is third-party code that git does not supply.
func (s *Side) installed(name string) bool {
	return s.Environment.ThirdParty(name) && !slices.ContainsFunc(s.submodules, func(dir string) bool {
		_, inside := files.Below(name, dir)
		return inside
	})
}

// prepare reads the settings and builds the sides. base may be nil.
func (w *Workspace) prepare(head, base *Side) (err error) {
	w.Head = head
	w.Base = base
	w.Settings, err = w.readSettings()
	if err != nil {
		return err
	}
	return w.build(w.sides()...)
}

// sides returns the head and, if there is one, the base.
func (w *Workspace) sides() []*Side {
	if w.Base == nil {
		return []*Side{w.Head}
	}
	return []*Side{w.Head, w.Base}
}

// readSettings reads the nearest settings file at or above the starting folder.
func (w *Workspace) readSettings() (*settings.Settings, error) {
	read, _, err := settings.Read(files.NewTree(w.Store, w.Head.files, files.Access{}), w.start)
	return read, err
}

// upwards returns a folder of the repo and those above it, nearest first.
func upwards(dir string) []string {
	if dir == "." {
		return []string{dir}
	}
	return append([]string{dir}, upwards(path.Dir(dir))...)
}

// build gives each side its environment and compiler. The head comes first.
func (w *Workspace) build(sides ...*Side) error {
	for _, side := range sides {
		if err := w.configure(side); err != nil {
			return err
		}
	}
	if err := w.installModules(sides); err != nil {
		return err
	}
	options, err := w.compilerOptions()
	if err != nil {
		return err
	}
	for _, side := range sides {
		side.Environment = w.environmentOf(side)
		side.CompilerOptions = options
		if side == w.Head {
			side.CompilerOptions.Coverage = w.Coverage
		}
		side.Compiler = compiler.New(side.Environment, side.CompilerOptions)
	}
	return nil
}

// environmentOf returns the environment of a side as far as that has been set up.
func (w *Workspace) environmentOf(side *Side) *environment.Environment {
	return environment.New(files.NewTree(w.Store, side.files, side.access), side.config)
}

func (w *Workspace) compilerOptions() (options compiler.Options, err error) {
	options.Functions = w.Settings.FunctionStubs
	options.Hiera.Stubs = w.Settings.KeyStubs
	options.Hiera.MergedStubs = w.Settings.MergedKeyStubs
	options.Hiera.AbsentKeys = w.Settings.AbsentKeys
	options.ServerFacts = w.Settings.ServerFacts
	options.ServerSettings = w.Settings.ServerSettings
	for _, stub := range w.Settings.CallStubs {
		options.Calls = append(options.Calls, compiler.CallStub(stub))
	}
	options.Query = w.answers.Query
	options.Hiera.Unread = w.dataIsUnread()
	if w.options.EyamlKey == "" {
		return options, nil
	}
	key, err := os.ReadFile(w.Local(w.options.EyamlKey))
	if err == nil {
		options.Hiera.EyamlKey, err = hierasim.ParseEyamlKey(key)
	}
	if err != nil {
		return options, fmt.Errorf("--eyaml-key: %w; name the server's private_key.pkcs7.pem", err)
	}
	return options, nil
}

// configure decides where things are on a side, from the flags, the settings and a look at its files.
func (w *Workspace) configure(side *Side) error {
	o := w.options
	s := w.Settings
	side.puppetVersion = cmp.Or(side.puppetVersion, o.PuppetVersion, s.PuppetVersion, settings.PuppetVersion{Major: 8})
	side.config = environment.Config{
		Name:            cmp.Or(o.Environment, s.Environment, environment.DefaultName),
		PuppetVersion:   side.puppetVersion.Major,
		Strict:          s.Strict,
		StrictVariables: s.StrictVariables,
		GlobalHiera:     s.GlobalHiera,
		FileMounts:      map[string]string{},
	}
	if side.puppetVersion.HasMinor {
		side.config.PuppetMinor = new(side.puppetVersion.Minor)
	}
	maps.Copy(side.config.FileMounts, s.FileMounts)
	if err := w.applyPathFlags(side); err != nil {
		return err
	}
	side.config.BaseModulePath = append(side.config.BaseModulePath, s.BaseModulePath...)
	// Of two mounts of one path, the first counts.
	side.access.Mounts = append(side.access.Mounts, s.PathMap...)
	return w.findLayout(side)
}

func (w *Workspace) applyPathFlags(side *Side) (err error) {
	o := w.options
	for _, given := range filepath.SplitList(o.ModulePath) {
		if given == "" {
			continue
		}
		dir, err := w.allow(side, "--modulepath", given)
		if err != nil {
			return err
		}
		side.config.BaseModulePath = append(side.config.BaseModulePath, dir)
	}
	for _, pair := range o.PathMap {
		from, given, ok := strings.Cut(pair, "=")
		if !ok || files.InRepo(from) {
			return fmt.Errorf("--path-map %s: write an absolute path of the server, =, and a local path", pair)
		}
		to, err := w.allow(side, "--path-map", given)
		if err != nil {
			return err
		}
		side.access.Mounts = append(side.access.Mounts, files.Mount{From: path.Clean(from), To: to})
	}
	for _, pair := range o.FileMounts {
		name, given, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--file-mount %s: write the mount's name, =, and a local folder", pair)
		}
		side.config.FileMounts[name], err = w.allow(side, "--file-mount", given)
		if err != nil {
			return err
		}
	}
	if o.GlobalHiera != "" {
		side.config.GlobalHiera, err = w.allow(side, "--global-hiera", o.GlobalHiera)
		if err == nil {
			// Its data is beside it, unless it says otherwise.
			_, err = w.allow(side, "--global-hiera", filepath.Dir(o.GlobalHiera))
		}
	}
	return err
}

// allow lets a side read a path that a flag names, and returns its spelling there. What the head has
// under version control is read from each revision, and anything else from the disk.
func (w *Workspace) allow(side *Side, flag, given string) (string, error) {
	name := w.Path(given)
	local := w.Local(given)
	if files.InRepo(name) && w.Head.files.Has(name) && !isSymlink(local) {
		return name, nil
	}
	if err := gitfs.CheckLinks(local); err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	if _, err := os.Stat(local); err != nil {
		return "", fmt.Errorf("%s: there is nothing at %s; check the path", flag, local)
	}
	if name = filepath.ToSlash(local); !slices.Contains(side.access.Folders, name) {
		side.access.Folders = append(side.access.Folders, name)
	}
	return name, nil
}

func isSymlink(local string) bool {
	info, err := os.Lstat(local)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
