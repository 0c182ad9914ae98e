package compiler

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/names"
)

// scopes are the variables of one compile that code anywhere can reach.
type scopes struct {
	facts *value.Hash
	// globals are the variables of the top scope. They hide facts of the same name.
	globals map[string]value.Value
	// nodeScope is nil without a node block.
	top, nodeScope *scope
	// classScopes holds the classes whose evaluation has begun.
	classScopes map[string]*scope
	// settingPaths maps the origin of each unknown setting that was read and holds a path to its usual value.
	settingPaths map[value.Digest]string
}

// layout numbers the variables that one body or lambda assigns. A lambda cannot outlive its call, so
// its slots are in the frame of the body around it, after those of the enclosing layouts.
type layout struct {
	slots map[string]int
	// names are those of the slots from first on.
	names  []string
	first  int
	parent *layout
	// global marks the top level of a main manifest, whose variables all such files share.
	global bool
}

// frame holds the variables of one running class, define, node block, function or template.
type frame struct {
	c     *compilation
	scope *scope
	vars  []value.Value
	// block is the layout of the innermost lambda that is running, or else of the body.
	block *layout
	// extra holds the variables that no layout foresaw: metaparameters, and those that Ruby sets.
	extra []binding
	// arguments are the variables that a template without parameters was given.
	arguments *value.Hash
	// caller is the frame whose variables an inline template sees.
	caller *frame
	match  *captures
	output *output
	// mayHaveReturned is set once code that calls return() has been skipped, and stands for that code.
	// mayHaveContinued is the same for return() or next(), within the innermost lambda or body.
	mayHaveReturned, mayHaveContinued *value.Unknown
}

type binding struct {
	name  string
	value value.Value
}

// scope is the frame of a class, define or node block, or the top scope.
type scope struct {
	frame
	resource *resource
	// parent is the inherited class's scope, or else the declaring one. Resource defaults come from there.
	parent *scope
	// outer is where variables come from: the inherited class, or else the node block or the top scope.
	outer    *scope
	inherits bool
	// defaulting is set while the defaults of the parameters are evaluated.
	defaulting bool
	defaults   []typeDefaults
}

// captures are the groups of the last regular expression that matched.
type captures struct {
	text    *value.String
	offsets []int
	// unknown is set in place of the others if it is unknown whether, or what, the expression matched.
	unknown *value.Unknown
}

func (c *compilation) newScope(r *resource, parent *scope) *scope {
	s := &scope{resource: r, parent: parent}
	s.c, s.scope = c, s
	if parent != nil {
		s.outer = parent.global()
	}
	return s
}

// global returns the node block's scope if this one was reached from there, and otherwise the top scope.
func (s *scope) global() *scope {
	for s.outer != nil && s.resource.Kind != catalog.Node {
		s = s.outer
	}
	return s
}

func (s *scope) source() *definition { return s.resource.definition }

// ownLayout returns the layout of the scope's own variables, without those of the lambdas that are running in it.
func (s *scope) ownLayout() *layout {
	l := s.block
	for l != nil && l.parent != nil {
		l = l.parent
	}
	return l
}

// slotted returns a variable in the layouts from l outwards, or nil.
func (f *frame) slotted(l *layout, name string) value.Value {
	for ; l != nil; l = l.parent {
		if slot, ok := l.slots[name]; ok && f.vars[slot] != nil {
			return f.vars[slot]
		}
	}
	return nil
}

// unslotted returns a variable of this frame that has no slot, or nil.
func (f *frame) unslotted(name string) value.Value {
	for i := range f.extra {
		if f.extra[i].name == name {
			return f.extra[i].value
		}
	}
	if f.arguments != nil {
		return f.arguments.Field(name)
	}
	return nil
}

// next returns the frame in which a search for a variable goes on, and the layout to start from there.
func (f *frame) next() (*frame, *layout) {
	switch s := f.scope; {
	case f.caller != nil:
		return f.caller, f.caller.block
	case f != &s.frame:
		return &s.frame, s.ownLayout()
	case s.outer != nil:
		return &s.outer.frame, s.outer.block
	}
	return nil, nil
}

