package compiler

import (
	"slices"
	"unicode/utf8"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

func (t *translator) access(e *syntax.Access) expr {
	var left expr
	if name, ok := e.X.(*syntax.TypeName); ok {
		left = t.typeName(name, true)
	} else {
		left = t.expr(e.X)
	}
	keys := t.exprs(e.Keys)
	pos := t.pos(e)
	if len(keys) == 1 {
		key := keys[0]
		ofFacts := isInFacts(e.X)
		return func(f *frame) value.Value {
			target := left(f)
			index := key(f)
			if hash, ok := target.(*value.Hash); ok {
				v := field(hash, index)
				if ofFacts && f.c.node.StandIn && isUndef(v) {
					return f.c.missingFact(hash, index)
				}
				return f.c.notedIfUnknown(v)
			}
			return f.c.access(pos, target, []value.Value{index})
		}
	}
	return func(f *frame) value.Value {
		target := left(f)
		indexes := make([]value.Value, len(keys))
		for i, key := range keys {
			indexes[i] = key(f)
		}
		return f.c.access(pos, target, indexes)
	}
}

// isInFacts reports whether an expression is $facts, or a part of it such as $facts['os'].
func isInFacts(e syntax.Expr) bool {
	if access, ok := e.(*syntax.Access); ok {
		return isInFacts(access.X)
	}
	variable, ok := e.(*syntax.Variable)
	return ok && names.Relative(variable.Name) == "facts"
}

// missingFact returns the unknown for a key that the facts of a stand-in, or a hash among them, lack.
func (c *compilation) missingFact(within *value.Hash, key value.Value) value.Value {
	cause := madeUpFact(value.Display(key))
	if within == c.facts {
		return c.outside(cause)
	}
	cause.What = "fact " + value.Display(key)
	return c.outside(cause, within)
}

// field is hash[key]. A miss is certain only if no key on either side is unknown.
func field(hash *value.Hash, key value.Value) value.Value {
	if v := hash.Get(key); v != nil {
		return v
	}
	hasUnknownKey := func(entry value.Entry) bool { return value.HasUnknown(entry.Key) }
	if value.HasUnknown(key) || value.HasUnknown(hash) && slices.ContainsFunc(hash.Entries, hasUnknownKey) {
		return value.Derive("[]", hash, key)
	}
	return value.Undef
}

func (c *compilation) access(pos *catalog.Pos, target value.Value, keys []value.Value) value.Value {
	if hash, ok := target.(*value.Hash); ok {
		var values []value.Value
		for _, key := range keys {
			if v := field(hash, key); v.Kind() != value.KindUndef {
				values = append(values, v)
			}
		}
		return value.NewArray(values...)
	}
	if ref, ok := target.(*types.Resource); ok && c.probe != nil && ref.TypeName != "" && ref.Title == "" {
		keys = value.Replace(value.NewArray(keys...), func(title value.Value) value.Value {
			if unknown, ok := title.(*value.Unknown); ok {
				return c.probe.placeholder(unknown)
			}
			return nil
		}).(*value.Array).Items
	}
	if unknown, ok := target.(*value.Unknown); ok && len(keys) == 1 {
		return c.accessUnknown(unknown, keys[0])
	}
	if target.Kind() == value.KindUnknown || value.TaintOfAll(keys)&value.HoldsUnknown != 0 {
		result := value.Derive("[]", append([]value.Value{target}, keys...)...)
		if target.Kind() != value.KindType {
			c.Assume(value.Assume("fit the operator []", result))
		}
		return result
	}
	switch target := target.(type) {
	case *value.Array:
		return c.accessArray(pos, target, flatten(keys))
	case *value.String:
		return c.accessString(pos, target, flatten(keys))
	case *types.Binary:
		from, to := c.sliceOf(pos, len(target.Bytes), flatten(keys))
		return value.MarkResult(types.NewBinary(value.Str(target.Bytes[from:to])), target)
	case value.Type:
		return c.accessType(pos, target, keys)
	}
	code := Evaluation
	if target.Kind() == value.KindUndef {
		code = IndexedUndef
	}
	panic(c.errorf(pos, code, "", "[] cannot be applied to %s", types.Label(target)))
}

func (c *compilation) accessUnknown(target *value.Unknown, key value.Value) value.Value {
	if key.Kind() == value.KindInt {
		c.assumeKind(target, "be a collection or a String", value.KindHash, value.KindArray, value.KindString)
	} else {
		c.assumeKind(target, "be a Hash", value.KindHash)
	}
	return c.notedIfUnknown(target.Index(key))
}

func flatten(items []value.Value) []value.Value {
	if !slices.ContainsFunc(items, func(item value.Value) bool { return item.Kind() == value.KindArray }) {
		return items
	}
	var flat []value.Value
	for _, item := range items {
		flat = value.Flatten(flat, item)
	}
	return flat
}

func (c *compilation) accessArray(pos *catalog.Pos, array *value.Array, keys []value.Value) value.Value {
	for _, key := range keys {
		if key.Kind() == value.KindString {
			c.strictly(c.errorf(pos, Evaluation, "", "an array is indexed with the string %s", value.Inspect(key)))
		}
	}
	from, to := c.sliceOf(pos, len(array.Items), keys)
	switch {
	case len(keys) == 2:
		return value.NewArray(array.Items[from:to]...)
	case from == to:
		return value.Undef
	}
	return array.Items[from]
}

func (c *compilation) accessString(pos *catalog.Pos, s *value.String, keys []value.Value) value.Value {
	from, to := c.sliceOf(pos, utf8.RuneCountInString(s.Text), keys)
	start := len(s.Text)
	end := len(s.Text)
	n := 0
	for offset := range s.Text {
		if n == from {
			start = offset
		}
		if n == to {
			end = offset
			break
		}
		n++
	}
	return s.Slice(start, end)
}

// sliceOf turns [start] or [start, count] into bounds within length. Negative numbers count from the end.
func (c *compilation) sliceOf(pos *catalog.Pos, length int, keys []value.Value) (from, to int) {
	if len(keys) < 1 || len(keys) > 2 {
		c.refuse(pos, "[] takes one or two indexes here, not %d", len(keys))
	}
	bounds := [2]int{0, 1}
	for i, key := range keys {
		if text, ok := key.(*value.String); ok {
			if n, numeric := types.ParseNumber(text.Text); numeric {
				key = n
			}
		}
		n, ok := key.(value.Int)
		if !ok {
			c.refuse(pos, "an index must be an Integer, not %s", types.Label(key))
		}
		bounds[i] = int(min(max(n, -1<<30), 1<<30))
	}
	from = bounds[0]
	to = bounds[1]
	if from < 0 {
		from += length
	}
	if to < 0 {
		to += length + 1
	} else {
		to += from
	}
	from = min(max(from, 0), length)
	return from, min(max(to, from), length)
}

// accessType parameterises a type or, on a reference with a title, reads the resource's parameters.
func (c *compilation) accessType(pos *catalog.Pos, t value.Type, keys []value.Value) value.Value {
	typeName, title, isReference := referent(t)
	if !isReference {
		result, err := types.Parameterize(t, keys)
		c.check(pos, err)
		return result
	}
	r := c.resourceNamed(pos, typeName, title)
	if r == nil && c.partial != nil {
		return value.NewUnknown(c.partial, "[]", append([]value.Value{t}, keys...)...)
	} else if r == nil {
		c.refuse(pos, "%s is not declared, so its parameters cannot be read", value.Display(t))
	}
	var values []value.Value
	for _, key := range flatten(keys) {
		name, ok := key.(*value.String)
		if !ok || !r.accepts(name.Text) {
			c.failf(pos, UnknownParameter, value.Display(key), "%s has no parameter %s", r.ShownRef(), value.Inspect(key))
		}
		v := r.Get(name.Text)
		if fallback := r.scope.defaultFor(r.typ, name.Text); fallback != nil && orUndef(v).Kind() == value.KindUndef {
			v = fallback.Value
		}
		values = append(values, orUndef(v))
	}
	if len(keys) == 1 && keys[0].Kind() != value.KindArray {
		return values[0]
	}
	return value.NewArray(values...)
}

// referent returns what a reference names. A class has the type "Class" and a title in lower case.
func referent(v value.Value) (typeName, title string, ok bool) {
	switch v := v.(type) {
	case *types.Class:
		return "Class", v.Name, v.Name != ""
	case *types.Resource:
		return v.TypeName, v.Title, v.Title != ""
	}
	return "", "", false
}
