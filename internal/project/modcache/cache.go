// Package modcache downloads the modules that a Puppetfile pins, and keeps them for later runs.
//
// Each version is unpacked into a folder that never changes, and that appears in one step. A small file
// for each pin names the folder that it last resolved to. Parallel runs can therefore share the cache.
package modcache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"puppet-impact/internal/project/puppetfile"
)

// The largest modules on the Forge are a hundredth of this.
const (
	maxModuleSize  = 1 << 30
	maxModuleFiles = 200_000
)

// Cache is the folder that holds fetched modules. It is "" if there is none.
type Cache string

// Want is a pin as one revision of the control repo has it.
type Want struct {
	puppetfile.Pin
	// ControlRef is the control repo's branch. It is "" unless the pin follows that.
	ControlRef string
}

// WantOf returns what a module's declaration asks for on a branch of the control repo.
func WantOf(module *puppetfile.Module, branch string) Want {
	if !module.ControlBranch {
		branch = ""
	}
	return Want{module.Pin, branch}
}

// Find returns the folder of a module that has been fetched, or "".
func (c Cache) Find(want Want) string {
	if c == "" {
		return ""
	}
	name, err := os.ReadFile(c.pinFile(want))
	if err != nil || !filepath.IsLocal(string(name)) {
		return ""
	}
	if _, err := os.Stat(c.tree(string(name))); err != nil {
		return ""
	}
	return c.tree(string(name))
}

func (c Cache) tree(name string) string { return filepath.Join(string(c), "trees", name) }

func (c Cache) pinFile(w Want) string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", w.Source, puppetfile.Redact(w.Origin), w.Version, w.DefaultBranch, w.ControlRef))
	return filepath.Join(string(c), "pins", hex.EncodeToString(key[:16]))
}

// scratch makes a folder from which a rename into the cache is atomic. The caller removes it.
func (c Cache) scratch() (string, error) {
	for _, dir := range []string{"trees", "pins"} {
		if err := os.MkdirAll(filepath.Join(string(c), dir), 0o700); err != nil {
			return "", err
		}
	}
	// GitLab keeps a cache only inside the checkout, where its files must not pass for part of the change.
	if err := maybe.WriteFile(filepath.Join(string(c), ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return "", err
	}
	return os.MkdirTemp(string(c), "partial-")
}

// store records that a pin resolves to the content of that name, which fill writes if it is new.
func (c Cache) store(want Want, name string, fill func(*treeWriter) error) error {
	dir, err := c.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := os.Stat(c.tree(name)); err != nil {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		if err := errors.Join(fill(&treeWriter{root: root}), root.Close()); err != nil {
			return err
		}
		if err := os.Rename(dir, c.tree(name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return maybe.WriteFile(c.pinFile(want), []byte(name), 0o600)
}

// treeWriter writes the files of one module. Nothing that it is given can lead outside its folder.
type treeWriter struct {
	root  *os.Root
	size  int64
	files int
}

func (w *treeWriter) prepare(name string) error {
	w.files++
	if w.files > maxModuleFiles {
		return fmt.Errorf("it has more than %d files", maxModuleFiles)
	}
	if !filepath.IsLocal(name) {
		return fmt.Errorf("it holds the path %q, which leads out of the module", name)
	}
	return w.root.MkdirAll(path.Dir(name), 0o700)
}

func (w *treeWriter) file(name string, content io.Reader) error {
	if err := w.prepare(name); err != nil {
		return err
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(content, maxModuleSize-w.size+1))
	w.size += written
	if w.size > maxModuleSize {
		err = fmt.Errorf("it unpacks to more than %d MiB", maxModuleSize>>20)
	}
	return errors.Join(err, file.Close())
}

func (w *treeWriter) link(name, target string) error {
	if err := w.prepare(name); err != nil {
		return err
	}
	return w.root.Symlink(target, name)
}
