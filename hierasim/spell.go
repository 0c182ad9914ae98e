package hierasim

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"puppet-impact/internal/value"
)

// writeRuby adds v as Ruby's to_s spells it, which is how Hiera interpolates. nil is nothing.
func writeRuby(out *value.Builder, v value.Value) {
	switch v := v.(type) {
	case nil:
	case *value.Array:
		out.WriteText("[")
		for i, item := range v.Items {
			writeMember(out, i, item)
		}
		out.WriteText("]")
	case *value.Hash:
		out.WriteText("{")
		for i, entry := range v.Entries {
			writeMember(out, i, entry.Key)
			out.WriteText("=>")
			writeMember(out, 0, entry.Value)
		}
		out.WriteText("}")
	default:
		out.Write(v)
	}
}

func writeMember(out *value.Builder, index int, v value.Value) {
	if index > 0 {
		out.WriteText(", ")
	}
	switch v := v.(type) {
	case *value.String:
		out.WriteString(v.Derive(quoteRuby(v.Text)))
	case *value.Unknown:
		out.WriteUnknown(value.Derive("inspect", v))
	case *value.Sensitive:
		out.WriteText("#<" + value.Redacted + ">")
	default:
		if v == value.Undef {
			out.WriteText("nil")
		}
		writeRuby(out, v)
	}
}

func quoteRuby(text string) string {
	const controls, letters = "\a\b\t\n\v\f\r\x1b\"\\", `abtnvfre"\`
	out := []byte{'"'}
	for i, c := range text {
		switch escape := strings.IndexRune(controls, c); {
		case escape >= 0:
			out = append(out, '\\', letters[escape])
		case c == '#' && i+1 < len(text) && strings.IndexByte("{$@", text[i+1]) >= 0:
			out = append(out, `\#`...)
		case c == 0x7f || c == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			out = fmt.Appendf(out, `\x%02X`, text[i])
		case unicode.IsControl(c):
			out = fmt.Appendf(out, `\u%04X`, c)
		default:
			out = utf8.AppendRune(out, c)
		}
	}
	return string(append(out, '"'))
}
