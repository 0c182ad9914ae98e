package stdlib

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

const defaultJSONNesting = 100

func defineJSON() {
	json := native.Module(ruby.ObjectClass, "JSON")
	failure := native.Class(json, "JSONError", ruby.StandardError)
	native.Class(json, "NestingError", native.Class(json, "ParserError", failure))
	native.Class(json, "GeneratorError", failure)

	native.Static(json, "parse parse!", 1, 2, parseJSON)
	native.Static(json, "[]", 1, 2, func(c native.Call) ruby.Value {
		if c.IsA(c.Args[0], ruby.StringClass) {
			return c.Call(json, "parse", c.Args...)
		}
		return c.Call(json, "generate", c.Args...)
	}).Transparent()
	native.Static(json, "load_file", 1, 2, func(c native.Call) ruby.Value {
		c.Args[0] = c.Call(c.Const("File"), "read", c.Args[0])
		return parseJSON(c)
	})
	native.Static(json, "load", 1, 1, func(c native.Call) ruby.Value {
		c.Args[0] = contents(c, c.Args[0])
		if c.Args[0] == ruby.Nil || c.Text(0) == "" {
			return ruby.Nil
		}
		return parseJSON(c)
	})
	native.Static(json, "generate dump fast_generate unparse", 1, 2, func(c native.Call) ruby.Value {
		return generateJSON(c, jsonLayout{}, c.Args[0], c.Arg(1))
	}).Transparent()
	native.Static(json, "pretty_generate pretty_unparse", 1, 2, func(c native.Call) ruby.Value {
		return generateJSON(c, jsonLayout{indent: "  ", space: " ", objectBreak: "\n", arrayBreak: "\n"}, c.Args[0], c.Arg(1))
	}).Transparent()
	for _, class := range []*ruby.Class{ruby.ArrayClass, ruby.HashClass} {
		native.Method(class, "to_json", 0, ruby.Variadic, func(c native.Call) ruby.Value {
			return generateJSON(c, jsonLayout{}, c.Self, c.Arg(0))
		}).Transparent()
	}
	native.Method(ruby.ObjectClass, "to_json", 0, ruby.Variadic, func(c native.Call) ruby.Value {
		if _, ok := c.Self.(*ruby.Object); ok {
			c.Self = c.ToS(c.Self)
		}
		return generateJSON(c, jsonLayout{}, c.Self, ruby.Nil)
	}).Transparent()
}

func parseJSON(c native.Call) ruby.Value {
	c.OnlyOptions(1, "symbolize_names max_nesting quirks_mode")
	c.Spend(len(c.Text(0)) / 4)
	parsed, err := datafile.DecodeJSON("JSON", c.Text(0), datafile.Options{MarkSecrets: true, AsHiera: true})
	if err != nil {
		raise(c.VM, "JSON::ParserError", "unexpected token: %v", err)
	}
	if c.Flag("symbolize_names", false) {
		return withSymbolKeys(c.VM, c.FromValue(parsed))
	}
	return c.FromValue(parsed)
}

// raise raises an exception of a class that is known by name.
func raise(vm *ruby.VM, class, format string, args ...any) {
	vm.Raise(vm.Const(class).(*ruby.Class), format, args...)
}

func withSymbolKeys(vm *ruby.VM, v ruby.Value) ruby.Value {
	switch v := v.(type) {
	case *ruby.Array:
		for i, item := range v.Items {
			v.Items[i] = withSymbolKeys(vm, item)
		}
	case *ruby.Hash:
		converted := ruby.NewHash()
		for key, item := range v.All(vm) {
			if name, ok := key.(*ruby.String); ok {
				key = ruby.Symbol(name.Text())
			}
			converted.Set(vm, key, withSymbolKeys(vm, item))
		}
		return converted
	}
	return v
}

type jsonLayout struct{ indent, space, spaceBefore, objectBreak, arrayBreak string }

// jsonGenerator keeps the secret spans and the holes of what it writes.
type jsonGenerator struct {
	*ruby.VM
	jsonLayout
	out                              value.Builder
	maxNesting                       int
	allowNaN, asciiOnly, escapeSlash bool
}

