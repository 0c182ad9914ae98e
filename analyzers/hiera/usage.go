package hiera

import (
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/syntax"
)

// usage is what some code and data can be seen to ask of Hiera.
type usage struct {
	// words are the literal texts that could be a key or a class, and keys the top-level keys that they name.
	words, keys map[string]bool
	// patterns are the texts with interpolation that could be one.
	patterns []pattern
	// keyVariables are the variables that lookups take their names from.
	keyVariables map[string]bool
	// lookups lists the calls for each literal name, as it is written.
	lookups map[string][]lookupCall
	// referrers lists, for each top-level key, the keys whose values interpolate it.
	referrers map[string][]string
	// variables are the names that manifests give to variables and parameters, and indexes the literal keys that they read.
	variables, indexes map[string]bool
	// switches are the parameters and attributes that are seen to take a Boolean.
	switches map[string]bool
	// dugInto are the top-level keys that a lookup follows with a dot.
	dugInto map[string]bool
	// computesKey says that some lookup has a name that is not written out.
	computesKey bool
	// spellsBooleans says that some code turns Booleans into words.
	spellsBooleans bool
}

// pattern is a text with interpolation, split at its holes.
type pattern struct {
	parts []string
	// isKey says that it is given to a lookup. variable is the one that it is assigned to, if any.
	isKey    bool
	variable string
}

// lookupCall is a call of lookup or of a hiera function. What it does not give is nil.
type lookupCall struct {
	source *analyzers.Source
	call   *syntax.Call
	merge  syntax.Expr
	receiver
}

// receiver is the code that takes a key's value.
type receiver struct {
	valueType, fallback syntax.Expr
	// variable holds the value within scope. It is "" if the call is not assigned to one.
	variable string
	scope    syntax.Node
	// inText says that the call itself is interpolated.
	inText bool
}

func newUsage() *usage {
	return &usage{
		words: map[string]bool{}, keys: map[string]bool{}, lookups: map[string][]lookupCall{}, referrers: map[string][]string{},
		variables: map[string]bool{}, indexes: map[string]bool{}, switches: map[string]bool{}, dugInto: map[string]bool{},
		keyVariables: map[string]bool{},
	}
}

func (c *corpus) ownUsage() *usage {
	u := newUsage()
	for _, name := range c.AllFiles() {
		if folder := c.ModuleFolder(name); path.Ext(name) != ".pp" && isCode(name) && folder != "spec" || folder == "plans" {
			u.addText(c.Text(name))
		}
	}
	for _, source := range c.AllManifests() {
		u.addSource(c.Repo, source)
	}
	for _, f := range c.all() {
		u.addData(f)
	}
	return u
}

func isCode(name string) bool {
	return slices.Contains([]string{".pp", ".epp", ".erb", ".rb"}, path.Ext(name))
}

// moduleFacts is what one module, the repo's own or not, does with its keys.
type moduleFacts struct {
	keys  func() map[string][]entry
	usage func() *usage
	// parameters are the keys of all its classes' parameters.
	parameters func() []string
}

func (c *corpus) module(name string) *moduleFacts {
	return c.modules.Get(trace.Untracked, name, func(*trace.Set) *moduleFacts {
		data := sync.OnceValue(func() []*dataFile { return c.place(c.walk(c.data.Datadirs(hierasim.ModuleLayer, name)...)) })
		m := &moduleFacts{keys: sync.OnceValue(func() map[string][]entry { return indexKeys(data()) })}
		m.usage = sync.OnceValue(func() *usage {
			u := newUsage()
			for _, file := range c.moduleFiles(name, "manifests", "functions", "templates", "lib/puppet/functions", "lib/puppet/parser") {
				if path.Ext(file) == ".pp" {
					u.addSource(c.Repo, c.Source(file))
				} else if isCode(file) {
					u.addText(c.Text(file))
				}
			}
			for _, f := range data() {
				u.addData(f)
			}
			return u
		})
		m.parameters = sync.OnceValue(func() []string { return c.parameterKeys(name) })
		return m
	})
}

func (c *corpus) walk(dirs ...string) (names []string) {
	for _, dir := range dirs {
		found, _ := c.Env.Tree.Walk(trace.Untracked, dir) // a folder that is not there has no files
		names = append(names, found...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *corpus) moduleFiles(name string, folders ...string) (names []string) {
	if module := c.Env.Module(trace.Untracked, name); module != nil {
		for _, folder := range folders {
			names = append(names, c.walk(module.File(folder))...)
		}
	}
	return names
}

func (c *corpus) parameterKeys(module string) (keys []string) {
	for _, file := range c.moduleFiles(module, "manifests") {
		if path.Ext(file) != ".pp" || c.Source(file).File == nil {
			continue
		}
		for _, definition := range c.Source(file).Definitions {
			if class, ok := definition.(*syntax.Class); ok {
				for _, param := range class.Params {
					keys = append(keys, class.Name+"::"+param.Name)
				}
			}
		}
	}
	return keys
}

// usages returns those that can bear on a key: the repo's, and that of a third-party module that owns it.
func (c *corpus) usages(key string) []*usage {
	if module := c.Env.Module(trace.Untracked, moduleOf(key)); module != nil && !c.Reports(module.File("manifests")) {
		return []*usage{c.usage(), c.module(module.Name).usage()}
	}
	return []*usage{c.usage()}
}

// isAskedFor reports whether some code or data could look up a top-level key by name.
func (c *corpus) isAskedFor(key string) bool {
	return slices.ContainsFunc(c.usages(key), func(u *usage) bool { return u.keys[key] })
}

// mayBeComputed reports whether a lookup with interpolation in its name could ask for a top-level key.
func (c *corpus) mayBeComputed(key string) bool {
	return slices.ContainsFunc(c.usages(key), func(u *usage) bool {
		return slices.ContainsFunc(u.patterns, func(p pattern) bool { return (p.isKey || u.keyVariables[p.variable]) && p.matches(key) })
	})
}

func (c *corpus) lookups(key string) (calls []lookupCall) {
	for _, u := range c.usages(key) {
		calls = append(calls, u.lookups[key]...)
	}
	return calls
}

func (u *usage) mayDeclare(class string) bool {
	return u.words[class] || slices.ContainsFunc(u.patterns, func(p pattern) bool {
		return !p.isKey && strings.Contains(strings.Join(p.parts, ""), "::") && p.matches(class)
	})
}

func (p pattern) matches(name string) bool {
	rest, ok := strings.CutPrefix(name, p.parts[0])
	for _, part := range p.parts[1 : len(p.parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, p.parts[len(p.parts)-1])
}
