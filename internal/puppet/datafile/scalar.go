package datafile

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
)

var (
	// ErrDate is the cause of refusing a file with a date in it.
	ErrDate   = &Problem{Cause: "an unquoted date or time, which Puppet refuses to load", Remedy: "put it in quotes"}
	errNumber = &Problem{Cause: "an unquoted value that Ruby takes for a number but cannot read", Remedy: "put it in quotes"}
)

// scalarForms are the shapes of plain scalars that Psych gives a type. They are those of YAML 1.1,
// but for commas in numbers.
type scalarForms struct{ date, clock, float, integer, looseInteger *regexp.Regexp }

var forms = sync.OnceValue(func() scalarForms {
	const (
		day       = `\d{4}-(0?\d|1[0-2])-([0-2]?\d|3[01])`
		timestamp = `-?\d{4}(-\d\d?){2}([Tt]|\s+)\d\d?(:\d\d){2}(\.\d*)?(\s*(Z|[-+]\d\d?:?(\d\d)?))?`
	)
	whole := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }
	return scalarForms{
		date:         whole(day + `|` + timestamp),
		clock:        whole(`[-+]?\d[\d_]*(:[0-5]?\d){1,2}(\.[\d_]*)?`),
		float:        whole(`[-+]?(\d[\d_,]*)?\.\d*([eE][-+]\d+)?`),
		integer:      whole(`[-+]?(0([0-7_,]*|b[01_,]+|x[[:xdigit:]_,]+)|[1-9]([_,]?\d)*)`),
		looseInteger: whole(`[-+]?[1-9][\d_,]*`),
	}
})

// resolve gives a plain scalar its type. It returns nil for a string.
func resolve(text string) (value.Value, error) {
	if text == "" {
		return value.Undef, nil
	}
	if len(text) <= len("+.inf") {
		if word := resolveWord(text); word != nil {
			return word, nil
		}
	}
	switch first := text[0]; {
	case strings.Contains(text, "\n"):
	case first == ':' && len(text) > 1:
		return symbolOf(text[1:]), nil
	case '0' <= first && first <= '9' || first == '-' || first == '+' || first == '.':
		return resolveNumber(text)
	}
	return nil, nil
}

// resolvePlain gives a plain scalar its type, or returns nil for a string. Puppet Server 7 also takes "1," and
// "1__000" for integers.
func (o Options) resolvePlain(text string) (value.Value, error) {
	if o.asServer7() && strings.ContainsAny(text, ",_") && forms().looseInteger.MatchString(text) {
		return parseInteger(withoutSeparators(text))
	}
	return resolve(text)
}

// IsDate reports whether Ruby takes a plain scalar for a date or a time.
func IsDate(text string) bool {
	_, err := resolve(text)
	return errors.Is(err, ErrDate)
}

func resolveWord(text string) value.Value {
	switch strings.ToLower(text) {
	case "~", "null":
		return value.Undef
	case "yes", "true", "on":
		return value.True
	case "no", "false", "off":
		return value.False
	case ".inf", "+.inf":
		return value.Float(math.Inf(1))
	case "-.inf":
		return value.Float(math.Inf(-1))
	case ".nan":
		return value.Float(math.NaN())
	}
	return nil
}

func symbolOf(name string) Symbol {
	if quote := name[0]; quote == '"' || quote == '\'' {
		if end := strings.LastIndexByte(name, quote); end > 0 {
			return Symbol(strings.TrimPrefix(name[1:end], ":"))
		}
	}
	return Symbol(name)
}

func resolveNumber(text string) (value.Value, error) {
	if strings.Count(text, ".") > 1 {
		return nil, nil
	}
	switch forms := forms(); {
	case forms.integer.MatchString(text):
		return parseInteger(withoutSeparators(text))
	case forms.date.MatchString(text):
		return nil, ErrDate
	case forms.clock.MatchString(text):
		return parseClock(text), nil
	case forms.float.MatchString(text) && strings.TrimLeft(text, "+-") != ".":
		f, err := strconv.ParseFloat(withoutSeparators(text), 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return nil, errNumber
		}
		return value.Float(f), nil
	}
	return nil, nil
}

func withoutSeparators(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "_", ""), ",", "")
}

func parseInteger(digits string) (value.Value, error) {
	n, err := strconv.ParseInt(digits, 0, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return value.NewUnknown(hugeInteger, "integer", value.Str(digits)), nil
	case err != nil:
		return nil, errNumber
	}
	return value.Int(n), nil
}

// parseClock reads base 60 as Psych does: the first part is always hours, and only it takes the sign.
func parseClock(text string) value.Value {
	total := 0.0
	unit := 3600.0
	for part := range strings.SplitSeq(text, ":") {
		part, _, _ = strings.Cut(part, "__")
		n, _ := strconv.ParseFloat(withoutSeparators(part), 64) // the form admits only numbers
		total += n * unit
		unit /= 60
	}
	switch {
	case strings.Contains(text, "."):
		return value.Float(total)
	case math.Abs(total) >= 1<<53:
		return value.NewUnknown(hugeInteger, "integer", value.Str(text))
	}
	return value.Int(total)
}

// ReadsAsString reports whether text, written in YAML without quotes, is read back as a string.
func ReadsAsString(text string) bool {
	resolved, err := resolve(text)
	return resolved == nil && err == nil
}
