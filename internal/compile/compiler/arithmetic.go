package compiler

import (
	"math"
	"math/big"
	"slices"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

func (c *compilation) arithmetic(pos *catalog.Pos, op syntax.Op, a, b value.Value) value.Value {
	c.scan(pos, sizeOf(b))
	array, isArray := a.(*value.Array)
	if isArray && op == syntax.OpShiftLeft {
		return value.NewArray(append(slices.Clip(array.Items), b)...)
	}
	if a.Kind() == value.KindUnknown || apparentKind(b) == value.KindUnknown || !isArray && b.Kind() == value.KindUnknown {
		return c.unknownArithmetic(op, a, b)
	}
	hash, isHash := a.(*value.Hash)
	switch {
	case isArray && op == syntax.OpAdd:
		return value.NewArray(slices.Concat(array.Items, operandItems(b))...)
	case isArray && op == syntax.OpSubtract:
		return subtractItems(array, b)
	case isHash && op == syntax.OpAdd:
		return hash.Merge(c.operandHash(pos, b))
	case isHash && op == syntax.OpSubtract:
		return subtractKeys(hash, b)
	}
	if a.Kind() == value.KindRich || b.Kind() == value.KindRich {
		if result, handled, err := types.Arithmetic(op, a, b); handled {
			c.check(pos, err)
			return result
		}
	}
	a = c.number(pos, op, a)
	b = c.number(pos, op, b)
	x, isInt := a.(value.Int)
	if y, alsoInt := b.(value.Int); isInt && alsoInt {
		return c.integers(pos, op, int64(x), int64(y))
	}
	if isInt && (op == syntax.OpShiftLeft || op == syntax.OpShiftRight) && math.Abs(toFloat(b)) < math.MaxInt32 {
		return c.integers(pos, op, int64(x), int64(toFloat(b)))
	}
	return c.floats(pos, op, toFloat(a), toFloat(b))
}

// unknownArithmetic is arithmetic on an unknown. The kind of the left operand decides that of the result.
func (c *compilation) unknownArithmetic(op syntax.Op, a, b value.Value) value.Value {
	result := value.Derive(op.String(), a, b)
	left := value.PossibleKinds(a)
	numbers := value.KindsOf(value.KindInt, value.KindFloat)
	adds := op == syntax.OpAdd || op == syntax.OpSubtract
	switch {
	case left == value.KindsOf(value.KindArray) && (adds || op == syntax.OpShiftLeft):
		return result.Within(left)
	case left == value.KindsOf(value.KindHash) && adds:
		c.assumeKind(b, "be a Hash", value.KindHash)
		return result.Within(left)
	case left&^numbers == 0 && value.PossibleKinds(b)&^numbers == 0 && (adds || op == syntax.OpMultiply):
		return result.Within(left | value.PossibleKinds(b))
	}
	c.Assume(value.Assume("be an operand that "+op.String()+" takes", result))
	return result
}

func operandItems(v value.Value) []value.Value {
	switch v := v.(type) {
	case *value.Array:
		return v.Items
	case *value.Hash:
		pairs := make([]value.Value, v.Len())
		for i, entry := range v.Entries {
			pairs[i] = value.NewArray(entry.Key, entry.Value)
		}
		return pairs
	}
	return []value.Value{v}
}

// operandHash reads an array as pairs if all its items are arrays, and otherwise as keys and values in turn.
func (c *compilation) operandHash(pos *catalog.Pos, v value.Value) *value.Hash {
	if hash, ok := v.(*value.Hash); ok {
		return hash
	}
	array, ok := v.(*value.Array)
	if !ok {
		c.refuse(pos, "only an array or a hash can be added to a hash, not %s", types.Label(v))
	}
	flat := array.Items
	if !slices.ContainsFunc(flat, func(item value.Value) bool { return item.Kind() != value.KindArray }) {
		flat = nil
		for _, item := range array.Items {
			pair := item.(*value.Array).Items
			if len(pair) != 2 {
				c.refuse(pos, "an array that is added to a hash must hold pairs")
			}
			flat = append(flat, pair...)
		}
	}
	if len(flat)%2 != 0 {
		c.refuse(pos, "an array that is added to a hash must have a value for each key")
	}
	var b value.HashBuilder
	for pair := range slices.Chunk(flat, 2) {
		b.Set(pair[0], pair[1])
	}
	return b.Hash()
}

// setOf holds values as keys. With loose set, 1.0 is filed as 1, since Ruby's == takes them for equal.
func setOf(items []value.Value, loose bool) *value.Hash {
	b := value.NewHashBuilder(len(items))
	for _, item := range items {
		if loose {
			item = wholeNumber(item)
		}
		b.Set(item, value.True)
	}
	return b.Hash()
}

// wholeNumber turns 1.0 into 1 at any depth, but for the keys of a hash.
func wholeNumber(v value.Value) value.Value {
	if f, ok := v.(value.Float); ok && value.Float(value.Int(f)) == f {
		return value.Int(f)
	}
	switch v := v.(type) {
	case *value.Array:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = wholeNumber(item)
		}
		return value.NewArray(items...)
	case *value.Hash:
		entries := slices.Clone(v.Entries)
		for i := range entries {
			entries[i].Value = wholeNumber(entries[i].Value)
		}
		return value.NewHash(entries...)
	}
	return v
}

