package types

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// Timespan is a length of time.
type Timespan struct {
	rich
	nanos *big.Int
}

func (t *Timespan) nanoseconds() *big.Int { return t.nanos }

func (t *Timespan) String() string {
	text, _ := t.Format(timespanFormats[0])
	return text
}

// Equal implements value.Rich.
func (t *Timespan) Equal(other value.Value) bool { return inOrder(t, other) && inOrder(other, t) }

// Data implements value.Rich.
func (t *Timespan) Data() value.Value { return tagged("Timespan", t) }

// scale applies the operators other than + and -. It returns nil for one that does not apply.
func (t *Timespan) scale(op syntax.Op, by value.Value) (_ value.Value, err error) {
	result := &Timespan{}
	switch {
	case op == syntax.OpNegate:
		result.nanos = new(big.Int).Neg(t.nanos)
	case op == syntax.OpDivide && is[*Timespan](by):
		return value.Float(toFloat(t) / toFloat(by)), nil
	case !anyNumeric.Accepts(by):
		return nil, nil
	case op == syntax.OpMultiply:
		result.nanos, err = scaled(t.nanos, by)
	case toFloat(by) == 0:
		return nil, errors.New("Division by 0")
	case op == syntax.OpDivide:
		f, _ := t.nanos.Float64()
		result.nanos, err = wholePart(math.Floor(f / toFloat(by)))
	case op == syntax.OpModulo && is[value.Int](by):
		seconds := math.Floor(toFloat(t))
		n := toFloat(by)
		return Truncate(seconds - n*math.Floor(seconds/n))
	default:
		return nil, nil
	}
	return result, err
}

var (
	timespanFormats = []string{"%D-%H:%M:%S.%-N", "%H:%M:%S.%-N", "%M:%S.%-N", "%S.%-N", "%D-%H:%M:%S", "%H:%M:%S", "%D-%H:%M", "%S"}
	spanDirective   = lazyPattern(`(?s)%([-_0]?)(\d{0,3})([DHMSLN%])|%|[^%]+`)
	// spanUnits runs from the largest unit down. within is how many of a unit make the next larger.
	spanUnits = [...]struct {
		size   time.Duration
		within int64
		width  int
	}{{24 * time.Hour, 0, 1}, {time.Hour, 24, 2}, {time.Minute, 60, 2}, {time.Second, 60, 2}, {time.Millisecond, 1e3, 3}, {1, 1e9, 9}}
)

const (
	spanVerbs    = "DHMSLN"
	millisUnit   = 4
	nanosUnit    = 5
	literalField = -1
)

// spanField is one piece of a Timespan's format.
type spanField struct {
	unit    int // an index of spanUnits, or literalField
	literal string
	pad     string // "0", "_" for spaces or "-" for none
	width   int
	sized   bool
	// total is set on the largest unit of a format, which takes all that is left over.
	total bool
}

func parseSpanFormat(format string) (fields []spanField, err error) {
	largest := -1
	for i, parts := range spanDirective().FindAllStringSubmatch(format, -1) {
		field := spanField{unit: literalField, literal: parts[0], pad: parts[1], sized: parts[2] != ""}
		switch {
		case parts[0] == "%":
			return nil, errors.New("Bad format specifier in the format of a Timespan")
		case parts[3] == "%":
			field.literal = "%"
		case parts[3] != "":
			field.unit = strings.Index(spanVerbs, parts[3])
			field.width, _ = strconv.Atoi(parts[2])
			if !field.sized {
				field.width = spanUnits[field.unit].width
			}
			if largest < 0 || field.unit < fields[largest].unit {
				largest = i
			}
		}
		fields = append(fields, field)
	}
	if largest >= 0 {
		fields[largest].total = true
	}
	return fields, nil
}

