package ruby

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"puppet-impact/internal/base/rubytext"
)

// defineEdit defines a method that returns an edited copy, and its "!" twin, which returns nil if nothing changed.
func defineEdit(name string, least, most int, edit func(stringCall) string) {
	d := definer[*String]{class: StringClass}
	d.def(name, least, most, func(c stringCall) Value { return c.self.like(edit(c)) })
	d.edit(name+"!", least, most, func(c stringCall) Value {
		text := edit(c)
		changed := text != c.self.text || name == "reverse" || name == "succ" || name == "next"
		c.self.setText(text)
		return when(changed, c.self)
	})
}

func swapcase(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsUpper(r) {
			out.WriteString(rubytext.Downcase(string(r)))
		} else {
			out.WriteString(rubytext.Upcase(string(r)))
		}
	}
	return out.String()
}

func chomp(text, ending string) string {
	switch ending {
	case "\n":
		return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	case "":
		for strings.HasSuffix(text, "\n") {
			text = chomp(text, "\n")
		}
	}
	return strings.TrimSuffix(text, ending)
}

func defineStringEdits() {
	for name, change := range map[string]func(string) string{
		"upcase": rubytext.Upcase, "downcase": rubytext.Downcase, "capitalize": rubytext.Capitalize, "swapcase": swapcase,
	} {
		defineEdit(name, 0, 1, func(c stringCall) string {
			if len(c.args) > 0 && c.args[0] != Symbol("ascii") || !rubytext.IsASCII(c.self.text) && (c.self.binary || len(c.args) > 0 || !utf8.ValidString(c.self.text)) {
				c.CannotRun("this use of String#%s is not supported", name)
			}
			return change(c.self.text)
		})
	}
	defineEdit("strip", 0, 0, func(c stringCall) string { return strings.Trim(c.self.text, rubytext.Blanks) })
	defineEdit("lstrip", 0, 0, func(c stringCall) string { return strings.TrimLeft(c.self.text, rubytext.Blanks) })
	defineEdit("rstrip", 0, 0, func(c stringCall) string { return strings.TrimRight(c.self.text, rubytext.Blanks) })
	defineEdit("chomp", 0, 1, func(c stringCall) string {
		if len(c.args) == 0 {
			return chomp(c.self.text, "\n")
		} else if c.args[0] == Nil {
			return c.self.text
		}
		return chomp(c.self.text, c.text(0))
	})
	defineEdit("chop", 0, 0, func(c stringCall) string {
		if text, ok := strings.CutSuffix(c.self.text, "\r\n"); ok {
			return text
		}
		return c.self.text[:c.self.offset(c.self.length()-1)]
	})
	defineEdit("delete_prefix", 1, 1, func(c stringCall) string { return strings.TrimPrefix(c.self.text, c.text(0)) })
	defineEdit("delete_suffix", 1, 1, func(c stringCall) string { return strings.TrimSuffix(c.self.text, c.text(0)) })
	defineEdit("reverse", 0, 0, func(c stringCall) string {
		c.Spend(len(c.self.text))
		chars := c.self.chars()
		slices.Reverse(chars)
		return strings.Join(chars, "")
	})
	for _, name := range []string{"succ", "next"} {
		defineEdit(name, 0, 0, func(c stringCall) string { return c.successor(c.self.text) })
	}
	defineEdit("tr", 2, 2, func(c stringCall) string { return translate(c, false) })
	defineEdit("tr_s", 2, 2, func(c stringCall) string { return translate(c, true) })
	defineEdit("delete", 1, Variadic, func(c stringCall) string {
		return strings.Join(slices.DeleteFunc(c.self.chars(), selector(c)), "")
	})
	defineEdit("squeeze", 0, Variadic, func(c stringCall) string {
		selected := selector(c)
		return strings.Join(slices.CompactFunc(c.self.chars(), func(a, b string) bool { return a == b && selected(a) }), "")
	})

	d := definer[*String]{class: StringClass}
	d.def("count", 1, Variadic, func(c stringCall) Value {
		return Int(c.self.length() - len(slices.DeleteFunc(c.self.chars(), selector(c))))
	})
	for name, leftHalves := range map[string]int{"ljust": 0, "center": 1, "rjust": 2} {
		d.def(name, 1, 2, func(c stringCall) Value {
			missing := max(c.int(0), c.self.length()) - c.self.length()
			pad := c.AsString(append(c.args, NewString(" "))[1])
			if pad.text == "" {
				c.Raise(ArgumentError, "zero width padding")
			}
			c.spendProduct(missing, len(pad.text), bytesPerStep)
			fill := func(n int) string {
				return strings.Repeat(pad.text, n/pad.length()) + pad.text[:pad.offset(n%pad.length())]
			}
			left := missing * leftHalves / 2
			return c.self.like(fill(left) + c.self.text + fill(missing-left))
		})
	}
}

