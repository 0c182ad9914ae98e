package hiera

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

const maxNameLength = 300

func (u *usage) addWord(word string) {
	if len(word) > maxNameLength {
		return
	}
	u.words[word], u.words[names.Canonical(word)] = true, true
	if root, _, err := hierasim.SplitKey(word); err == nil {
		u.keys[root] = true
	}
}

var (
	quotedText      = lazyPattern(`['"]((?:[\w:.-]|[#$]\{[^}\n]*\})+)['"]`)
	booleanSpelling = lazyPattern(`TrueClass|bool2|== *true|when +true|=~ *Boolean`)
	codeWord        = lazyPattern(`[\w:-]+`)
	textHole        = lazyPattern(`[#$]\{[^}]*\}`)
)

// addText takes the quoted names from a template or from Ruby that calls Hiera or declares classes.
func (u *usage) addText(text string) {
	u.spellsBooleans = u.spellsBooleans || booleanSpelling().MatchString(text)
	if !slices.ContainsFunc([]string{"lookup", "hiera", "include"}, func(word string) bool { return strings.Contains(text, word) }) {
		return
	}
	for _, match := range quotedText().FindAllStringSubmatch(text, -1) {
		if parts := textHole().Split(match[1], -1); len(parts) > 1 {
			u.addPattern(pattern{parts: parts, isKey: strings.Contains(match[1], "::")})
		} else {
			u.addWord(match[1])
		}
	}
}

// addPattern cuts a key at its first dot, and leaves out text that says nothing of a name.
func (u *usage) addPattern(p pattern) {
	for i, part := range p.parts {
		if before, _, dotted := strings.Cut(part, "."); dotted && p.isKey {
			p.parts = append(p.parts[:i:i], before)
			if i == 0 {
				u.keys[before] = true
				u.dugInto[before] = true
				return
			}
			break
		}
	}
	p.parts[0] = strings.TrimPrefix(p.parts[0], "::")
	if text := strings.Join(p.parts, ""); strings.Trim(text, ":") != "" && !strings.ContainsAny(text, " /\n") {
		u.patterns = append(u.patterns, p)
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
		parts = append(parts, text[at:token.Start])
		at = token.End
		if root, _, err := hierasim.SplitKey(token.Argument); err == nil && token.IsLookup() {
			u.addWord(token.Argument)
			u.referrers[root] = append(u.referrers[root], from)
			u.lookups[token.Argument] = append(u.lookups[token.Argument], lookupCall{receiver: receiver{inText: token.Function != "alias"}})
		}
	}
	if parts != nil {
		u.addPattern(pattern{parts: append(parts, text[at:])})
	}
}

// addUnparsed takes every word of a manifest that does not parse for a key, a class and a variable.
func (u *usage) addUnparsed(text string) {
	u.addText(text)
	for _, word := range codeWord().FindAllString(text, -1) {
		word = strings.Trim(word, ":")
		u.addWord(word)
		u.variables[word] = true
	}
}

func (u *usage) addSource(repo *analyzers.Repo, source *analyzers.Source) {
	if source.File == nil {
		u.addUnparsed(repo.Text(source.Path))
		return
	}
	var visit func(n, parent, scope syntax.Node)
	visit = func(n, parent, scope syntax.Node) {
		switch n := n.(type) {
		case *syntax.Class:
			scope = n
			u.words[n.Parent] = true
		case *syntax.Define, *syntax.Function, *syntax.NodeDefinition:
			scope = n
		case *syntax.String:
			u.addWord(n.Value)
		case *syntax.Name:
			u.addWord(n.Value)
		case *syntax.TypeName:
			u.words[names.Canonical(n.Value)] = true
		case *syntax.Interpolation:
			variable, _ := analyzers.Named(parent)
			u.addInterpolation(n, source, scope, pattern{variable: variable})
		case *syntax.Access:
			for _, key := range n.Keys {
				text, _ := index.Literal(key)
				u.indexes[text] = true
			}
		case *syntax.Call:
			u.spellsBooleans = u.spellsBooleans || strings.Contains(n.Name, "bool2")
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

// addInterpolation fills in the variables that name the module or the class.
func (u *usage) addInterpolation(text *syntax.Interpolation, source *analyzers.Source, scope syntax.Node, p pattern) {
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
		parts[len(parts)-1] += known
		if known == "" {
			parts = append(parts, "")
		}
	}
	if len(parts) == 1 {
		u.addWord(parts[0])
	} else {
		p.parts = parts
		u.addPattern(p)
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
	names := call.Args[0]
	l := lookupCall{source: source, call: call, receiver: receiver{scope: scope}}
	options, hasOptions := call.Args[len(call.Args)-1].(*syntax.Hash)
	switch {
	case call.Name != "lookup":
		l.fallback = argument(1)
	case hasOptions && len(call.Args) <= 2:
		l.valueType = field(options, "value_type")
		l.merge = field(options, "merge")
		l.fallback = field(options, "default_value")
		if len(call.Args) == 1 {
			names = field(options, "name")
		}
	default:
		l.valueType = argument(1)
		l.merge = argument(2)
		l.fallback = argument(3)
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
	for _, name := range index.Elements(names) {
		if text, ok := index.Literal(name); ok {
			u.lookups[text] = append(u.lookups[text], l)
			if root, _, isDotted := strings.Cut(text, "."); isDotted {
				u.dugInto[root] = true
			}
			continue
		}
		u.computesKey = true
		switch name := name.(type) {
		case *syntax.Interpolation:
			u.addInterpolation(name, source, scope, pattern{isKey: true})
		case *syntax.Variable:
			u.keyVariables[name.Name] = true
		}
	}
}

func field(hash *syntax.Hash, key string) syntax.Expr {
	if a := analyzers.AttributeNamed(analyzers.AttributesIn(hash), key); a != nil {
		return a.Value
	}
	return nil
}
