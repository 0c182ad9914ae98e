package functions

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"puppet-impact/internal/base/printf"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
)

// scanDirective splits a format into white space, conversions and single literal characters.
var scanDirective = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\s+|%(\*?)(\d*)([diuXxoaAefgEFGsc]|\[\^?(?:\[:\w+:\]|[^\]])+\])|%%|.`)
})

var scanPatterns = map[byte]string{
	'd': `[-+]?\d+`, 'u': `[-+]?\d+`, 'i': `[-+]?(?:0[xX]\h+|0[0-7]*|\d+)`, 'x': `[-+]?(?:0[xX])?\h+`, 'o': `[-+]?[0-7]+`,
	'f': `[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`, 's': `\S+`, 'c': `(?m:.+)`,
}

// scanf converts as much of the data as fits the format.
func scanf(c call) (value.Value, error) {
	var found []value.Value
	data := c.text(0)
	rest := c.text(0).Text
	for _, parts := range scanDirective().FindAllStringSubmatch(c.text(1).Text, -1) {
		ok := true
		switch directive, skip, conversion := parts[0], parts[1] != "", parts[3]; {
		case strings.TrimSpace(directive) == "":
			rest = strings.TrimLeft(rest, rubytext.Blanks)
		case conversion == "":
			rest, ok = strings.CutPrefix(rest, strings.Replace(directive, "%%", "%", 1))
		default:
			width, _ := strconv.Atoi(parts[2])
			var field value.Value
			if field, rest = scanField(rest, conversion, width); field != nil && !skip {
				found = append(found, field)
			}
			ok = field != nil
		}
		if !ok {
			break
		}
	}
	return c.yield(value.MarkResult(value.NewArray(found...), data))
}

// scanField returns nil if the text does not start with such a field.
func scanField(text, conversion string, width int) (field value.Value, rest string) {
	verb := conversion[0] | 0x20
	if strings.IndexByte("aeg", verb) >= 0 {
		verb = 'f'
	}
	source, known := scanPatterns[verb]
	switch {
	case !known:
		source = conversion + "+"
	case verb == 'c':
		width = max(1, width)
	default:
		text = strings.TrimLeft(text, rubytext.Blanks)
	}
	window := text
	if characters := []rune(text); width > 0 && width < len(characters) {
		window = string(characters[:width])
	}
	pattern, err := regex.Compile(`\A`+source, 0)
	if err != nil {
		return nil, text
	}
	at, _ := pattern.Find(window, 0)
	if at == nil {
		return nil, text
	}
	token := window[:at[1]]
	rest = text[min(at[1], len(text)):]
	if verb == 'f' {
		f, _ := strconv.ParseFloat(token, 64)
		return value.Float(f), rest
	}
	if base, isInteger := map[byte]int{'d': 10, 'u': 10, 'i': 0, 'x': 16, 'o': 8}[verb]; isInteger {
		if n, ok := printf.ParseInteger(token, base); ok && n.IsInt64() {
			return value.Int(n.Int64()), rest
		}
		return nil, rest
	}
	return value.Str(token), rest
}
