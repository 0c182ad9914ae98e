package lsp

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// rootOfCode returns the node that holds the Puppet code of a definition, or nil if it has none.
func rootOfCode(d *index.Definition) syntax.Node {
	switch {
	case d.Node != nil:
		return d.Node
	case d.Source != nil && d.Source.File != nil:
		return d.Source.Body
	}
	return nil
}

// walkCode visits the Puppet code of a definition, without the definitions nested in it. lambdas are those around
// the node, outermost first.
func walkCode(d *index.Definition, visit func(n syntax.Node, lambdas []*syntax.Lambda)) {
	root := rootOfCode(d)
	var walk func(n syntax.Node, lambdas []*syntax.Lambda)
	walk = func(n syntax.Node, lambdas []*syntax.Lambda) {
		if _, isDefinition := n.(syntax.Definition); isDefinition && n != root {
			return
		}
		visit(n, lambdas)
		if lambda, ok := n.(*syntax.Lambda); ok {
			lambdas = append(slices.Clip(lambdas), lambda)
		}
		syntax.Children(n, func(child syntax.Node) { walk(child, lambdas) })
	}
	if root == nil {
		return
	}
	if d.Node == nil {
		for _, param := range d.Params() {
			walk(param, nil)
		}
	}
	walk(root, nil)
}

// eachBinding visits the variables that a lambda or a definition sets in its own scope. scope may be nil.
func eachBinding(scope syntax.Node, visit func(name string, span syntax.Span)) {
	if scope == nil {
		return
	}
	syntax.Inspect(scope, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Lambda, syntax.Definition:
			return n == scope
		case *syntax.Param:
			visit(n.Name, n.NameSpan)
		case *syntax.Assignment:
			for _, target := range index.Elements(n.Target) {
				if variable, ok := target.(*syntax.Variable); ok {
					visit(variable.Name, variable.Span)
				}
			}
		}
		return true
	})
}

// bindings returns where a lambda or a definition sets a variable. Branches may each set it.
func bindings(file string, scope syntax.Node, name string) (found []place) {
	eachBinding(scope, func(bound string, span syntax.Span) {
		if bound == name {
			found = append(found, place{file, span})
		}
	})
	return found
}

// argument is an attribute with the canonical name of the class or the type that it is given to.
type argument struct {
	*syntax.Attribute
	to string
}

// argumentsOf returns the attributes of a resource expression, of defaults, of an override or of a collector, and the
// entries of the hashes that stand for attributes where they are written out.
func argumentsOf(n syntax.Node) (list []argument) {
	add := func(to string, attributes []*syntax.Attribute) {
		for _, attribute := range attributes {
			list = append(list, argument{attribute, to})
			if attribute.Name == "*" {
				for _, entry := range analyzers.AttributesIn(attribute.Value) {
					list = append(list, argument{entry, to})
				}
			}
		}
	}
	switch n := n.(type) {
	case *syntax.Resource:
		for _, declared := range analyzers.Declarations(n) {
			add(declared.Name, slices.Concat(declared.Attributes, declared.Defaults))
		}
	case *syntax.ResourceDefaults:
		add(typeNamedBy(n.Type), n.Attributes)
	case *syntax.ResourceOverride:
		add(typeNamedBy(n.Target), n.Attributes)
	case *syntax.Collector:
		add(typeNamedBy(n.Type), slices.Concat(n.Attributes, queriedAttributes(n.Query)))
	}
	return list
}

// typeNamedBy returns "apache::vhost" for Apache::Vhost and Apache::Vhost['x'], "ntp" for Class['ntp'], and otherwise "".
func typeNamedBy(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.TypeName:
		return names.Canonical(e.Value)
	case *syntax.Access:
		if typeNamedBy(e.X) != "class" || len(e.Keys) == 0 {
			return typeNamedBy(e.X)
		}
		class, _ := index.Literal(e.Keys[0])
		return names.Canonical(class)
	}
	return ""
}

// queriedAttributes returns the comparisons in the query of a collector, as attributes.
func queriedAttributes(query syntax.Expr) []*syntax.Attribute {
	test, ok := query.(*syntax.Binary)
	if !ok {
		return nil
	}
	if name, ok := test.Left.(*syntax.Name); ok {
		return []*syntax.Attribute{{Span: test.Span, Name: name.Value, Value: test.Right}}
	}
	return slices.Concat(queriedAttributes(test.Left), queriedAttributes(test.Right))
}

// spanOfAttribute returns the name of an attribute, which in a hash may have quotes.
func (v *view) spanOfAttribute(file string, attribute *syntax.Attribute) syntax.Span {
	return v.wordAt(file, attribute.Start, attribute.Name).span
}

// placeOfScalar returns the text of a key or a value of a data file, without its quotes.
func (v *view) placeOfScalar(file string, n *datafile.Node) place {
	return v.wordAt(file, v.afterMark(file, v.Offset(file, n.Line, n.Column)), n.Text)
}

// afterMark corrects an offset that was made from a line and a column of YAML or Ruby, whose parsers do not count a
// byte order mark.
func (v *view) afterMark(file string, offset int) int {
	if in := v.textOf(file); strings.HasPrefix(in.content, byteOrderMark) && in.lineAt(offset) == 0 {
		return min(offset+len(byteOrderMark), len(in.content))
	}
	return offset
}

// wordAt returns the place of a word that starts at an offset, or after the quote or the sigil that is there.
func (v *view) wordAt(file string, offset int, word string) place {
	content := v.Text(file)
	if offset < len(content) && strings.ContainsRune(`'"$@`, rune(content[offset])) {
		offset++
	}
	return place{file, syntax.Span{Start: offset, End: min(offset+len(word), len(content))}}
}

// lastSegment returns the place of "servers" in $ntp::servers or in $servers.
func (v *view) lastSegment(file string, variable *syntax.Variable) syntax.Span {
	_, last, _ := cutLastSegment(variable.Name)
	start := variable.Start + max(0, strings.LastIndex(v.Text(file)[variable.Start:variable.End], last))
	return syntax.Span{Start: start, End: start + len(last)}
}

// variableUse is a variable of Puppet that Ruby reads. span is the last segment of its name.
type variableUse struct {
	name string
	span syntax.Span
}

// erbVariables returns each @name, scope['name'] and scope.lookupvar('name') in an ERB template or a plugin.
func (v *view) erbVariables(file string) (uses []variableUse) {
	source := v.RubySource(file)
	if source.Err != nil {
		return nil
	}
	add := func(n *parser.Node, name string) {
		_, last, _ := cutLastSegment(name)
		start := v.afterMark(file, v.Offset(file, int(n.Line), int(n.Column)))
		end := v.wordAt(file, start, name).span.End
		uses = append(uses, variableUse{name, syntax.Span{Start: max(0, end-len(last)), End: end}})
	}
	parser.Walk(source.Body, func(n *parser.Node) bool {
		switch {
		case n.Kind == parser.IVar && v.IsTemplate(file):
			add(n, strings.TrimPrefix(n.Text, "@"))
		case n.Kind != parser.Call || len(n.Args()) == 0 || n.Args()[0].Kind != parser.Str:
		case n.Text == "lookupvar" || n.Text == "has_variable?" || n.Text == "[]" && n.Receiver() != nil && strings.HasSuffix(n.Receiver().Text, "scope"):
			add(n.Args()[0], n.Args()[0].Text)
		}
		return true
	})
	return uses
}
