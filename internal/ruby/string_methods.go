package ruby

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
)

// chars returns the characters. A byte that is not valid UTF-8 is one.
func (s *String) chars() []string {
	if !s.binary {
		return strings.Split(s.Text(), "")
	}
	chars := make([]string, len(s.Text()))
	for i := range chars {
		chars[i] = s.text[i : i+1]
	}
	return chars
}

// count returns the number of characters in the first n bytes.
func (s *String) count(n int) int {
	if s.binary {
		return n
	}
	return utf8.RuneCountInString(s.text[:n])
}

func (s *String) length() int { return s.count(len(s.Text())) }

// offset returns where character number n starts, or the size of s.
func (s *String) offset(n int) int {
	if s.binary {
		return min(n, len(s.text))
	}
	for at := range s.text {
		n--
		if n < 0 {
			return at
		}
	}
	return len(s.text)
}

func (s *String) setText(text string) {
	s.text = text
	s.grow = nil
}

func (s *String) list(texts []string) *Array {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = s.like(text)
	}
	return NewArray(items...)
}

func (vm *VM) codePoint(s *String, char string) rune {
	r, size := utf8.DecodeRuneInString(char)
	if s.binary {
		return rune(char[0])
	} else if r == utf8.RuneError && size == 1 {
		vm.Raise(ArgumentError, "invalid byte sequence in UTF-8")
	}
	return r
}

