// Package gittest builds git repositories for tests, without the git program.
package gittest

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Failer is the part of a test that ends it.
type Failer interface {
	Fatalf(format string, args ...any)
}

// Repo is a repository with a working tree. Its methods end the test if they fail.
type Repo struct {
	Dir string
	Git *git.Repository

	t    Failer
	tree *git.Worktree
}

// At returns the repository in dir, making one on the branch production if there is none.
func At(t Failer, dir string) *Repo {
	r := &Repo{Dir: dir, t: t}
	var err error
	r.Git, err = git.PlainOpen(dir)
	if errors.Is(err, git.ErrRepositoryNotExists) {
		r.Git, err = git.PlainInitWithOptions(dir, &git.PlainInitOptions{InitOptions: git.InitOptions{DefaultBranch: "refs/heads/production"}})
	}
	r.check(err)
	r.tree, err = r.Git.Worktree()
	r.check(err)
	return r
}

func (r *Repo) check(err error) {
	if err != nil {
		r.t.Fatalf("building the repository: %v", err)
	}
}

// Write writes files, given as a name followed by a content for each.
func (r *Repo) Write(namesAndContents ...string) *Repo {
	for i := 0; i < len(namesAndContents); i += 2 {
		name := filepath.Join(r.Dir, namesAndContents[i])
		r.check(os.MkdirAll(filepath.Dir(name), 0o755))
		r.check(os.WriteFile(name, []byte(namesAndContents[i+1]), 0o644))
	}
	return r
}

// Remove removes a file or a folder.
func (r *Repo) Remove(name string) *Repo {
	r.check(os.RemoveAll(filepath.Join(r.Dir, name)))
	return r
}

// Stage stages all that is not ignored.
func (r *Repo) Stage() { r.check(r.tree.AddWithOptions(&git.AddOptions{All: true})) }

// Commit commits all that is not ignored, on top of the given parents or else of HEAD. All commits have
// one date, so the same history has the same hashes.
func (r *Repo) Commit(parents ...plumbing.Hash) plumbing.Hash {
	r.Stage()
	author := &object.Signature{Name: "Test", Email: "test@example.com", When: time.Unix(1_700_000_000, 0).UTC()}
	hash, err := r.tree.Commit("Change", &git.CommitOptions{Author: author, Parents: parents, AllowEmptyCommits: true})
	r.check(err)
	return hash
}

// Branch starts a branch at HEAD and switches to it, leaving the files as they are.
func (r *Repo) Branch(name string) {
	r.check(r.tree.Checkout(&git.CheckoutOptions{Branch: plumbing.NewBranchReferenceName(name), Create: true, Keep: true}))
}

// Checkout switches to a branch. Unlike git, it removes the files that the branch lacks, also ignored ones.
func (r *Repo) Checkout(name string) {
	r.check(r.tree.Checkout(&git.CheckoutOptions{Branch: plumbing.NewBranchReferenceName(name), Force: true}))
}

// SetRef points a ref, such as refs/tags/v1, at a commit.
func (r *Repo) SetRef(name string, hash plumbing.Hash) {
	r.check(r.Git.Storer.SetReference(plumbing.NewHashReference(plumbing.ReferenceName(name), hash)))
}
