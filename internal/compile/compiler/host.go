package compiler

import (
	"iter"
	"slices"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/names"
)

// host is a frame as Ruby and Hiera see it. It implements plugins.Scope and hierasim.Scope.
type host frame

func (c *compilation) session() *plugins.Session {
	if c.rubySession == nil {
		c.rubySession = c.ruby.NewSession(c.reads)
	}
	return c.rubySession
}

// here is the position of the call that left the manifest.
func (c *compilation) here() *catalog.Pos {
	for _, s := range slices.Backward(c.trail) {
		if s.pos != nil {
			return s.pos
		}
	}
	return nil
}

func (h *host) Var(name string) value.Value {
	v := (*frame)(h).variable(name)
	switch p := h.c.probe; {
	case p == nil:
	case h.c.doubts(DoubtFacts) && (v == nil || v == value.Value(h.c.facts)):
		return value.NewUnknown(madeUpFact(name), "variable "+name)
	case v == nil && p.Subject == Template && !p.inPrelude:
		// A template that is rendered alone has no class to take its variables from.
		return h.c.unknownParameter(p.Name, names.Relative(name))
	}
	return v
}

func (h *host) LookupVar(name string) (v value.Value, err error) {
	if v = h.Var(name); v == nil {
		err = h.c.guard(func() { v = h.c.mustBeSet(h.c.here(), name, nil) })
	}
	return v, err
}

func (h *host) Vars() iter.Seq2[string, value.Value] {
	return func(yield func(string, value.Value) bool) {
		seen := make(map[string]bool, 256)
		for name, v := range (*frame)(h).visible {
			if !seen[name] && !yield(name, v) {
				return
			}
			seen[name] = true
		}
	}
}

func (h *host) SetVar(name string, v value.Value) error {
	return h.c.guard(func() { (*frame)(h).define(h.c.here(), name, markByName(name, v)) })
}

func (h *host) Rebind(name string, before, after value.Value) {
	if kind := before.Kind(); kind == value.KindArray || kind == value.KindHash {
		h.Replace(before, after)
	}
	at := (*frame)(h)
	if split := strings.LastIndex(name, "::"); split >= 0 {
		at = nil
		if split > 0 && h.c.classScopes[names.Canonical(name[:split])] != nil {
			at = &h.c.classScopes[names.Canonical(name[:split])].frame
		}
		name = name[split+2:]
	}
	for ; at != nil; at, _ = at.next() {
		if at.rebind(name, before, after) {
			return
		}
	}
	if h.c.globals[name] == before {
		h.c.globals[name] = after
	}
}

// rebind replaces a variable's value if this frame holds it. A parameter is the same object in the resource.
func (f *frame) rebind(name string, before, after value.Value) bool {
	for l := f.block; l != nil; l = l.parent {
		if slot, ok := l.slots[name]; ok && f.vars[slot] == before {
			f.vars[slot] = after
			if param := f.scope.resource.Param(name); param != nil && param.Value == before {
				param.Value = after
			}
			return true
		}
	}
	for i := range f.extra {
		if f.extra[i].name == name && f.extra[i].value == before {
			f.extra[i].value = after
			return true
		}
	}
	return false
}

// Replace puts a collection that Ruby has changed in place into every variable that holds the old one. It leaves
// the frames of other defines alone: they may hold the same constant here, while in Puppet each has its own copy.
func (h *host) Replace(before, after value.Value) {
	replace := func(f *frame) {
		if !slices.Contains(f.vars, before) {
			return
		}
		for l := f.block; l != nil; l = l.parent {
			for _, name := range l.names {
				f.rebind(name, before, after)
			}
		}
	}
	for at := (*frame)(h); at != nil; at, _ = at.next() {
		replace(at)
	}
	for _, class := range h.c.classScopes {
		replace(&class.frame)
	}
	for name, v := range h.c.globals {
		if v == before && v != value.Value(h.c.facts) {
			h.c.globals[name] = after
		}
	}
}

func (h *host) Call(name string, args []value.Value, block plugins.Block) (v value.Value, err error) {
	err = h.c.guard(func() { v = (*frame)(h).callNamed(h.c.here(), name, args, block) })
	return v, err
}

func (h *host) HasFunction(name string) bool { return h.c.HasFunction(h.c.reads, name) }

