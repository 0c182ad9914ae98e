package ruby

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
)

// maxDigits bounds an Integer, since arithmetic on one takes more than linear time.
const maxDigits = 100_000

func (vm *VM) checkDigits(digits int) {
	if digits > maxDigits {
		vm.CannotRun("it needs a number of more than %d digits", maxDigits)
	}
	vm.Spend(digits / 4)
}

func isInteger(v Value) bool { return is[Int](v) || is[*BigInt](v) }
func isNumber(v Value) bool  { return isInteger(v) || is[Float](v) }

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// asBig returns a number that the caller must not change.
func (vm *VM) asBig(v Value) *big.Int {
	if n, ok := v.(*BigInt); ok {
		vm.checkDigits(n.BitLen() / 3)
		return n.Int
	}
	return big.NewInt(int64(vm.AsInt(v)))
}

func (vm *VM) floatToInteger(f float64) Value {
	if !isFinite(f) {
		vm.Raise(FloatDomainError, "%s", value.FormatFloat(f))
	}
	n, _ := big.NewFloat(f).Int(nil)
	return NewInteger(n)
}

// operator is one arithmetic operation at each width. small reports false if the result does not fit.
type operator struct {
	small   func(a, b int64) (int64, bool)
	big     func(z, a, b *big.Int) *big.Int
	float   func(a, b float64) float64
	divides bool
}

func floorDivMod(a, b *big.Int) (q, r *big.Int) {
	q, r = new(big.Int).QuoRem(a, b, new(big.Int))
	if r.Sign() != 0 && r.Sign() != b.Sign() {
		q.Sub(q, big.NewInt(1))
		r.Add(r, b)
	}
	return q, r
}

func floatMod(a, b float64) float64 {
	r := math.Mod(a, b)
	if r != 0 && (r < 0) != (b < 0) {
		r += b
	}
	return r
}

var (
	add = operator{
		small: func(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) },
		big:   (*big.Int).Add, float: func(a, b float64) float64 { return a + b },
	}
	subtract = operator{
		small: func(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) },
		big:   (*big.Int).Sub, float: func(a, b float64) float64 { return a - b },
	}
	multiply = operator{
		small: func(a, b int64) (int64, bool) { return a * b, a == int64(int32(a)) && b == int64(int32(b)) },
		big:   (*big.Int).Mul, float: func(a, b float64) float64 { return a * b },
	}
	divide = operator{
		small: func(a, b int64) (int64, bool) { return a / b, a >= 0 && b > 0 },
		big: func(_, a, b *big.Int) *big.Int {
			q, _ := floorDivMod(a, b)
			return q
		},
		float: func(a, b float64) float64 { return a / b }, divides: true,
	}
	modulo = operator{
		small: func(a, b int64) (int64, bool) { return a % b, a >= 0 && b > 0 },
		big: func(_, a, b *big.Int) *big.Int {
			_, r := floorDivMod(a, b)
			return r
		},
		float: floatMod, divides: true,
	}
	remainder = operator{
		small: func(a, b int64) (int64, bool) { return a % b, true },
		big:   (*big.Int).Rem, float: math.Mod, divides: true,
	}
)

func (vm *VM) checkOperand(self, other Value) {
	if !isNumber(other) {
		vm.Raise(TypeError, "%s can't be coerced into %s", typeName(other), ClassOf(self).name)
	}
}

func (op *operator) apply(vm *VM, a, b Value) Value {
	vm.checkOperand(a, b)
	if (op == &modulo || op == &remainder) && vm.AsFloat(b) == 0 {
		vm.Raise(ZeroDivisionError, "divided by 0")
	}
	if is[Float](a) || is[Float](b) {
		return Float(op.float(vm.AsFloat(a), vm.AsFloat(b)))
	}
	if op.divides && b == Int(0) {
		vm.Raise(ZeroDivisionError, "divided by 0")
	}
	if is[Int](a) && is[Int](b) {
		if n, ok := op.small(int64(a.(Int)), int64(b.(Int))); ok {
			return Int(n)
		}
	}
	return NewInteger(op.big(new(big.Int), vm.asBig(a), vm.asBig(b)))
}

