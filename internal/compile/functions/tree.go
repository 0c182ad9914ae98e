package functions

import (
	"errors"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

const treeParameters = `Variant[Array, Hash] $tree, Struct[{
	container_type => Optional[Type[Variant[Array, Hash, Object]]], order => Optional[Enum[depth_first, breadth_first]],
	include_root => Optional[Boolean], include_containers => Optional[Boolean], include_values => Optional[Boolean],
	include_refs => Optional[Boolean]
}] $options = {}, `

// treeWalk lists the nodes of a tree as pairs of a path and a value.
type treeWalk struct {
	containerType                    value.Type // nil for all collections
	containers, leaves, breadthFirst bool
	nodes                            []value.Value
}

type branch struct {
	path []value.Value
	node value.Value
}

func treeEach(c call) (value.Value, error) {
	if value.TaintOfAll(c.args)&value.HoldsUnknown != 0 {
		return c.unknown()
	}
	options := c.optional(1, value.EmptyHash).(*value.Hash)
	w := treeWalk{
		containers:   options.Field("include_containers") != value.False,
		leaves:       options.Field("include_values") != value.False,
		breadthFirst: value.Eql(options.Field("order"), value.Str("breadth_first")),
	}
	if !w.containers && !w.leaves {
		return nil, errors.New("Options 'include_containers' and 'include_values' cannot both be false")
	}
	w.containerType, _ = options.Field("container_type").(value.Type)
	if w.containers && options.Field("include_root") != value.False {
		w.nodes = append(w.nodes, value.NewArray(value.EmptyArray, c.args[0]))
	}
	for queue := []branch{{node: c.args[0]}}; len(queue) > 0; {
		queue = append(queue[1:], w.expand(queue[0])...)
	}
	if c.block == nil {
		return &types.Iterator{Items: w.nodes}, nil
	}
	for _, pair := range w.nodes {
		if _, err := c.block.Call(pair.(*value.Array).Items[c.form:]...); err != nil {
			return c.args[0], allowBreak(err)
		}
	}
	return c.args[0], nil
}

// expand lists what is in a container, and returns the containers whose turn comes later.
func (w *treeWalk) expand(b branch) (later []branch) {
	visit := func(key, node value.Value) {
		child := branch{append(slices.Clip(b.path), key), node}
		container := (is[*value.Array](node) || is[*value.Hash](node)) && (w.containerType == nil || w.containerType.Accepts(node))
		// Going breadth first, Puppet ignores include_values.
		if container && w.containers || !container && (w.leaves || w.breadthFirst) {
			w.nodes = append(w.nodes, value.NewArray(value.NewArray(child.path...), node))
		}
		if container && w.breadthFirst {
			later = append(later, child)
		} else if container {
			w.expand(child)
		}
	}
	switch node := b.node.(type) {
	case *value.Array:
		for i, item := range node.Items {
			visit(value.Int(i), item)
		}
	case *value.Hash:
		for _, entry := range node.Entries {
			visit(entry.Key, entry.Value)
		}
	}
	return later
}
