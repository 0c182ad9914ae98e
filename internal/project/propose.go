package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/settings"
	"puppet-impact/internal/puppet/environment"
)

// ProposeSettings returns the local path and the text of a first settings file. It states what was
// detected, and has comments in place of what only the user knows.
func (w *Workspace) ProposeSettings() (local, text string) {
	env := w.Head.Environment
	// An environment above the starting folder finds its settings from anywhere within it.
	dir := w.start
	if _, within := files.Below(w.start, env.Root); within {
		dir = env.Root
	}
	p := proposal{dir: dir}
	fmt.Fprintf(&p, "# Settings of puppet-impact. Paths are relative to this file.\nversion: %d\npuppet_version: %d\n", settings.Version, env.PuppetVersion)
	if w.options.Environment != "" {
		fmt.Fprintf(&p, "environment: %s\n", scalar(env.Name))
	}
	if env.Root != dir && w.hasEnvironment() {
		p.setPath("environment_dir", env.Root)
	}
	w.proposeHiera(&p)
	if dirs := w.strayModuleFolders(); len(dirs) > 0 {
		p.WriteString("\n# These hold modules, and no environment.conf puts them on the module path.\nbasemodulepath:\n")
		for _, dir := range dirs {
			fmt.Fprintf(&p, "  - %s\n", p.spell(dir))
		}
	}
	p.WriteString("\n# A folder with a CERTNAME.json for each node, as `puppet facts show` writes it.\n")
	if facts := w.factsFolder(); facts != "" {
		p.setPath("facts", facts)
	} else {
		p.WriteString("# facts: facts\n")
	}
	p.WriteString("\n# Values for what cannot be worked out here.\n# stubs:\n#   functions:\n#     dns_a: [192.0.2.1]\n" +
		"#   keys:\n#     profile::db::password: not-the-real-one\n")
	return filepath.Join(w.Dir, dir, settings.FileName), p.String()
}

type proposal struct {
	strings.Builder
	dir string
}

func (p *proposal) setPath(key, name string) { fmt.Fprintf(p, "%s: %s\n", key, p.spell(name)) }

func (p *proposal) spell(name string) string {
	// Both are paths of the repo, so there is no error.
	relative, _ := filepath.Rel(p.dir, name)
	return scalar(filepath.ToSlash(relative))
}

// proposeHiera takes a file of version 3 in the environment for the global one, which is all that it can be.
func (w *Workspace) proposeHiera(p *proposal) {
	env := w.Head.Environment
	side := *w.Head
	global := env.GlobalHiera
	if _, err := side.Compiler.Data().Config(hierasim.EnvironmentLayer, ""); global == "" && errors.Is(err, hierasim.ErrVersion3) {
		if w.mapDatadir(&side, env.HieraPath(), hierasim.GlobalLayer) {
			global = env.HieraPath()
		}
	}
	if files.InRepo(global) && global != "" {
		p.setPath("global_hiera", global)
	}
	if mount := side.GuessedMount; !files.InRepo(mount.From) {
		p.WriteString("path_map:\n")
		p.setPath("  "+scalar(mount.From), mount.To)
	}
}

// strayModuleFolders returns the folders with modules that an environment without environment.conf does
// not search. Its server must have them in puppet.conf.
func (w *Workspace) strayModuleFolders() (dirs []string) {
	env := w.Head.Environment
	snapshot := w.Head.files
	if snapshot.Has(env.ConfPath()) || !w.hasEnvironment() {
		return nil
	}
	for _, dir := range append([]string{env.Root}, subfolders(snapshot, []string{env.Root}, testFolders)...) {
		if !slices.Contains(env.ModulePath(trace.Untracked), dir) && slices.ContainsFunc(subfolders(snapshot, []string{dir}, testFolders), func(module string) bool {
			return environment.ValidModuleName(path.Base(module)) && snapshot.Has(path.Join(module, "manifests")) && !isEnvironment(snapshot, module)
		}) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

var plainScalar = regexp.MustCompile(`^[\w./][\w./-]*$`)

func scalar(text string) string {
	if plainScalar.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// factsFolder returns the folder of the repo that --facts names, or a usual one that holds facts, or "".
func (w *Workspace) factsFolder() string {
	if given := w.options.Facts; given != "" && given != "-" && files.InRepo(w.Path(given)) {
		return w.Path(given)
	}
	for _, name := range []string{"facts", "spec/facts", "spec/factsets", "spec/fixtures/facts"} {
		dir := w.Head.Environment.Path(name)
		if _, err := fs.ReadDir(w.Head.files, dir); err == nil {
			if _, err := w.factsInRepo(dir); err == nil {
				return dir
			}
		}
	}
	return ""
}

// Missing lists what the head refers to and this machine lacks, each with the way to supply it. It leaves
// out what Notes say, and what only compiling shows.
func (w *Workspace) Missing() (missing []string) {
	env := w.Head.Environment
	data := w.Head.Compiler.Data()
	add := func(format string, args ...any) { missing = append(missing, fmt.Sprintf(format, args...)) }
	if _, err := env.Manifests(trace.Untracked); err != nil {
		add("%v", err)
	}
	for _, dir := range env.Unreachable(trace.Untracked) {
		add("the module folder %s is not here; map it with --path-map %[1]s=DIR", dir)
	}
	decrypts := false
	for _, layer := range []hierasim.Layer{hierasim.GlobalLayer, hierasim.EnvironmentLayer} {
		config, err := data.Config(layer, "")
		if err != nil {
			add("%v", err)
		} else if config != nil {
			decrypts = decrypts || slices.ContainsFunc(config.Levels, (*hierasim.Level).Decrypts)
		}
		for _, dir := range data.Datadirs(layer, "") {
			if _, err := env.Tree.Stat(trace.Untracked, dir); !files.InRepo(dir) && err != nil {
				add("the data in %s is not here; map it with --path-map %[1]s=DIR, or give stubs for the keys that matter", dir)
			}
		}
	}
	if decrypts && w.options.EyamlKey == "" {
		add("eyaml values are compared as ciphertext, which is enough to see that one changed; --eyaml-key decrypts them")
	}
	return missing
}