func (op *operator) method(c anyCall) Value { return op.apply(c.VM, c.self, c.args[0]) }

func floorDivide(c anyCall) Value {
	if c.Equal(c.args[0], Int(0)) {
		c.Raise(ZeroDivisionError, "divided by 0")
	}
	q := divide.method(c)
	if f, ok := q.(Float); ok {
		return c.floatToInteger(math.Floor(float64(f)))
	}
	return q
}

// coercing lets an object that is the right operand, such as a Rational, bring both operands to one class.
func coercing(names string, builtIn func(anyCall) Value) func(anyCall) Value {
	name, _, _ := strings.Cut(names, " ")
	return func(c anyCall) Value {
		if left, right, ok := c.coerce(c.self, c.args[0]); ok {
			return c.Call(left, name, right)
		}
		return builtIn(c)
	}
}

func (vm *VM) coerce(a, b Value) (left, right Value, ok bool) {
	if !is[*Object](b) || vm.findMethod(b.dispatchClass(), "coerce") == nil {
		return nil, nil, false
	}
	pair := vm.AsArray(vm.Call(b, "coerce", a)).Items
	if len(pair) != 2 {
		vm.Raise(TypeError, "coerce must return [x, y]")
	}
	return pair[0], pair[1], true
}

func defineNumeric() {
	d := definer[Value]{class: NumericClass}
	for names, op := range map[string]*operator{"+": &add, "-": &subtract, "*": &multiply, "/": &divide, "% modulo": &modulo, "remainder": &remainder} {
		d.def(names, 1, 1, coercing(names, op.method))
	}
	negate := func(c anyCall) Value { return multiply.apply(c.VM, c.self, Int(-1)) }
	d.def("**", 1, 1, coercing("**", power))
	d.def("div", 1, 1, floorDivide)
	d.def("divmod", 1, 1, func(c anyCall) Value { return NewArray(floorDivide(c), modulo.method(c)) })
	d.def("fdiv", 1, 1, func(c anyCall) Value { return divide.apply(c.VM, Float(c.AsFloat(c.self)), c.args[0]) })
	d.def("-@", 0, 0, negate)
	d.def("+@", 0, 0, itself)
	d.def("abs magnitude", 0, 0, func(c anyCall) Value {
		if math.Signbit(c.AsFloat(c.self)) {
			return negate(c)
		}
		return c.self
	})
	d.def("to_f", 0, 0, func(c anyCall) Value { return Float(c.AsFloat(c.self)) })
	d.def("to_i to_int", 0, 0, rounder(towardZero))
	for name, mode := range map[string]rounding{"round": halfUp, "floor": down, "ceil": up, "truncate": towardZero} {
		d.def(name, 0, 2, rounder(mode))
	}
	for name, holds := range map[string]func(float64) bool{
		"zero?": func(f float64) bool { return f == 0 }, "positive?": func(f float64) bool { return f > 0 },
		"negative?": func(f float64) bool { return f < 0 }, "finite?": isFinite,
	} {
		d.def(name, 0, 0, func(c anyCall) Value { return Bool(holds(c.AsFloat(c.self))) })
	}
	d.def("nonzero?", 0, 0, func(c anyCall) Value { return when(c.AsFloat(c.self) != 0, c.self) })
	d.def("infinite?", 0, 0, func(c anyCall) Value {
		f := c.AsFloat(c.self)
		return when(is[Float](c.self) && math.IsInf(f, 0), Int(math.Copysign(1, f)))
	})
	d.def("integer?", 0, 0, func(c anyCall) Value { return Bool(isInteger(c.self)) })
	d.each("step", 0, 3, func(c anyCall) Value {
		options := c.options()
		limit := c.arg(0)
		step := append(c.args[min(1, len(c.args)):len(c.args):len(c.args)], Int(1))[0]
		if to := options.Get(c.VM, Symbol("to")); to != nil {
			limit = to
		}
		if by := options.Get(c.VM, Symbol("by")); by != nil {
			step = by
		}
		c.step(c.self, limit, step, false, func(n Value) { c.yield(n) })
		return c.self
	}).Transparent()

	f := definer[Float]{class: FloatClass}
	f.def("to_s inspect", 0, 0, func(c call[Float]) Value { return NewString(value.FormatFloat(float64(c.self))) })
	f.def("nan?", 0, 0, func(c call[Float]) Value { return Bool(math.IsNaN(float64(c.self))) })
	for name, v := range map[string]float64{"INFINITY": math.Inf(1), "NAN": math.NaN(), "EPSILON": 0x1p-52, "MAX": math.MaxFloat64, "MIN": 0x1p-1022} {
		FloatClass.SetConst(name, Float(v))
	}
}

