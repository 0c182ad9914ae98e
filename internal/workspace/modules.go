package workspace

import (
	"path"
	"path/filepath"

	"puppet-impact/internal/files"
)

// installModules adds to the sides what git does not hold: the ignored files on the module path.
func (w *Workspace) installModules(sides []*Side) error {
	if w.repo == nil {
		return nil
	}
	for _, side := range sides {
		for _, dir := range w.environmentOf(side).ModulePath(nil) {
			if !files.InRepo(dir) {
				continue
			}
			untracked, err := w.repo.Untracked(dir)
			if err != nil {
				return err
			}
			for _, item := range untracked {
				parent := path.Dir(item.Path)
				if !item.Ignored || !side.complete && (side.files.Has(item.Path) || parent != dir && !side.files.Has(parent)) {
					continue
				}
				side.files = side.files.With(item.Path, filepath.Join(w.Dir, item.Path), item.Kind)
				side.config.Installed = append(side.config.Installed, item.Path)
			}
		}
	}
	return nil
}
