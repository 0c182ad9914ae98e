package change

import (
	"path"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/change/edits"
	"puppet-impact/internal/puppet/environment"
)

// publicInputs rewrites traces so that they can be stored. Code can build a key or a path from a
// secret, so only names that stand in the repo or its modules are kept. Any other gives way to an input
// that changes whenever it does: a key to edits.AnyKey, and an absent path to the listing of the nearest
// folder above it.
type publicInputs struct {
	env *environment.Environment
	all []trace.Input
	// rewritten maps an input's ID to its place in inputs, counting from 1, or to dropped.
	rewritten []int
	inputs    []trace.Input
	places    map[trace.Input]int
}

const dropped = -1

// newPublicInputs starts with some distinct inputs that are known to be public, which keep their indexes.
func newPublicInputs(env *environment.Environment, known []trace.Input) *publicInputs {
	all := env.Tree.Inputs().Inputs()
	p := &publicInputs{env: env, all: all, rewritten: make([]int, len(all)), places: make(map[trace.Input]int, len(known))}
	for _, input := range known {
		p.place(input)
	}
	return p
}

// indexes returns a node's trace as indexes into inputs.
func (p *publicInputs) indexes(node string, reads *trace.Set) *bitset.BitSet {
	indexes := new(bitset.BitSet)
	for _, id := range reads.IDs() {
		place := p.rewritten[id]
		switch input := p.all[id]; {
		case input.Kind == trace.DataFile && p.isOwnFile(node, input.Path):
			place = p.place(input)
		case place == 0:
			place = p.rewrite(input)
			p.rewritten[id] = place
		}
		if place != dropped {
			indexes.Set(uint(place - 1))
		}
	}
	return indexes
}

// isOwnFile reports whether a path is named after the node. Such a path is kept though it is absent, so
// that a new data file for one node does not reach all the others.
func (p *publicInputs) isOwnFile(node, name string) bool {
	return isNamedAfter(node, name) && !p.env.ThirdParty(name) && p.isListed(path.Dir(name))
}

func (p *publicInputs) rewrite(input trace.Input) int {
	switch {
	case input.Kind == trace.Key:
		return p.place(edits.AnyKey)
	case input.Path == "":
		return dropped
	}
	// The name .gitignore is no secret, and the listing of its folder would change with any new data file.
	if path.Base(input.Path) == ".gitignore" && p.isListed(path.Dir(input.Path)) {
		return p.place(input)
	}
	for !p.isListed(input.Path) {
		parent := path.Dir(input.Path)
		if parent == input.Path {
			return dropped // outside all that may be read, which only a flag can change
		}
		input = trace.Input{Kind: trace.Listing, Path: parent}
	}
	return p.place(input)
}

// isListed also holds for a symlink that leads nowhere.
func (p *publicInputs) isListed(name string) bool {
	if _, err := p.env.Tree.Stat(trace.Untracked, name); err == nil {
		return true
	}
	entries, _ := p.env.Tree.List(trace.Untracked, path.Dir(name))
	_, found := slices.BinarySearchFunc(entries, path.Base(name), func(e files.Entry, base string) int { return strings.Compare(e.Name, base) })
	return found
}

func (p *publicInputs) place(input trace.Input) int {
	if p.places[input] == 0 {
		p.inputs = append(p.inputs, input)
		p.places[input] = len(p.inputs)
	}
	return p.places[input]
}

// isNamedAfter reports whether the name of a file is a node's certname or its host name.
func isNamedAfter(node, file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	host, _, _ := strings.Cut(node, ".")
	return strings.EqualFold(stem, node) || strings.EqualFold(stem, host)
}
