// Package fleet holds the nodes that a change is tried on: their facts and their classification.
//
// A Fleet lists names cheaply and loads a node only when asked, so memory does not grow with it.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/puppet/inventory"
)

// Source supplies nodes. Its methods are safe for concurrent use.
type Source interface {
	// Names returns the certnames, sorted. The caller must not change them.
	Names() []string
	// Load reads one of the nodes.
	Load(ctx context.Context, name string) (*inventory.Node, error)
	// Identity returns text that changes whenever the result of Load may, at far less cost. It is a digest
	// of all the input, never of one value. It is "" if there is none, and nothing may be cached.
	Identity(ctx context.Context, name string) string
}

// ErrNoNode matches the error for a node that a source has no facts for, or that its ENC gives no answer for.
var ErrNoNode = errors.New("no such node")

// noNodeError is an error that matches ErrNoNode, and keeps its own message.
type noNodeError struct{ error }

func (noNodeError) Is(target error) bool { return target == ErrNoNode }

// Fleet is the nodes of a run.
type Fleet struct {
	Source
	// Base supplies the nodes as they are at the base of a change. It is nil unless the change may edit what
	// describes them: committed facts or ENC answers, or anything that an ENC in the repo can read.
	// A node may be on one side only. If it has the same Identity on both, it is the same.
	Base Source
	// DescribedBy reports whether a file of the repo holds facts or ENC answers, which only Base and Source
	// read. It may be nil.
	DescribedBy func(path string) bool
	// OtherEnvironments says that PuppetDB has nodes of other environments, which may collect what these export.
	OtherEnvironments bool
	// Whole says that no other node uses the environment, so evidence may lower a level.
	Whole bool
	// StandIn says that there were no facts, and all the nodes are made up.
	StandIn bool
	// Origin tells people where the nodes are from, such as "facts in ./facts".
	Origin string
	// Notes are things about the nodes that a reader of any result should know.
	Notes []string
	// Taken is when the facts were saved, if they are from a snapshot.
	Taken time.Time
	// Exports are those that PuppetDB holds, also of other nodes than these. It is nil without PuppetDB.
	Exports Exports
}

// Select returns the given names, sorted and distinct, or all names if none is given.
func (f *Fleet) Select(names []string) ([]string, error) {
	if len(names) == 0 {
		return f.Names(), nil
	}
	for _, name := range names {
		if _, known := slices.BinarySearch(f.Names(), name); !known {
			return nil, unknownNode(name, f.Names())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func unknownNode(name string, names []string) error {
	guess := humanize.Closest(name, slices.Values(names))
	if i := slices.IndexFunc(names, func(full string) bool { return strings.HasPrefix(full, name+".") }); i >= 0 {
		guess = names[i]
	}
	if guess != "" {
		return noNodeError{fmt.Errorf("there are no facts for the node %s; did you mean %s?", name, guess)}
	}
	return noNodeError{fmt.Errorf("there are no facts for the node %s; supply them with --facts, or name one of %s", name, humanize.Nodes(names, 5))}
}