func subtractItems(array *value.Array, b value.Value) value.Value {
	if value.HasUnknown(array) || value.HasUnknown(b) {
		return value.Derive("-", array, b)
	}
	unwanted := setOf(operandItems(b), true)
	return value.NewArray(slices.DeleteFunc(slices.Clone(array.Items), func(item value.Value) bool {
		return unwanted.Get(wholeNumber(item)) != nil
	})...)
}

func subtractKeys(hash *value.Hash, b value.Value) value.Value {
	unwanted, ok := b.(*value.Hash)
	if !ok {
		if value.HasUnknown(b) {
			return value.Derive("-", hash, b)
		}
		unwanted = setOf(operandItems(b), false)
	}
	return value.NewHash(slices.DeleteFunc(slices.Clone(hash.Entries), func(entry value.Entry) bool {
		return unwanted.Get(entry.Key) != nil
	})...)
}

// number returns an operand as an Int or a Float. A strict server takes no string for one.
func (c *compilation) number(pos *catalog.Pos, op syntax.Op, v value.Value) value.Value {
	switch v := v.(type) {
	case value.Int, value.Float:
		return v
	case *value.String:
		if n, ok := types.ParseNumber(v.Text); ok {
			c.strictly(c.errorf(pos, Evaluation, "", "the string %s is used as a number: convert it with Numeric()", value.Inspect(v)))
			return n
		}
	}
	panic(c.errorf(pos, Evaluation, "", "%s needs a number, not %s", op, types.Label(v)))
}

func toFloat(v value.Value) float64 {
	if n, ok := v.(value.Int); ok {
		return float64(n)
	}
	return float64(v.(value.Float))
}

func (c *compilation) negate(pos *catalog.Pos, v value.Value) value.Value {
	if v.Kind() == value.KindUnknown {
		c.assumeKind(v, "be a number", value.KindInt, value.KindFloat)
		return value.Derive("negate", v)
	}
	if v.Kind() == value.KindRich {
		if result, handled, err := types.Arithmetic(syntax.OpNegate, v, nil); handled {
			c.check(pos, err)
			return result
		}
	}
	v = c.number(pos, syntax.OpNegate, v)
	if n, ok := v.(value.Int); ok {
		return c.integers(pos, syntax.OpSubtract, 0, int64(n))
	}
	return -v.(value.Float)
}

func (c *compilation) integers(pos *catalog.Pos, op syntax.Op, x, y int64) value.Value {
	if op == syntax.OpDivide || op == syntax.OpModulo {
		return c.divide(pos, op, x, y)
	}
	var result, other big.Int
	result.SetInt64(x)
	other.SetInt64(y)
	switch op {
	case syntax.OpAdd:
		result.Add(&result, &other)
	case syntax.OpSubtract:
		result.Sub(&result, &other)
	case syntax.OpMultiply:
		result.Mul(&result, &other)
	default:
		// A shift by more than the width changes nothing further.
		by := uint(min(other.Abs(&other).Uint64(), 64))
		if (op == syntax.OpShiftLeft) == (y >= 0) {
			result.Lsh(&result, by)
		} else {
			result.Rsh(&result, by)
		}
	}
	if !result.IsInt64() {
		c.refuse(pos, "the result of %s does not fit in a 64-bit integer", op)
	}
	return value.Int(result.Int64())
}

// divide rounds down, as Ruby does, where Go rounds towards zero.
func (c *compilation) divide(pos *catalog.Pos, op syntax.Op, x, y int64) value.Value {
	if y == 0 {
		c.refuse(pos, "division by zero")
	}
	quotient := x / y
	remainder := x % y
	if remainder != 0 && (remainder < 0) != (y < 0) {
		quotient--
		remainder += y
	}
	if op == syntax.OpModulo {
		return value.Int(remainder)
	}
	if x == math.MinInt64 && y == -1 {
		c.refuse(pos, "the result of %s does not fit in a 64-bit integer", op)
	}
	return value.Int(quotient)
}

func (c *compilation) floats(pos *catalog.Pos, op syntax.Op, x, y float64) value.Value {
	var result float64
	switch op {
	case syntax.OpAdd:
		result = x + y
	case syntax.OpSubtract:
		result = x - y
	case syntax.OpMultiply:
		result = x * y
	case syntax.OpDivide:
		result = x / y
	default:
		c.refuse(pos, "%s needs integers, not a Float", op)
	}
	if math.IsInf(result, 0) {
		c.refuse(pos, "the result of %s is infinite", op)
	}
	return value.Float(result)
}
