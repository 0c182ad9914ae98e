package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// filesIn returns the named files, and the wanted ones below the named folders, for style and fmt.
// Within a folder it skips what is hidden, and links, which may lead out of the repo.
// Each result starts with the path as it was given, and no file is listed twice.
func (c *command) filesIn(paths []string, wanted func(name string) bool) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[filepath.Clean(name)] {
			seen[filepath.Clean(name)] = true
			files = append(files, name)
		}
	}
	for _, given := range paths {
		info, err := os.Stat(c.local(given))
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(given)
			continue
		}
		err = fs.WalkDir(os.DirFS(c.local(given)), ".", func(name string, entry fs.DirEntry, err error) error {
			switch hidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), "."); {
			case err != nil:
				return err
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && entry.Type().IsRegular() && wanted(name):
				add(strings.TrimSuffix(given, "/") + "/" + name)
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", given, err)
		}
	}
	return files, nil
}

// rewrite replaces the text of a file in one step, unless it is the same, or someone has edited the file meanwhile.
func rewrite(name, before, after string) error {
	if after == before {
		return nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(name); err != nil || string(now) != before {
		return fmt.Errorf("%s changed while it was being read; run the command again", name)
	}
	return writeFile(name, []byte(after), info.Mode().Perm())
}
