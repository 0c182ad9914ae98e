package hiera

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

func newUsage() *usage {
	return &usage{
		words: map[string]bool{}, keys: map[string]bool{}, modules: map[string]bool{}, modulesOfKeys: map[string]bool{},
		lookups:   map[string][]lookupCall{},
		variables: map[string]bool{}, indexes: map[string]bool{}, switches: map[string]bool{}, dugInto: map[string]bool{},
	}
}

// usageIn gathers what some files of code and data do with names.
func usageIn(repo *analyzers.Repo, files []string) *usage {
	u := newUsage()
	// The files are parsed on all cores, and then gathered on one.
	gatherers := index.Parallel(files, func(file string) func() {
		switch data := repo.DataFile(file); {
		case data != nil:
			entries := data.Entries()
			return func() { u.addData(entries) }
		case repo.IsManifest(file) || path.Ext(file) == ".epp":
			if source := repo.Source(file); source.File != nil {
				return func() { u.addSource(repo, source) }
			}
		case path.Ext(file) == ".erb" || path.Ext(file) == ".rb":
			if source := repo.RubySource(file); source.Err == nil {
				return func() { u.addRuby(source) }
			}
		case path.Ext(file) == ".pp" && !repo.IsPlan(file) && repo.ModuleFolder(file) != "":
			return func() {} // an example, a test or a served file
		}
		return func() { u.addUnparsed(repo.Text(file)) }
	})
	for _, gather := range gatherers {
		gather()
	}
	return u
}

func (u *usage) addWord(word string) {
	const maxNameLength = 300
	if len(word) > maxNameLength {
		return
	}
	u.words[word] = true
	if root, _, err := hierasim.SplitKey(word); err == nil {
		u.keys[root] = true
	}
}

// addModuleOf takes a text for the name of a class that some code may include.
func (u *usage) addModuleOf(text string) {
	if syntax.IsClassName(names.Relative(text)) {
		u.modules[names.Module(names.Relative(text))] = true
	}
}

// addUnparsed takes every word of a plan, or of a file that does not parse, for a key and a variable.
func (u *usage) addUnparsed(text string) {
	for _, word := range analyzers.Words(text) {
		u.addWord(word)
		u.addModuleOf(word)
		u.variables[word] = true
	}
}

// addRuby takes the strings of Ruby that looks keys up, and notes whether it turns Booleans into words.
func (u *usage) addRuby(source *analyzers.RubySource) {
	var texts []string
	looksUp := false
	parser.Walk(source.Body, func(n *parser.Node) bool {
		switch n.Kind {
		case parser.Str, parser.Sym, parser.Call, parser.Const:
			name := strings.ToLower(n.Text[:min(len(n.Text), len("function_hiera_include"))])
			looksUp = looksUp || strings.Contains(name, "lookup") || strings.Contains(name, "hiera")
			u.spellsBooleans = u.spellsBooleans || name == "trueclass" || strings.Contains(name, "bool2")
		}
		if n.Kind == parser.Str {
			texts = append(texts, n.Text)
		}
		if n.Kind == parser.When || n.Kind == parser.Call && n.Text == "==" {
			u.spellsBooleans = u.spellsBooleans || slices.ContainsFunc(n.Kids, func(kid *parser.Node) bool { return kid != nil && kid.Kind == parser.True })
		}
		return true
	})
	if looksUp {
		for _, text := range texts {
			u.addWord(text)
		}
	}
}

func (u *usage) addData(entries []index.Entry) {
	for _, e := range entries {
		if e.Name == hierasim.OptionsKey {
			continue
		}
		e.Scalars(func(n *datafile.Node, _ string) {
			if n.Value.Kind() == value.KindString && !strings.ContainsAny(n.Text, " \n/") {
				u.addWord(strings.TrimPrefix(n.Text, "--"))
				u.addModuleOf(n.Text)
			}
		})
		e.Texts(func(n *datafile.Node) {
			for token := range hierasim.Tokens(n.Text) {
				if token.IsLookup() {
					u.addWord(token.Argument)
					u.addLookup(token.Argument, lookupCall{receiver: receiver{inText: token.Function != "alias"}})
				}
			}
		})
	}
}

func (u *usage) addLookup(name string, call lookupCall) {
	u.lookups[name] = append(u.lookups[name], call)
	u.modulesOfKeys[moduleOf(name)] = true
	if root, _, isDotted := strings.Cut(name, "."); isDotted {
		u.dugInto[root] = true
	}
}

func (u *usage) addSource(repo *analyzers.Repo, source *analyzers.Source) {
	var visit func(n, parent, scope syntax.Node)
	visit = func(n, parent, scope syntax.Node) {
		switch n := n.(type) {
		case *syntax.Class, *syntax.Define, *syntax.Function, *syntax.NodeDefinition:
			scope = n
		case *syntax.String:
			u.addWord(n.Value)
		case *syntax.Name:
			u.addWord(n.Value)
		case *syntax.Access:
			for _, key := range n.Keys {
				text, _ := index.Literal(key)
				u.indexes[text] = true
			}
		case *syntax.Binary:
			_, withBool := n.Right.(*syntax.Bool)
			isBooleanTest := n.Op == syntax.OpEqual && withBool || n.Op == syntax.OpMatch && namesType(n.Right, "Boolean")
			u.spellsBooleans = u.spellsBooleans || isBooleanTest && repo.IsTemplate(source.Path)
		case *syntax.Call:
			u.spellsBooleans = u.spellsBooleans || strings.Contains(n.Name, "bool2")
			u.addCall(source, n, parent, scope)
		case *syntax.Array:
			for _, element := range n.Elements {
				name, _ := index.Literal(element)
				u.addModuleOf(name)
			}
		}
		u.addBinding(n)
		syntax.Children(n, func(child syntax.Node) { visit(child, n, scope) })
	}
	visit(source.Body, nil, source.Body)
	for _, d := range repo.Definitions(source.Path) {
		for _, r := range repo.References(d) {
			if r.Kind != index.Key {
				u.modules[r.Module()] = true
			}
		}
	}
}

func (u *usage) addBinding(n syntax.Node) {
	name, given := analyzers.Named(n)
	switch n := n.(type) {
	case *syntax.Param:
		u.variables[name] = true
		u.switches[name] = u.switches[name] || namesType(n.Type, "Boolean")
	case *syntax.Assignment:
		for _, target := range index.Elements(n.Target) {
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

func (u *usage) addCall(source *analyzers.Source, call *syntax.Call, parent, scope syntax.Node) {
	arguments, ok := index.LookupOf(call)
	if !ok {
		return
	}
	l := lookupCall{
		source: source, call: call, merge: arguments.Merge,
		receiver: receiver{valueType: arguments.Type, fallback: arguments.Default, scope: scope, source: source},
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
	for _, name := range index.Elements(arguments.Key) {
		if text, ok := index.Literal(name); ok {
			u.addLookup(text, l)
		} else if computed, ok := name.(*syntax.Interpolation); ok {
			start, _ := index.Literal(computed.Parts[0])
			if root, _, isDotted := strings.Cut(start, "."); isDotted {
				u.dugInto[root] = true
			}
		}
	}
}
