package hiera

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/datafile"
	"puppet-impact/internal/syntax"
	"puppet-impact/internal/trace"
	"puppet-impact/internal/value"
)

// usage is what some code and data can be seen to ask of Hiera.
type usage struct {
	// words are the literal texts that could be a key or a class, and keys the top-level keys that they name.
	words, keys map[string]bool
	// patterns are the texts with interpolation that could be one, each split at its holes.
	patterns [][]string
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
	// incomplete says that a manifest does not parse.
	incomplete bool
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
		u.addSource(source)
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
	return c.modules.Get(nil, name, func(*trace.Set) *moduleFacts {
		data := sync.OnceValue(func() []*dataFile { return c.place(c.walk(c.data.Datadirs(hierasim.ModuleLayer, name)...)) })
		m := &moduleFacts{keys: sync.OnceValue(func() map[string][]entry { return indexKeys(data()) })}
		m.usage = sync.OnceValue(func() *usage {
			u := newUsage()
			for _, file := range c.moduleFiles(name, "manifests", "functions", "templates", "lib/puppet/functions", "lib/puppet/parser") {
				if path.Ext(file) == ".pp" {
					u.addSource(c.Source(file))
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
		found, _ := c.Env.Tree.Walk(nil, dir) // a folder that is not there has no files
		names = append(names, found...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *corpus) moduleFiles(name string, folders ...string) (names []string) {
	if module := c.Env.Module(nil, name); module != nil {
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
	if module := c.Env.Module(nil, moduleOf(key)); module != nil && !c.Reports(module.File("manifests")) {
		return []*usage{c.usage(), c.module(module.Name).usage()}
	}
	return []*usage{c.usage()}
}

// isAskedFor reports whether some code or data could look up a top-level key by name.
func (c *corpus) isAskedFor(key string) bool {
	return slices.ContainsFunc(c.usages(key), func(u *usage) bool { return u.incomplete || u.keys[key] || u.matches(key) })
}

func (c *corpus) lookups(key string) (calls []lookupCall) {
	for _, u := range c.usages(key) {
		calls = append(calls, u.lookups[key]...)
	}
	return calls
}

func (u *usage) matches(name string) bool {
	return slices.ContainsFunc(u.patterns, func(parts []string) bool {
		rest, ok := strings.CutPrefix(name, parts[0])
		for _, part := range parts[1 : len(parts)-1] {
			if ok {
				_, rest, ok = strings.Cut(rest, part)
			}
		}
		return ok && strings.HasSuffix(rest, parts[len(parts)-1])
	})
}

const maxNameLength = 300

func (u *usage) addWord(word string) {
	if len(word) > maxNameLength {
		return
	}
	u.words[word], u.words[analyzers.Canonical(word)] = true, true
	if root, _, err := hierasim.SplitKey(word); err == nil {
		u.keys[root] = true
	}
}

var (
	quotedText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`['"]((?:[\w:.-]|[#$]\{[^}\n]*\})+)['"]`) })
	textHole   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[#$]\{[^}]*\}`) })
)

// addText takes the quoted names from a template or from Ruby that calls Hiera or declares classes.
func (u *usage) addText(text string) {
	if !slices.ContainsFunc([]string{"lookup", "hiera", "include"}, func(word string) bool { return strings.Contains(text, word) }) {
		return
	}
	for _, match := range quotedText().FindAllStringSubmatch(text, -1) {
		if parts := textHole().Split(match[1], -1); len(parts) > 1 {
			u.addPattern(parts, false)
		} else {
			u.addWord(match[1])
		}
	}
}

// addPattern leaves out text that is not given to a lookup and has nothing of a qualified name.
func (u *usage) addPattern(parts []string, isKey bool) {
	for i, part := range parts {
		if before, _, dotted := strings.Cut(part, "."); dotted && isKey {
			if parts = append(parts[:i:i], before); i == 0 {
				u.keys[before], u.dugInto[before] = true, true
				return
			}
			break
		}
	}
	parts[0] = strings.TrimPrefix(parts[0], "::")
	text := strings.Join(parts, "")
	if strings.Trim(text, ":") != "" && (isKey || strings.Contains(text, "::")) && !strings.ContainsAny(text, " \n") {
		u.patterns = append(u.patterns, parts)
	}
}

func (u *usage) addData(f *dataFile) {
	for _, e := range f.entries() {
		e.scalars(func(n *datafile.Node, name string) {
			if e.key == hierasim.OptionsKey {
				return
			}
			u.words[name] = true
			if n.Value.Kind() == value.KindString && !strings.ContainsAny(n.Text, " \n/") {
				u.addWord(strings.TrimPrefix(n.Text, "--"))
			}
			u.addTokens(e.key, n.Text)
		})
		mappings(e.Value, func(n *datafile.Node) {
			for _, pair := range n.Written {
				u.addTokens(e.key, pair.Key.Text)
			}
		})
	}
}

func (u *usage) addTokens(from, text string) {
	var parts []string
	at := 0
	for token := range hierasim.Tokens(text) {
		parts, at = append(parts, text[at:token.Start]), token.End
		if root, _, err := hierasim.SplitKey(token.Argument); err == nil && token.IsLookup() {
			u.addWord(token.Argument)
			u.referrers[root] = append(u.referrers[root], from)
			u.lookups[token.Argument] = append(u.lookups[token.Argument], lookupCall{receiver: receiver{inText: token.Function != "alias"}})
		}
	}
	if parts != nil {
		u.addPattern(append(parts, text[at:]), false)
	}
}

func (u *usage) addSource(source *analyzers.Source) {
	if source.File == nil {
		u.incomplete = true
		return
	}
	var visit func(n, parent, scope syntax.Node)
	visit = func(n, parent, scope syntax.Node) {
		switch n := n.(type) {
		case *syntax.Class:
			scope, u.words[n.Parent] = n, true
		case *syntax.Define, *syntax.Function, *syntax.NodeDefinition:
			scope = n
		case *syntax.String:
			u.addWord(n.Value)
		case *syntax.Name:
			u.addWord(n.Value)
		case *syntax.TypeName:
			u.words[analyzers.Canonical(n.Value)] = true
		case *syntax.Interpolation:
			u.addInterpolation(n, source, scope, false)
		case *syntax.Access:
			for _, key := range n.Keys {
				text, _ := analyzers.Literal(key)
				u.indexes[text] = true
			}
		case *syntax.Call:
			u.addCall(source, n, parent, scope)
		}
		u.addBinding(n)
		syntax.Children(n, func(child syntax.Node) { visit(child, n, scope) })
	}
	visit(source.Body, nil, source.Body)
}

func (u *usage) addBinding(n syntax.Node) {
	name, given := analyzers.Named(n)
	switch n := n.(type) {
	case *syntax.Param:
		u.variables[name] = true
		u.switches[name] = u.switches[name] || namesType(n.Type, "Boolean")
	case *syntax.Assignment:
		for _, target := range analyzers.Elements(n.Target) {
			if v, ok := target.(*syntax.Variable); ok {
				u.variables[v.Name] = true
			}
		}
	}
	if _, ok := given.(*syntax.Bool); ok {
		u.switches[name] = true
	}
}

func namesType(e syntax.Expr, name string) (found bool) {
	if e != nil {
		syntax.Inspect(e, func(n syntax.Node) bool {
			t, ok := n.(*syntax.TypeName)
			found = found || ok && t.Value == name
			return !found
		})
	}
	return found
}

// addInterpolation fills in the variables that name the module or the class.
func (u *usage) addInterpolation(text *syntax.Interpolation, source *analyzers.Source, scope syntax.Node, isKey bool) {
	parts := []string{""}
	for _, part := range text.Parts {
		known := ""
		switch part := part.(type) {
		case *syntax.String:
			known = part.Value
		case *syntax.Variable:
			if class, ok := scope.(*syntax.Class); ok && (part.Name == "name" || part.Name == "title") {
				known = class.Name
			} else if part.Name == "module_name" && source.Module != nil {
				known = source.Module.Name
			}
		}
		if parts[len(parts)-1] += known; known == "" {
			parts = append(parts, "")
		}
	}
	if len(parts) == 1 {
		u.addWord(parts[0])
	} else {
		u.addPattern(parts, isKey)
	}
}

func (u *usage) addCall(source *analyzers.Source, call *syntax.Call, parent, scope syntax.Node) {
	if len(call.Args) == 0 || call.Name != "lookup" && !strings.HasPrefix(call.Name, "hiera") {
		return
	}
	argument := func(i int) syntax.Expr {
		if i < len(call.Args) {
			if _, isUndef := call.Args[i].(*syntax.Undef); !isUndef {
				return call.Args[i]
			}
		}
		return nil
	}
	names, l := call.Args[0], lookupCall{source: source, call: call, receiver: receiver{scope: scope}}
	options, hasOptions := call.Args[len(call.Args)-1].(*syntax.Hash)
	switch {
	case call.Name != "lookup":
		l.fallback = argument(1)
	case hasOptions && len(call.Args) <= 2:
		l.valueType, l.merge, l.fallback = field(options, "value_type"), field(options, "merge"), field(options, "default_value")
		if len(call.Args) == 1 {
			names = field(options, "name")
		}
	default:
		l.valueType, l.merge, l.fallback = argument(1), argument(2), argument(3)
	}
	switch parent := parent.(type) {
	case *syntax.Interpolation:
		l.inText = true
	case *syntax.Assignment, *syntax.Param:
		l.variable, _ = analyzers.Named(parent)
		if param, ok := parent.(*syntax.Param); ok && l.valueType == nil {
			l.valueType = param.Type
		}
	}
	for _, name := range analyzers.Elements(names) {
		if text, ok := analyzers.Literal(name); ok {
			u.lookups[text] = append(u.lookups[text], l)
			continue
		}
		u.computesKey = true
		if text, ok := name.(*syntax.Interpolation); ok {
			u.addInterpolation(text, source, scope, true)
		}
	}
}

func field(hash *syntax.Hash, key string) syntax.Expr {
	for _, e := range hash.Entries {
		if name, given := analyzers.Named(e); name == key {
			return given
		}
	}
	return nil
}