// when returns v if the condition holds, and otherwise Nil.
func when(condition bool, v Value) Value {
	if condition {
		return v
	}
	return Nil
}

// step visits from, from+by and so on up to limit, which may be Nil.
func (vm *VM) step(from, limit, by Value, exclusive bool, visit func(Value)) {
	direction := vm.Compare(by, Int(0))
	if direction == 0 {
		vm.Raise(ArgumentError, "step can't be 0")
	}
	if limit == Nil || !is[Float](from) && !is[Float](limit) && !is[Float](by) {
		for n := from; ; n = add.apply(vm, n, by) {
			if limit != Nil {
				if past := vm.Compare(n, limit) * direction; past > 0 || past == 0 && exclusive {
					return
				}
			}
			visit(n)
		}
	}
	// Floats are counted first, with an allowance for rounding, so that the last step is not lost.
	start := vm.AsFloat(from)
	end := vm.AsFloat(limit)
	unit := vm.AsFloat(by)
	slack := min(0.5, (math.Abs(start)+math.Abs(end)+math.Abs(end-start))/math.Abs(unit)*0x1p-52)
	for i := 0.0; i <= (end-start)/unit+slack; i++ {
		n := float64(i*unit) + start
		if (n-end)*unit >= 0 {
			n = end
			if exclusive {
				return
			}
		}
		visit(Float(n))
	}
}

type rounding uint8

const (
	halfUp rounding = iota
	halfEven
	halfDown
	down
	up
	towardZero
)

// rounder rounds a Float by its shortest decimal spelling, which is the result that Ruby's corrections aim at.
func rounder(mode rounding) func(anyCall) Value {
	return func(c anyCall) Value {
		mode := mode
		switch half := c.options().Get(c.VM, Symbol("half")); half {
		case Symbol("even"):
			mode = halfEven
		case Symbol("down"):
			mode = halfDown
		}
		c.checkArity(len(c.args), 0, 1)
		digits := c.intOr(0, 0)
		number := new(big.Rat)
		f, isFloat := c.self.(Float)
		switch {
		case !isFloat && digits >= 0, isFloat && digits > 0 && (digits > 340 || !isFinite(float64(f))):
			return c.self
		case isFloat && (digits <= 0 && float64(f) == math.Trunc(float64(f)) || math.IsNaN(float64(f))):
			number.SetInt(c.asBig(c.floatToInteger(float64(f))))
		case isFloat:
			number.SetString(strconv.FormatFloat(float64(f), 'g', -1, 64))
		default:
			number.SetInt(c.asBig(c.self))
		}
		c.checkDigits(max(digits, -digits))
		unit := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(digits, -digits))), nil))
		if digits > 0 {
			unit.Inv(unit)
		}
		number.Mul(number.SetInt(roundRatio(number.Quo(number, unit), mode)), unit)
		if digits <= 0 {
			return NewInteger(number.Num())
		}
		rounded, _ := number.Float64()
		return Float(math.Copysign(rounded, float64(f)))
	}
}

func roundRatio(r *big.Rat, mode rounding) *big.Int {
	floor, rest := floorDivMod(r.Num(), r.Denom())
	half := new(big.Int).Lsh(rest, 1).Cmp(r.Denom())
	negative := r.Sign() < 0
	var raise bool
	switch mode {
	case halfUp:
		raise = half > 0 || half == 0 && !negative
	case halfDown:
		raise = half > 0 || half == 0 && negative
	case halfEven:
		raise = half > 0 || half == 0 && floor.Bit(0) == 1
	case up, towardZero:
		raise = rest.Sign() != 0 && (mode == up || negative)
	}
	if raise {
		floor.Add(floor, big.NewInt(1))
	}
	return floor
}