func defineString() {
	open := definer[*String]{StringClass, true}
	open.def("initialize", 0, 2, func(c stringCall) Value {
		if c.options().Get(c.VM, Symbol("encoding")) != nil {
			c.CannotRun("String.new with an encoding is not supported")
		}
		c.self.binary = true
		if len(c.args) > 0 {
			c.self.replace(c.AsString(c.args[0]))
		}
		return Nil
	}).Private()
	open.def("to_s to_str", 0, 0, func(c stringCall) Value { return c.self })
	open.def("+", 1, 1, func(c stringCall) Value { return c.concat(c.self, c.appendable(c.args[0])) })
	open.edit("<< concat", 0, Variadic, func(c stringCall) Value {
		for _, arg := range c.args {
			code, isCode := arg.(Int)
			switch {
			case isCode && c.self.binary && code == code&0xff:
				c.Spend(1)
				c.self.appendByte(byte(code))
			case isCode:
				c.Append(c.self, c.character(int(code), c.self.binary))
			default:
				c.Append(c.self, c.appendable(arg))
			}
		}
		return c.self
	})
	open.edit("prepend", 0, Variadic, func(c stringCall) Value {
		joined := c.self.copy()
		for _, arg := range slices.Backward(c.args) {
			joined = c.concat(c.appendable(arg), joined)
		}
		c.self.replace(joined)
		return c.self
	})
	open.edit("replace", 1, 1, func(c stringCall) Value {
		c.self.replace(c.appendable(c.args[0]))
		return c.self
	})
	open.edit("clear", 0, 0, func(c stringCall) Value {
		c.self.replace(c.self.like(""))
		return c.self
	})
	open.def("+@", 0, 0, func(c stringCall) Value {
		if c.self.frozen {
			return c.self.copy()
		}
		return c.self
	})
	open.def("-@", 0, 0, func(c stringCall) Value { return c.Call(c.self.copy(), "freeze") })
	open.def("%", 1, 1, func(c stringCall) Value {
		if array, ok := c.args[0].(*Array); ok {
			return c.format(c.self, array.Items)
		}
		return c.format(c.self, c.args)
	})
	open.def("empty?", 0, 0, func(c stringCall) Value { return Bool(c.self.text == "" && c.self.Text() == "") })

	d := definer[*String]{class: StringClass}
	d.def("*", 1, 1, func(c stringCall) Value {
		n := c.count(0, "negative argument")
		c.spendProduct(n, len(c.self.text), bytesPerStep)
		return c.self.like(strings.Repeat(c.self.text, n))
	})
	d.def("size length", 0, 0, func(c stringCall) Value { return Int(c.self.length()) })
	d.def("bytesize", 0, 0, func(c stringCall) Value { return Int(len(c.self.text)) })
	d.def("inspect", 0, 0, func(c stringCall) Value { return NewString(rubytext.Quote(c.self.text, c.self.binary, false)) })
	d.def("dump", 0, 0, func(c stringCall) Value { return NewString(rubytext.Quote(c.self.text, c.self.binary, true)) })
	d.def("to_sym intern", 0, 0, func(c stringCall) Value { return Symbol(c.self.text) })
	d.def("to_i", 0, 1, func(c stringCall) Value {
		switch base := c.intOr(0, 10); {
		case base != 0:
			return c.leadingInteger(c.self.text, c.radix(base))
		case strings.HasPrefix(strings.TrimLeft(c.self.text, blanks+"+-"), "0"):
			return c.Call(c.self, "oct")
		}
		return c.leadingInteger(c.self.text, 10)
	})
	d.def("hex", 0, 0, func(c stringCall) Value { return c.leadingInteger(c.self.text, 16) })
	d.def("oct", 0, 0, func(c stringCall) Value {
		for base, prefix := range radixPrefixes {
			if strings.HasPrefix(strings.ToLower(strings.TrimLeft(c.self.text, blanks+"+-")), prefix) {
				return c.leadingInteger(c.self.text, base)
			}
		}
		return c.leadingInteger(c.self.text, 8)
	})
	d.def("to_f", 0, 0, func(c stringCall) Value {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(leadingFloat().FindString(strings.TrimLeft(c.self.text, blanks)), "_", ""), 64)
		return Float(f)
	})
	d.def("ord", 0, 0, func(c stringCall) Value {
		if c.self.text == "" {
			c.Raise(ArgumentError, "empty string")
		}
		return Int(c.codePoint(c.self, c.self.text))
	})
	d.def("chr", 0, 0, func(c stringCall) Value { return c.self.slice(0, c.self.offset(1)) })
	d.def("sum", 0, 1, func(c stringCall) Value {
		var sum Int
		for _, b := range []byte(c.self.text) {
			sum += Int(b)
		}
		if bits := c.intOr(0, 16); bits > 0 && bits < 63 {
			sum &= 1<<bits - 1
		}
		return sum
	})
	d.def("casecmp", 1, 1, func(c stringCall) Value {
		if other, ok := c.args[0].(*String); ok {
			return Int(cmp.Compare(value.CompareFold(c.self.text, other.text), 0))
		}
		return Nil
	})
	d.def("casecmp?", 1, 1, func(c stringCall) Value {
		other, ok := c.args[0].(*String)
		return when(ok, Bool(ok && strings.EqualFold(rubytext.Upcase(c.self.text), rubytext.Upcase(other.text))))
	})
	d.each("upto", 1, 2, func(c stringCall) Value {
		c.stringsUpTo(c.self.text, c.text(0), Truthy(c.arg(1)), func(s Value) { c.yield(s) })
		return c.self
	})
	defineStringParts(d)
}

// appendable takes an argument that is joined to a string, where an unknown makes a hole.
func (vm *VM) appendable(v Value) *String {
	if is[*Unknown](v) {
		return vm.ToS(v)
	}
	return vm.AsString(v)
}

