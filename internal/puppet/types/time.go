package types

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// timeValue is a Timestamp or a Timespan. Both count nanoseconds, and can exceed 64 bits.
type timeValue interface {
	value.Rich
	nanoseconds() *big.Int
}

var second = big.NewInt(int64(time.Second))

func wholeSeconds(t timeValue) *big.Int { return new(big.Int).Div(t.nanoseconds(), second) }

// scaled returns n times a number, cut to a whole one.
func scaled(n *big.Int, by value.Value) (*big.Int, error) {
	if factor, ok := by.(value.Int); ok {
		return new(big.Int).Mul(n, big.NewInt(int64(factor))), nil
	}
	f, _ := n.Float64()
	return wholePart(f * toFloat(by))
}

func wholePart(f float64) (*big.Int, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, errors.New(value.FormatFloat(f) + " has no whole part")
	}
	n, _ := big.NewFloat(f).Int(nil)
	return n, nil
}

// Timestamp is a moment, counted from the start of 1970 in UTC.
type Timestamp struct {
	rich
	nanos *big.Int
}

func (t *Timestamp) nanoseconds() *big.Int { return t.nanos }

// Time returns the moment in UTC.
func (t *Timestamp) Time() time.Time {
	seconds, nanos := new(big.Int).DivMod(t.nanos, second, new(big.Int))
	return time.Unix(seconds.Int64(), nanos.Int64()).UTC()
}

func (t *Timestamp) String() string { return printf.Strftime(t.Time(), timestampFormats[0]) }

// Equal implements value.Rich.
func (t *Timestamp) Equal(other value.Value) bool { return inOrder(t, other) && inOrder(other, t) }

// Data implements value.Rich.
func (t *Timestamp) Data() value.Value { return tagged("Timestamp", t) }

// Format is strftime in a zone, which is UTC if it is empty.
func (t *Timestamp) Format(format, zone string) (string, error) {
	if (len(format)-len(strings.TrimRight(format, "%")))%2 == 1 {
		return "", errors.New("invalid format: it ends in a lone %")
	}
	moment := t.Time()
	if zone != "" {
		offset, err := zoneOffset(zone)
		if err != nil {
			return "", err
		}
		moment = moment.In(time.FixedZone("", offset))
	}
	return printf.Strftime(moment, format), nil
}

func zoneOffset(zone string) (int, error) {
	offset, ok := printf.ZoneOffset(zone)
	if !ok {
		return 0, errors.New("Illegal timezone")
	}
	return offset, nil
}

// Clock returns the unknown result of a call that depends on when or in which zone the server compiles.
func Clock(call string, args ...value.Value) *value.Unknown {
	return value.NewUnknown(clock, call, args...)
}

var clock = &value.Cause{
	Source: value.Outside, What: "the current time", Why: "it depends on the server's clock",
	Remedy: "keep the time out of catalogs: it makes them change on every run",
}

// IsServerZone reports whether v names the zone that the server is set to.
func IsServerZone(v value.Value) bool { return value.Equal(v, value.Str("current")) }

var timestampFormats = []string{"%FT%T.%N %Z", "%FT%T %Z", "%F %T.%N %Z", "%F %T %Z", "%F %Z", "%FT%T.%N", "%FT%T", "%F %T.%N", "%F %T", "%F"}

func formatsOr(given value.Value, defaults []string) []string {
	if given == nil {
		return defaults
	}
	return texts(value.Flatten(nil, given))
}

func errUnparsable(text value.Value, formats []string) error {
	return fmt.Errorf("Unable to parse %s using any of the formats %s", value.Inspect(text), strings.Join(formats, ", "))
}

func newTimestamp(form int, given []value.Value) (value.Value, error) {
	args := named(given, "string", "format", "timezone")
	switch {
	case len(given) == 0 || IsServerZone(args[2]):
		return Clock("Timestamp", given...), nil
	case form == 0:
		nanos, err := scaled(second, args[0])
		return &Timestamp{nanos: nanos}, err
	}
	formats := formatsOr(args[1], timestampFormats)
	for _, format := range formats {
		date, ok := printf.Strptime(plainText(args[0]), format)
		if !ok || !date.HasYear || date.Zone != "" && args[2] != nil {
			continue
		}
		if args[2] != nil {
			date.Zone = plainText(args[2])
		} else if date.Zone == "" {
			date.Zone = "UTC"
		}
		offset, err := zoneOffset(date.Zone)
		moment := time.Date(date.Year, time.Month(date.Month), date.Day, date.Hour, date.Minute, date.Second-offset, 0, time.UTC)
		nanos := big.NewInt(moment.Unix())
		return &Timestamp{nanos: nanos.Add(nanos.Mul(nanos, second), big.NewInt(int64(date.Nanosecond)))}, err
	}
	return nil, errUnparsable(args[0], formats)
}

// timeArithmetic applies an operator of which an operand is a time.
func timeArithmetic(op syntax.Op, a, b value.Value) (result value.Value, err error) {
	if anyNumeric.Accepts(a) {
		if op == syntax.OpAdd || op == syntax.OpMultiply {
			a, b = b, a
		} else if span, err := scaled(second, a); err == nil && op == syntax.OpSubtract {
			a = &Timespan{nanos: span}
		}
	}
	span, isSpan := a.(*Timespan)
	switch {
	case op == syntax.OpAdd || op == syntax.OpSubtract:
		result, err = addTimes(a, b, op == syntax.OpSubtract)
	case isSpan:
		result, err = span.scale(op, b)
	}
	if result == nil && err == nil {
		err = fmt.Errorf("Operator '%s' is not applicable to %s", op, Label(a))
		if b != nil {
			err = fmt.Errorf("%w when right side is %s", err, Label(b))
		}
	}
	return result, err
}

// addTimes returns nil for operands that do not go together.
func addTimes(a, b value.Value, subtract bool) (_ value.Value, err error) {
	left, ok := a.(timeValue)
	var right *big.Int
	if other, isTime := b.(timeValue); isTime {
		right = other.nanoseconds()
	} else if anyNumeric.Accepts(b) {
		right, err = scaled(second, b)
	}
	if !ok || right == nil {
		return nil, err
	}
	// Moments are counted with their sign: one may be left over, or none.
	sign := int64(1)
	moments := int64(0)
	if subtract {
		sign = -1
	}
	if is[*Timestamp](a) {
		moments++
	}
	if is[*Timestamp](b) {
		moments += sign
	}
	sum := new(big.Int).Mul(right, big.NewInt(sign))
	sum.Add(sum, left.nanoseconds())
	switch moments {
	case 0:
		return &Timespan{nanos: sum}, nil
	case 1:
		return &Timestamp{nanos: sum}, nil
	}
	return nil, nil
}
