package functions

import (
	"errors"
	"fmt"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

// The first form of these has a block of two parameters, and the second a block of one.
var (
	overIterable   = types.Declare("Iterable $enumerable, Callable[2, 2] $block", "Iterable $enumerable, Callable[1, 1] $block")
	overCollection = types.Declare("Collection $collection, Callable[2, 2] $block", "Collection $collection, Callable[1, 1] $block")
)

func iterating(name string, signatures types.Overloads, run func(call) (value.Value, error)) *Function {
	return &Function{name: name, signatures: signatures, run: run, sight: shape, tracks: true}
}

var iterationFunctions = []*Function{
	iterating("each", overIterable, each),
	iterating("map", overIterable, mapItems),
	iterating("filter", overIterable, filter),
	iterating("any", overIterable, func(c call) (value.Value, error) { return quantify(c, true) }),
	iterating("all", overIterable, func(c call) (value.Value, error) { return quantify(c, false) }),
	iterating("partition", overCollection, partition),
	iterating("group_by", overCollection, groupBy),
	iterating("index", types.Declare("Iterable $enumerable, Callable[2, 2] $block", "Iterable $enumerable, Callable[1, 1] $block",
		"String $text, Variant[String, Regexp] $match", "Iterable $enumerable, Any $match"), index),
	iterating("slice", types.Declare("Iterable $enumerable, Integer[1] $slice_size, Callable $block = undef"), slice),
	iterating("reverse_each", types.Declare("Iterable $iterable, Callable[1, 1] $block = undef"), reverseEach),
	iterating("step", types.Declare("Iterable $iterable, Integer[1] $step, Callable[1, 1] $block = undef"), step),
	iterating("tree_each", types.Declare(treeParameters+"Callable[2, 2] $block = undef", treeParameters+"Callable[1, 1] $block = undef"), treeEach),
	{name: "reduce", signatures: types.Declare("Iterable $enumerable, Callable[2, 2] $block", "Iterable $enumerable, Any $memo, Callable[2, 2] $block"),
		run: reduce, sight: blind, tracks: true},
}

// visit runs the block on each item of the first argument, for as long as take returns true.
// The key is a hash's key, or else the index.
func (c call) visit(take func(key, item, result value.Value) bool) error {
	var buffer [2]value.Value
	one := func(key, item value.Value, pairs bool) (bool, error) {
		args := buffer[:]
		buffer[0], buffer[1] = key, item
		if c.form > 0 {
			args = buffer[1:]
			if pairs {
				buffer[1] = value.NewArray(key, item)
			}
		}
		result, err := c.block.Call(args...)
		return err == nil && take(key, item, result), err
	}
	if hash, ok := c.args[0].(*value.Hash); ok {
		for _, entry := range hash.Entries {
			if more, err := one(entry.Key, entry.Value, c.name != "index"); !more {
				return err
			}
		}
		return nil
	}
	items, err := types.Items(c.args[0])
	iterator, isIterator := c.args[0].(*types.Iterator)
	for i, item := range items {
		if isIterator {
			// An iterator is used up as it goes. It never leaves the compile that made it.
			iterator.Items = items[i+1:]
		}
		if more, err := one(value.Int(i), item, false); !more {
			return err
		}
	}
	return err
}

func allowBreak(err error) error {
	if err == nil || errors.Is(err, ErrBreak) {
		return nil
	}
	return err
}

func each(c call) (value.Value, error) {
	return c.args[0], allowBreak(c.visit(func(_, _, _ value.Value) bool { return true }))
}

func mapItems(c call) (value.Value, error) {
	out := make([]value.Value, 0, sizeOf(c.args[0]))
	err := c.visit(func(_, _, result value.Value) bool {
		out = append(out, result)
		return true
	})
	return value.NewArray(out...), allowBreak(err)
}

// judged is an item with what the block made of it.
type judged struct {
	value.Entry
	verdict value.Value
}

// judge runs the block on every item. If a verdict is one that undecided holds for, every item has
// still had its turn, so no code is skipped and unknown is all that the result can be.
func (c call) judge(undecided func(value.Value) bool) (items []judged, unknown value.Value, err error) {
	items = make([]judged, 0, sizeOf(c.args[0]))
	open := false
	err = c.visit(func(key, item, result value.Value) bool {
		items = append(items, judged{value.Entry{Key: key, Value: item}, result})
		open = open || undecided(result)
		return true
	})
	if open {
		inputs := []value.Value{c.args[0]}
		for _, item := range items {
			inputs = append(inputs, item.verdict)
		}
		unknown = value.Derive(c.name, inputs...)
	}
	return items, unknown, err
}

// element returns the item as a part of the result: a hash's entry is a pair.
func (c call) element(item judged) value.Value {
	if is[*value.Hash](c.args[0]) {
		return value.NewArray(item.Key, item.Value)
	}
	return item.Value
}

func filter(c call) (value.Value, error) {
	items, unknown, err := c.judge(hasUnknownTruth)
	if !is[*value.Hash](c.args[0]) {
		err = allowBreak(err)
	}
	if unknown != nil || err != nil {
		return unknown, err
	}
	items = slices.DeleteFunc(items, func(item judged) bool { return !value.Truthy(item.verdict) })
	if is[*value.Hash](c.args[0]) {
		entries := make([]value.Entry, len(items))
		for i, item := range items {
			entries[i] = item.Entry
		}
		return value.NewHash(entries...), nil
	}
	kept := make([]value.Value, len(items))
	for i, item := range items {
		kept[i] = item.Value
	}
	return value.NewArray(kept...), nil
}

func partition(c call) (value.Value, error) {
	items, unknown, err := c.judge(hasUnknownTruth)
	if unknown != nil || err != nil {
		return unknown, err
	}
	var yes, no []value.Value
	for _, item := range items {
		if value.Truthy(item.verdict) {
			yes = append(yes, c.element(item))
		} else {
			no = append(no, c.element(item))
		}
	}
	return value.NewArray(value.NewArray(yes...), value.NewArray(no...)), nil
}

func groupBy(c call) (value.Value, error) {
	items, unknown, err := c.judge(value.HasUnknown)
	if unknown != nil || err != nil {
		return unknown, err
	}
	var groups grouping
	for _, item := range items {
		groups.add(item.verdict, c.element(item))
	}
	return groups.Hash(), nil
}

// grouping builds a hash of arrays.
type grouping struct{ value.HashBuilder }

func (g *grouping) add(key, item value.Value) {
	if group, ok := g.Get(key).(*value.Array); ok {
		group.Items = append(group.Items, item)
	} else {
		g.Set(key, value.NewArray(item))
	}
}

// search returns the key of the first item for which the truth of the block is wanted, or nil.
func (c call) search(wanted bool) (found value.Value, err error) {
	var results []value.Value
	err = c.visit(func(key, _, result value.Value) bool {
		results = append(results, result)
		if hasUnknownTruth(result) || value.Truthy(result) == wanted {
			found = key
		}
		return found == nil
	})
	if found != nil && hasUnknownTruth(results[len(results)-1]) {
		return c.unknown(results...)
	}
	return found, err
}

func quantify(c call, decisive bool) (value.Value, error) {
	found, err := c.search(decisive)
	return value.Bool((found != nil) == decisive), err
}

func index(c call) (found value.Value, err error) {
	switch {
	case c.block != nil:
		found, err = c.search(true)
	case value.TaintOfAll(c.args)&value.HoldsUnknown != 0:
		return c.unknown()
	case c.form == 2:
		return indexInText(c.text(0).Text, c.args[1])
	default:
		c.form = 1
		c.block = equalTo{c.args[1]}
		found, err = c.search(true)
	}
	if found == nil {
		return value.Undef, err
	}
	return found, err
}

// equalTo is a block that compares as Ruby's == does.
type equalTo struct{ wanted value.Value }

func (equalTo) Arity() (int, int) { return 1, 1 }

func (e equalTo) Call(args ...value.Value) (value.Value, error) {
	order, err := rubyOrder(args[0], e.wanted)
	return value.Bool(err == nil && order == 0), nil
}

func reduce(c call) (value.Value, error) {
	if isUnknown(c.args[0]) {
		return c.unknown()
	}
	items, err := types.Items(c.args[0])
	memo := c.optional(1, value.Undef)
	if c.form == 0 && len(items) > 0 {
		memo = items[0]
		items = items[1:]
	}
	var args [2]value.Value
	for _, item := range items {
		args[0], args[1] = memo, item
		next, err := c.block.Call(args[:]...)
		if err != nil {
			return memo, allowBreak(err)
		}
		memo = next
	}
	return memo, err
}

func slice(c call) (value.Value, error) {
	items, err := types.Items(c.args[0])
	if err != nil {
		return nil, err
	}
	size := int(c.args[1].(value.Int))
	var chunks []value.Value
	for chunk := range slices.Chunk(items, size) {
		chunks = append(chunks, value.NewArray(chunk...))
	}
	if c.block == nil {
		return value.NewArray(chunks...), nil
	}
	least, most := c.block.Arity()
	if least == most && least != 1 && least != size || size > maxSpread && most != 1 {
		return nil, fmt.Errorf("slice(): block must define one parameter, or the same number of parameters as the given size of the slice (%d)", size)
	}
	var filler value.Value = value.Undef
	if is[*value.Hash](c.args[0]) {
		filler = value.EmptyArray
	}
	for _, chunk := range chunks {
		args := []value.Value{chunk}
		if size > 1 && (least != 1 || most != 1) {
			args = chunk.(*value.Array).Items
			args = append(args, slices.Repeat([]value.Value{filler}, size-len(args))...)
		}
		if _, err := c.block.Call(args...); err != nil {
			return c.args[0], allowBreak(err)
		}
	}
	return c.args[0], nil
}

// maxSpread bounds how many arguments slice pads a call of its block to.
const maxSpread = 1 << 16

// iterate runs the block on items or, without a block, returns them as an iterator.
func (c call) iterate(items []value.Value) (value.Value, error) {
	it := &types.Iterator{Items: items, Source: c.args[0]}
	if c.block == nil {
		return it, nil
	}
	_, err := each(call{form: 1, args: []value.Value{it}, block: c.block})
	return value.Undef, err
}

func reverseEach(c call) (value.Value, error) {
	items, err := types.Items(c.args[0])
	if err != nil {
		return nil, err
	}
	items = slices.Clone(items)
	slices.Reverse(items)
	return c.iterate(items)
}

func step(c call) (value.Value, error) {
	items, err := types.Items(c.args[0])
	if err != nil {
		return nil, err
	}
	if reversed, ok := c.args[0].(*types.Iterator); ok && c.block == nil && is[value.Int](reversed.Source) && len(items) > 1 && items[0].(value.Int) > items[1].(value.Int) {
		// Puppet may lose the last step.
		return types.NotImitated("step() through a reversed range", value.NewArray(items...), c.args[1]), nil
	}
	var kept []value.Value
	for chunk := range slices.Chunk(items, int(c.args[1].(value.Int))) {
		kept = append(kept, chunk[0])
	}
	return c.iterate(kept)
}
