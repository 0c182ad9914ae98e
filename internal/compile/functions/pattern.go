package functions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/types"
)

const regsubstTarget = "Variant[Array[Variant[String, Sensitive[String]]], Sensitive[Array[Variant[String, Sensitive[String]]]], " +
	"String, Sensitive[String]] $target, "

var patternFunctions = []*Function{
	{name: "match", signatures: types.Declare("Variant[String, Array[String]] $string, Any $pattern"), run: match, tracks: true},
	{name: "split", signatures: types.Declare("Variant[String, Sensitive[String]] $str, Variant[String, Regexp, Type[Regexp]] $pattern"), run: split, returns: anArray | 1<<value.KindSensitive, tracks: true},
	{name: "regsubst", run: regsubst, tracks: true, returns: likeFirstArgument, signatures: types.Declare(
		regsubstTarget+"String $pattern, Variant[String, Hash[String, String]] $replacement, "+
			"Optional[Pattern[/^[GEIM]*$/]] $flags = undef, Enum['N', 'E', 'S', 'U'] $encoding = 'U'",
		regsubstTarget+"Variant[Regexp, Type[Regexp]] $pattern, Variant[String, Hash[String, String]] $replacement, "+
			"Pattern[/^G?$/] $flags = ''")},
	{name: "scanf", signatures: types.Declare("String $data, String $format, Callable $block = undef"), run: scanf, tracks: true},
}

// patternsIn returns the regular expressions that a string, a regexp, a type or an array of those stands for.
func patternsIn(v value.Value, flags regex.Flags) (patterns []*regex.Regexp, err error) {
	for _, item := range value.Flatten(nil, v) {
		var more []*regex.Regexp
		ok := true
		switch item := item.(type) {
		case *value.String:
			more = make([]*regex.Regexp, 1)
			more[0], err = types.CompileRegexp(item, flags)
			if err != nil {
				return nil, err
			}
		case *value.Regexp:
			more = []*regex.Regexp{item.Regexp}
		case value.Type:
			more, ok = types.Patterns(item)
		default:
			ok = false
		}
		if !ok {
			return nil, fmt.Errorf("expected a pattern: a String, a Regexp, or a type of those. Got %s", types.Label(item))
		}
		patterns = append(patterns, more...)
	}
	return patterns, nil
}

// onePattern returns the pattern of split or regsubst. A Regexp type without one stands for the empty pattern.
func onePattern(v value.Value, flags regex.Flags) (*regex.Regexp, error) {
	patterns, err := patternsIn(v, flags)
	if err != nil {
		return nil, err
	} else if len(patterns) == 0 {
		return regex.Compile("", 0)
	}
	return patterns[0], nil
}

// group returns a capture, or nil if it took no part.
func group(s *value.String, at []int, i int) *value.String {
	if 2*i >= len(at) || at[2*i] < 0 {
		return nil
	}
	return s.Slice(at[2*i], at[2*i+1])
}

// overStrings applies change to a string, or to each one of an array. What was Sensitive stays so.
func overStrings(v value.Value, change func(*value.String) (value.Value, error)) (value.Value, error) {
	switch v := v.(type) {
	case *value.Array:
		return mapped(v.Items, func(item value.Value) (value.Value, error) { return overStrings(item, change) })
	case *value.Sensitive:
		changed, err := overStrings(v.Value, change)
		if err != nil {
			return nil, err
		}
		return value.NewSensitive(changed), nil
	}
	return change(v.(*value.String))
}

func match(c call) (value.Value, error) {
	patterns, err := patternsIn(c.args[1], 0)
	if err != nil {
		return nil, err
	}
	return overStrings(c.args[0], func(s *value.String) (value.Value, error) {
		for _, pattern := range patterns {
			at, err := pattern.Find(s.Text, 0)
			if err != nil {
				return nil, err
			} else if at == nil {
				continue
			}
			captures := slices.Repeat([]value.Value{value.Undef}, len(at)/2)
			for i := range captures {
				if capture := group(s, at, i); capture != nil {
					captures[i] = capture
				}
			}
			return value.NewArray(captures...), nil
		}
		return value.Undef, nil
	})
}

// eachMatch calls visit with each match in turn, for as long as that returns true.
func eachMatch(pattern *regex.Regexp, text string, visit func(at []int) bool) error {
	for from := 0; from <= len(text); {
		at, err := pattern.Find(text, from)
		if at == nil || !visit(at) {
			return err
		}
		from = at[1]
		if at[0] == at[1] {
			_, size := utf8.DecodeRuneInString(text[from:])
			from += max(1, size)
		}
	}
	return nil
}

