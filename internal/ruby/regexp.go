package ruby

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
)

// regexpLetters spells the options, in the order of their bits.
const regexpLetters = "ixm"

// MatchData is a MatchData. It is immutable.
type MatchData struct {
	subject *String
	// re is nil for the match of a literal string.
	re *Regexp
	at []int
}

func (vm *VM) newRegexp(source *String, flags regex.Flags) *Regexp {
	vm.Spend(50 + len(source.text))
	compiled, err := regex.Compile(source.Text(), flags)
	if err != nil {
		vm.Raise(RegexpError, "%v", err)
	}
	return &Regexp{Regexp: compiled, secret: source.secrets() != nil}
}

func (vm *VM) search(re *Regexp, s *String, from int) *MatchData {
	if from == 0 && s.binary && !rubytext.IsASCII(s.text) {
		vm.CannotRun("matching binary data is not supported")
	}
	// A table of patterns in data is tried against the same text, such as the node's name, for every key.
	remembers := re.isData && from == 0 && s.Text() != "" && caching.On()
	if remembers && vm.lastMisses[re.Regexp] == s.text {
		vm.spendBytes(len(s.text))
		return nil
	}
	at, err := re.Find(s.Text(), from)
	if err != nil {
		vm.CannotRun("%v", err)
	}
	if at == nil {
		if remembers {
			put(&vm.lastMisses, re.Regexp, s.text)
		}
		vm.spendBytes(len(s.text) - from)
		return nil
	}
	vm.spendBytes(at[1] - from)
	return &MatchData{s.copy(), re, at}
}

// setMatch sets $~ for the Ruby code that called the running method.
func (vm *VM) setMatch(m *MatchData) *MatchData {
	if vm.frame != nil {
		vm.frame.home().match = m
	}
	return m
}

// lastMatch returns $~, or nil. It aborts if the match was against an unknown, which leaves a hole as the subject.
func (f *frame) lastMatch() *MatchData {
	m := f.home().match
	if m != nil {
		m.subject.Text()
	}
	return m
}

func (m *MatchData) orNil() Value { return when(m != nil, m) }

// position returns the index of the first character matched, or Nil if m is nil.
func (m *MatchData) position() Value {
	if m == nil {
		return Nil
	}
	return Int(m.subject.count(m.at[0]))
}

func (m *MatchData) span(group int) (from, to int, ok bool) {
	if group < 0 {
		group += len(m.at) / 2
	}
	if group < 0 || group >= len(m.at)/2 || m.at[2*group] < 0 {
		return 0, 0, false
	}
	return m.at[2*group], m.at[2*group+1], true
}

func (m *MatchData) group(group int) Value {
	if from, to, ok := m.span(group); ok {
		return m.subject.slice(from, to)
	}
	return Nil
}

func (m *MatchData) groups() []Value {
	groups := make([]Value, len(m.at)/2)
	for i := range groups {
		groups[i] = m.group(i)
	}
	return groups
}

func (m *MatchData) before() Value { return m.subject.slice(0, m.at[0]) }
func (m *MatchData) after() Value  { return m.subject.slice(m.at[1], len(m.subject.text)) }

func (m *MatchData) named(vm *VM, name string) Value { return m.group(m.index(vm, Symbol(name))) }

// index resolves a group's number or name. Of groups that share a name it picks the last that matched.
func (m *MatchData) index(vm *VM, key Value) int {
	if !is[Symbol](key) && !is[*String](key) {
		return vm.AsInt(key)
	}
	name := vm.AsName(key)
	found := -1
	for i, candidate := range m.re.allNames() {
		if candidate == name && name != "" && (found < 0 || m.at[2*i] >= 0) {
			found = i
		}
	}
	if found < 0 {
		vm.Raise(IndexError, "undefined group name reference: %s", name)
	}
	return found
}

func (r *Regexp) allNames() []string {
	if r == nil {
		return nil
	}
	return r.Names()
}

