package compiler

import (
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// region is code that cannot be evaluated when an unknown decides whether, or how often, it runs.
type region struct {
	whole syntax.Node
	code  []syntax.Node
	pos   *catalog.Pos

	once sync.Once
	// digest stands for the code in an origin.
	digest           string
	reads, assigns   []string
	renders          bool
	fails, declares  bool
	reachesElsewhere bool
}

func (t *translator) region(whole syntax.Node, code ...syntax.Node) *region {
	return &region{whole: whole, code: code, pos: t.pos(whole)}
}

func (r *region) survey() {
	digest := syntax.Digest(r.whole)
	r.digest = string(digest[:])
	for _, code := range r.code {
		assignedIn(code, func(name string) { r.assigns = append(r.assigns, name) })
		syntax.Inspect(code, r.note)
	}
}

// note works out what a piece of the code could do besides computing a value from variables.
func (r *region) note(n syntax.Node) bool {
	elsewhere := false
	switch n := n.(type) {
	case *syntax.Variable:
		r.reads = append(r.reads, n.Name)
	case *syntax.Text, *syntax.Render:
		r.renders = true
	case *syntax.Call:
		r.fails = r.fails || n.Name == "fail" || n.Name == "assert_type"
		elsewhere = n.Name != "fail" && !slices.Contains(logFunctions, n.Name) && functions.Find(n.Name) == nil
	case *syntax.TypeName:
		_, builtin := types.Named(n.Value)
		elsewhere = !builtin && restype.Core(names.Canonical(n.Value)) == nil
	case *syntax.Access:
		inner, nested := n.X.(*syntax.Access)
		if nested {
			_, elsewhere = inner.X.(*syntax.TypeName)
		}
	case *syntax.Resource:
		name, plain := n.Type.(*syntax.Name)
		r.declares = true
		elsewhere = !plain || restype.Core(name.Value) == nil || n.Form == syntax.Exported
	case *syntax.Attribute:
		elsewhere = n.Name == "source" || n.Name == "*"
	case *syntax.Relationship:
		r.declares = true
	case *syntax.Collector, *syntax.ResourceDefaults, *syntax.ResourceOverride:
		elsewhere = true
	}
	r.reachesElsewhere = r.reachesElsewhere || elsewhere
	return true
}

// skipRegion stands in for running a region: its value, its output and the variables that it assigns
// are unknown. If it only computes, their origin is exact and the catalog stays whole.
func (f *frame) skipRegion(r *region, decider value.Value) *value.Unknown {
	r.once.Do(r.survey)
	inputs := []value.Value{decider}
	for _, name := range r.reads {
		inputs = append(inputs, f.variable(name))
	}
	result := value.Derive(r.digest, inputs...)
	cause := undecided("a branch or loop", value.FirstUnknown(decider).Cause)
	switch {
	case r.reachesElsewhere:
		f.c.skip(r.pos, cause)
		result.Cause = cause
	case r.fails || r.declares:
		f.c.skipClosed(f.scope, r.pos, cause, result.Origin, r.declares)
	}
	for _, name := range r.assigns {
		if !f.isAssigned(name) {
			f.define(r.pos, name, value.Derive("$"+name, result))
		}
	}
	if r.renders {
		f.output.WriteUnknown(result)
	}
	return result
}

// undecided is the cause of skipping something because of an unknown.
func undecided(what string, because *value.Cause) *value.Cause {
	if because.Source == value.Skipped {
		return because
	}
	return &value.Cause{Source: value.Skipped, What: because.What, Why: because.Why + ", and it decides " + what, Remedy: because.Remedy}
}

// skip records code that was not evaluated, and that might have done anything.
func (c *compilation) skip(pos *catalog.Pos, cause *value.Cause) {
	if c.partial == nil {
		c.partial = cause
	}
	if !slices.ContainsFunc(c.skipped, func(s Skip) bool { return !s.Closed && *s.Cause == *cause }) {
		c.skipped = append(c.skipped, Skip{Cause: cause, Pos: pos})
	}
}

func (c *compilation) skipClosed(in *scope, pos *catalog.Pos, cause *value.Cause, origin value.Digest, declares bool) {
	if declares && c.partial == nil {
		c.partial = cause
	}
	c.skipped = append(c.skipped, Skip{Cause: cause, Pos: pos, Closed: true, Origin: origin, Declares: declares, scope: in})
}

// sealClosedSkips extends the origin of skipped declarations by the values that defaults and collectors
// would give them, since those can come from data.
func (c *compilation) sealClosedSkips() {
	for i := range c.skipped {
		skip := &c.skipped[i]
		if !skip.Declares {
			continue
		}
		digest := value.NewFingerprinter(skip.Origin)
		add := func(t *resourceType, settings []setting) {
			for _, s := range settings {
				digest.Text(t.name).Text(s.Name).Value(s.Value)
			}
		}
		for s := skip.scope; s != nil; s = s.parent {
			for _, table := range s.defaults {
				add(table.typ, table.settings)
			}
		}
		for _, k := range c.collectors {
			if k.override != nil {
				add(k.typ, k.override.settings)
			}
		}
		skip.Origin = digest.Sum()
		skip.scope = nil
	}
}

// lack records that a class, type, function or file is in a module that is not here, and returns its value.
func (c *compilation) lack(pos *catalog.Pos, sort, name string) *value.Unknown {
	cause := &value.Cause{
		Source: value.Skipped, What: sort + " " + name, Why: "it may be in a module that is not installed here",
		Remedy: "run `puppet-impact modules fetch`, or name the installed modules with --modulepath",
	}
	if i := strings.IndexAny(name, ":/"); i > 0 || sort == "class" {
		// One cause for each module keeps the report short.
		module := name
		if i > 0 {
			module = name[:i]
		}
		cause.What = "module " + strings.ToLower(module)
		cause.Why = "it is not installed here"
	}
	c.skip(pos, cause)
	return value.NewUnknown(cause, sort+" "+name)
}

// outside returns a value from outside the repo, which depends on nothing here but inputs.
func (c *compilation) outside(cause *value.Cause, inputs ...value.Value) value.Value {
	return c.noted(value.NewUnknown(cause, cause.What, inputs...))
}

// noted records the causes of the unknowns in a result.
func (c *compilation) noted(v value.Value) value.Value {
	if !value.HasUnknown(v) {
		return v
	}
	value.Leaves(v, func(leaf value.Value) {
		unknown, ok := leaf.(*value.Unknown)
		if ok && !slices.ContainsFunc(c.unknowns, func(cause *value.Cause) bool { return *cause == *unknown.Cause }) {
			c.unknowns = append(c.unknowns, unknown.Cause)
		}
	})
	return v
}

func (c *compilation) answerWith(stub value.Value, function string, args []value.Value) value.Value {
	if c.stubCalls == nil {
		c.stubCalls = map[string]value.Digest{}
	}
	c.stubCalls[function] = value.Fingerprint(c.stubCalls[function], args...)
	return stub
}

func stubRemedy(function string) string {
	return "give " + function + " a value under stubs.functions in .puppet-impact.yaml"
}