// charSet is a list of characters as tr spells it.
type charSet struct {
	members  []rune
	position map[rune]int
	negated  bool
}

func (vm *VM) charSet(spec *String, negatable bool) charSet {
	chars := spec.chars()
	set := charSet{position: map[rune]int{}}
	if negatable && len(chars) > 1 && chars[0] == "^" {
		set.negated = true
		chars = chars[1:]
	}
	for ; len(chars) > 0; chars = chars[1:] {
		if chars[0] == `\` && len(chars) > 1 && strings.ContainsAny(chars[1], `\-^`) {
			chars = chars[1:]
		}
		first := vm.codePoint(spec, chars[0])
		last := first
		if len(chars) > 2 && chars[1] == "-" {
			last = vm.codePoint(spec, chars[2])
			chars = chars[2:]
		}
		if last < first {
			vm.Raise(ArgumentError, `invalid range "%c-%c" in string transliteration`, first, last)
		}
		vm.Spend(2 * int(last-first+1))
		for r := first; r <= last; r++ {
			set.position[r] = len(set.members)
			set.members = append(set.members, r)
		}
	}
	return set
}

func (s *charSet) has(r rune) bool {
	_, ok := s.position[r]
	return ok != s.negated
}

// selector returns the test for the characters that are in every argument.
func selector(c stringCall) func(char string) bool {
	c.spendProduct(len(c.self.text), 1+len(c.args), 4)
	var sets []charSet
	for _, arg := range c.args {
		sets = append(sets, c.charSet(c.AsString(arg), true))
	}
	return func(char string) bool {
		return !slices.ContainsFunc(sets, func(set charSet) bool { return !set.has(c.codePoint(c.self, char)) })
	}
}

func translate(c stringCall, squeeze bool) string {
	from := c.charSet(c.AsString(c.args[0]), true)
	to := c.charSet(c.AsString(c.args[1]), false).members
	c.Spend(len(c.self.text) / 2)
	var out strings.Builder
	previous := rune(-1)
	for _, char := range c.self.chars() {
		r := c.codePoint(c.self, char)
		if !from.has(r) {
			out.WriteString(char)
			previous = -1
			continue
		}
		i := len(to) - 1
		if !from.negated {
			i = min(i, from.position[r])
		}
		if i >= 0 && (!squeeze || to[i] != previous) {
			previous = to[i]
			out.WriteString(c.character(int(to[i]), c.self.binary).text)
		}
	}
	return out.String()
}

// successor is String#succ.
func (vm *VM) successor(text string) string {
	b := []byte(text)
	alnum := func(c byte) bool { return isDigit(c) || isLetter(c) }
	if last := len(b) - 1; !rubytext.IsASCII(text) || last >= 0 && b[last] == 0x7f {
		vm.CannotRun("String#succ is supported only for ASCII text")
	} else if !slices.ContainsFunc(b, alnum) {
		if last >= 0 {
			b[last]++
		}
		return string(b)
	}
	carried := -1
	for i := len(b) - 1; i >= 0; i-- {
		if !alnum(b[i]) {
			continue
		}
		// A carry crosses punctuation only between two digits or two letters.
		if carried > i+1 && isDigit(b[i]) != isDigit(b[carried]) {
			break
		}
		wrap := strings.IndexByte("9zZ", b[i])
		if wrap < 0 {
			b[i]++
			return string(b)
		}
		b[i] = "0aA"[wrap]
		carried = i
	}
	return string(slices.Insert(b, carried, max(b[carried], '1')))
}

// stringsUpTo is String#upto.
func (vm *VM) stringsUpTo(from, to string, exclusive bool, visit func(Value)) {
	numeric := func(s string) bool {
		return s != "" && strings.Trim(s, "0123456789") == "" && (s[0] != '0' || len(s) == 1)
	}
	switch {
	case len(from) == 1 && len(to) == 1:
		vm.step(Int(from[0]), Int(to[0]), Int(1), exclusive, func(n Value) { visit(vm.character(int(n.(Int)), false)) })
	case numeric(from) && numeric(to):
		vm.step(vm.leadingInteger(from, 10), vm.leadingInteger(to, 10), Int(1), exclusive, func(n Value) { visit(vm.ToS(n)) })
	case from <= to:
		for after := vm.successor(to); from != after && (from != to || !exclusive); {
			vm.Spend(4 + len(from)/bytesPerStep)
			visit(NewString(from))
			next := vm.successor(from)
			if from == to || len(next) > len(to) || next == "" {
				return
			}
			from = next
		}
	}
}