// search returns an unqualified variable, starting with the layout l of this frame, or nil.
func (f *frame) search(l *layout, name string) value.Value {
	for at := f; at != nil; at, l = at.next() {
		if v := at.slotted(l, name); v != nil {
			return v
		}
		if v := at.unslotted(name); v != nil {
			return v
		}
	}
	return f.c.global(name)
}

// variable returns a variable by any kind of name, or nil.
func (f *frame) variable(name string) value.Value {
	split := strings.LastIndex(name, "::")
	switch {
	case split == 0:
		return f.c.global(name[2:])
	case split > 0:
		return f.c.classVariable(names.Canonical(name[:split]), name[split+2:])
	case name != "" && name[0] <= '9':
		if n, err := strconv.Atoi(name); err == nil && n >= 0 {
			return f.capture(n)
		}
	}
	return f.search(f.block, name)
}

func (c *compilation) classVariable(class, name string) value.Value {
	s := c.classScopes[class]
	if s == nil && class == "settings" {
		return c.setting(name)
	}
	for ; s != nil; s = s.outer {
		// The class's own variable comes first. Failing that, Puppet sees into the lambdas that run in the class.
		if v := s.slotted(s.ownLayout(), name); v != nil {
			return v
		}
		if v := s.slotted(s.block, name); v != nil {
			return v
		}
		if v := s.unslotted(name); v != nil || !s.inherits {
			return v
		}
	}
	return nil
}

// capture returns $n, or nil when nothing has matched.
func (f *frame) capture(n int) value.Value {
	for at := f; at != nil; at, _ = at.next() {
		if m := at.match; m != nil {
			if m.unknown != nil {
				return value.Derive("group", m.unknown, value.Int(n)).OfKind(value.KindString, value.KindUndef)
			}
			if 2*n >= len(m.offsets) || m.offsets[2*n] < 0 {
				return value.Undef
			}
			return m.text.Slice(m.offsets[2*n], m.offsets[2*n+1])
		}
		if at.caller == nil && at != &at.scope.frame {
			break // a function or a template file does not see the matches of its scope
		}
	}
	return nil
}

// define sets a variable by name in the innermost lambda or body.
func (f *frame) define(pos *catalog.Pos, name string, v value.Value) {
	if isReserved(name) {
		f.c.refuse(pos, "$%s is reserved and cannot be assigned", name)
	}
	switch slot, slotted := f.block.slots[name]; {
	case f.isAssigned(name):
		f.c.refuse(pos, "$%s is already set and cannot be assigned again", name)
	case f.block.global:
		f.c.globals[name] = v
	case slotted:
		f.vars[slot] = v
	default:
		f.extra = append(f.extra, binding{name, v})
	}
}

// isAssigned reports whether the innermost lambda or body has set a variable.
func (f *frame) isAssigned(name string) bool {
	if f.block.global {
		v := f.c.global(name)
		return v != nil && !f.c.mayBeUnset(name, v)
	}
	if slot, slotted := f.block.slots[name]; slotted {
		return f.vars[slot] != nil
	}
	return f.unslotted(name) != nil
}

func isReserved(name string) bool {
	return name == "facts" || name == "trusted" || name == "server_facts"
}

// visible yields the variables that an unqualified name reaches, innermost first. A name may repeat.
func (f *frame) visible(yield func(string, value.Value) bool) {
	for at, l := f, f.block; at != nil; at, l = at.next() {
		for ; l != nil; l = l.parent {
			for i, name := range l.names {
				if v := at.vars[l.first+i]; v != nil && !yield(name, v) {
					return
				}
			}
		}
		for _, b := range at.extra {
			if !yield(b.name, b.value) {
				return
			}
		}
		if at.arguments != nil && !yieldFields(at.arguments, yield) {
			return
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.c.globals)) {
		if !yield(name, f.c.globals[name]) {
			return
		}
	}
	yieldFields(f.c.facts, yield)
}

func yieldFields(hash *value.Hash, yield func(string, value.Value) bool) bool {
	for _, field := range hash.Entries {
		if name, ok := field.Key.(*value.String); ok && !yield(name.Text, field.Value) {
			return false
		}
	}
	return true
}
