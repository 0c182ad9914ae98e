package types

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/value"
)

// lazyPattern keeps compiling a pattern out of the program's start.
func lazyPattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	integerText = lazyPattern(`^[+-]?\s*(?:\d+|0[xX][[:xdigit:]]+|0[bB][01]+)$`)
	floatText   = lazyPattern(`^[+-]?\s*(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]-?\d+)?|0[xX][[:xdigit:]]+|0[0-7]+|0[bB][01]+)$`)
	operandText = lazyPattern(`^[ \t]*[+-]?[ \t]*(?:0[xX][[:xdigit:]]+|\d+((?:\.\d+)?(?:[eE]-?\d+)?))[ \t]*$`)
)

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// ParseNumber converts a string that is used as a number, as Puppet's operators do.
func ParseNumber(text string) (value.Value, bool) {
	parts := operandText().FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	if parts[1] != "" {
		f, ok := printf.ParseFloat(withoutSpace(text))
		return value.Float(f), ok && !math.IsInf(f, 0)
	}
	n, ok := printf.ParseInteger(withoutSpace(text), 0)
	if !ok || !n.IsInt64() {
		return nil, false
	}
	return value.Int(n.Int64()), true
}

var errOverflow = errors.New("the result is outside the range of a 64-bit Integer")

// Truncate returns the whole part of f.
func Truncate(f float64) (value.Value, error) {
	if !(f >= math.MinInt64 && f < math.MaxInt64) {
		return nil, errOverflow
	}
	return value.Int(f), nil
}

func fitInt(n *big.Int) (value.Value, error) {
	if !n.IsInt64() {
		return nil, errOverflow
	}
	return value.Int(n.Int64()), nil
}

// Abs returns a number without its sign.
func Abs(v value.Value) (value.Value, error) {
	if n, ok := v.(value.Int); ok {
		return fitInt(new(big.Int).Abs(big.NewInt(int64(n))))
	}
	return value.Float(math.Abs(toFloat(v))), nil
}

// toFloat converts a number, a Boolean or a time.
func toFloat(v value.Value) float64 {
	switch v := v.(type) {
	case value.Int:
		return float64(v)
	case value.Float:
		return float64(v)
	case timeValue:
		seconds, _ := new(big.Rat).SetFrac(v.nanoseconds(), second).Float64()
		return seconds
	}
	if v == value.True {
		return 1
	}
	return 0
}

func absIf(wanted, v value.Value, err error) (value.Value, error) {
	if err != nil || wanted != value.True {
		return v, err
	}
	return Abs(v)
}

func newInteger(_ int, args []value.Value) (result value.Value, err error) {
	args = named(args, "from", "radix", "abs")
	switch from := args[0].(type) {
	case value.Int:
		result = from
	case timeValue:
		result, err = fitInt(wholeSeconds(from))
	case *value.String:
		radix, _ := args[1].(value.Int)
		n, ok := printf.ParseInteger(withoutSpace(from.Text), int(radix))
		if !ok || !integerText().MatchString(from.Text) {
			return nil, cannotConvert(from, "Integer")
		}
		result, err = fitInt(n)
	default:
		result, err = Truncate(toFloat(from))
	}
	return absIf(args[2], result, err)
}

func newFloat(_ int, args []value.Value) (value.Value, error) {
	args = named(args, "from", "abs")
	f := toFloat(args[0])
	if from, ok := args[0].(*value.String); ok {
		if from.Text == "0" {
			return nil, errors.New("Puppet fails to convert the string '0' to Float: write '0.0', or use Numeric")
		}
		if n, binary := printf.ParseInteger(from.Text, 2); binary && strings.HasPrefix(strings.ToLower(from.Text), "0b") {
			f, _ = n.Float64()
		} else if f, ok = printf.ParseFloat(withoutSpace(from.Text)); !ok || !floatText().MatchString(from.Text) {
			return nil, cannotConvert(from, "Float")
		}
	}
	return absIf(args[1], value.Float(f), nil)
}

func newNumeric(form int, given []value.Value) (value.Value, error) {
	args := named(given, "from", "abs")
	switch from := args[0].(type) {
	case value.Float, timeValue:
		return newFloat(form, given)
	case *value.String:
		if !floatText().MatchString(from.Text) {
			return nil, cannotConvert(from, "Numeric")
		}
		if n, ok := ParseNumber(from.Text); ok {
			return absIf(args[1], n, nil)
		}
	}
	return newInteger(form, []value.Value{args[0], value.Default, args[1]})
}

func newBoolean(_ int, args []value.Value) (value.Value, error) {
	if from, ok := args[0].(*value.String); ok {
		return value.Bool(strings.ContainsAny(from.Text[:1], "tTyY")), nil
	}
	return value.Bool(toFloat(args[0]) != 0), nil
}
