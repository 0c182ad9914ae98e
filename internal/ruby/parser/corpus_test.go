package parser

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// TestRealCode parses the Ruby and the templates of real modules, and of Puppet itself.
func TestRealCode(t *testing.T) {
	root := os.Getenv("PUPPET_REFERENCE")
	if root == "" {
		t.Skip("PUPPET_REFERENCE is not set")
	}
	parsers := map[string]func(string) (*File, error){".rb": Parse, ".erb": ParseERB}
	count := 0
	for _, dir := range []string{"modules8", "modules7", "root8/usr/lib/ruby/vendor_ruby"} {
		tree := os.DirFS(filepath.Join(root, dir))
		var visit fs.WalkDirFunc
		visit = func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.IsDir() && entry.Name() == "spec" {
				return fs.SkipDir
			}
			parse := parsers[filepath.Ext(path)]
			if info, err := fs.Stat(tree, path); err == nil && info.IsDir() && !entry.IsDir() {
				return fs.WalkDir(tree, path, visit)
			} else if err != nil || parse == nil {
				return nil
			}
			src, err := fs.ReadFile(tree, path)
			if err != nil {
				return err
			}
			count++
			if _, err := parse(string(src)); err != nil {
				t.Errorf("%s/%s: %v", dir, path, err)
			}
			return nil
		}
		if err := fs.WalkDir(tree, ".", visit); err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
	}
	if count == 0 {
		t.Errorf("no Ruby found under %s", root)
	}
	t.Logf("parsed %d files", count)
}
