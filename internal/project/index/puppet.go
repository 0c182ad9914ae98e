package index

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/internal/ruby/parser"
)

// puppetCode records the references in syntax nodes.
func (c *collector) puppetCode(code ...syntax.Node) {
	for _, root := range code {
		syntax.Inspect(root, func(n syntax.Node) bool {
			if _, isDefinition := n.(syntax.Definition); isDefinition && n != root {
				return false
			}
			return c.puppetNode(n)
		})
	}
}

// puppetNode records the references that one node makes, and reports whether its children are still to be visited.
func (c *collector) puppetNode(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Class:
		if n.Parent != "" {
			c.add(Class, Name{n.Parent}, Evaluates, n.ParentSpan)
		}
		for _, param := range n.Params {
			c.add(Key, Name{names.Canonical(n.Name) + "::" + param.Name}, Evaluates, param.NameSpan)
		}
	case *syntax.Resource:
		c.resource(n)
	case *syntax.Call:
		c.call(n)
	case *syntax.TypeName:
		if _, isBuiltin := types.Named(n.Value); !isBuiltin {
			c.add(DataType, Name{n.Value}, Mentions, n.Span)
		}
	case *syntax.Access:
		if isTypeName(n.X, "Class") {
			c.addEach(Class, Mentions, n.Keys...)
		}
	case *syntax.Variable:
		c.variable(Name{n.Name}, n.Span)
	case *syntax.Attribute:
		if n.Name == "source" {
			c.source(n.Value)
		}
	case *syntax.String:
		if strings.HasPrefix(n.Value, "puppet:/") {
			c.addSource(Name{n.Value}, n.Span)
		}
	case *syntax.Interpolation:
		// A URL is often made far from the resource that it is for, so each one counts wherever it is.
		if first, ok := n.Parts[0].(*syntax.String); ok && strings.HasPrefix(first.Value, "puppet:/") {
			for _, url := range c.valuesOf(n, 0) {
				c.addSource(url.name, n.Span)
			}
			for _, part := range n.Parts[1:] {
				c.puppetCode(part)
			}
			return false
		}
	}
	return true
}

func isTypeName(e syntax.Expr, name string) bool {
	t, ok := e.(*syntax.TypeName)
	return ok && strings.EqualFold(t.Value, name)
}

// variable records the class of a qualified variable such as $ntp::servers.
func (c *collector) variable(name Name, at syntax.Span) {
	text := names.Relative(name.Prefix())
	if end := strings.LastIndex(text, "::"); end > 0 && !name.IsDynamic() && text[:end] != "settings" {
		c.add(Class, Name{text[:end]}, Mentions, at)
	}
}

// source records the files that a source attribute can name, other than by a URL that is written in its place.
func (c *collector) source(value syntax.Expr) {
	for _, e := range Elements(value) {
		for _, url := range c.valuesOf(e, 0) {
			if url.key != "" || !strings.HasPrefix(url.name.Prefix(), "puppet:/") {
				c.addSource(url.name, e.Range())
			} else if _, isVariable := e.(*syntax.Variable); !isVariable && !startsWithText(e) {
				c.addSource(url.name, e.Range())
			}
		}
	}
}

func startsWithText(e syntax.Expr) bool {
	if text, ok := e.(*syntax.Interpolation); ok {
		e = text.Parts[0]
	}
	_, ok := e.(*syntax.String)
	return ok
}

func (c *collector) resource(r *syntax.Resource) {
	typeName := r.Type
	if access, ok := typeName.(*syntax.Access); ok && isTypeName(access.X, "Resource") && len(access.Keys) > 0 {
		typeName = access.Keys[0]
	}
	if name, _ := Literal(typeName); name != "class" {
		c.addEach(ResourceType, Evaluates, typeName)
		return
	}
	for _, body := range r.Bodies {
		c.addEach(Class, Evaluates, body.Title)
	}
}

// addEach records a reference for each name that some expressions can give.
func (c *collector) addEach(kind Kind, use Use, list ...syntax.Expr) {
	for _, e := range Elements(&syntax.Array{Elements: list}) {
		c.addValues(kind, use, argument{values: c.valuesOf(e, 0), at: e.Range()})
	}
}

func (c *collector) call(n *syntax.Call) {
	c.add(Function, Name{n.Name}, Evaluates, n.NameSpan)
	given := n.Args
	name := n.Name
	if name == "new" && len(given) > 1 && isTypeName(given[0], "Deferred") {
		// The agent makes the call, but the server renders a template that is named in it all the same.
		name = "call"
		given = given[1:2]
	}
	if _, known := namingFunctions[name]; !known {
		return
	}
	var arguments [][]argument
	for i, e := range given {
		if options, ok := e.(*syntax.Hash); ok && name == "lookup" && i == 0 {
			e = Field(options, "name")
		}
		var items []argument
		for _, item := range Elements(e) {
			if item != nil {
				items = append(items, argument{values: c.valuesOf(item, 0), at: item.Range()})
			}
		}
		arguments = append(arguments, items)
	}
	c.namedByCall(name, arguments)
}

