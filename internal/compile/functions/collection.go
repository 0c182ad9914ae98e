package functions

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

var (
	ofHash  = types.Declare("Hash $hash")
	ofSized = types.Declare("Variant[Collection, String, Binary] $arg")

	getFunction = &Function{name: "get", run: get, sight: blind, tracks: true,
		signatures: types.Declare("Any $value, String $dotted_string, Any $default_value = undef, Callable[1, 1] $block = undef")}
)

var collectionFunctions = []*Function{
	{name: "length", signatures: ofSized, run: length, returns: anInteger, sight: shape, tracks: true},
	{name: "size", signatures: ofSized, run: length, returns: anInteger, sight: shape, tracks: true},
	{name: "empty", signatures: types.Declare("Variant[Collection, String, Undef, Numeric, Binary, Sensitive[String]] $arg"), run: empty, returns: aBoolean, sight: blind, tracks: true},
	{name: "keys", signatures: ofHash, run: column(func(e value.Entry) value.Value { return e.Key }), returns: anArray, sight: shape, tracks: true},
	{name: "values", signatures: ofHash, run: column(func(e value.Entry) value.Value { return e.Value }), returns: anArray, sight: shape, tracks: true},
	{name: "flatten", signatures: types.Declare("Any *$args"), run: flatten, returns: anArray, sight: blind, tracks: true},
	{name: "join", signatures: types.Declare("Array $arg, String $delimiter = ''"), run: join, returns: aString, sight: shape, tracks: true},
	{name: "unique", signatures: types.Declare("Iterable $iterable, Callable[1, 1] $block = undef"), run: unique, tracks: true},
	{name: "dig", signatures: types.Declare("Optional[Collection] $data, Any *$keys"), sight: blind, tracks: true,
		run: func(c call) (value.Value, error) { return dig(c.args[0], c.args[1:]) }},
	getFunction,
}

func sizeOf(v value.Value) int {
	switch v := v.(type) {
	case *value.Array:
		return len(v.Items)
	case *value.Hash:
		return v.Len()
	case *value.String:
		return utf8.RuneCountInString(v.Text)
	case *types.Binary:
		return len(v.Bytes)
	}
	return 0
}

func length(c call) (value.Value, error) { return value.Int(sizeOf(c.args[0])), nil }

func empty(c call) (value.Value, error) {
	v := c.args[0]
	if secret, ok := v.(*value.Sensitive); ok {
		v = secret.Value
	}
	switch v := v.(type) {
	case value.Int, value.Float:
		return value.False, nil
	case *value.String:
		return value.Bool(v.Text == ""), nil
	case *value.Unknown:
		if slices.ContainsFunc(v.Parts, is[*value.String]) {
			return value.False, nil
		}
		return c.unknown()
	}
	return value.Bool(sizeOf(v) == 0), nil
}

func column(pick func(value.Entry) value.Value) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		entries := c.args[0].(*value.Hash).Entries
		out := make([]value.Value, len(entries))
		for i, entry := range entries {
			out[i] = pick(entry)
		}
		return value.NewArray(out...), nil
	}
}

func flattened(args []value.Value) (items []value.Value) {
	for _, arg := range args {
		items = value.Flatten(items, arg)
	}
	return items
}

func flatten(c call) (value.Value, error) {
	items := flattened(c.args)
	if slices.ContainsFunc(items, func(item value.Value) bool { return mayBe(value.KindArray, item) }) {
		return c.unknown()
	}
	return value.NewArray(items...), nil
}

func join(c call) (value.Value, error) {
	var b value.Builder
	err := writeJoined(&b, c.args[0].(*value.Array).Items, c.optional(1, value.Empty).(*value.String))
	return b.Value(), err
}

// writeJoined is Ruby's join, which joins nested arrays too.
func writeJoined(b *value.Builder, items []value.Value, separator *value.String) error {
	for i, item := range items {
		if i > 0 {
			b.WriteString(separator)
		}
		if nested, ok := item.(*value.Array); !ok {
			b.Write(rubyText(item))
		} else if err := writeJoined(b, nested.Items, separator); err != nil {
			return err
		}
		if b.Len() > value.MaxSize {
			return value.ErrTooLong
		}
	}
	return nil
}

// rubyText is types.RubyText with secrets and unknowns kept.
func rubyText(v value.Value) value.Value {
	switch v.(type) {
	case *value.Array, *value.Hash, *value.Regexp:
		if value.HasUnknown(v) {
			return value.Derive("to_s", v)
		}
		return value.MarkResult(value.Str(types.RubyText(v)), v)
	}
	return value.Interpolate(v)
}

func unique(c call) (value.Value, error) {
	items, err := types.Items(c.args[0])
	if err != nil {
		return nil, err
	}
	var groups grouping
	for _, item := range items {
		key := item
		if is[*value.Hash](c.args[0]) {
			key = item.(*value.Array).Items[1]
		}
		if key, err = c.yield(key); err != nil {
			return nil, err
		} else if value.HasUnknown(key) {
			return c.unknown(key)
		}
		groups.add(key, item)
	}
	if is[*value.Hash](c.args[0]) {
		return uniqueEntries(groups.Hash()), nil
	}
	return c.like(firsts(groups.Hash())), nil
}

