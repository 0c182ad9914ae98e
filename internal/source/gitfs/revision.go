package gitfs

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Hash names a commit.
type Hash = plumbing.Hash

// ErrUnknownRevision is the error for a name that is no branch, tag or commit.
var ErrUnknownRevision = errors.New("unknown revision")

// ErrNoCommits is the error for HEAD before the first commit.
var ErrNoCommits = errors.New("the current branch has no commits yet; make one, or leave out --base and --head")

// As many symbolic refs, or tags of tags, as are followed.
const maxIndirection = 10

var (
	revisionSyntax = regexp.MustCompile(`^([^~^: ]+)((?:\^\{(?:commit)?\}|[~^]\d*)*)$`)
	revisionStep   = regexp.MustCompile(`\^\{\w*\}|([~^])(\d*)`)
	abbreviation   = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)
	pseudoRef      = regexp.MustCompile(`^([A-Z_]*HEAD|refs/.+)$`)
)

// Resolve returns the commit that a branch, tag or hash names, with any ~N and ^N after it. A branch
// that exists only on origin is found too, as in a CI checkout.
func (r *Repo) Resolve(revision string) (Hash, error) {
	parts := revisionSyntax.FindStringSubmatch(revision)
	switch {
	case strings.Contains(revision, ".."):
		return Hash{}, fmt.Errorf("%q is a range; give its ends as --base and --head", revision)
	case parts == nil || strings.Contains(revision, "@{"):
		return Hash{}, fmt.Errorf("%q is not a branch, tag or hash with ~N or ^N; pass what `git rev-parse` makes of it", revision)
	}
	hash, err := r.resolveName(parts[1])
	if err != nil {
		return hash, err
	}
	if hash, err = r.peel(hash); err != nil {
		return hash, fmt.Errorf("%s: %w", revision, err)
	}
	for _, step := range revisionStep.FindAllStringSubmatch(parts[2], -1) {
		// On overflow, Atoi's largest int walks off the end of history.
		n, _ := strconv.Atoi(cmp.Or(step[2], "1"))
		if step[1] == "^" && n > 0 {
			hash, err = r.parent(hash, n)
		}
		for ; step[1] == "~" && n > 0 && err == nil; n-- {
			hash, err = r.parent(hash, 1)
		}
		if err != nil {
			return hash, fmt.Errorf("%s: %w", revision, err)
		}
	}
	return hash, nil
}

func (r *Repo) resolveName(name string) (Hash, error) {
	if name == "@" {
		name = "HEAD"
	}
	if _, hash := r.findRef(name); !hash.IsZero() {
		return hash, nil
	}
	if name == "HEAD" {
		return Hash{}, ErrNoCommits
	}
	if abbreviation.MatchString(name) {
		if hash, err := r.expand(strings.ToLower(name)); err != nil || !hash.IsZero() {
			return hash, err
		}
	}
	wanted := strings.TrimPrefix(name, "origin/")
	if !abbreviation.MatchString(wanted) {
		wanted += ":refs/remotes/origin/" + wanted
	}
	return Hash{}, fmt.Errorf("%w %q; check the spelling, or fetch it with `git fetch origin %s`", ErrUnknownRevision, name, wanted)
}

// findRef returns the ref that a short name means, in git's order of precedence, or "".
func (r *Repo) findRef(name string) (string, Hash) {
	candidates := []string{
		"refs/" + name, "refs/tags/" + name, "refs/heads/" + name, "refs/remotes/" + name,
		"refs/remotes/" + name + "/HEAD", "refs/remotes/origin/" + name,
	}
	if pseudoRef.MatchString(name) {
		candidates = []string{name}
	}
	for _, candidate := range candidates {
		if ref, hash := r.follow(candidate); !hash.IsZero() {
			return ref, hash
		}
	}
	return "", Hash{}
}