func (h *host) Global() plugins.Scope { return (*host)(&h.c.top.frame) }

func (h *host) Module() string { return h.scope.source().module }

func (h *host) Container() *plugins.Resource { return h.scope.resource.forRuby() }

func (h *host) Stack() []catalog.Pos {
	var stack []catalog.Pos
	for _, s := range slices.Backward(h.c.trail) {
		if s.pos != nil {
			stack = append(stack, *s.pos)
		}
	}
	return stack
}

func (h *host) Resource(typeName, title string) (found *plugins.Resource) {
	// A type that does not load has no resources, and whatever declares one reports the error.
	_ = h.c.guard(func() {
		if r := h.c.resourceNamed(nil, typeName, title); r != nil {
			found = r.forRuby()
		}
	})
	if found == nil && h.c.undecided != nil && !h.c.isEnsuring() {
		unsure := value.NewUnknown(h.c.undecided, "findresource", value.Str(typeName), value.Str(title))
		return &plugins.Resource{Unsure: unsure}
	}
	return found
}

// isEnsuring reports whether one of stdlib's ensure functions is asking, through defined_with_params. They declare
// what they do not find and read nothing else, so the catalog has the resource whatever the answer.
func (c *compilation) isEnsuring() bool {
	if len(c.trail) < 2 {
		return false
	}
	caller := names.Relative(c.trail[len(c.trail)-2].function)
	return slices.Contains([]string{"ensure_resource", "ensure_packages", "stdlib::ensure_packages"}, caller)
}

func (h *host) Resources() []*plugins.Resource {
	all := make([]*plugins.Resource, len(h.c.resources))
	for i, r := range h.c.resources {
		all[i] = r.forRuby()
	}
	return all
}

func (h *host) HasResourceType(name string, orClass bool) (has bool) {
	return h.c.guard(func() { has = h.c.hasType(h.c.here(), name, orClass) }) == nil && has
}

func (h *host) Classes() []string { return slices.Clip(h.c.classNames) }

func (h *host) Tags() []string { return h.c.tags.All() }

func (h *host) Warn(message string) {
	h.c.notice(&Error{Code: Evaluation, Message: message, Pos: h.c.here()})
}

func (h *host) Skip(cause *value.Cause) {
	c := h.c
	// The Ruby may have gone on to read any variable.
	origin := value.NewFingerprinter(c.rubyArguments())
	for name, v := range (*frame)(h).visible {
		origin.Text(name).Value(v)
	}
	skip := Skip{Cause: cause, Pos: c.here(), Origin: origin.Sum(), Declares: true}
	if len(c.trail) > 0 && c.trail[len(c.trail)-1].function != "" {
		skip.Kind = UnfinishedRuby
		skip.Name = c.trail[len(c.trail)-1].function
	}
	c.skip(skip)
}

// rubyArguments returns a digest of the arguments of the innermost call.
func (c *compilation) rubyArguments() value.Digest {
	if len(c.trail) == 0 {
		return value.Digest{}
	}
	innermost := c.trail[len(c.trail)-1]
	return value.DigestOf(innermost.function, innermost.args...)
}

func (h *host) Assume(assumption value.Assumption) { h.c.Assume(assumption) }

func (r *resource) forRuby() *plugins.Resource {
	params := make([]value.Entry, len(r.Params))
	for i, param := range r.Params {
		params[i] = entry(param.Name, param.Value)
	}
	return &plugins.Resource{
		Type: r.Type, Title: r.Title, Params: value.NewHash(params...), Tags: r.Tags,
		Virtual: r.virtual, Exported: r.Exported,
	}
}

// forTemplate returns the frame as an ERB template sees it.
func (f *frame) forTemplate(at plugins.Scope) plugins.Scope {
	if s := f.scope; s.defaulting && len(s.vars) > len(containerVariables) {
		return defaultingHost{(*host)(f)}
	}
	return at
}

// defaultingHost serves a template in the default of a parameter. The other parameters are not yet its @variables,
// though it can look them up.
type defaultingHost struct{ *host }

func (h defaultingHost) Var(name string) value.Value {
	s := h.scope
	if _, isParameter := s.source().body().positions[name]; isParameter && !slices.Contains(containerVariables, name) {
		return s.outer.search(s.outer.block, name)
	}
	return h.host.Var(name)
}