// argument is one item of an argument of a call, in Puppet or in Ruby.
type argument struct {
	values []possibleValue
	at     syntax.Span
}

// naming says which arguments of a function are names, and of what.
type naming struct {
	kind Kind
	use  Use
	// onlyFirst says that the other arguments are no names.
	onlyFirst bool
}

// namingFunctions are the functions, Puppet's and stdlib's, that take the name of something. An empty kind
// stands for an argument that namedByCall treats by itself.
var namingFunctions = map[string]naming{
	"include": {kind: Class}, "contain": {kind: Class}, "require": {kind: Class},
	"defined":          {kind: Class, use: Mentions},
	"create_resources": {kind: ResourceType, onlyFirst: true},
	"ensure_resource":  {kind: ResourceType, onlyFirst: true},
	"ensure_resources": {kind: ResourceType, onlyFirst: true},
	"call":             {kind: Function, onlyFirst: true},
	"template":         {kind: Template}, "find_template": {kind: Template},
	"epp": {kind: Template, onlyFirst: true}, "stdlib::deferrable_epp": {kind: Template, onlyFirst: true},
	"file": {kind: File}, "binary_file": {kind: File}, "find_file": {kind: File},
	"lookup": {kind: Key, onlyFirst: true}, "hiera": {kind: Key, onlyFirst: true},
	"hiera_array": {kind: Key, onlyFirst: true}, "hiera_hash": {kind: Key, onlyFirst: true},
	"hiera_include":   {kind: Key, onlyFirst: true},
	"inline_template": {}, "inline_epp": {onlyFirst: true}, "getvar": {onlyFirst: true},
}

// namedByCall records what the arguments of a call name. Each argument is a list of items, since most of these
// functions take arrays.
func (c *collector) namedByCall(function string, arguments [][]argument) {
	how, known := namingFunctions[function]
	if !known || len(arguments) == 0 {
		return
	}
	named := slices.Concat(arguments...)
	if how.onlyFirst {
		named = arguments[0]
	}
	for _, item := range named {
		if how.kind != "" {
			c.addValues(how.kind, how.use, item)
		}
		for _, v := range item.values {
			switch {
			case function == "hiera_include":
				c.addValues(Class, Evaluates, argument{values: []possibleValue{valueOfKey(v.name)}, at: item.at})
			case function == "getvar":
				c.variable(rootKey(v.name), item.at)
			case function == "inline_template" || function == "inline_epp":
				c.inlineTemplate(function, v.name, item.at)
			case how.kind == ResourceType && v.name.canonical().Matches("class") && len(arguments) > 1:
				c.addValues(Class, Evaluates, arguments[1]...)
			case how.kind == Function && !v.name.IsDynamic() && function != v.name.Prefix():
				c.namedByCall(v.name.Prefix(), arguments[1:])
			}
		}
	}
	if function == "hiera_include" && len(arguments) > 1 {
		c.addValues(Class, Evaluates, arguments[1]...)
	}
}

func (c *collector) addValues(kind Kind, use Use, items ...argument) {
	for _, item := range items {
		for _, v := range item.values {
			switch {
			case kind == ResourceType && v.name.String() == "class":
			case v.key != "" && kind != Key:
				c.found = append(c.found, Reference{Kind: kind, Name: anyName(), Use: use, ViaKey: v.key, In: c.in, Span: item.at})
			default:
				c.add(kind, v.name, use, item.at)
			}
		}
	}
}

// inlineTemplate records the references in the text of a template, all at the place of that text.
func (c *collector) inlineTemplate(function string, text Name, at syntax.Span) {
	const maxNesting = 4
	inner := &collector{Index: c.Index, in: c.in, inline: c.inline + 1}
	// A computed part is taken for a plain word. Text that is wholly computed is a template that can do anything.
	source := strings.Join(text, "x")
	switch {
	case !strings.Contains(source, "<%") && text.IsDynamic(), c.inline > maxNesting:
		inner.add(Function, anyName(), Evaluates, at)
	case function == "inline_epp":
		if file, err := syntax.ParseEPP(c.in.File, source); err == nil {
			inner.puppetCode(file.Body)
		}
	default:
		file, err := parser.ParseERB(source)
		inner.rubyFile(&RubySource{Path: c.in.File, File: file, Err: err})
	}
	for _, reference := range inner.found {
		reference.Span = at
		c.found = append(c.found, reference)
	}
}