func split(c call) (value.Value, error) {
	if secret, ok := c.args[0].(*value.Sensitive); ok {
		// Puppet 7.23 refuses a Sensitive and 8.10 takes it. The releases between get the benefit of the doubt.
		if !c.mayBeAtLeast(7, 24) {
			return nil, errors.New("'split' parameter 'str' expects a String value, got Sensitive[String]")
		}
		parts, err := split(call{args: []value.Value{secret.Value, c.args[1]}})
		return value.NewSensitive(parts), err
	}
	pattern, err := onePattern(c.args[1], 0)
	if err != nil {
		return nil, err
	}
	var parts []value.Value
	s := c.text(0)
	start := 0
	err = eachMatch(pattern, s.Text, func(at []int) bool {
		if at[1] == start {
			return true
		}
		parts = append(parts, s.Slice(start, at[0]))
		start = at[1]
		for i := 1; i < len(at)/2; i++ {
			if capture := group(s, at, i); capture != nil {
				parts = append(parts, capture)
			}
		}
		return len(parts) <= types.MaxItems
	})
	if len(parts) > types.MaxItems {
		return nil, types.ErrTooMany
	}
	parts = append(parts, s.Slice(start, len(s.Text)))
	for len(parts) > 0 && parts[len(parts)-1].(*value.String).Text == "" {
		parts = parts[:len(parts)-1]
	}
	return value.NewArray(parts...), err
}

func regsubst(c call) (value.Value, error) {
	if slices.ContainsFunc(value.Flatten(nil, c.args[0]), is[*value.Sensitive]) && !c.mayBeAtLeast(8, 26) {
		return nil, errors.New("'regsubst' parameter 'target' expects a value of type Array or String, got Sensitive, which needs OpenVox 8.26")
	}
	options := types.RubyText(c.optional(3, value.Undef))
	source := c.args[1]
	var flags regex.Flags
	for _, option := range options {
		flags |= map[rune]regex.Flags{'E': regex.Extended, 'I': regex.IgnoreCase, 'M': regex.Multiline}[option]
	}
	pattern, err := onePattern(source, flags)
	if err == nil && is[value.Type](source) {
		// Puppet searches for the source of a Regexp type as plain text.
		pattern, err = regex.Compile(regex.Escape(pattern.Source), 0)
	}
	if err != nil {
		return nil, err
	}
	return overStrings(c.args[0], func(s *value.String) (value.Value, error) {
		return substitute(s, pattern, c.args[2], strings.Contains(options, "G"))
	})
}

func substitute(s *value.String, pattern *regex.Regexp, replacement value.Value, all bool) (value.Value, error) {
	var b value.Builder
	var failure error
	done := 0
	err := eachMatch(pattern, s.Text, func(at []int) bool {
		b.WriteString(s.Slice(done, at[0]))
		done = at[1]
		if template, ok := replacement.(*value.String); ok {
			failure = expand(&b, template, s, pattern, at)
		} else if text := replacement.(*value.Hash).Field(s.Text[at[0]:at[1]]); text != nil {
			b.Write(text)
		}
		if b.Len() > value.MaxSize {
			failure = value.ErrTooLong
		}
		return all && failure == nil
	})
	b.WriteString(s.Slice(done, len(s.Text)))
	return b.Value(), errors.Join(err, failure)
}

// expand writes a replacement with its back-references filled in.
func expand(b *value.Builder, template, s *value.String, pattern *regex.Regexp, at []int) error {
	text := template.Text
	done := 0
	for i := 0; i+1 < len(text) && b.Len() <= value.MaxSize; i++ {
		if text[i] != '\\' {
			continue
		}
		var piece *value.String
		end := i + 2
		switch c := text[i+1]; {
		case c == '&' || c == '0':
			piece = group(s, at, 0)
		case '1' <= c && c <= '9':
			// Numbers refer to nothing in a pattern that names its groups.
			if strings.Join(pattern.Names(), "") == "" {
				piece = group(s, at, int(c-'0'))
			}
		case c == '`':
			piece = s.Slice(0, at[0])
		case c == '\'':
			piece = s.Slice(at[1], len(s.Text))
		case c == '\\':
			piece = template.Slice(i, i+1)
		case strings.HasPrefix(text[i+1:], "k<"):
			name, _, closed := strings.Cut(text[i+3:], ">")
			n := slices.Index(pattern.Names(), name)
			if !closed || n < 1 {
				return errors.New("undefined group name reference in the replacement")
			}
			piece = group(s, at, n)
			end = i + 4 + len(name)
		default:
			continue
		}
		b.WriteString(template.Slice(done, i))
		if piece != nil {
			b.WriteString(piece)
		}
		done = end
		i = end - 1
	}
	b.WriteString(template.Slice(done, len(text)))
	return nil
}

func indexInText(text string, wanted value.Value) (value.Value, error) {
	offset := -1
	if s, ok := wanted.(*value.String); ok {
		offset = strings.Index(text, s.Text)
	} else if at, err := wanted.(*value.Regexp).Find(text, 0); err != nil {
		return nil, err
	} else if at != nil {
		offset = at[0]
	}
	if offset < 0 {
		return value.Undef, nil
	}
	return value.Int(utf8.RuneCountInString(text[:offset])), nil
}