func firsts(groups *value.Hash) []value.Value {
	out := make([]value.Value, groups.Len())
	for i, group := range groups.Entries {
		out[i] = group.Value.(*value.Array).Items[0]
	}
	return out
}

// uniqueEntries makes one entry of each group of pairs: all its keys, with its distinct values.
func uniqueEntries(groups *value.Hash) *value.Hash {
	entries := make([]value.Entry, groups.Len())
	for i, group := range groups.Entries {
		var keys []value.Value
		var values grouping
		for _, item := range group.Value.(*value.Array).Items {
			pair := item.(*value.Array).Items
			keys = append(keys, pair[0])
			values.add(pair[1], pair[1])
		}
		entries[i] = value.Entry{Key: value.NewArray(keys...), Value: value.NewArray(firsts(values.Hash())...)}
	}
	return value.NewHash(entries...)
}

// like returns items as an array or, if the first argument is a string, as the characters of one.
func (c call) like(items []value.Value) value.Value {
	if !is[*value.String](c.args[0]) {
		return value.NewArray(items...)
	}
	var b value.Builder
	for _, item := range items {
		b.Write(item)
	}
	return b.Value()
}

// digError is a path that does not fit the data. get hands it to its block as an Error.
type digError struct {
	problem, code, detail string
	path                  []value.Value
	got                   value.Type
}

func (e *digError) Error() string {
	path := value.Display(rubyText(value.NewArray(e.path...)))
	return fmt.Sprintf("The given data %s at %s, got '%s'", e.problem, path, e.got)
}

func dig(data value.Value, keys []value.Value) (value.Value, error) {
	for i, key := range keys {
		if data == value.Undef || key == value.Undef {
			return value.Undef, nil
		}
		if partial, ok := data.(*value.Unknown); ok && partial.KnownEntry(key) != nil {
			data = partial.KnownEntry(key)
			continue
		}
		if isUnknown(data) || value.HasUnknown(key) {
			return value.Derive("dig", append([]value.Value{data}, keys[i:]...)...), nil
		}
		switch collection := data.(type) {
		case *value.Hash:
			if data = collection.Get(key); data != nil {
				continue
			}
			if slices.ContainsFunc(collection.Entries, func(entry value.Entry) bool { return isUnknown(entry.Key) }) {
				return value.Derive("dig", append([]value.Value{collection}, keys[i:]...)...), nil
			}
			return value.Undef, nil
		case *value.Array:
			at, ok := key.(value.Int)
			size := value.Int(len(collection.Items))
			if !ok {
				return nil, &digError{"requires an Integer index", "EXPECTED_INTEGER_INDEX", "index_type", slices.Clone(keys[:i+1]), types.Of(key, types.Reduced)}
			} else if at >= size || at < -size {
				return value.Undef, nil
			}
			data = collection.Items[(at+size)%size]
		default:
			return nil, &digError{"does not contain a Collection", "EXPECTED_COLLECTION", "value_type", slices.Clone(keys[:i]), types.Of(data, types.Reduced)}
		}
	}
	return data, nil
}

// Get is the get function: it follows a dotted path into v. fallback and block may be nil.
func Get(v value.Value, path string, fallback value.Value, block Block) (value.Value, error) {
	if fallback == nil {
		fallback = value.Undef
	}
	return getFunction.Call([]value.Value{v, value.Str(path), fallback}, block)
}

func get(c call) (value.Value, error) {
	data := c.args[0]
	fallback := c.optional(2, value.Undef)
	switch {
	case data == value.Undef:
		return fallback, nil
	case isUnknown(c.args[1]):
		return c.unknown()
	case c.text(1).Text == "" && (fallback == value.Undef || !mayBe(value.KindUndef, data)):
		return data, nil
	case isUnknown(data) && value.PossibleKinds(data) != value.KindsOf(value.KindHash):
		return c.unknown()
	case !is[*value.Hash](data) && !is[*value.Array](data) && !isUnknown(data):
		return nil, fmt.Errorf("'dig' parameter 'data' expects a value of type Undef or Collection, got %s", types.Of(data, types.Generalized))
	}
	_, keys, err := hierasim.SplitKey("data." + c.text(1).Text)
	if err != nil {
		return nil, fmt.Errorf("the dotted-navigation string has a %w", err)
	}
	keys = value.MarkResult(value.NewArray(keys...), c.args[1]).(*value.Array).Items
	found, err := dig(data, keys)
	if e, ok := errors.AsType[*digError](err); ok && c.block != nil {
		details := value.NewHash(
			value.Entry{Key: value.Str("walked_path"), Value: value.NewArray(e.path...)}, value.Entry{Key: value.Str(e.detail), Value: e.got})
		return c.block.Call(types.NewError(e.Error(), "SLICE_ERROR", details, e.code))
	}
	switch {
	case found == value.Undef:
		return fallback, nil
	case err == nil && mayBe(value.KindUndef, found) && fallback != value.Undef:
		return value.Derive("get", found, fallback), nil
	}
	return found, err
}
