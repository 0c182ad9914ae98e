package project

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/project/layout"
	"puppet-impact/internal/project/modules"
	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/source/gitfs"
	"puppet-impact/internal/source/puppetdb"
)

// builder makes sides from revisions. It holds what the flags and the settings say, which is the same for
// every side, and does not change once it is made.
type builder struct {
	location
	options  Options
	settings foundSettings
	store    *files.Store
	answers  *puppetdb.Answers
	request  layout.Request
	compile  compiler.Options
}

// draft is a revision that is to become a side.
type draft struct {
	revision revisions.Revision
	// version is zero for that of the flags and the settings.
	version settings.PuppetVersion
}

// newBuilder takes the head, since a path that it has is read from each revision and not from the disk.
func newBuilder(options Options, where location, store *files.Store, found foundSettings, head revisions.Revision) (_ *builder, err error) {
	b := &builder{location: where, options: options, settings: found, store: store, answers: &puppetdb.Answers{Client: options.PuppetDB}}
	b.request, err = b.layoutRequest(head)
	if err != nil {
		return nil, err
	}
	b.compile, err = b.compilerOptions()
	return b, err
}

// workspace returns the workspace of the head and, if there is one, the base.
func (b *builder) workspace(drafts ...draft) (*Workspace, error) {
	recorder := new(coverage.Recorder)
	sides, installation, err := b.build(recorder, drafts...)
	if err != nil {
		return nil, err
	}
	head := sides[0]
	w := &Workspace{
		location: b.location, Top: head.Layout.Top, Settings: b.settings.Settings, Coverage: recorder, Store: b.store, Head: head,
		Pins: installation.Pins, Unresolved: installation.Unresolved,
		Notes:   slices.Concat(b.settings.notes, head.Layout.Notes, installation.Notes, b.unusedModulePath(head.Environment)),
		builder: b, installation: installation,
	}
	if len(sides) > 1 {
		w.Base = sides[1]
	}
	if head.Layout.UnreadData && head.Layout.HasEnvironment() {
		w.Notes = append(w.Notes, "there is data, but no hiera.yaml that reads it; name the server's with --global-hiera")
	}
	return w, nil
}

// build takes the head first, and gives only that side the recorder.
func (b *builder) build(recorder *coverage.Recorder, drafts ...draft) ([]*Side, *modules.Installation, error) {
	sides := make([]*Side, len(drafts))
	bare := make([]modules.Side, len(drafts))
	request := b.request
	// The base comes first here, since the layout of the head depends on it.
	for i, d := range slices.Backward(drafts) {
		version := cmp.Or(d.version, b.options.PuppetVersion, b.settings.PuppetVersion, settings.PuppetVersion{Major: 8})
		request.Config.PuppetVersion = version.Major
		request.Config.PuppetMinor = nil
		if version.HasMinor {
			request.Config.PuppetMinor = &version.Minor
		}
		d.revision.Files = b.withGlobalHiera(d.revision.Files)
		found := layout.Find(b.store, d.revision.Files, request)
		request.Base = found
		sides[i] = &Side{Name: d.revision.Name, Commit: d.revision.Commit, Branch: d.revision.Branch, Version: version, Layout: found, revision: d.revision}
		bare[i] = modules.Side{Revision: d.revision, Config: found.Config, Access: found.Access, Datadirs: found.Datadirs}
	}
	installation, err := modules.Install(modules.Site{Repo: b.repo, Dir: b.Dir, CacheDir: b.options.CacheDir, Store: b.store}, bare...)
	if err != nil {
		return nil, nil, err
	}
	options := b.compile
	// With real facts, and where a change removes the hierarchy, a failed lookup is the answer.
	options.Hiera.Unread = !b.hasFacts() && !slices.ContainsFunc(sides, func(side *Side) bool { return !side.Layout.UnreadData })
	for i, side := range sides {
		side.installed = installation.Sides[i]
		side.Puppetfile = side.installed.Puppetfile
		side.PuppetfileErr = side.installed.PuppetfileErr
		side.Modules = side.installed.Modules
		side.Environment = environment.New(files.NewTree(b.store, side.installed.Files, side.Layout.Access), side.installed.Config)
		side.CompilerOptions = options
		if i == 0 {
			side.CompilerOptions.Coverage = recorder
		}
		side.Compiler = compiler.New(side.Environment, side.CompilerOptions)
	}
	return sides, installation, nil
}

