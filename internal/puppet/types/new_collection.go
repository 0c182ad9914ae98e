package types

import (
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/value"
)

func newArrayValue(form int, args []value.Value) (value.Value, error) {
	if binary, ok := args[0].(*Binary); ok && form == 0 {
		items := make([]value.Value, len(binary.Bytes))
		for i := range items {
			items[i] = value.Int(binary.Bytes[i])
		}
		return value.NewArray(items...), nil
	}
	if form == 1 && !is[*value.Array](args[0]) {
		return value.NewArray(args[0]), nil
	}
	items, err := Items(args[0])
	return value.NewArray(items...), err
}

func newHashValue(form int, args []value.Value) (value.Value, error) {
	items, err := Items(args[0])
	switch {
	case err != nil:
		return nil, err
	case is[*value.Hash](args[0]):
		return args[0], nil
	case form == 0:
		return hashFromTree(items, plainText(args[1]) == "hash_tree")
	}
	isPair := func(v value.Value) bool { pair, ok := v.(*value.Array); return ok && len(pair.Items) == 2 }
	hash := value.NewHashBuilder(len(items))
	switch {
	case is[*value.Array](args[0]) && every(items, isPair):
		for _, item := range items {
			pair := item.(*value.Array).Items
			hash.Set(pair[0], pair[1])
		}
	case len(items)%2 != 0:
		return nil, errors.New("odd number of arguments for Hash")
	default:
		for pair := range slices.Chunk(items, 2) {
			hash.Set(pair[0], pair[1])
		}
	}
	return hash.Hash(), nil
}

// hashFromTree rebuilds what tree_each took apart into paths and values.
func hashFromTree(entries []value.Value, onlyHashes bool) (tree value.Value, err error) {
	tree = value.EmptyHash
	for _, entry := range entries {
		pair := entry.(*value.Array).Items
		path := pair[0].(*value.Array).Items
		leaf := pair[1]
		if onlyHashes || len(path) == 0 {
			leaf = byIndex(leaf, len(path) > 0)
		}
		if root, ok := leaf.(*value.Hash); ok && len(path) == 0 {
			tree = tree.(*value.Hash).Merge(root)
		} else if len(path) == 0 {
			return nil, cannotConvert(leaf, "Hash")
		} else if tree, err = graft(tree, path, leaf); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

// byIndex turns an array into a hash whose keys are its indexes.
func byIndex(v value.Value, deep bool) value.Value {
	array, ok := v.(*value.Array)
	if !ok {
		return v
	}
	entries := make([]value.Entry, len(array.Items))
	for i, item := range array.Items {
		entries[i] = (value.Entry{Key: value.Int(i), Value: item})
		if deep {
			entries[i].Value = byIndex(item, deep)
		}
	}
	return value.NewHash(entries...)
}

func graft(tree value.Value, path []value.Value, leaf value.Value) (_ value.Value, err error) {
	if len(path) == 0 {
		return leaf, nil
	}
	switch tree := tree.(type) {
	case nil:
		return graft(value.EmptyHash, path, leaf)
	case *value.Hash:
		branch, err := graft(tree.Get(path[0]), path[1:], leaf)
		return tree.Merge(value.NewHash(value.Entry{Key: path[0], Value: branch})), err
	case *value.Array:
		if i, ok := path[0].(value.Int); ok && i >= 0 && i < MaxItems {
			items := slices.Clone(tree.Items)
			for len(items) <= int(i) {
				items = append(items, value.Undef)
			}
			items[i], err = graft(items[i], path[1:], leaf)
			return value.NewArray(items...), err
		}
	}
	return nil, fmt.Errorf("the path of a tree entry leads into %s", Label(tree))
}
