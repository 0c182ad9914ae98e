package hierasim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
)

type strategy uint8

const (
	unspecified strategy = iota
	firstStrategy
	uniqueStrategy
	hashStrategy
	deepStrategy
	// unknownStrategy is for a key whose lookup_options are unknown, so that any of its values may count.
	unknownStrategy
)

// Merge is a strategy with its options. The zero value leaves the choice to lookup_options.
// Merges can be compared with ==.
type Merge struct {
	strategy strategy
	deepOptions
}

// The strategies without options.
var (
	First  = Merge{strategy: firstStrategy}
	Unique = Merge{strategy: uniqueStrategy}
	Hash   = Merge{strategy: hashStrategy}
	Deep   = Merge{strategy: deepStrategy}
)

// String names the strategy and its options.
func (m Merge) String() string {
	words := []string{[]string{"first", "first", "unique", "hash", "deep", "unknown"}[m.strategy]}
	if m.hasKnockout {
		words = append(words, fmt.Sprintf("knockout_prefix %q", m.knockout))
	}
	for name, flag := range m.flags() {
		if *flag {
			words = append(words, name)
		}
	}
	slices.Sort(words[1:])
	return strings.Join(words, ", ")
}

// ParseMerge reads the merge argument of lookup(): the name of a strategy, or a hash with one and its
// options. nil and undef give the zero Merge. The caller deals with unknowns first.
func ParseMerge(v value.Value) (Merge, error) {
	if v == nil || !value.Truthy(v) {
		return Merge{}, nil
	}
	options, hasOptions := v.(*value.Hash)
	if hasOptions {
		if v = options.Field("strategy"); v == nil {
			return Merge{}, errors.New("a merge that is a hash needs the key strategy")
		}
	}
	name := value.Display(v)
	var merge Merge
	switch name {
	case "first", "default":
		merge = First
	case "unique":
		merge = Unique
	case "hash":
		merge = Hash
	case "deep", "unconstrained_deep", "reverse_deep":
		merge = Deep
		merge.reverse = name == "reverse_deep"
	default:
		return Merge{}, &datafile.Problem{Cause: fmt.Sprintf("unknown merge strategy %q", name), Remedy: "there are first, unique, hash and deep"}
	}
	if !hasOptions {
		return merge, nil
	}
	for _, entry := range options.Entries {
		if option := value.Display(entry.Key); option != "strategy" && !merge.set(name, option, entry.Value) {
			return Merge{}, fmt.Errorf("the merge strategy %s has no option %s that takes %s", name, option, kindName(entry.Value))
		}
	}
	return merge, nil
}

// set reports whether the strategy of that name takes the option. Those of Hiera 3 take any.
func (m *Merge) set(name, option string, v value.Value) bool {
	if m.strategy != deepStrategy {
		return false
	}
	text, isText := v.(*value.String)
	switch flag := m.flags()[option]; {
	case option == "knockout_prefix" && isText:
		m.knockout = text.Text
		m.hasKnockout = true
	case option == "unpack_arrays" && isText:
		m.separator = text.Text
	case flag != nil:
		*flag = value.Truthy(v)
	}
	switch option {
	case "knockout_prefix":
		return isText || v == value.Undef || name != "deep"
	case "merge_debug", "merge_hash_arrays", "sort_merged_arrays":
		return v.Kind() == value.KindBool || v == value.Undef || name != "deep"
	}
	return name != "deep"
}

// mergeStep is the part of a merge that is asked for.
type mergeStep uint8

const (
	// both merges a value over one of lower priority.
	both mergeStep = iota
	// opening is the first value found among several alternatives, and alone that of the only one.
	opening
	alone
)

type mergeKey struct {
	merge     Merge
	step      mergeStep
	high, low value.Value
}

type merged struct {
	value value.Value
	err   error
}

// combine does one step of a merge. Shared values are known by their pointers, and so is the result.
func (d *Data) combine(key mergeKey, shared bool) (found, error) {
	if !shared {
		v, err := key.apply()
		return found{value: v}, err
	}
	result := cached(&d.merges, trace.Untracked, key, func(*trace.Set) (result merged) {
		result.value, result.err = key.apply()
		return result
	})
	return found{value: result.value, shared: true}, result.err
}

// isOpaque holds for an unknown that may be of any type, unlike text with holes.
func isOpaque(v value.Value) bool {
	unknown, ok := v.(*value.Unknown)
	return ok && unknown.Parts == nil
}

func (k mergeKey) apply() (value.Value, error) {
	switch array, isArray := k.high.(*value.Array); {
	case k.merge.strategy == unknownStrategy:
		return value.NewArray(k.high, k.low), nil // the caller derives an unknown from all the values
	case isOpaque(k.high) || isOpaque(k.low):
		return value.Derive("merge "+k.merge.String(), k.high, k.low), nil
	case k.step == alone && isArray:
		return value.NewArray(union(array.Items, nil)...), nil
	case k.step == alone:
		return k.high, nil
	case k.step == opening:
		return value.NewArray(value.Flatten(nil, k.high)...), nil
	case k.merge.strategy == uniqueStrategy:
		return mergeUnique(k.high, k.low)
	case k.merge.strategy == hashStrategy:
		return mergeHashes(k.high, k.low)
	}
	return mergeDeep(k.high, k.low, k.merge.deepOptions)
}

func mergeUnique(high, low value.Value) (value.Value, error) {
	for _, v := range []value.Value{high, low} {
		switch kind := v.Kind(); {
		case kind == value.KindArray && !isData(v):
			return nil, errors.New("a unique merge met an array that is not plain data")
		case kind == value.KindUndef, kind == value.KindDefault, kind == value.KindHash, kind == value.KindSensitive:
			return nil, fmt.Errorf("a unique merge takes arrays and scalars, but met %s", kindName(v))
		}
	}
	return value.NewArray(union(value.Flatten(nil, high), value.Flatten(nil, low))...), nil
}

func mergeHashes(high, low value.Value) (value.Value, error) {
	for _, v := range []value.Value{high, low} {
		if v.Kind() != value.KindHash {
			return nil, fmt.Errorf("a hash merge takes hashes, but met %s", kindName(v))
		}
		if !isData(v) {
			return nil, errors.New("a hash merge met a key that is not a string, or a value that is not plain data")
		}
	}
	return low.(*value.Hash).Merge(high.(*value.Hash)), nil
}

// isData is Puppet's type Data.
func isData(v value.Value) bool {
	switch v := v.(type) {
	case *value.Array:
		return !slices.ContainsFunc(v.Items, func(item value.Value) bool { return !isData(item) })
	case *value.Hash:
		return !slices.ContainsFunc(v.Entries, func(entry value.Entry) bool {
			return entry.Key.Kind() != value.KindString && entry.Key.Kind() != value.KindUnknown || !isData(entry.Value)
		})
	case value.Bool, value.Int, value.Float, *value.String, *value.Unknown:
		return true
	}
	return v == value.Undef
}

// union returns the distinct items of a and then b. An item is secret if any copy of it is.
func union(a, b []value.Value) []value.Value {
	places := value.NewHashBuilder(len(a) + len(b))
	items := make([]value.Value, 0, len(a)+len(b))
	for _, list := range [][]value.Value{a, b} {
		for _, item := range list {
			if place, seen := places.Get(item).(value.Int); !seen {
				places.Set(item, value.Int(len(items)))
				items = append(items, item)
			} else if item.Kind() == value.KindString && value.HasSecret(item) {
				items[place] = item
			}
		}
	}
	return items
}