// withGlobalHiera gives a revision that has no settings the global hiera.yaml that those in use name.
// That file is a copy of one which the server had all along.
func (b *builder) withGlobalHiera(revision *gitfs.Snapshot) *gitfs.Snapshot {
	name := b.settings.GlobalHiera
	if name == "" || revision.Has(b.settings.File) || revision.Has(name) {
		return revision
	}
	local := filepath.Join(b.Dir, name)
	// A symlink on the way could lead out of the repo.
	if resolved, err := filepath.EvalSymlinks(local); err != nil || resolved != local || isLocalDir(local) {
		return revision
	}
	return revision.With(name, local, 0)
}

// unusedModulePath returns a note if --modulepath names folders that Puppet would not search.
func (b *builder) unusedModulePath(env *environment.Environment) []string {
	if b.options.ModulePath == "" || len(env.BaseModulePath) == 0 || slices.Contains(env.ModulePath(trace.Untracked), env.BaseModulePath[0]) {
		return nil
	}
	return []string{"--modulepath has no effect, since the modulepath in environment.conf lacks $basemodulepath; map a folder of the server with --path-map"}
}

func (b *builder) hasFacts() bool {
	return b.options.Facts != "" || b.settings.Facts != "" || b.options.PuppetDB != nil
}

func (b *builder) compilerOptions() (compiler.Options, error) {
	s := b.settings
	options := compiler.Options{
		Functions: s.FunctionStubs, ServerFacts: s.ServerFacts, ServerSettings: s.ServerSettings, Query: b.answers.Query,
		Hiera: hierasim.Options{Stubs: s.KeyStubs, MergedStubs: s.MergedKeyStubs, AbsentKeys: s.AbsentKeys},
	}
	for _, stub := range s.CallStubs {
		options.Calls = append(options.Calls, compiler.CallStub(stub))
	}
	if b.options.EyamlKey == "" {
		return options, nil
	}
	key, err := os.ReadFile(b.Local(b.options.EyamlKey))
	if err == nil {
		options.Hiera.EyamlKey, err = hierasim.ParseEyamlKey(key)
	}
	if err != nil {
		return options, fmt.Errorf("--eyaml-key: %w; name the server's private_key.pkcs7.pem", err)
	}
	return options, nil
}

// layoutRequest gathers what the flags and the settings say about where things are. A flag wins.
func (b *builder) layoutRequest(head revisions.Revision) (layout.Request, error) {
	o := b.options
	s := b.settings
	flags := pathFlags{location: b.location, head: head.Files}
	flags.config = environment.Config{
		Name: cmp.Or(o.Environment, s.Environment), Root: s.EnvironmentDir, GlobalHiera: s.GlobalHiera,
		Strict: s.Strict, StrictVariables: s.StrictVariables, FileMounts: map[string]string{},
	}
	maps.Copy(flags.config.FileMounts, s.FileMounts)
	if o.EnvironmentDir != "" {
		flags.config.Root = b.Path(o.EnvironmentDir)
	}
	if root := flags.config.Root; root != "" && !head.Files.Has(root) {
		return layout.Request{}, fmt.Errorf("%s has no folder %s; correct --environment-dir, or environment_dir in the settings", head.Name, root)
	}
	if err := flags.apply(o); err != nil {
		return layout.Request{}, err
	}
	flags.config.BaseModulePath = append(flags.config.BaseModulePath, s.BaseModulePath...)
	// Of two mounts of one path, the first counts.
	flags.access.Mounts = append(flags.access.Mounts, s.PathMap...)
	return layout.Request{
		Config: flags.config, Access: flags.access, ModulePathStated: s.BaseModulePath != nil,
		Start: b.start, Dir: b.Dir, SettingsFile: s.File, HasTargets: len(o.Targets) > 0, InGit: b.repo != nil,
	}, nil
}
