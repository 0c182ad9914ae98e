package datafile

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/internal/base/value"
)

// JSONWriter writes values as Ruby's JSON generator does. The zero value writes compactly and masks secrets.
//
// What JSON has no type for is written as a string, as value.Display spells it: so are unknowns, keys
// that are not strings, and floats that are not finite. Bytes that are not UTF-8 become U+FFFD.
type JSONWriter struct {
	// Indent, unless empty, puts each item on a line of its own, as JSON.pretty_generate does.
	Indent string
	// ShowSecrets writes secret text as it is, and unwraps Sensitive values.
	ShowSecrets bool
}

// Append adds v to out.
func (w JSONWriter) Append(out []byte, v value.Value) []byte { return w.append(out, v, 0) }

func (w JSONWriter) append(out []byte, v value.Value, depth int) []byte {
	switch v := v.(type) {
	case value.Bool:
		return strconv.AppendBool(out, bool(v))
	case value.Int:
		return strconv.AppendInt(out, int64(v), 10)
	case value.Float:
		if f := float64(v); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return append(out, value.FormatFloat(f)...)
		}
	case *value.Sensitive:
		if w.ShowSecrets {
			return w.append(out, v.Value, depth)
		}
	case *value.Array:
		out = append(out, '[')
		for i, item := range v.Items {
			out = w.append(w.separate(out, i, depth+1), item, depth+1)
		}
		return w.close(out, ']', len(v.Items), depth)
	case *value.Hash:
		out = append(out, '{')
		for i, entry := range v.Entries {
			out = append(w.text(w.separate(out, i, depth+1), entry.Key), ':')
			if w.Indent != "" {
				out = append(out, ' ')
			}
			out = w.append(out, entry.Value, depth+1)
		}
		return w.close(out, '}', v.Len(), depth)
	}
	if v.Kind() == value.KindUndef {
		return append(out, "null"...)
	}
	return w.text(out, v)
}

func (w JSONWriter) text(out []byte, v value.Value) []byte {
	var text string
	if s, ok := value.Interpolate(v).(*value.String); ok && w.ShowSecrets {
		text = s.Text
	} else {
		text = value.Display(v)
	}
	out, _ = jsontext.AppendQuote(out, text) // an error is invalid UTF-8, which is replaced
	return out
}

// separate goes before the item with the given index.
func (w JSONWriter) separate(out []byte, index, depth int) []byte {
	if index > 0 {
		out = append(out, ',')
	}
	if w.Indent != "" {
		out = append(out, '\n')
		for range depth {
			out = append(out, w.Indent...)
		}
	}
	return out
}

func (w JSONWriter) close(out []byte, bracket byte, count, depth int) []byte {
	if count > 0 {
		out = w.separate(out, 0, depth)
	}
	return append(out, bracket)
}
