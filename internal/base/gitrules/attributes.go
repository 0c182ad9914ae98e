package gitrules

import (
	"slices"
	"strconv"
	"strings"
)

// The states of an attribute that has no value of its own. One that is unspecified is "".
const (
	Set   = "\x00set"
	Unset = "\x00unset"
)

// Attributes is the rules of some .gitattributes files. It is immutable, and the zero value has none.
type Attributes struct {
	rules []attributeRule
}

// attributeRule is a line that gives attributes to a pattern or, if macro is set, defines that macro.
type attributeRule struct {
	pattern
	macro  string
	states []state
}

type state struct{ name, value string }

// With adds the text of the file in dir, which is "." at the top. Later rules win over earlier ones.
func (a Attributes) With(dir, text string) Attributes {
	a.rules = slices.Clip(a.rules)
	for _, line := range ruleLines(text) {
		glob, rest := cutPattern(strings.TrimLeft(line, " \t"))
		macro, isMacro := strings.CutPrefix(glob, "[attr]")
		switch {
		// Git skips negated patterns, and macros below the top.
		case glob == "", glob[0] == '#', glob[0] == '!', isMacro && dir != ".":
		case isMacro:
			a.rules = append(a.rules, attributeRule{macro: macro, states: parseStates(rest)})
		default:
			a.rules = append(a.rules, attributeRule{pattern: newPattern(dir, glob), states: parseStates(rest)})
		}
	}
	return a
}

// cutPattern splits a line after its pattern, which may be in double quotes.
func cutPattern(line string) (glob, rest string) {
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		glob, _ = strconv.Unquote(quoted)
		return glob, line[len(quoted):]
	}
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

func parseStates(text string) (states []state) {
	for word := range strings.FieldsSeq(text) {
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case word[0] == '-':
			states = append(states, state{name[1:], Unset})
		case word[0] == '!':
			states = append(states, state{name[1:], ""})
		case hasValue:
			states = append(states, state{name, value})
		default:
			states = append(states, state{name, Set})
		}
	}
	return states
}

// Of returns the attributes of a file, by name. It is nil if there are no rules.
func (a Attributes) Of(name string) map[string]string {
	if len(a.rules) == 0 {
		return nil
	}
	found := map[string]string{}
	for _, rule := range slices.Backward(a.rules) {
		if rule.macro == "" && rule.matches(name, false) {
			a.fill(found, rule.states)
		}
	}
	return found
}

// fill adds the states that no later rule has decided. That also ends a macro which refers to itself.
func (a Attributes) fill(found map[string]string, states []state) {
	for _, s := range slices.Backward(states) {
		if _, decided := found[s.name]; decided {
			continue
		}
		found[s.name] = s.value
		if s.value == Set {
			a.fill(found, a.macro(s.name))
		}
	}
}

// macro returns the states that setting an attribute stands for, if any.
func (a Attributes) macro(name string) []state {
	for _, rule := range slices.Backward(a.rules) {
		if rule.macro != "" && rule.macro == name {
			return rule.states
		}
	}
	if name == "binary" {
		return parseStates("-diff -merge -text")
	}
	return nil
}
