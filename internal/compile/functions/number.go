package functions

import (
	"crypto/md5"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"puppet-impact/internal/base/mt19937"
	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

var ofNumberOrText = types.Declare("Variant[Numeric, String] $value")

var numberFunctions = []*Function{
	{name: "abs", signatures: ofNumberOrText, run: abs, partial: true},
	rounding("ceiling", ofNumberOrText, math.Ceil),
	rounding("floor", ofNumberOrText, math.Floor),
	rounding("round", types.Declare("Numeric $value"), func(f float64) float64 { return f + math.Copysign(0.5, f) }),
}

var decimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d+(\.\d+)?$`) })

func abs(c call) (value.Value, error) {
	s, ok := c.args[0].(*value.String)
	if !ok {
		return types.Abs(c.args[0])
	}
	// The leading zeros go, since they would make the number octal.
	digits := strings.TrimLeft(s.Text, "-0")
	if digits == "" || digits[0] == '.' {
		digits = "0" + digits
	}
	if n, ok := types.ParseNumber(digits); ok && decimal().MatchString(s.Text) {
		return n, nil
	}
	return nil, errors.New("abs(): Requires float or integer to work with - was given non decimal string")
}

func rounding(name string, signatures types.Overloads, round func(float64) float64) *Function {
	return &Function{name: name, signatures: signatures, returns: anInteger, run: func(c call) (value.Value, error) {
		if is[value.Int](c.args[0]) {
			return c.args[0], nil
		}
		f, err := types.FormatArg{Value: c.args[0]}.Float()
		if err != nil {
			return nil, fmt.Errorf("%s(): %w", name, err)
		}
		return types.Truncate(round(f))
	}}
}

// FqdnRand is fqdn_rand(max, seed, downcase) on the node with that name.
func FqdnRand(fqdn string, args []value.Value) (value.Value, error) {
	if len(args) == 0 {
		return nil, errors.New("fqdn_rand(): Wrong number of arguments given (0 for minimum 1)")
	}
	if value.TaintOfAll(args)&value.HoldsUnknown != 0 {
		return value.Derive("fqdn_rand "+fqdn, args...), nil
	}
	c := call{args: legacyArguments(args)}
	limit := leadingInteger(c.args[0])
	if limit <= 0 {
		return nil, fmt.Errorf("fqdn_rand(): the maximum must be a positive integer, got %s", value.Inspect(args[0]))
	}
	if value.Truthy(c.optional(2, value.False)) {
		fqdn = strings.ToLower(fqdn)
	}
	var seed value.Builder
	if err := writeJoined(&seed, []value.Value{value.Str(fqdn), limit, c.optional(1, value.Empty)}, value.Str(":")); err != nil {
		return nil, err
	}
	sum := md5.Sum([]byte(types.RubyText(seed.Value())))
	return value.Int(mt19937.New(new(big.Int).SetBytes(sum[:])).Below(uint64(limit))), nil
}

// leadingInteger is Ruby's to_i, or 0 for what has none.
func leadingInteger(v value.Value) value.Int {
	switch v := v.(type) {
	case value.Int:
		return v
	case value.Float:
		return value.Int(v)
	case *value.String:
		text := strings.TrimLeft(v.Text, rubytext.Blanks)
		end := len(text) - len(strings.TrimLeft(text, "+0123456789_"))
		if n, ok := printf.ParseInteger(text[:end], 10); ok && n.IsInt64() {
			return value.Int(n.Int64())
		}
	}
	return 0
}
