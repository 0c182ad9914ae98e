package ruby

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/ruby/parser"
)

func (c *compiler) literal(n *node) code {
	switch n.Kind {
	case parser.Nil:
		return constant(Nil)
	case parser.True, parser.False:
		return constant(Bool(n.Kind == parser.True))
	case parser.Self:
		return func(f *frame) Value { return f.self }
	case parser.Root:
		return constant(ObjectClass)
	case parser.Int:
		if len(n.Text) > maxDigits {
			return unsupported(n, "a number this long")
		}
		number, _ := new(big.Int).SetString(n.Text, 0)
		return constant(NewInteger(number))
	case parser.Float:
		number, _ := strconv.ParseFloat(n.Text, 64) // out of range gives Infinity, as in Ruby
		return constant(Float(number))
	case parser.Sym:
		return constant(Symbol(n.Text))
	case parser.DynSym:
		text := c.expr(n.Kids[0])
		return func(f *frame) Value { return f.vm.Call(text(f), "to_sym") }
	case parser.FileName:
		name := c.name
		return func(f *frame) Value {
			if f.vm.host.FileName != nil {
				return NewString(f.vm.host.FileName(f.vm, name))
			}
			return NewString(name)
		}
	case parser.Str:
		return c.text(n)
	case parser.Interp:
		return c.interpolation(n)
	case parser.Regexp:
		return c.regexp(n)
	case parser.Array:
		items := c.arguments(n.Kids)
		return func(f *frame) Value { return f.vm.array(items(f)) }
	case parser.Splat:
		operand := c.expr(n.Kids[0])
		return func(f *frame) Value { return f.vm.array(slices.Clone(f.vm.splat(operand(f)))) }
	case parser.Hash, parser.Keywords:
		return c.hash(n)
	case parser.Range:
		low := c.expr(n.Kids[0])
		high := c.expr(n.Kids[1])
		exclusive := n.Text == "..."
		return func(f *frame) Value { return f.vm.newRange(low(f), high(f), exclusive) }
	}
	return c.unexpected(n)
}

func (c *compiler) plainText(n *node) bool {
	return n.Kind == parser.Str && (c.file.Encoding == "" || c.file.Encoding == "utf-8" || rubytext.IsASCII(n.Text))
}

func (c *compiler) text(n *node) code {
	if !c.plainText(n) {
		return unsupported(n, "text in the encoding "+c.file.Encoding)
	}
	text := n.Text
	frozen := c.file.FrozenStrings
	return func(f *frame) Value {
		f.vm.Spend(2)
		return &String{header: header{frozen: frozen}, text: text}
	}
}

// piece compiles n to code that appends its text to a string.
func (c *compiler) piece(n *node) func(*frame, *String) {
	if c.plainText(n) {
		text := NewString(n.Text)
		return func(f *frame, out *String) { f.vm.Append(out, text) }
	}
	operand := c.expr(n)
	return func(f *frame, out *String) { f.vm.Append(out, f.vm.ToS(operand(f))) }
}

func (c *compiler) interpolation(n *node) code {
	var pieces []func(*frame, *String)
	for _, part := range n.Kids {
		pieces = append(pieces, c.piece(part))
	}
	return func(f *frame) Value {
		out := &String{}
		for _, piece := range pieces {
			piece(f, out)
		}
		return out
	}
}

func (c *compiler) regexp(n *node) code {
	var flags regex.Flags
	for i, letter := range regexpLetters {
		if strings.ContainsRune(n.Text, letter) {
			flags |= 1 << i
		}
	}
	source := n.Kids[0]
	if strings.ContainsAny(n.Text, "nes") {
		return unsupported(n, "a regexp with its own encoding")
	}
	if source.Kind != parser.Str {
		text := c.expr(source)
		return func(f *frame) Value { return f.vm.newRegexp(text(f).(*String), flags) }
	}
	compiled, err := regex.Compile(source.Text, flags)
	if err != nil {
		return c.refuse(n, err.Error())
	}
	return constant(&Regexp{Regexp: compiled})
}

func (c *compiler) hash(n *node) code {
	pairs := make([][]code, len(n.Kids))
	for i, pair := range n.Kids {
		pairs[i] = c.exprs(pair.Kids)
	}
	keywords := n.Kind == parser.Keywords
	return func(f *frame) Value {
		f.vm.Spend(4)
		h := &Hash{keywords: keywords, entries: make([]entry, 0, len(pairs))}
		for _, pair := range pairs {
			if len(pair) == 2 {
				h.Set(f.vm, pair[0](f), pair[1](f))
				continue
			}
			for key, v := range f.vm.AsHash(pair[0](f)).All(f.vm) {
				h.Set(f.vm, key, v)
			}
		}
		return h
	}
}

// splat returns the items that *v stands for. The caller must not change them.
func (vm *VM) splat(v Value) []Value {
	if array, ok := v.(*Array); ok {
		return array.Items
	}
	mustKnow(v)
	if vm.findMethod(v.dispatchClass(), "to_a") != nil || is[*Object](v) && vm.RespondsTo(v, "to_a") {
		if array, ok := tryConvert[*Array](vm, vm.Call(v, "to_a"), "to_ary"); ok {
			return array.Items
		}
	}
	return []Value{v}
}
