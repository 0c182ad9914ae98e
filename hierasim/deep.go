package hierasim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// deepOptions are those of Ruby's deep_merge gem. All but the first four reach it only from Hiera 3.
type deepOptions struct {
	knockout                string
	hasKnockout             bool
	sorts, mergesHashArrays bool

	reverse, preserves, overwritesArrays, extendsArrays bool
	separator                                           string
}

func (o *deepOptions) flags() map[string]*bool {
	return map[string]*bool{
		"sort_merged_arrays": &o.sorts, "merge_hash_arrays": &o.mergesHashArrays, "preserve_unmergeables": &o.preserves,
		"overwrite_arrays": &o.overwritesArrays, "extend_existing_arrays": &o.extendsArrays,
	}
}

// kinship is how the two sides of a merge are related as Ruby objects. The gem merges a value that
// has no counterpart into a shallow copy of itself, and edits arrays in place, so this shows.
type kinship uint8

const (
	strangers kinship = iota
	shallowCopy
	sameObject
)

func (k kinship) ofMembers() kinship {
	if k == strangers {
		return strangers
	}
	return sameObject
}

// deepMerger keeps the first problem and goes on.
type deepMerger struct {
	deepOptions
	// prefix is the knockout prefix, which the gem takes for a regular expression.
	prefix *regex.Regexp
	err    error
}

func mergeDeep(high, low value.Value, options deepOptions) (value.Value, error) {
	m := deepMerger{deepOptions: options}
	if m.hasKnockout {
		if m.knockout == "" || m.preserves {
			return nil, errors.New("knockout_prefix must not be empty, nor go with preserve_unmergeables")
		}
		m.prefix, m.err = regex.Compile("^"+m.knockout, 0)
		if m.err != nil {
			return nil, fmt.Errorf("knockout_prefix is used as a regular expression: %w", m.err)
		}
	}
	if m.reverse {
		high, low = low, high
	}
	result := m.merge(high, low, strangers)
	return result, m.err
}

func (m *deepMerger) merge(high, low value.Value, kin kinship) value.Value {
	lowArray, isArray := low.(*value.Array)
	switch {
	case high == value.Undef:
		return low
	case !value.Truthy(low) && !m.preserves:
		return high
	case kin == strangers && (isOpaque(high) || isOpaque(low) && high.Kind() >= value.KindArray):
		return value.Derive("deep merge", high, low)
	}
	switch high := high.(type) {
	case *value.Hash:
		if lowHash, ok := low.(*value.Hash); ok {
			return m.hashes(high.Entries, lowHash, kin)
		}
		if high.Len() == 0 {
			return low
		}
		if isArray && m.extendsArrays {
			return value.NewArray(slices.Concat(lowArray.Items, slices.Repeat([]value.Value{high}, high.Len()))...)
		}
		if !m.preserves {
			// The gem replaces low at the first key, and then merges the other keys with themselves.
			return m.hashes(high.Entries[1:], high, sameObject)
		}
	case *value.Array:
		return m.arrayOver(high, low, kin)
	default:
		if isArray && m.extendsArrays {
			return value.NewArray(append(slices.Clip(lowArray.Items), high)...)
		}
	}
	return m.replace(high, low)
}

func (m *deepMerger) hashes(high []value.Entry, low *value.Hash, kin kinship) value.Value {
	result := value.NewHashBuilder(low.Len() + len(high))
	for _, entry := range low.Entries {
		result.Set(entry.Key, entry.Value)
	}
	for _, entry := range high {
		if counterpart := result.Get(entry.Key); counterpart != nil && value.Truthy(counterpart) {
			result.Set(entry.Key, m.merge(entry.Value, counterpart, kin.ofMembers()))
		} else {
			result.Set(entry.Key, m.merge(entry.Value, entry.Value, shallowCopy))
		}
	}
	return result.Hash()
}

// replace settles two values that do not merge.
func (m *deepMerger) replace(high, low value.Value) value.Value {
	if m.preserves {
		return low
	}
	if m.prefix == nil {
		return high
	}
	if array, ok := high.(*value.Array); ok {
		return value.NewArray(slices.DeleteFunc(slices.Clone(array.Items), func(item value.Value) bool { return m.target(item) != nil })...)
	}
	if m.target(high) != nil {
		return value.Empty
	}
	return high
}

// target returns what v knocks out, or nil. The prefix counts at the start of any line.
func (m *deepMerger) target(v value.Value) value.Value {
	s, ok := v.(*value.String)
	if !ok {
		return nil
	}
	var rest strings.Builder
	copied := 0
	for from := 0; from <= len(s.Text); {
		match, err := m.prefix.Find(s.Text, from)
		m.err = cmp.Or(m.err, err)
		if match == nil {
			break
		}
		rest.WriteString(s.Text[copied:match[0]])
		copied = match[1]
		from = max(match[1], match[0]+1)
	}
	if rest.Len() == copied {
		return nil
	}
	return value.Str(rest.String() + s.Text[copied:])
}

