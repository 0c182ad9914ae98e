package inputs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/project/revisions"
	"puppet-impact/internal/source/fleet"
	"puppet-impact/internal/source/gitfs"
)

// Command is an ENC that is a program. It may read any file of the repo, so each side has it run among its
// own files: those on disk if they are the same, and otherwise a temporary copy.
type Command struct {
	// Head answers at the head. Base answers at the base, and is nil if Head serves both sides.
	Head, Base fleet.ENC
	// RunsElsewhere says that Head runs among the files on disk although the head has others, because the
	// head brings code that the user has not checked out.
	RunsElsewhere bool

	repo *Repo
	line string
	// dir is the local folder in which the user would run the command.
	dir string
	// onDisk is the working tree as git sees it, or nil for a plain folder.
	onDisk *gitfs.Snapshot

	mu     sync.Mutex
	copies []string
}

// Command returns the ENC that a command line, run in the local folder dir, is on each side. onDisk is
// the working tree, or nil if the revisions are plain folders or there is none.
func (r *Repo) Command(line, dir string, onDisk *gitfs.Snapshot) (*Command, error) {
	c := &Command{Head: fleet.CommandENC(line, dir), repo: r, line: line, dir: dir, onDisk: onDisk}
	if r.Head.Dir == "" && onDisk == nil {
		// A bare repository has no files that the command could have been written to read.
		return c, nil
	}
	if r.Head.Dir == "" {
		differing, err := gitfs.Diff(onDisk, r.Head.Files)
		if err != nil {
			return nil, err
		}
		if r.Head.Commit != "" && slices.ContainsFunc(differing, bringsCode) {
			c.RunsElsewhere = true
			return c, nil
		}
		if len(differing) > 0 {
			c.Head = c.runIn(r.Head)
		}
	}
	if r.Base != nil && len(r.Changes) > 0 {
		c.Base = c.runIn(*r.Base)
	}
	return c, nil
}

// bringsCode reports whether a program could run what a change puts in a file. The commit under review is
// not trusted, and to name an ENC is only to agree to run the one that is checked out.
func bringsCode(change gitfs.Change) bool {
	data := []string{".yaml", ".yml", ".eyaml", ".json", ".csv", ".txt", ".md", ".pp", ".epp"}
	return change.Action != gitfs.Deleted && (change.Link || !slices.Contains(data, path.Ext(change.Path)))
}

// runIn returns the command as it runs in a copy of a revision, which is made when it is first asked.
func (c *Command) runIn(revision revisions.Revision) fleet.ENC {
	prepare := sync.OnceValues(func() (fleet.ENC, error) {
		top, err := c.copyOf(revision.Files)
		if err != nil {
			return nil, fmt.Errorf("copying %s for the ENC to run in: %w", revision.Name, err)
		}
		// A path into the repo, in whatever word of the command, now leads into the copy.
		move := strings.NewReplacer(c.repo.Dir+string(filepath.Separator), top+string(filepath.Separator))
		words := strings.Fields(c.line)
		for i, word := range words {
			words[i] = move.Replace(word)
		}
		dir := move.Replace(c.dir + string(filepath.Separator))
		return fleet.ProgramENC(c.line, words, dir), os.MkdirAll(dir, 0o700)
	})
	return func(ctx context.Context, node string) ([]byte, string, error) {
		enc, err := prepare()
		if err != nil {
			return nil, "", err
		}
		return enc(ctx, node)
	}
}

// copyOf writes a revision to a temporary folder, and returns its top. Whatever else the command may need
// is linked: the files that git ignores, and all that lies beside the repo.
func (c *Command) copyOf(revision *gitfs.Snapshot) (string, error) {
	parent, err := os.MkdirTemp("", "puppet-impact-enc-")
	if err != nil {
		return "", err
	}
	c.mu.Lock()
	c.copies = append(c.copies, parent)
	c.mu.Unlock()

	top := filepath.Join(parent, filepath.Base(c.repo.Dir))
	if err := os.Mkdir(top, 0o700); err != nil {
		return "", err
	}
	// A link in the revision cannot make a write through root leave the copy.
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", err
	}
	defer root.Close()
	var dirs []string
	err = fs.WalkDir(revision, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			// An absent submodule cannot be listed, and is empty on disk too.
			return fs.SkipDir
		}
		if entry.IsDir() {
			dirs = append(dirs, name)
			return root.MkdirAll(name, 0o700)
		}
		return c.copyFile(root, revision, name)
	})
	if err != nil {
		return "", err
	}
	if err := c.addOwnFiles(root); err != nil {
		return "", err
	}
	for _, dir := range dirs {
		linkMissing(filepath.Join(c.repo.Dir, dir), filepath.Join(top, dir), func(entry string) bool {
			return c.onDisk != nil && entry != ".git" && !c.onDisk.Has(path.Join(dir, entry))
		})
	}
	linkMissing(filepath.Dir(c.repo.Dir), parent, func(string) bool { return true })
	return top, nil
}

func (c *Command) copyFile(root *os.Root, revision *gitfs.Snapshot, name string) error {
	if target, err := revision.ReadLink(name); err == nil {
		return root.Symlink(target, name)
	}
	data, err := fs.ReadFile(revision, name)
	if err != nil {
		// The content is behind a git filter or too large, so only the disk has it.
		return root.Symlink(filepath.Join(c.repo.Dir, name), name)
	}
	// Every file may be run, since a plain folder's modes are not recorded.
	return root.WriteFile(name, data, 0o700)
}

// addOwnFiles copies the files that the command line names and the revision lacks, such as a script that is
// not committed. They are not linked, since a script may find the data by its own real path.
func (c *Command) addOwnFiles(root *os.Root) error {
	for _, word := range strings.Fields(c.line) {
		local := word
		if !filepath.IsAbs(local) {
			local = filepath.Join(c.dir, word)
		}
		name, err := filepath.Rel(c.repo.Dir, local)
		if err != nil || !filepath.IsLocal(name) {
			continue
		}
		data, err := os.ReadFile(local)
		if _, absent := root.Lstat(name); err != nil || absent == nil {
			continue
		}
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, data, 0o700)); err != nil {
			return err
		}
	}
	return nil
}

// linkMissing links the wanted entries of the folder from into the folder to, where that lacks them.
func linkMissing(from, to string, isWanted func(entry string) bool) {
	entries, _ := os.ReadDir(from) // the folder need not be on disk
	for _, entry := range entries {
		if isWanted(entry.Name()) {
			// This fails where the copy has the entry. If a needed link is missing, the ENC fails.
			_ = os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		}
	}
}

// Close removes the copies.
func (c *Command) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, dir := range c.copies {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}
