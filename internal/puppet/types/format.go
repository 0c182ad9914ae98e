package types

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
)

// format is one of the formats of String.new, such as "%#10a".
type format struct {
	flags string
	// size is the width and the precision as written.
	size string
	verb byte
	// The rest is for arrays and hashes, and is nil where the default holds.
	separator, pairSeparator *value.String
	items                    formatMap
}

type typedFormat struct {
	of value.Type
	format
}

// formatMap gives a value the format of the first type that accepts it.
type formatMap []typedFormat

var (
	formatText     = lazyPattern(`^%([\s\[+#0{<(|-]*)((?:[1-9]\d*)?(?:\.\d+)?)([a-zA-Z])$`)
	itemFormats    = formatMap{{anyType, format{verb: 'p'}}}
	defaultFormats = formatMap{
		{anyFloat, format{verb: 'f'}}, {anyNumeric, format{verb: 'd'}}, {anyArray, format{verb: 'a', items: itemFormats}},
		{anyHash, format{verb: 'h', items: itemFormats}}, {binaryType, format{verb: 'B'}}, {anyObject, format{verb: 'p'}},
		{anyType, format{verb: 's'}},
	}
)

const openers, closers = "[{(<|", "]})>|"

func parseFormat(given value.Value) (f format, err error) {
	if details, ok := given.(*value.Hash); ok {
		return parseContainerFormat(details)
	}
	parts := formatText().FindStringSubmatch(plainText(given))
	if parts == nil {
		return f, fmt.Errorf("The format %s is not a valid format on the form '%%<flags><width>.<prec><format>'", value.Inspect(given))
	}
	f = format{flags: parts[1], size: parts[2], verb: parts[3][0]}
	for i, flag := range f.flags {
		if before := f.flags[:i]; strings.ContainsRune(before, flag) || strings.ContainsRune(openers, flag) && strings.ContainsAny(before, openers) {
			return f, fmt.Errorf("The format %s repeats a flag or has two delimiters", value.Inspect(given))
		}
	}
	return f, nil
}

func parseContainerFormat(details *value.Hash) (f format, err error) {
	if !is[*value.String](details.Field("format")) {
		return f, errors.New("the format of a container needs the key 'format'")
	}
	if f, err = parseFormat(details.Field("format")); err != nil {
		return f, err
	}
	for _, entry := range details.Entries {
		text, isText := entry.Value.(*value.String)
		items, isHash := entry.Value.(*value.Hash)
		switch key := plainText(entry.Key); {
		case key == "separator" && isText:
			f.separator = text
		case key == "separator2" && isText:
			f.pairSeparator = text
		case key == "string_formats" && isHash:
			f.items, err = parseFormats(items)
			if err != nil {
				return f, err
			}
		case key != "format":
			return f, fmt.Errorf("the format of a container has a wrong entry %s", value.Inspect(entry.Key))
		}
	}
	return f, nil
}

func parseFormats(hash *value.Hash) (formatMap, error) {
	formats := formatMap{}
	for _, entry := range hash.Entries {
		t, ok := entry.Key.(value.Type)
		if !ok {
			return nil, errors.New("the keys of a hash of formats must be types")
		}
		f, err := parseFormat(entry.Value)
		if err != nil {
			return nil, err
		}
		formats = append(formats, typedFormat{t, f})
	}
	return formats, nil
}

// over puts m over the defaults, with narrower types before wider ones.
func (m formatMap) over(defaults formatMap) formatMap {
	merged := slices.Clone(m)
	for _, lower := range defaults {
		if i := slices.IndexFunc(m, func(f typedFormat) bool { return identical(f.of, lower.of) }); i >= 0 && lower.items != nil {
			merged[i].items = m[i].items.over(lower.items)
		} else if !slices.ContainsFunc(m, func(f typedFormat) bool { return Assignable(f.of, lower.of) }) {
			merged = append(merged, lower)
		}
	}
	var sorted formatMap
	for _, f := range merged {
		wider := slices.IndexFunc(sorted, func(other typedFormat) bool { return Assignable(other.of, f.of) })
		if wider < 0 {
			wider = len(sorted)
		}
		sorted = slices.Insert(sorted, wider, f)
	}
	return sorted
}

