package ruby

import (
	"iter"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/base/rubytext"
)

// searchFor finds a Regexp or a literal String at or after a byte offset.
func (vm *VM) searchFor(pattern Value, s *String, from int) *MatchData {
	if re, ok := pattern.(*Regexp); ok {
		return vm.search(re, s, from)
	}
	literal, ok := tryConvert[*String](vm, pattern, "to_str")
	if !ok {
		vm.Raise(TypeError, "wrong argument type %s (expected Regexp)", typeName(pattern))
	}
	i := strings.Index(s.text[from:], literal.text)
	if i < 0 {
		return nil
	}
	return &MatchData{subject: s.copy(), at: []int{from + i, from + i + len(literal.text)}}
}

// searchBack finds the last match that starts at or before a byte offset.
func (vm *VM) searchBack(pattern Value, s *String, limit int) (last *MatchData) {
	for from := 0; from <= limit; from = s.after(last.at[0]) {
		vm.Spend(8)
		m := vm.searchFor(pattern, s, from)
		if m == nil || m.at[0] > limit {
			break
		}
		last = m
	}
	return last
}

// after returns the offset of the character that follows the one at a byte offset, which is past the end at the end.
func (s *String) after(at int) int {
	_, size := utf8.DecodeRuneInString(s.text[at:])
	if s.binary || size == 0 {
		size = 1
	}
	return at + size
}

// remember sets $~ if the pattern was a Regexp.
func (vm *VM) remember(pattern Value, m *MatchData) *MatchData {
	if is[*Regexp](pattern) {
		vm.setMatch(m)
	}
	return m
}

// allMatches yields the matches that do not overlap.
func (vm *VM) allMatches(pattern Value, s *String) iter.Seq[*MatchData] {
	return func(yield func(*MatchData) bool) {
		s := s.copy()
		for from := 0; from <= len(s.text); {
			vm.Spend(12)
			m := vm.searchFor(pattern, s, from)
			if m == nil || !yield(m) {
				return
			}
			if from = m.at[1]; from == m.at[0] {
				from = s.after(from)
			}
		}
	}
}

func defineStringSearch() {
	d := definer[*String]{class: StringClass}
	d.def("=~", 1, 1, func(c stringCall) Value {
		if is[*String](c.args[0]) {
			c.Raise(TypeError, "wrong argument type String (expected Regexp)")
		}
		return c.Call(c.args[0], "=~", c.self)
	})
	for _, name := range []string{"match", "match?"} {
		d.def(name, 1, 2, func(c stringCall) Value {
			pattern := c.args[0]
			if source, ok := pattern.(*String); ok {
				pattern = c.newRegexp(source, 0)
			} else if !is[*Regexp](pattern) {
				c.Raise(TypeError, "wrong argument type %s (expected Regexp)", typeName(pattern))
			}
			return c.CallWithBlock(pattern, name, append([]Value{c.self}, c.args[1:]...), c.block)
		})
	}
	for name, all := range map[string]bool{"sub": false, "gsub": true} {
		d.def(name, 1, 2, func(c stringCall) Value {
			if all && len(c.args) == 1 && c.block == nil {
				return NewEnumerator(c.self, name, c.args...)
			}
			out, _ := substitute(c, all)
			return out
		})
		d.edit(name+"!", 1, 2, func(c stringCall) Value {
			if all && len(c.args) == 1 && c.block == nil {
				return NewEnumerator(c.self, "gsub!", c.args...)
			}
			out, found := substitute(c, all)
			c.self.setText(out.Text())
			return when(found, c.self)
		})
	}
	d.def("scan", 1, 1, scan)
	d.def("split", 0, 2, func(c stringCall) Value {
		fields := split(c, c.intOr(1, 0))
		if c.block == nil {
			return fields
		}
		for _, field := range fields.Items {
			c.yield(field)
		}
		return c.self
	})
}

func substitute(c stringCall, all bool) (out *String, found bool) {
	if c.block == nil {
		c.checkArity(len(c.args), 2, 2)
	}
	if len(c.args) == 2 && !is[*Hash](c.args[1]) {
		c.text(1)
	}
	text := c.self.text
	done := 0
	out = c.self.like("")
	var last *MatchData
	for m := range c.allMatches(c.args[0], c.self) {
		out.appendText(text[done:m.at[0]])
		done = m.at[1]
		last = m
		switch table, isTable := c.arg(1).(*Hash); {
		case len(c.args) == 1:
			c.setMatch(m)
			c.Append(out, c.ToS(c.yield(m.group(0))))
		case isTable:
			c.Append(out, c.ToS(c.Call(table, "[]", m.group(0))))
		default:
			m.expand(c.VM, out, c.AsString(c.args[1]))
		}
		if !all {
			break
		}
	}
	out.appendText(text[done:])
	return out, c.setMatch(last) != nil
}

// expand appends a replacement with its references to groups resolved.
func (m *MatchData) expand(vm *VM, out, replacement *String) {
	for rest := replacement.text; rest != ""; {
		text, escape, found := strings.Cut(rest, `\`)
		vm.Append(out, replacement.like(text))
		if !found {
			return
		}
		c := (escape + " ")[0]
		rest = escape[min(1, len(escape)):]
		var piece Value
		switch name, after, closed := strings.Cut(rest, ">"); {
		case isDigit(c):
			piece = m.group(int(c - '0'))
		case c == '&':
			piece = m.group(0)
		case c == '`':
			piece = m.before()
		case c == '\'':
			piece = m.after()
		case c == 'k' && closed && strings.HasPrefix(name, "<"):
			piece = m.named(vm, name[1:])
			rest = after
		case c == '\\':
			piece = NewString(`\`)
		default:
			piece = NewString(`\`)
			rest = escape
		}
		vm.Append(out, vm.ToS(piece))
	}
}

func scan(c stringCall) Value {
	found := NewArray()
	var last *MatchData
	for last = range c.allMatches(c.args[0], c.self) {
		item := last.group(0)
		if len(last.at) > 2 {
			item = c.array(last.groups()[1:])
		}
		if c.block == nil {
			found.Items = append(found.Items, item)
		} else {
			c.setMatch(last)
			c.yield(item)
		}
	}
	c.setMatch(last)
	if c.block != nil {
		return c.self
	}
	return found
}

func split(c stringCall, limit int) *Array {
	text := c.self.text
	pattern := c.arg(0)
	fields := NewArray()
	add := func(field string) {
		c.Spend(4)
		fields.Items = append(fields.Items, c.self.like(field))
	}
	if text == "" {
		return fields
	}
	taken := 1
	if s, ok := pattern.(*String); pattern == Nil || ok && s.text == " " {
		for ; taken != limit; taken++ {
			text = strings.TrimLeft(text, rubytext.Blanks)
			end := strings.IndexAny(text, rubytext.Blanks)
			if end < 0 {
				break
			}
			add(text[:end])
			text = strings.TrimLeft(text[end:], rubytext.Blanks)
		}
	} else {
		start := 0
		for m := range c.allMatches(pattern, c.self) {
			if taken == limit {
				break
			}
			if m.at[1] == start {
				continue // an empty match separates nothing from what went before
			}
			add(text[start:m.at[0]])
			start = m.at[1]
			taken++
			for _, group := range m.groups()[1:] {
				if group != Nil {
					add(group.(*String).text)
				}
			}
		}
		text = text[start:]
	}
	add(text)
	for n := len(fields.Items); limit == 0 && n > 0 && fields.Items[n-1].(*String).text == ""; n-- {
		fields.Items = fields.Items[:n-1]
	}
	return fields
}