func (m *deepMerger) arrayOver(array *value.Array, low value.Value, kin kinship) value.Value {
	if m.overwritesArrays {
		return array
	}
	high := array.Items
	lowArray, isArray := low.(*value.Array)
	if m.separator != "" {
		high = m.unpack(array)
		kin = strangers
		if isArray {
			lowArray = value.NewArray(m.unpack(lowArray)...)
		}
	}
	// The bare prefix empties the other side.
	if isBare := equalTo(value.Str(m.knockout)); m.prefix != nil && slices.ContainsFunc(high, isBare) {
		if kin == sameObject {
			return value.EmptyArray
		}
		high = slices.DeleteFunc(slices.Clone(high), isBare)
		lowArray = value.EmptyArray
	}
	if !isArray {
		return m.replace(value.NewArray(high...), low)
	}
	return m.arrays(high, lowArray.Items, kin)
}

func equalTo(v value.Value) func(value.Value) bool {
	return func(other value.Value) bool { return value.Eql(v, other) }
}

func (m *deepMerger) unpack(array *value.Array) []value.Value {
	var texts []string
	for _, item := range value.Flatten(nil, array) {
		var out value.Builder
		writeRuby(&out, item)
		if s, ok := out.Value().(*value.String); ok {
			texts = append(texts, strings.Split(s.Text, m.separator)...)
		}
	}
	for len(texts) > 0 && texts[len(texts)-1] == "" {
		texts = texts[:len(texts)-1]
	}
	if value.HasUnknown(array) {
		return []value.Value{value.Derive("unpack", array)}
	}
	return value.MarkResult(value.Strings(texts), array).(*value.Array).Items
}

func (m *deepMerger) arrays(high, low []value.Value, kin kinship) value.Value {
	switch {
	case m.prefix != nil && kin == sameObject:
		high = m.knockOutInPlace(slices.Clone(high))
		low = high
	case m.prefix != nil:
		high, low = m.knockOut(high, low)
	}
	notHash := func(v value.Value) bool { return v.Kind() != value.KindHash }
	var items []value.Value
	if m.mergesHashArrays && !slices.ContainsFunc(high, notHash) && !slices.ContainsFunc(low, notHash) {
		items = slices.Concat(low, high[min(len(low), len(high)):])
		for i := range min(len(low), len(high)) {
			items[i] = m.merge(high[i], low[i], kin.ofMembers())
		}
	} else {
		items = union(low, high)
	}
	if m.sorts && len(items) > 1 {
		if value.TaintOfAll(items)&value.HoldsUnknown != 0 {
			return value.Derive("sort", items...)
		}
		slices.SortStableFunc(items, m.compare)
	}
	return value.NewArray(items...)
}

func (m *deepMerger) knockOut(high, low []value.Value) (keptHigh, keptLow []value.Value) {
	var gone value.HashBuilder
	for _, item := range high {
		if target := m.target(item); target != nil {
			gone.Set(target, value.True)
			gone.Set(item, value.True)
		} else {
			keptHigh = append(keptHigh, item)
		}
	}
	return keptHigh, slices.DeleteFunc(slices.Clone(low), func(item value.Value) bool { return gone.Get(item) != nil })
}

// knockOutInPlace gives what Ruby leaves of an array that loses items while it is being filtered:
// the filter's two cursors do not move back, so some items are skipped and others dropped.
func (m *deepMerger) knockOutInPlace(items []value.Value) []value.Value {
	read := 0
	write := 0
	for ; read < len(items); read++ {
		item := items[read]
		if target := m.target(item); target != nil {
			items = slices.DeleteFunc(slices.DeleteFunc(items, equalTo(target)), equalTo(item))
			continue
		}
		items[write] = item
		write++
	}
	return items[:min(write, len(items))]
}

// compare is Ruby's <=>.
func (m *deepMerger) compare(a, b value.Value) int {
	number := func(v value.Value) (float64, bool) {
		if n, ok := v.(value.Int); ok {
			return float64(n), true
		}
		f, ok := v.(value.Float)
		return float64(f), ok
	}
	x, aIsNumber := number(a)
	y, bIsNumber := number(b)
	switch kind := a.Kind(); {
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case kind == value.KindString && b.Kind() == kind:
		return strings.Compare(a.(*value.String).Text, b.(*value.String).Text)
	case kind == value.KindArray && b.Kind() == kind:
		return slices.CompareFunc(a.(*value.Array).Items, b.(*value.Array).Items, m.compare)
	case !value.Eql(a, b) && m.err == nil:
		m.err = fmt.Errorf("sort_merged_arrays cannot compare %s with %s", kindName(a), kindName(b))
	}
	return 0
}