// Format is strftime for a length of time.
func (t *Timespan) Format(format string) (string, error) {
	fields, err := parseSpanFormat(format)
	var out strings.Builder
	if t.nanos.Sign() < 0 {
		out.WriteByte('-')
	}
	for _, field := range fields {
		out.WriteString(field.format(new(big.Int).Abs(t.nanos)))
	}
	return out.String(), err
}

func (f spanField) format(n *big.Int) string {
	if f.unit == literalField {
		return f.literal
	}
	size := int64(spanUnits[f.unit].size)
	within := spanUnits[f.unit].within
	if f.unit == nanosUnit && f.width < 9 {
		size = int64(math.Pow10(9 - f.width))
		within = int64(math.Pow10(f.width))
	}
	n.Quo(n, big.NewInt(size))
	if !f.total && within > 0 {
		n.Mod(n, big.NewInt(within))
	}
	digits := n.String()
	// Puppet drops a fraction's leading zeros and pads it on the right.
	if f.unit >= millisUnit && !f.total && (f.pad == "-" || f.pad == "_") {
		digits = digits[:1] + strings.TrimRight(digits[1:], "0")
	}
	switch {
	case f.pad == "-":
		return digits
	case f.unit >= millisUnit:
		return fmt.Sprintf("%-*s", f.width, digits)
	case f.pad == "_":
		return fmt.Sprintf("%*s", f.width, digits)
	}
	return strings.Repeat("0", max(0, f.width-len(digits))) + digits
}

func (f spanField) pattern() string {
	switch {
	case f.unit == literalField:
		return "(" + regexp.QuoteMeta(f.literal) + ")"
	case f.total && !f.sized && f.pad == "_":
		return `(\s*\d+)`
	case f.total && !f.sized:
		return `(\d+)`
	}
	class := `\d`
	least := 1
	if f.pad == "_" {
		class = `[\d\s]`
	}
	if f.sized && f.pad != "-" {
		least = f.width
	}
	return fmt.Sprintf("(%s{%d,%d})", class, least, f.width)
}

// parseSpan returns nil if text is not in the format.
func parseSpan(text string, fields []spanField) *Timespan {
	source := "^-?"
	for _, field := range fields {
		source += field.pattern()
	}
	pattern, err := regexp.Compile(source + "$")
	if err != nil || !pattern.MatchString(text) {
		return nil
	}
	sum := new(big.Int)
	for i, digits := range pattern.FindStringSubmatch(text)[1:] {
		field := fields[i]
		if field.unit == literalField {
			continue
		}
		digits := strings.TrimSpace(digits)
		size := int64(spanUnits[field.unit].size)
		n, ok := new(big.Int).SetString(digits, 10)
		if !ok || field.unit >= millisUnit && field.total {
			return nil
		} else if field.unit >= millisUnit {
			size = int64(math.Pow10(max(0, 9-len(digits))))
		}
		sum.Add(sum, n.Mul(n, big.NewInt(size)))
	}
	if strings.HasPrefix(text, "-") {
		sum.Neg(sum)
	}
	return &Timespan{nanos: sum}
}

func newTimespan(form int, args []value.Value) (value.Value, error) {
	switch form {
	case 0:
		nanos, err := scaled(second, args[0])
		return &Timespan{nanos: nanos}, err
	case 1, 2:
		args = named(args, "string", "format")
		formats := formatsOr(args[1], timespanFormats)
		for _, format := range formats {
			fields, err := parseSpanFormat(format)
			if err != nil {
				return nil, err
			}
			if span := parseSpan(plainText(args[0]), fields); span != nil {
				return span, nil
			}
		}
		return nil, errUnparsable(args[0], formats)
	}
	args = named(args, "days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds", "negative")
	sum := new(big.Int)
	for i, within := range []int64{1, 24, 60, 60, 1000, 1000, 1000} {
		n, _ := args[i].(value.Int)
		sum.Add(sum.Mul(sum, big.NewInt(within)), big.NewInt(int64(n)))
	}
	if args[7] == value.True {
		sum.Neg(sum)
	}
	return &Timespan{nanos: sum}, nil
}