func (r *Regexp) groupNames() []string {
	var names []string
	for _, name := range r.allNames() {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// embeddable is Regexp#to_s. A source that is one group of options is not wrapped again.
func (r *Regexp) embeddable() string {
	if head, body, ok := strings.Cut(r.Source, ":"); ok && strings.HasPrefix(head, "(?") && strings.Trim(head[2:], "mix-") == "" {
		on, off, _ := strings.Cut(head[2:], "-")
		flags := r.Flags
		for i, letter := range regexpLetters {
			if strings.ContainsRune(off, letter) {
				flags &^= 1 << i
			} else if strings.ContainsRune(on, letter) {
				flags |= 1 << i
			}
		}
		if body, ok = strings.CutSuffix(body, ")"); ok {
			if inner, err := regex.Compile(body, flags); err == nil {
				r = &Regexp{Regexp: inner}
			}
		}
	}
	return (&value.Regexp{Regexp: r.Regexp}).Group()
}

type regexpCall = call[*Regexp]

// matchArgument matches the arguments (text, position), where text may be a Symbol or nil.
func matchArgument(c regexpCall) *MatchData {
	subject := c.args[0]
	if subject == Nil {
		return nil
	} else if is[Symbol](subject) {
		subject = c.ToS(subject)
	}
	s := c.AsString(subject)
	from := 0
	if len(c.args) > 1 {
		start, _, ok := window(c.int(1), 0, s.length())
		from = s.offset(start)
		if !ok {
			return nil
		}
	}
	return c.search(c.self, s, from)
}

func defineRegexp() {
	for i, name := range []string{"IGNORECASE", "EXTENDED", "MULTILINE"} {
		RegexpClass.SetConst(name, Int(1<<i))
	}
	static := definer[Value]{class: RegexpClass.meta}
	static.def("new compile", 1, 2, func(c anyCall) Value {
		if is[*Regexp](c.args[0]) {
			return c.args[0]
		}
		flags, ok := c.arg(1).(Int)
		if !ok && Truthy(c.arg(1)) {
			flags = Int(regex.IgnoreCase)
		}
		return c.newRegexp(c.AsString(c.args[0]), regex.Flags(flags&7))
	})
	static.def("escape quote", 1, 1, func(c anyCall) Value { return NewString(regex.Escape(c.AsName(c.args[0]))) })
	static.def("union", 0, Variadic, union)
	static.def("last_match", 0, 1, func(c anyCall) Value {
		m := c.frame.lastMatch()
		if m == nil || len(c.args) == 0 {
			return m.orNil()
		}
		return m.group(m.index(c.VM, c.args[0]))
	})

	d := definer[*Regexp]{class: RegexpClass}
	d.def("=~", 1, 1, func(c regexpCall) Value { return c.setMatch(matchArgument(c)).position() })
	d.def("match?", 1, 2, func(c regexpCall) Value { return Bool(matchArgument(c) != nil) })
	d.def("match", 1, 2, func(c regexpCall) Value {
		if m := c.setMatch(matchArgument(c)); m != nil {
			return c.mapped(m)
		}
		return Nil
	})
	d.def("===", 1, 1, func(c regexpCall) Value {
		if !is[*String](c.args[0]) && !is[Symbol](c.args[0]) {
			c.args = []Value{Nil}
		}
		return Bool(c.setMatch(matchArgument(c)) != nil)
	})
	d.def("source", 0, 0, func(c regexpCall) Value { return NewString(c.self.Source) })
	d.def("options", 0, 0, func(c regexpCall) Value { return Int(c.self.Flags) })
	d.def("casefold?", 0, 0, func(c regexpCall) Value { return Bool(c.self.Flags&regex.IgnoreCase != 0) })
	d.def("names", 0, 0, func(c regexpCall) Value { return NewStrings(c.self.groupNames()) })
	d.def("to_s", 0, 0, func(c regexpCall) Value { return NewString(c.self.embeddable()) })
	d.def("inspect", 0, 0, func(c regexpCall) Value {
		head, source, _ := strings.Cut((&value.Regexp{Regexp: c.self.Regexp}).Group(), ":")
		on, _, _ := strings.Cut(head[len("(?"):], "-")
		return NewString("/" + strings.TrimSuffix(source, ")") + "/" + on)
	})
}

func union(c anyCall) Value {
	patterns := c.args
	if array, ok := pack(patterns).(*Array); ok {
		patterns = array.Items
	}
	if len(patterns) == 0 {
		return c.newRegexp(NewString("(?!)"), 0)
	} else if len(patterns) == 1 && is[*Regexp](patterns[0]) {
		return patterns[0]
	}
	sources := make([]string, len(patterns))
	for i, pattern := range patterns {
		if re, ok := pattern.(*Regexp); ok {
			sources[i] = re.embeddable()
		} else {
			sources[i] = regex.Escape(c.AsName(pattern))
		}
		c.spendBytes(len(sources[i]))
	}
	return c.newRegexp(NewString(strings.Join(sources, "|")), 0)
}

func defineMatchData() {
	type matchCall = call[*MatchData]
	d := definer[*MatchData]{class: MatchDataClass}
	d.def("[]", 1, 2, func(c matchCall) Value {
		if len(c.args) == 2 || is[*Range](c.args[0]) {
			return c.Call(NewArray(c.self.groups()...), "[]", c.args...)
		}
		return c.self.group(c.self.index(c.VM, c.args[0]))
	})
	d.def("values_at", 0, Variadic, func(c matchCall) Value {
		return c.mapAll(c.args, func(key Value) Value { return c.self.group(c.self.index(c.VM, key)) })
	})
	d.def("to_a", 0, 0, func(c matchCall) Value { return NewArray(c.self.groups()...) })
	d.def("captures", 0, 0, func(c matchCall) Value { return NewArray(c.self.groups()[1:]...) })
	d.def("size length", 0, 0, func(c matchCall) Value { return Int(len(c.self.at) / 2) })
	d.def("to_s", 0, 0, func(c matchCall) Value { return c.self.group(0) })
	d.def("pre_match", 0, 0, func(c matchCall) Value { return c.self.before() })
	d.def("post_match", 0, 0, func(c matchCall) Value { return c.self.after() })
	d.def("string", 0, 0, func(c matchCall) Value { return c.self.subject.copy() })
	d.def("names", 0, 0, func(c matchCall) Value { return NewStrings(c.self.re.groupNames()) })
	d.def("named_captures", 0, 0, func(c matchCall) Value {
		h := NewHash()
		for _, name := range c.self.re.groupNames() {
			h.Set(c.VM, NewString(name), c.self.named(c.VM, name))
		}
		return h
	})
	for side, name := range []string{"begin", "end"} {
		d.def(name, 1, 1, func(c matchCall) Value {
			group := c.self.index(c.VM, c.args[0])
			if group < 0 || group >= len(c.self.at)/2 {
				c.Raise(IndexError, "index %d out of matches", group)
			}
			at := c.self.at[2*group+side]
			return when(at >= 0, Int(c.self.subject.count(max(0, at))))
		})
	}
	d.def("inspect", 0, 0, func(c matchCall) Value {
		text := "#<MatchData"
		for i, group := range c.self.groups() {
			label := ""
			if i > 0 {
				if label = c.self.re.Names()[i] + ":"; label == ":" {
					label = c.ToS(Int(i)).text + ":"
				}
			}
			text += " " + label + c.Inspect(group).text
		}
		return NewString(text + ">")
	})
}
