package ruby

import (
	"math"
	"math/big"
	"strconv"
	"unicode/utf8"
)

func defineInteger() {
	d := definer[Value]{class: IntegerClass}
	d.def("to_s inspect", 0, 1, func(c anyCall) Value {
		base := c.radix(c.intOr(0, 10))
		if n, ok := c.self.(Int); ok {
			return NewString(strconv.FormatInt(int64(n), base))
		}
		return NewString(c.asBig(c.self).Text(base))
	})
	for name, op := range map[string]struct {
		large func(z, a, b *big.Int) *big.Int
		small func(a, b Int) Int
	}{
		"&":   {(*big.Int).And, func(a, b Int) Int { return a & b }},
		"|":   {(*big.Int).Or, func(a, b Int) Int { return a | b }},
		"^":   {(*big.Int).Xor, func(a, b Int) Int { return a ^ b }},
		"gcd": {large: gcd}, "lcm": {large: lcm},
	} {
		d.def(name, 1, 1, func(c anyCall) Value {
			a, isSmall := c.self.(Int)
			if b, alsoSmall := c.args[0].(Int); isSmall && alsoSmall && op.small != nil {
				return op.small(a, b)
			}
			if !isInteger(c.args[0]) {
				c.Raise(TypeError, "%s is not an integer", typeName(c.args[0]))
			}
			return NewInteger(op.large(new(big.Int), c.asBig(c.self), c.asBig(c.args[0])))
		})
	}
	d.def("~", 0, 0, func(c anyCall) Value { return subtract.apply(c.VM, Int(-1), c.self) })
	d.def("<<", 1, 1, func(c anyCall) Value { return c.shift(c.self, c.int(0)) })
	d.def(">>", 1, 1, func(c anyCall) Value { return c.shift(c.self, -c.int(0)) })
	d.def("[]", 1, 1, func(c anyCall) Value {
		if is[*Range](c.args[0]) {
			c.CannotRun("a range of bits is not supported")
		}
		if c.int(0) < 0 {
			return Int(0)
		}
		return Int(c.asBig(c.self).Bit(c.int(0)))
	})
	d.def("pow", 1, 2, func(c anyCall) Value {
		if len(c.args) == 1 {
			return power(c)
		}
		return modulo.apply(c.VM, power(c), c.args[1])
	})
	d.def("bit_length", 0, 0, func(c anyCall) Value {
		n := c.asBig(c.self)
		if n.Sign() < 0 {
			n = new(big.Int).Not(n)
		}
		return Int(n.BitLen())
	})
	d.def("size", 0, 0, func(c anyCall) Value { return Int(max(8, (c.asBig(c.self).BitLen()+7)/8)) })
	d.def("even?", 0, 0, func(c anyCall) Value { return Bool(c.asBig(c.self).Bit(0) == 0) })
	d.def("odd?", 0, 0, func(c anyCall) Value { return Bool(c.asBig(c.self).Bit(0) == 1) })
	d.def("succ next", 0, 0, func(c anyCall) Value { return add.apply(c.VM, c.self, Int(1)) })
	d.def("pred", 0, 0, func(c anyCall) Value { return add.apply(c.VM, c.self, Int(-1)) })
	d.def("ord", 0, 0, itself)
	d.def("chr", 0, 1, func(c anyCall) Value {
		return c.character(c.AsInt(c.self), len(c.args) == 0 || c.isBinaryEncoding(c.args[0]))
	})
	d.def("digits", 0, 1, func(c anyCall) Value {
		n := c.self
		base := Int(c.intOr(0, 10))
		digits := NewArray()
		if c.AsFloat(n) < 0 || base < 2 {
			c.Raise(ArgumentError, "out of domain")
		}
		for ; n != Int(0) || digits.Items == nil; n = divide.apply(c.VM, n, base) {
			digits.Items = append(digits.Items, modulo.apply(c.VM, n, base))
		}
		return digits
	})

	d.transparent = true
	count := func(c anyCall, from, to Value, by Int, exclusive bool) Value {
		c.Compare(from, to)
		if f, ok := to.(Float); ok && !math.IsInf(float64(f), 0) {
			to = c.floatToInteger(math.Floor(float64(f)*float64(by)) * float64(by))
		} else if ok {
			to = Nil
		}
		c.step(from, to, by, exclusive, func(n Value) { c.yield(n) })
		return c.self
	}
	d.each("times", 0, 0, func(c anyCall) Value { return count(c, Int(0), c.self, 1, true) })
	d.each("upto", 1, 1, func(c anyCall) Value { return count(c, c.self, c.args[0], 1, false) })
	d.each("downto", 1, 1, func(c anyCall) Value { return count(c, c.self, c.args[0], -1, false) })
}

func gcd(z, a, b *big.Int) *big.Int { return z.GCD(nil, nil, a, b) }

func lcm(z, a, b *big.Int) *big.Int {
	if a.Sign() == 0 || b.Sign() == 0 {
		return z
	}
	return z.Abs(z.Quo(z.Mul(a, b), gcd(new(big.Int), a, b)))
}

func (vm *VM) radix(base int) int {
	if base < 2 || base > 36 {
		vm.Raise(ArgumentError, "invalid radix %d", base)
	}
	return base
}

func (vm *VM) shift(v Value, left int) Value {
	if left < 0 {
		return NewInteger(new(big.Int).Rsh(vm.asBig(v), uint(-left)))
	}
	vm.checkDigits(left / 4)
	return NewInteger(new(big.Int).Lsh(vm.asBig(v), uint(left)))
}

// character returns the string for a code point, or for a byte.
func (vm *VM) character(code int, binary bool) *String {
	if code < 0 || binary && code > 0xff || code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
		vm.Raise(RangeError, "%d out of char range", code)
	}
	if binary && code >= utf8.RuneSelf {
		return NewBinary(string([]byte{byte(code)}))
	}
	return NewString(string(rune(code)))
}

func defineMath() {
	module := ObjectClass.Nest(NewModule("Math"))
	module.SetConst("PI", Float(math.Pi))
	module.SetConst("E", Float(math.E))
	domainError := module.Nest(NewClass("Math::DomainError", ArgumentError))
	d := definer[Value]{class: module}
	operand := func(c anyCall, i int, name string) float64 {
		x := c.AsFloat(c.args[i])
		if x < 0 {
			c.Raise(domainError, "Numerical argument is out of domain - %q", name)
		}
		return x
	}
	for name, f := range map[string]func(float64) float64{"sqrt": math.Sqrt, "log2": math.Log2, "log10": log10} {
		d.function(name, 1, 1, func(c anyCall) Value { return Float(f(operand(c, 0, name))) })
	}
	for name, f := range map[string]func(float64) float64{
		"exp": math.Exp, "cbrt": math.Cbrt, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "atan": math.Atan,
	} {
		d.function(name, 1, 1, func(c anyCall) Value { return Float(f(c.AsFloat(c.args[0]))) })
	}
	d.function("hypot", 2, 2, func(c anyCall) Value { return Float(math.Hypot(c.AsFloat(c.args[0]), c.AsFloat(c.args[1]))) })
	d.function("log", 1, 2, func(c anyCall) Value {
		result := math.Log(operand(c, 0, "log"))
		if len(c.args) == 2 {
			result /= math.Log(operand(c, 1, "log"))
		}
		return Float(result)
	})
}

// log10 is exact at powers of ten, as the C library's is and math.Log10 is not.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}
