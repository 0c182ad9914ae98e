package modcache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/project/puppetfile"
	"puppet-impact/internal/source/gitfs"
)

const cloneTimeout = 10 * time.Minute

// clone is a temporary copy of a remote.
type clone struct {
	dir  string
	repo *gitfs.Repo
}

// clone runs the git program, since that knows the user's keys, credential helpers and proxies. The
// result is never nil.
func (f *Fetcher) clone(ctx context.Context, remote string) (c *clone, err error) {
	c = new(clone)
	c.dir, err = f.Cache.scratch()
	if err != nil {
		return c, err
	}
	ctx, cancel := context.WithTimeout(ctx, cloneTimeout)
	defer cancel()
	run := gitfs.Command(ctx, f.Dir, os.Getenv, "clone", "--quiet", "--mirror", "--no-local", "--template=", "--", remote, c.dir)
	run.WaitDelay = time.Second
	// The address is from the repo under review, and other transports run programs.
	run.Env = append(run.Env, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_DEFAULT_REF_FORMAT=files")
	if output, err := run.CombinedOutput(); err != nil {
		cause, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		return c, errors.New(puppetfile.Redact(fmt.Sprintf("%s; check that `git ls-remote %s` works", cmp.Or(cause, err.Error()), remote)))
	}
	c.repo, err = gitfs.Open(c.dir, gitfs.NoEnv)
	return c, err
}

func (c *clone) remove() {
	if c.repo != nil {
		c.repo.Close()
	}
	os.RemoveAll(c.dir)
}

func (c *clone) export(cache Cache, want Want) (version string, err error) {
	fallbacks := strings.Split(want.DefaultBranch, "|")
	ref := cmp.Or(want.Version, want.ControlRef, fallbacks[0], "HEAD")
	hash, err := c.repo.Resolve(ref)
	for _, fallback := range fallbacks {
		if err != nil && fallback != "" {
			hash, err = c.repo.Resolve(strings.TrimSpace(fallback))
		}
	}
	if err != nil {
		return "", fmt.Errorf("%s has no branch, tag or commit %s; correct the Puppetfile", puppetfile.Redact(want.Origin), ref)
	}
	snapshot, err := c.repo.Commit(hash)
	if err != nil {
		return "", err
	}
	return hash.String()[:12], cache.store(want, hash.String(), func(w *treeWriter) error { return copyTree(snapshot, w) })
}

func copyTree(snapshot *gitfs.Snapshot, w *treeWriter) error {
	return fs.WalkDir(snapshot, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, files.ErrOutside): // a submodule, which r10k leaves empty too
			return nil
		case err != nil || entry.IsDir():
			return cmp.Or(err, w.prepare(name))
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(snapshot, name)
			if err != nil {
				return err
			}
			return w.link(name, target)
		}
		file, err := snapshot.Open(name)
		if _, filtered := errors.AsType[*files.FilteredError](err); filtered {
			// A reader recognizes the stored forms of LFS and git-crypt.
			file, err = snapshot.Stored().Open(name)
		}
		if err != nil {
			return err
		}
		defer file.Close()
		return w.file(name, file)
	})
}