func defineStringParts(d definer[*String]) {
	parts := func(plural, each string, most int, split func(stringCall) *Array) {
		visit := func(c stringCall) Value {
			c.Spend(len(c.self.text) / 2)
			list := split(c)
			if c.block == nil {
				return list
			}
			for _, item := range list.Items {
				c.yield(item)
			}
			return c.self
		}
		d.def(plural, 0, most, visit)
		d.each(each, 0, most, visit)
	}
	parts("chars", "each_char", 0, func(c stringCall) *Array {
		c.Spend(4 * len(c.self.text))
		return c.self.list(c.self.chars())
	})
	parts("bytes", "each_byte", 0, func(c stringCall) *Array {
		items := make([]Value, len(c.self.text))
		for i := range items {
			items[i] = Int(c.self.text[i])
		}
		return NewArray(items...)
	})
	parts("codepoints", "each_codepoint", 0, func(c stringCall) *Array {
		list := NewArray()
		for _, char := range c.self.chars() {
			list.Items = append(list.Items, Int(c.codePoint(c.self, char)))
		}
		return list
	})
	parts("lines", "each_line", 2, func(c stringCall) *Array {
		trim := Truthy(orNil(c.options().Get(c.VM, Symbol("chomp"))))
		separator := "\n"
		if len(c.args) > 0 {
			if separator = c.text(0); separator == "" {
				c.CannotRun("splitting into paragraphs is not supported")
			}
		}
		var lines []string
		for line := range strings.SplitAfterSeq(c.self.text, separator) {
			c.Spend(4)
			if trim && strings.HasSuffix(line, separator) {
				lines = append(lines, chomp(line, separator))
			} else if line != "" {
				lines = append(lines, line)
			}
		}
		return c.self.list(lines)
	})
}

const blanks = " \t\n\v\f\r"

var (
	radixPrefixes = map[int]string{2: "0b", 8: "0o", 10: "0d", 16: "0x"}
	leadingFloat  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(\d+(_\d+)*(\.\d+(_\d+)*)?|\.\d+(_\d+)*)([eE][-+]?\d+(_\d+)*)?`)
	})
)

// leadingInteger is String#to_i.
func (vm *VM) leadingInteger(text string, base int) Value {
	text = strings.ToLower(strings.TrimLeft(text, blanks))
	var digits []byte
	if text != "" && (text[0] == '-' || text[0] == '+') {
		digits = append(digits, text[0])
		text = text[1:]
	}
	text = strings.TrimPrefix(text, radixPrefixes[base])
	for i, c := range []byte(text) {
		if strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyz"[:base], c) >= 0 {
			digits = append(digits, c)
		} else if c != '_' || i == 0 || text[i-1] == '_' {
			break
		}
	}
	vm.checkDigits(len(digits))
	if n, ok := new(big.Int).SetString(string(digits), base); ok {
		return NewInteger(n)
	}
	return Int(0)
}

func defineSymbol() {
	d := definer[Symbol]{class: SymbolClass}
	d.def("to_s id2name name", 0, 0, func(c call[Symbol]) Value { return NewString(string(c.self)) })
	d.def("to_sym", 0, 0, func(c call[Symbol]) Value { return c.self })
	d.def("to_proc", 0, 0, func(c call[Symbol]) Value { return symbolProc(c.self) })
	d.def("inspect", 0, 0, func(c call[Symbol]) Value {
		if name := string(c.self); !plainSymbol().MatchString(name) {
			return NewString(":" + rubytext.Inspect(name))
		}
		return NewString(":" + string(c.self))
	})
	for name := range strings.FieldsSeq("size length empty? [] slice start_with? end_with? =~ match match? encoding") {
		d.def(name, 0, Variadic, func(c call[Symbol]) Value {
			return c.CallWithBlock(NewString(string(c.self)), name, c.args, c.block)
		})
	}
	for name := range strings.FieldsSeq("upcase downcase capitalize swapcase succ next") {
		d.def(name, 0, 0, func(c call[Symbol]) Value { return Symbol(c.AsText(c.Call(NewString(string(c.self)), name))) })
	}
}

var plainSymbol = sync.OnceValue(func() *regexp.Regexp {
	const name = `[^\x00-@\[-^\x60{-\x7f][^\x00-/:-@\[-^\x60{-\x7f]*`
	return regexp.MustCompile(`^(` + name + `[?!=]?|(@@?|\$)` + name + `|\$(\d+|[~*$?!@/\\;,.=:<>"&'+\x60])|\[\]=?|[-+]@?|\*\*?|[/%&|^~\x60]|![=~]?|<=>|===?|=~|<[<=]?|>[>=]?)$`)
})