func generateJSON(c native.Call, layout jsonLayout, v, options ruby.Value) ruby.Value {
	g := &jsonGenerator{VM: c.VM, jsonLayout: layout, maxNesting: defaultJSONNesting}
	c.Args = []ruby.Value{options}
	for name, setting := range map[string]*string{
		"indent": &g.indent, "space": &g.space, "space_before": &g.spaceBefore, "object_nl": &g.objectBreak, "array_nl": &g.arrayBreak,
	} {
		if c.Flag(name, false) {
			*setting = c.AsText(c.Option(name))
		}
	}
	g.allowNaN = c.Flag("allow_nan", false)
	if !c.Flag("max_nesting", true) {
		g.maxNesting = 0
	} else if limit := c.Option("max_nesting"); limit != nil {
		g.maxNesting = c.AsInt(limit)
	}
	g.asciiOnly = c.Flag("ascii_only", false)
	g.escapeSlash = c.Flag("escape_slash", false)
	g.write(v, 0)
	return c.ToS(c.FromValue(g.out.Value()))
}

func (g *jsonGenerator) text(text string) {
	g.Spend(1 + len(text)/16)
	g.out.WriteText(text)
}

func (g *jsonGenerator) write(v ruby.Value, depth int) {
	switch v := v.(type) {
	case ruby.NilType:
		g.text("null")
	case ruby.Float:
		if f := float64(v); !g.allowNaN && (math.IsNaN(f) || math.IsInf(f, 0)) {
			raise(g.VM, "JSON::GeneratorError", "%s not allowed in JSON", g.ToS(v).Text())
		}
		g.text(g.ToS(v).Text())
	case ruby.Bool, ruby.Int, *ruby.BigInt:
		g.text(g.ToS(v).Text())
	case *ruby.Array:
		g.Nested(func() { g.array(v, g.deeper(depth)) })
	case *ruby.Hash:
		g.Nested(func() { g.object(v, g.deeper(depth)) })
	case *ruby.Object:
		g.out.Write(g.ToValue(g.ToS(g.Call(v, "to_json"))))
	default:
		g.quote(v)
	}
}

func (g *jsonGenerator) quote(v ruby.Value) {
	converted := g.ToValue(g.ToS(v))
	text, known := converted.(*value.String)
	if !known {
		g.out.WriteUnknown(value.Derive("to_json", converted))
		return
	}
	g.Spend(len(text.Text) / 8)
	quoted := datafile.JSONWriter{ShowSecrets: true}.Append(nil, text)
	g.text(`"`)
	g.out.WriteString(text.Derive(g.escaped(string(quoted[1 : len(quoted)-1]))))
	g.text(`"`)
}

// escaped adds the escapes that only an option asks for.
func (g *jsonGenerator) escaped(text string) string {
	if g.escapeSlash {
		text = strings.ReplaceAll(text, "/", `\/`)
	}
	if !g.asciiOnly {
		return text
	}
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

func (g *jsonGenerator) deeper(depth int) int {
	depth++
	if g.maxNesting != 0 && depth > g.maxNesting {
		raise(g.VM, "JSON::NestingError", "nesting of %d is too deep", depth)
	}
	return depth
}

func (g *jsonGenerator) line(lineBreak string, depth int) {
	g.Spend(len(g.indent) * depth / 16)
	g.text(lineBreak + strings.Repeat(g.indent, depth))
}

func (g *jsonGenerator) array(array *ruby.Array, depth int) {
	g.text("[")
	for i, item := range array.Items {
		if i > 0 {
			g.text(",")
		}
		g.line(g.arrayBreak, depth)
		g.write(item, depth)
	}
	if g.arrayBreak != "" {
		if len(array.Items) == 0 {
			g.text(g.arrayBreak)
		}
		g.line(g.arrayBreak, depth-1)
	}
	g.text("]")
}

func (g *jsonGenerator) object(hash *ruby.Hash, depth int) {
	g.text("{")
	separator := ""
	for key, item := range hash.All(g.VM) {
		g.text(separator)
		g.line(g.objectBreak, depth)
		g.quote(key)
		g.text(g.spaceBefore + ":" + g.space)
		g.write(item, depth)
		separator = ","
	}
	if g.objectBreak != "" {
		g.line(g.objectBreak, depth-1)
	}
	g.text("}")
}
