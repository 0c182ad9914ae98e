package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"puppet-impact/internal/base/regex"
)

// Redacted is what Puppet prints for a Sensitive value.
const Redacted = "Sensitive [value redacted]"

// Write adds v as string interpolation spells it.
func (b *Builder) Write(v Value) {
	switch v := v.(type) {
	case *String:
		b.WriteString(v)
	case Int:
		var digits [20]byte
		b.text.Write(strconv.AppendInt(digits[:0], int64(v), 10))
	case Bool:
		b.WriteText(strconv.FormatBool(bool(v)))
	case Float:
		b.WriteText(FormatFloat(float64(v)))
	case *Unknown:
		b.WriteUnknown(v)
	case *Array:
		b.writeItems(v, b.Write)
	case *Hash:
		b.writeEntries(v, b.Write)
	case *Regexp:
		b.WriteString(MarkResult(Str(v.String()), v).(*String))
	case *Sensitive:
		b.WriteText(Redacted)
	case *Deferred:
		b.writeDeferred(v)
	case interface {
		Value
		fmt.Stringer
	}:
		if HasSecret(v) {
			b.WriteString(SecretStr(v.String()))
		} else {
			b.WriteText(v.String())
		}
	default:
		if v == Default {
			b.WriteText("default")
		}
	}
}

// writeLiteral adds v as it would be written in a manifest.
func (b *Builder) writeLiteral(v Value) {
	switch v := v.(type) {
	case *String:
		b.WriteString(v.quoted())
	case *Array:
		b.writeItems(v, b.writeLiteral)
	case *Hash:
		b.writeEntries(v, b.writeLiteral)
	default:
		if v.Kind() == KindUndef {
			b.WriteText("undef")
		}
		b.Write(v)
	}
}

func (b *Builder) writeItems(array *Array, write func(Value)) {
	b.WriteText("[")
	for i, item := range array.Items {
		if i > 0 {
			b.WriteText(", ")
		}
		write(item)
	}
	b.WriteText("]")
}

func (b *Builder) writeEntries(hash *Hash, write func(Value)) {
	b.WriteText("{")
	for i, entry := range hash.Entries {
		if i > 0 {
			b.WriteText(", ")
		}
		write(entry.Key)
		b.WriteText(" => ")
		write(entry.Value)
	}
	b.WriteText("}")
}

func (b *Builder) writeDeferred(d *Deferred) {
	b.WriteText("Deferred({'name' => ")
	b.WriteText(Quote(d.Name))
	if d.Arguments != nil {
		b.WriteText(", 'arguments' => ")
		b.writeLiteral(d.Arguments)
	}
	b.WriteText("})")
}

// String spells the regular expression as a literal.
func (r *Regexp) String() string {
	if r.Flags != 0 {
		return "/" + r.Group() + "/"
	}
	return "/" + r.escaped() + "/"
}

// Group is Ruby's to_s, which shows the flags: (?i-mx:source).
func (r *Regexp) Group() string {
	if r.Flags == 0 {
		return "(?-mix:" + r.escaped() + ")"
	}
	var on, off string
	for i, flag := range []regex.Flags{regex.Multiline, regex.IgnoreCase, regex.Extended} {
		if r.Flags&flag != 0 {
			on += "mix"[i : i+1]
		} else {
			off += "mix"[i : i+1]
		}
	}
	return "(?" + strings.TrimSuffix(on+"-"+off, "-") + ":" + r.escaped() + ")"
}

func (r *Regexp) escaped() string {
	if !strings.Contains(r.Source, "/") {
		return r.Source
	}
	var out strings.Builder
	escaped := false
	for _, c := range []byte(r.Source) {
		if c == '/' && !escaped {
			out.WriteByte('\\')
		}
		escaped = c == '\\' && !escaped
		out.WriteByte(c)
	}
	return out.String()
}

// Interpolate returns "${v}": a *String, or an *Unknown if v holds one.
func Interpolate(v Value) Value {
	if s, ok := v.(*String); ok {
		return s
	}
	var b Builder
	b.Write(v)
	return b.Value()
}

// Display returns "${v}" for people, with secrets masked and unknowns named.
func Display(v Value) string {
	switch text := Interpolate(v).(type) {
	case *String:
		return text.Masked()
	case *Unknown:
		var out strings.Builder
		for _, part := range text.Parts {
			if hole, ok := part.(*Unknown); ok {
				out.WriteString("(unknown: " + hole.Cause.What + ")")
			} else {
				out.WriteString(Display(part))
			}
		}
		return out.String()
	}
	return ""
}

// Inspect is Display with v written as a literal: strings are quoted, and undef is spelled out.
func Inspect(v Value) string {
	var b Builder
	b.writeLiteral(v)
	return Display(b.Value())
}

// FormatFloat is Ruby's Float#to_s.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size != 0 && (size < 1e-4 || size >= 1e15 && f == math.Trunc(f)):
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
		return withPoint(mantissa) + "e" + exponent
	}
	return withPoint(strconv.FormatFloat(f, 'f', -1, 64))
}

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}
