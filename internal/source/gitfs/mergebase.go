package gitfs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// ErrNoMergeBase is the error for two commits with no ancestor in common.
var ErrNoMergeBase = errors.New("no merge base")

const deepen = "this is a shallow clone, so run `git fetch --unshallow` or clone in full (fetch-depth: 0, GIT_DEPTH: 0)"

// MergeBase returns the newest of the best common ancestors of two commits.
//
// It walks back from both, newest first, marking each commit with the tips that reach it. It stops
// when all that is left to visit lies behind a common ancestor, so old history is never read.
func (r *Repo) MergeBase(a, b Hash) (Hash, error) {
	shallow, err := r.shallowCommits()
	if err != nil {
		return Hash{}, err
	}
	bases, err := r.newAncestry(shallow).run(a, b)
	switch {
	case err != nil:
		return Hash{}, err
	case len(bases) == 0 && len(shallow) > 0:
		return Hash{}, fmt.Errorf("%w; %s", ErrNoMergeBase, deepen)
	case len(bases) == 0:
		return Hash{}, fmt.Errorf("%w, as the two histories are unrelated; --tips compares them as they stand", ErrNoMergeBase)
	}
	// With equal or skewed dates, the walk can end before it learns that one result precedes another.
	best := bases[0]
	for _, other := range bases[1:] {
		older, err := r.newAncestry(shallow).run(best, other)
		if err != nil {
			return Hash{}, err
		}
		if slices.Contains(older, best) {
			best = other
		}
	}
	return best, nil
}

// Messages returns those of the commits that tip has and base lacks, newest first. It leaves out merge
// commits, whose messages nobody wrote.
func (r *Repo) Messages(base, tip Hash) (messages []string, err error) {
	shallow, err := r.shallowCommits()
	if err != nil {
		return nil, err
	}
	walk := r.newAncestry(shallow)
	if _, err := walk.run(base, tip); err != nil {
		return nil, err
	}
	for _, v := range slices.Backward(slices.SortedFunc(maps.Values(walk.visits), oldestFirst)) {
		if v.marks == fromB && len(v.parents) < 2 {
			messages = append(messages, v.message)
		}
	}
	return messages, nil
}

// shallowCommits returns the commits whose parents a shallow clone lacks.
func (r *Repo) shallowCommits() (map[Hash]bool, error) {
	list, err := readOptional(filepath.Join(r.commonDir, "shallow"))
	shallow := map[Hash]bool{}
	for digits := range strings.FieldsSeq(list) {
		shallow[plumbing.NewHash(digits)] = true
	}
	return shallow, err
}

// marks says from where a walk has reached a commit.
type marks uint8

const (
	fromA marks = 1 << iota
	fromB
	behindCommon
)

type visit struct {
	hash    Hash
	parents []Hash
	message string
	date    int64
	serial  int
	marks   marks
	queued  bool
}

type ancestry struct {
	repo    *Repo
	shallow map[Hash]bool
	visits  map[Hash]*visit
	// queue holds the commits to visit, the next one last.
	queue []*visit
	// open counts the queued commits that are not behind a common ancestor.
	open int
}

func (r *Repo) newAncestry(shallow map[Hash]bool) *ancestry {
	return &ancestry{repo: r, shallow: shallow, visits: map[Hash]*visit{}}
}

// run marks the history of two commits, and returns their common ancestors that are behind no other.
func (w *ancestry) run(a, b Hash) ([]Hash, error) {
	err := errors.Join(w.mark(a, fromA), w.mark(b, fromB))
	var common []Hash
	for w.open > 0 && err == nil {
		next := w.pop()
		passed := next.marks
		if passed == fromA|fromB {
			common = append(common, next.hash)
			passed |= behindCommon
		}
		for _, parent := range next.parents {
			err = errors.Join(err, w.mark(parent, passed))
		}
	}
	return slices.DeleteFunc(common, func(hash Hash) bool { return w.visits[hash].marks&behindCommon != 0 }), err
}

// oldestFirst puts, of commits with one date, the one that was found last first.
func oldestFirst(a, b *visit) int {
	return cmp.Or(cmp.Compare(a.date, b.date), cmp.Compare(b.serial, a.serial))
}

func (w *ancestry) pop() *visit {
	next := w.queue[len(w.queue)-1]
	w.queue = w.queue[:len(w.queue)-1]
	w.open -= next.weight()
	next.queued = false
	return next
}

// weight is the commit's share of ancestry.open.
func (v *visit) weight() int {
	if v.queued && v.marks&behindCommon == 0 {
		return 1
	}
	return 0
}

func (w *ancestry) mark(hash Hash, add marks) error {
	v := w.visits[hash]
	if v == nil {
		commit, err := w.repo.readCommit(hash)
		if err != nil {
			return err
		}
		v = &visit{hash: hash, message: commit.Message, date: commit.Committer.When.Unix(), serial: len(w.visits)}
		if !w.shallow[hash] {
			v.parents = commit.ParentHashes
		}
		w.visits[hash] = v
	}
	if v.marks&add == add {
		return nil
	}
	w.open -= v.weight()
	if !v.queued {
		at, _ := slices.BinarySearchFunc(w.queue, v, oldestFirst)
		w.queue = slices.Insert(w.queue, at, v)
	}
	v.marks |= add
	v.queued = true
	w.open += v.weight()
	return nil
}