func (m formatMap) of(v value.Value) format {
	for _, f := range m {
		if f.of.Accepts(v) && (f.of != value.Type(anyObject) || !is[value.Type](v)) {
			return f.format
		}
	}
	return format{verb: 's'}
}

func newString(_ int, args []value.Value) (value.Value, error) {
	from := args[0]
	formats := defaultFormats
	if len(args) > 1 && args[1] != value.Default {
		hash, ok := args[1].(*value.Hash)
		if !ok {
			t := Of(from, Detailed)
			if is[*value.Array](from) {
				t = anyArray
			} else if is[*value.Hash](from) {
				t = anyHash
			}
			hash = value.NewHash(value.Entry{Key: t, Value: args[1]})
		}
		given, err := parseFormats(hash)
		if err != nil {
			return nil, err
		}
		formats = given.over(defaultFormats)
	}
	text, err := formats.convert(from, indentation{first: true})
	return value.Str(text), err
}

func (m formatMap) convert(v value.Value, at indentation) (string, error) {
	f := m.of(v)
	switch v := v.(type) {
	case *value.Array:
		return m.array(v, f, at)
	case *value.Hash:
		return m.hash(v, f, at)
	case *Iterator:
		return m.convert(v.Data(), at)
	case *value.String:
		return f.text(v)
	case value.Int, value.Float:
		return f.number(v)
	case value.Bool:
		return f.boolean(v)
	case *Binary:
		return f.binary(v)
	case *Object:
		if f.alt() && f.verb == 'p' {
			attributes, err := m.hash(v.given(), f, indentation{level: at.level, first: true})
			return v.typ.name + "(" + attributes + ")", err
		}
		return f.literal(v)
	case *value.Regexp, value.Type, *URI, *value.Deferred:
		return f.literal(v)
	}
	if v == value.Undef || v == value.Default {
		return f.keyword(v)
	}
	return f.printf(f.verb, v)
}

func (f format) isOneOf(verbs string) bool { return strings.IndexByte(verbs, f.verb) >= 0 }

func (f format) alt() bool { return strings.Contains(f.flags, "#") }

func (f format) width() int {
	text, _, _ := strings.Cut(f.size, ".")
	width, _ := strconv.Atoi(text)
	return width
}

func (f format) illegal(v value.Value, verbs string) error {
	return fmt.Errorf("Illegal format '%c' specified for value of %s type - expected one of the characters '%s'", f.verb, BaseName(Of(v, Generalized)), verbs)
}

func (f format) printf(verb byte, v value.Value) (string, error) {
	return printf.Format("%"+f.flags+f.size+string(verb), []printf.Arg{FormatArg{v}}, nil)
}

// pad applies only the width, the precision and the alignment.
func (f format) pad(text string) (string, error) {
	return format{flags: strings.Repeat("-", strings.Count(f.flags, "-")), size: f.size}.printf('s', value.Str(text))
}

// pick returns the second text under the # flag.
func (f format) pick(usual, alternative string) string {
	if f.alt() {
		return alternative
	}
	return usual
}

const numberVerbs = "dxXobBeEfgGaA"

func (f format) keyword(v value.Value) (string, error) {
	switch {
	case v == value.Default && f.isOneOf("dspD"):
		word := map[bool]string{false: "default", true: "Default"}[f.verb == 'D']
		return f.pad(f.pick(word, `"`+word+`"`))
	case v == value.Default:
		return "", f.illegal(v, "dDsp")
	case f.isOneOf(numberVerbs):
		return f.pad("NaN")
	}
	words, ok := map[byte][2]string{
		'n': {"nil", "null"}, 'u': {"undef", "undefined"}, 'v': {"n/a", "n/a"}, 'V': {"N/A", "N/A"}, 's': {"", `""`}, 'p': {"undef", `"undef"`},
	}[f.verb]
	if !ok {
		return "", f.illegal(v, "nu"+numberVerbs+"vVsp")
	}
	return f.pad(f.pick(words[0], words[1]))
}

