package realpuppet

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/environment"
)

// deploy writes a revision into a folder as r10k would, and returns the settings that make Puppet use
// that folder and no configuration of this machine.
func deploy(env *environment.Environment, dir string) (settings []string, err error) {
	environments := filepath.Join(dir, "environments")
	errs := []error{copyFolder(env.Tree, env.Root, filepath.Join(environments, env.Name))}
	// A folder outside the repo is on disk already.
	onDisk := func(name string) string {
		if !files.InRepo(name) {
			return filepath.FromSlash(name)
		}
		local := filepath.Join(dir, "repo", filepath.FromSlash(name))
		errs = append(errs, copyFolder(env.Tree, name, local))
		return local
	}
	modules := []string{filepath.Join(dir, "modules")}
	for _, name := range env.BaseModulePath {
		modules = append(modules, onDisk(name))
	}
	for _, name := range []string{"confdir", "codedir", "vardir", "rundir", "logdir", "publicdir", "vendormoduledir"} {
		settings = append(settings, "--"+name+"="+filepath.Join(dir, name))
	}
	if env.GlobalHiera != "" {
		settings = append(settings, "--hiera_config="+filepath.Join(onDisk(path.Dir(env.GlobalHiera)), path.Base(env.GlobalHiera)))
	}
	return append(settings, "--environmentpath="+environments, "--environment="+env.Name, "--environment_timeout=unlimited",
		"--basemodulepath="+strings.Join(modules, string(filepath.ListSeparator)), "--certname=puppet.example.com", "--server=localhost",
	), errors.Join(errs...)
}

// copyFolder copies a symlink as what it leads to, unless that is out of bounds or makes a loop.
func copyFolder(tree *files.Tree, from, to string) error {
	return copyBelow(tree, from, to, map[string]bool{})
}

func copyBelow(tree *files.Tree, from, to string, above map[string]bool) error {
	resolved, _ := tree.Resolve(trace.Untracked, from)
	if above[resolved] || !tree.IsDir(trace.Untracked, from) {
		return nil
	}
	above[resolved] = true
	defer delete(above, resolved)
	entries, err := tree.List(trace.Untracked, from)
	if err := errors.Join(err, os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		source := path.Join(from, entry.Name)
		target := filepath.Join(to, entry.Name)
		switch {
		case entry.Name == ".git" || !filepath.IsLocal(entry.Name):
		case tree.IsDir(trace.Untracked, source):
			err = copyBelow(tree, source, target, above)
		case tree.IsFile(trace.Untracked, source):
			err = copyFile(tree, source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyFile(tree *files.Tree, from, to string) error {
	blob, err := tree.Read(trace.Untracked, trace.Bytes, from)
	if err != nil {
		return err
	}
	// generate() and config_version run files, and the tree does not say which are programs.
	return os.WriteFile(to, []byte(blob.Text), 0o700)
}