// follow returns the ref at the end of a chain of symbolic ones. The hash is zero if that does not exist.
func (r *Repo) follow(name string) (string, Hash) {
	for range maxIndirection {
		ref, err := r.refs.Ref(plumbing.ReferenceName(name))
		if err != nil {
			break
		}
		if ref.Type() == plumbing.HashReference {
			return name, ref.Hash()
		}
		name = ref.Target().String()
	}
	return name, Hash{}
}

// expand returns the commit whose hash starts with the given digits, or zero.
func (r *Repo) expand(digits string) (Hash, error) {
	if hash := plumbing.NewHash(digits); plumbing.IsHash(digits) && r.objects.has(hash) {
		return hash, nil
	}
	prefix, err := hex.DecodeString(digits[:len(digits)&^1])
	if err != nil {
		return Hash{}, err
	}
	hashes := slices.DeleteFunc(r.objects.withPrefix(prefix), func(hash Hash) bool {
		if !strings.HasPrefix(hash.String(), digits) {
			return true
		}
		_, notCommit := r.peel(hash)
		return notCommit != nil
	})
	switch {
	case len(hashes) > 1:
		return Hash{}, fmt.Errorf("%d commits start with %s; give more digits", len(hashes), digits)
	case len(hashes) == 1:
		return hashes[0], nil
	}
	return Hash{}, nil
}

// peel returns the commit behind any annotated tags.
func (r *Repo) peel(hash Hash) (Hash, error) {
	kind := plumbing.TagObject
	for i := 0; kind == plumbing.TagObject && i < maxIndirection; i++ {
		err := r.objects.decode(hash, func(found plumbing.EncodedObject) error {
			kind = found.Type()
			if kind != plumbing.TagObject {
				return nil
			}
			var tag object.Tag
			err := tag.Decode(found)
			hash = tag.Target
			return err
		})
		if err != nil {
			return hash, err
		}
	}
	if kind != plumbing.CommitObject {
		return hash, fmt.Errorf("it is a %s; name a commit", kind)
	}
	return hash, nil
}

func (r *Repo) parent(hash Hash, n int) (Hash, error) {
	commit, err := r.readCommit(hash)
	switch {
	case err != nil:
		return hash, err
	case n > len(commit.ParentHashes):
		return hash, fmt.Errorf("commit %.8s has no such parent; name a commit that `git log` shows", hash)
	case !r.objects.has(commit.ParentHashes[n-1]):
		return hash, fmt.Errorf("the history stops at commit %.8s; %s", hash, deepen)
	}
	return commit.ParentHashes[n-1], nil
}

func (r *Repo) readCommit(hash Hash) (*object.Commit, error) {
	commit := new(object.Commit)
	return commit, r.objects.decode(hash, commit.Decode)
}

// Commit returns the files of a commit.
func (r *Repo) Commit(hash Hash) (*Snapshot, error) {
	commit, err := r.readCommit(hash)
	if err != nil {
		return nil, err
	}
	return checkOut(r.stored(".", filemode.Dir, commit.TreeHash)), nil
}

// Branch returns the current branch, or "" if HEAD is detached.
func (r *Repo) Branch() string {
	name, _ := r.follow("HEAD")
	if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// BranchOf returns the branch that a revision names, without its remote, or "" if it names none.
func (r *Repo) BranchOf(revision string) string {
	if revision == "HEAD" || revision == "@" {
		return r.Branch()
	}
	ref, _ := r.findRef(revision)
	if rest, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, branch, _ := strings.Cut(rest, "/")
		return branch
	}
	if branch, isLocal := strings.CutPrefix(ref, "refs/heads/"); isLocal {
		return branch
	}
	return ""
}

// Branches returns the names of the local branches and of those on any remote, with repeats.
func (r *Repo) Branches() (names []string) {
	// A ref that cannot be read is no branch that could be named either.
	refs, _ := r.refs.Refs()
	for _, ref := range refs {
		if ref.Name().IsBranch() || ref.Name().IsRemote() {
			names = append(names, r.BranchOf(ref.Name().String()))
		}
	}
	return names
}
