package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"puppet-impact/internal/puppet/inventory"
)

// memory is a source whose nodes are all in memory.
type memory struct {
	nodes    map[string]*inventory.Node
	names    []string
	identity string
}

// FromNodes returns a source of the given nodes. identity is that of each, or "".
func FromNodes(nodes []*inventory.Node, identity string) (Source, error) {
	byName := make(map[string]*inventory.Node, len(nodes))
	for _, node := range nodes {
		if byName[node.Name] != nil {
			return nil, duplicateError(node.Name)
		}
		byName[node.Name] = node
	}
	return &memory{byName, slices.Sorted(maps.Keys(byName)), identity}, nil
}

func (m *memory) Names() []string                         { return m.names }
func (m *memory) Identity(context.Context, string) string { return m.identity }

func (m *memory) Load(_ context.Context, name string) (*inventory.Node, error) {
	if node := m.nodes[name]; node != nil {
		return node, nil
	}
	return nil, unknownNode(name, m.names)
}

func duplicateError(node string) error {
	return fmt.Errorf("the node %s is there twice; keep its newest facts", node)
}

type orElse struct {
	Source
	fallback Source
}

// OrElse returns the nodes of source, but takes from fallback each one that source lists and cannot read.
// It is for the base of a change that fixes a file of facts.
func OrElse(source, fallback Source) Source { return orElse{source, fallback} }

func (s orElse) Load(ctx context.Context, name string) (*inventory.Node, error) {
	node, err := s.Source.Load(ctx, name)
	if err != nil && !errors.Is(err, ErrNoNode) {
		return s.fallback.Load(ctx, name)
	}
	return node, err
}

// Identity covers both sources where they differ, since either may supply the node.
func (s orElse) Identity(ctx context.Context, name string) string {
	own := s.Source.Identity(ctx, name)
	if other := s.fallback.Identity(ctx, name); own != "" && other != own {
		return own + other
	}
	return own
}
