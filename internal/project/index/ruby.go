package index

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// rubyFile records the references in a Ruby plugin or an ERB template: its calls back into Puppet, and what it requires.
func (c *collector) rubyFile(source *RubySource) {
	if source.Err != nil {
		c.add(Function, anyName(), Evaluates, syntax.Span{})
		return
	}
	parser.Walk(source.Body, func(n *parser.Node) bool {
		if n.Kind == parser.Call {
			c.rubyCall(n, n.Text, n.Args())
		}
		return true
	})
}

// signatureMethods take a Puppet type as their first argument, in the dispatch of a function.
var signatureMethods = []string{
	"param", "required_param", "optional_param", "repeated_param", "required_repeated_param", "optional_repeated_param", "return_type",
}

func (c *collector) rubyCall(call *parser.Node, method string, args []*parser.Node) {
	if function, ok := strings.CutPrefix(method, "function_"); ok {
		c.callback(Name{function}, c.rubySpan(call), args)
		return
	}
	if len(args) == 0 {
		return
	}
	first := rubyName(args[0])
	at := c.rubySpan(args[0])
	switch onScope := isScope(call.Receiver()); {
	case method == "call_function":
		c.callback(first, at, args[1:])
	case method == "call_function_with_scope":
		c.rubyCall(call, "call_function", args[1:])
	case strings.HasSuffix(method, "send") && !first.IsDynamic():
		c.rubyCall(call, first.Prefix(), args[1:])
	case onScope && (strings.HasSuffix(method, "send") || method == "eval"):
		c.add(Function, anyName(), Evaluates, at)
	case method == "lookupvar" || onScope && method == "[]":
		c.variable(first, at)
	case method == "lookup" && !onScope && (call.Receiver().Text == "Lookup" || strings.EqualFold(call.Receiver().Text, "hiera")):
		c.add(Key, first, Evaluates, at)
	case method == "evaluate_classes":
		c.addValues(Class, Evaluates, c.rubyArgument(args[0])...)
	case method == "require" && !first.IsDynamic():
		c.add(Library, Name{strings.TrimSuffix(first.Prefix(), ".rb")}, Evaluates, at)
	case method == "require_relative" && !first.IsDynamic():
		required := path.Join(path.Dir(c.in.File), strings.TrimSuffix(first.Prefix(), ".rb")+".rb")
		if kind, name := c.NameByPath(required); kind != "" {
			c.add(kind, Name{name}, Evaluates, at)
		}
	case call.Receiver() == nil && slices.Contains(signatureMethods, method) && !first.IsDynamic():
		c.signatureType(first.Prefix(), at)
	}
}

func isScope(receiver *parser.Node) bool {
	return receiver == nil || receiver.Kind == parser.Self || strings.HasSuffix(receiver.Text, "scope")
}

// callback records a call of a Puppet function from Ruby.
func (c *collector) callback(function Name, at syntax.Span, args []*parser.Node) {
	c.add(Function, function, Evaluates, at)
	// A scope takes all the arguments in one array, and a modern function takes them one by one.
	if len(args) == 1 && args[0].Kind == parser.Array {
		args = args[0].Kids
	}
	var arguments [][]argument
	for _, arg := range args {
		arguments = append(arguments, c.rubyArgument(arg))
	}
	c.namedByCall(function.String(), arguments)
}

func (c *collector) rubyArgument(n *parser.Node) (items []argument) {
	if n.Kind != parser.Array {
		return []argument{{values: []possibleValue{{name: rubyName(n)}}, at: c.rubySpan(n)}}
	}
	for _, item := range n.Kids {
		items = append(items, c.rubyArgument(item)...)
	}
	return items
}

func (c *collector) signatureType(text string, at syntax.Span) {
	spelled, err := syntax.ParseExpr(text)
	if err != nil {
		return
	}
	before := len(c.found)
	c.puppetCode(spelled)
	for i := before; i < len(c.found); i++ {
		c.found[i].Span = at
	}
}

func rubyName(n *parser.Node) Name {
	switch n.Kind {
	case parser.Str, parser.Sym:
		return Name{n.Text}
	case parser.Interp, parser.DynSym:
		name := Name{""}
		for _, part := range n.Kids {
			name = name.join(rubyName(part))
		}
		return name
	}
	return anyName()
}

// rubySpan returns where a node starts. Ruby's nodes have no end, so the length of the node's text stands in.
func (c *collector) rubySpan(n *parser.Node) syntax.Span {
	start := c.Offset(c.in.File, int(n.Line), int(n.Column))
	return syntax.Span{Start: start, End: min(start+len(n.Text), len(c.Text(c.in.File)))}
}
