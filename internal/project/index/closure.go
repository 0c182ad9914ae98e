package index

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/builtin"
)

// Closure is all that some code can reach, whichever way its conditions go.
type Closure struct {
	// Definitions are those that it reaches by name, in the order of their distance. Hiera keys are not among them: see ReadsKey.
	Definitions []*Definition
	// Keys are the lookups in the code that it reaches, class parameters included.
	Keys []Reference
	// Open are the references of which too little is known to follow them. MayReach allows for them.
	Open []Reference
	// Missing are the references to what a module that is not available here may define.
	Missing []Reference

	index *Index
	// via is the reference by which each definition was first reached. It is zero for a root.
	via map[*Definition]Reference
}

// ClosureOf returns the closure of some definitions, which holds them too.
func (ix *Index) ClosureOf(roots ...*Definition) *Closure {
	c := &Closure{index: ix, via: map[*Definition]Reference{}}
	for _, d := range roots {
		c.reach(d, Reference{})
	}
	c.complete()
	return c
}

// Closure returns what some references lead to, in any module. It reads only the files that it reaches.
// To start from a class by name, pass Reference{Kind: Class, Name: Name{"role::web"}}.
func (ix *Index) Closure(references ...Reference) *Closure {
	c := &Closure{index: ix, via: map[*Definition]Reference{}}
	for _, r := range references {
		c.follow(r)
	}
	c.complete()
	return c
}

func (c *Closure) reach(d *Definition, by Reference) {
	if _, seen := c.via[d]; !seen {
		c.via[d] = by
		c.Definitions = append(c.Definitions, d)
	}
}

// complete follows the references of each definition, while that adds more to the list.
func (c *Closure) complete() {
	for i := 0; i < len(c.Definitions); i++ {
		d := c.Definitions[i]
		// The call of a function such as ensure_resource has already said what its computed names are.
		_, isSummarised := namingFunctions[d.Name]
		for _, r := range c.index.References(d) {
			if !r.IsOpen() || d.Kind != Function || !isSummarised {
				c.follow(r)
			}
		}
	}
}

func (c *Closure) follow(r Reference) {
	switch {
	case r.Use == Spells, r.Use == Mentions && r.Kind == Class:
	case r.Kind == Key:
		c.Keys = append(c.Keys, r)
	case r.IsOpen():
		c.Open = append(c.Open, r)
	case r.ViaKey != "":
		if c.index.Hiera().MayHaveUnseen(r.ViaKey) {
			c.Open = append(c.Open, r)
		}
		for _, named := range c.index.namedByData(r) {
			c.follow(named)
		}
	default:
		found := c.index.Resolve(r)
		for _, d := range found {
			c.reach(d, r)
		}
		if len(found) == 0 && c.index.mayBeInMissingModule(r) {
			c.Missing = append(c.Missing, r)
		}
	}
}

func (ix *Index) mayBeInMissingModule(r Reference) bool {
	if module := r.Module(); module != "" {
		return ix.Env.Lacks(trace.Untracked, module)
	}
	name := r.Name.String()
	switch r.Kind {
	case Function:
		return !builtin.Exists(name) && ix.Env.LacksAny(trace.Untracked)
	case ResourceType:
		return ix.Compiler.NativeType(name) == nil && ix.Env.LacksAny(trace.Untracked)
	}
	return false
}

// Has reports whether the code reaches a definition by name.
func (c *Closure) Has(d *Definition) bool {
	_, ok := c.via[d]
	return ok
}

// Path returns the references that lead from the start to a definition, by one of the shortest ways.
func (c *Closure) Path(d *Definition) (path []Reference) {
	for d != nil && c.via[d].Kind != "" && len(path) < len(c.via) {
		path = append(path, c.via[d])
		d = c.via[d].In
	}
	slices.Reverse(path)
	return path
}

// MissingModules returns the modules of Missing, sorted. A function or a type without a module in its name adds none.
func (c *Closure) MissingModules() (modules []string) {
	for _, r := range c.Missing {
		if module := r.Module(); module != "" {
			modules = append(modules, module)
		}
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}

// RunsAnything reports whether the code can run a class, a define, a function or a template that cannot be named.
func (c *Closure) RunsAnything() bool {
	return slices.ContainsFunc(c.Open, func(r Reference) bool { return r.Kind != File })
}

// MayReach reports whether the code can reach a definition, by name or through an open reference. If it is false the
// code cannot, apart from what Missing modules do with the names that they are given.
func (c *Closure) MayReach(d *Definition) bool {
	switch {
	case c.Has(d) || c.RunsAnything():
		return true
	case d.Kind == Key:
		return c.ReadsKey(d.Name)
	case d.Kind != File:
		return false
	}
	if slices.ContainsFunc(c.Open, func(r Reference) bool { return r.Names(File, d.Name) }) {
		return true
	}
	// The URL of a file may come from the data.
	return slices.ContainsFunc(c.index.Users(File, d.Name), func(r Reference) bool { return r.In.Kind == Key && c.ReadsKey(r.In.Name) })
}

// ReadsKey reports whether the code can look a top-level key up: by name, by a computed name that fits, as a
// parameter of a class in a Missing module, or through the interpolation in another key that it reads.
func (c *Closure) ReadsKey(key string) bool {
	keys := []string{key}
	for i := 0; i < len(keys); i++ {
		looksUp := func(r Reference) bool { return r.Name.Matches(keys[i]) }
		isParameter := func(r Reference) bool { return r.Module() != "" && strings.HasPrefix(keys[i], r.Module()+"::") }
		if slices.ContainsFunc(c.Keys, looksUp) || slices.ContainsFunc(c.Missing, isParameter) {
			return true
		}
		for _, r := range c.index.Referrers(keys[i]) {
			if !slices.Contains(keys, r.In.Name) {
				keys = append(keys, r.In.Name)
			}
		}
	}
	return false
}
