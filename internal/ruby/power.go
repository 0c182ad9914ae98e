package ruby

import (
	"math"
	"math/big"
)

// The C library rounds a power once, and Go at each step, so powers are worked out at this precision.
const widePrecision = 256

func wide(x float64) *big.Float { return big.NewFloat(x).SetPrec(widePrecision) }

func power(c anyCall) Value {
	base := c.self
	exponent := c.args[0]
	c.checkOperand(base, exponent)
	x := c.AsFloat(base)
	y := c.AsFloat(exponent)
	switch {
	case is[Float](base) || is[Float](exponent):
		if x < 0 && y != math.Trunc(y) {
			c.CannotRun("complex numbers are not supported")
		}
		c.Spend(500)
		return Float(pow(x, y))
	case y < 0:
		return c.Call(c.Call(base, "to_r"), "**", exponent)
	}
	c.checkDigits(int(min(float64(c.asBig(base).BitLen())*y/4, 2*maxDigits)))
	return NewInteger(new(big.Int).Exp(c.asBig(base), c.asBig(exponent), nil))
}

func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if rough == 0 || x == 0 || !isFinite(rough) || !isFinite(x) || !isFinite(y) {
		return rough
	}
	logarithm := wideLog(math.Abs(x))
	result, _ := wideExp(logarithm.Mul(logarithm, wide(y))).Float64()
	return math.Copysign(result, rough)
}

// wideLog improves Go's logarithm by one step of Newton's method, which doubles its digits.
func wideLog(x float64) *big.Float {
	guess := math.Log(x)
	step := wideExp(wide(-guess))
	step.Mul(step, wide(x)).Sub(step, wide(1))
	return step.Add(step, wide(guess))
}

// wideExp sums the series for a small fraction of x, and squares the sum back up.
func wideExp(x *big.Float) *big.Float {
	const halvings, terms = 20, 20
	small := new(big.Float).SetMantExp(x, -halvings)
	term := wide(1)
	sum := wide(1)
	for i := 1.0; i <= terms; i++ {
		sum.Add(sum, term.Mul(term, small).Quo(term, wide(i)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}
