package gitfs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/emirpasic/gods/trees/binaryheap"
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
	list, err := readOptional(filepath.Join(r.commonDir, "shallow"))
	if err != nil {
		return Hash{}, err
	}
	shallow := map[Hash]bool{}
	for digits := range strings.FieldsSeq(list) {
		shallow[plumbing.NewHash(digits)] = true
	}
	bases, err := r.commonAncestors(a, b, shallow)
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
		older, err := r.commonAncestors(best, other, shallow)
		if err != nil {
			return Hash{}, err
		}
		if slices.Contains(older, best) {
			best = other
		}
	}
	return best, nil
}

type marks uint8

const (
	fromA marks = 1 << iota
	fromB
	behindCommon
)

type visit struct {
	hash    Hash
	parents []Hash
	date    int64
	serial  int
	marks   marks
	queued  bool
}

type ancestry struct {
	repo    *Repo
	shallow map[Hash]bool
	visits  map[Hash]*visit
	queue   *binaryheap.Heap
	// open counts the queued commits that are not behind a common ancestor.
	open int
}

func (r *Repo) commonAncestors(a, b Hash, shallow map[Hash]bool) ([]Hash, error) {
	walk := ancestry{repo: r, shallow: shallow, visits: map[Hash]*visit{}, queue: binaryheap.NewWith(newestFirst)}
	err := errors.Join(walk.mark(a, fromA), walk.mark(b, fromB))
	var common []Hash
	for walk.open > 0 && err == nil {
		next := walk.pop()
		passed := next.marks
		if passed == fromA|fromB {
			common = append(common, next.hash)
			passed = passed | behindCommon
		}
		for _, parent := range next.parents {
			err = errors.Join(err, walk.mark(parent, passed))
		}
	}
	return slices.DeleteFunc(common, func(hash Hash) bool { return walk.visits[hash].marks&behindCommon != 0 }), err
}

func newestFirst(a, b any) int {
	x := a.(*visit)
	y := b.(*visit)
	if x.date != y.date {
		return int(y.date - x.date)
	}
	return x.serial - y.serial
}

func (w *ancestry) pop() *visit {
	top, _ := w.queue.Pop()
	next := top.(*visit)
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
		v = &visit{hash: hash, date: commit.Committer.When.Unix(), serial: len(w.visits)}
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
		w.queue.Push(v)
	}
	v.marks = v.marks | add
	v.queued = true
	w.open += v.weight()
	return nil
}