func (f format) boolean(v value.Bool) (string, error) {
	word := plainText(v)
	switch f.verb {
	case 's', 'p':
		return f.pad(word)
	case 'y', 'Y':
		word = map[value.Bool]string{true: "yes", false: "no"}[v]
	case 't', 'T':
	default:
		if !f.isOneOf(numberVerbs) {
			return "", f.illegal(v, "tTyY"+numberVerbs+"sp")
		}
		return f.number(value.Int(toFloat(v)))
	}
	if f.verb < 'a' {
		word = rubytext.Capitalize(word)
	}
	return f.pad(f.pick(word, word[:1]))
}

func (f format) number(v value.Value) (string, error) {
	text := plainText(v)
	switch n, whole := v.(value.Int); {
	case f.isOneOf(numberVerbs + "p"):
		return f.printf(f.verb, v)
	case f.verb == 'c' && whole:
		text = string(rune(n))
	case f.verb != 's':
		return "", f.illegal(v, numberVerbs+"sp")
	}
	return f.printf('s', value.Str(f.pick(text, `"`+text+`"`)))
}

func (f format) text(s *value.String) (string, error) {
	text := s.Text
	switch f.verb {
	case 's':
		return f.printf('s', s)
	case 'p':
		return f.pad(f.pick(value.Quote(text), value.DoubleQuote(text)))
	case 'c':
		text = rubytext.Capitalize(text)
	case 'C':
		segments := strings.Split(text, "::")
		for i := range segments {
			segments[i] = rubytext.Capitalize(segments[i])
		}
		text = strings.Join(segments, "::")
	case 'u':
		text = rubytext.Upcase(text)
	case 'd':
		text = strings.ToLower(text)
	case 't':
		text = strings.Trim(text, rubytext.Blanks)
	default:
		return "", f.illegal(s, "cCudspt")
	}
	return f.pad(f.pick(text, value.Quote(text)))
}

func (f format) binary(b *Binary) (string, error) {
	text, ok := map[byte]string{
		's': b.Bytes, 'p': b.String(), 'B': b.String(), 'b': b.wrapped(), 't': "Binary", 'T': "BINARY",
		'u': strings.NewReplacer("+", "-", "/", "_").Replace(b.String()),
	}[f.verb]
	switch {
	case !ok:
		return "", f.illegal(b, "bButTsp")
	case f.verb == 'p':
		text, err := f.pad(text)
		return `Binary("` + text + `")`, err
	case f.verb == 's' && !f.alt() && strings.ToValidUTF8(text, "") != text:
		return "", errors.New("the Binary is not valid UTF-8")
	}
	return f.pad(f.pick(text, rubytext.Inspect(text)))
}

// literal covers the values that have only the formats s and p.
func (f format) literal(v value.Value) (string, error) {
	if f.verb != 's' && f.verb != 'p' {
		return "", f.illegal(v, "sp")
	}
	text := plainText(v)
	switch v := v.(type) {
	case *value.Regexp:
		if f.verb == 's' {
			text = f.pick(v.Source, value.Quote(v.Source))
		}
	case *URI:
		text = f.pick(text, value.Quote(text))
		if f.verb == 'p' {
			return (&speller{}).literal(v), nil
		}
	case value.Type:
		if f.verb == 's' {
			text = f.pick(text, `"`+text+`"`)
		}
	default:
		return text, nil
	}
	return f.pad(text)
}

func textOr(s *value.String, fallback string) string { return cmp.Or(s, value.Str(fallback)).Text }
