package flow

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// Read is one place where an ERB template reads a Puppet variable or a fact.
type Read struct {
	Node *parser.Node
	// Name is the variable, which scope[] may qualify. IsFact says that it is a key of @facts instead.
	Name   string
	IsFact bool
	// Tested says that the template checks somewhere whether the variable is set.
	Tested bool
	// Conditional says that the read is in a branch or a block.
	Conditional bool
	// Printed says that the value is output as it is. Method is what is called on it, or "".
	Printed bool
	Method  string
	// OnlyTruth says that this read is a condition by itself, and that the template tests the variable in no other way.
	OnlyTruth bool
	// AgainstQuoted says that it is compared with the string 'undef', and tested in no other way.
	AgainstQuoted bool
	// IsPartial says that Name is no variable, but a template that this one renders.
	IsPartial bool
	// LacksSigil says that it is written without "@", which Ruby takes for a method.
	LacksSigil bool
}

// nilMethods are those that nil has too.
var nilMethods = []string{
	"nil?", "to_s", "to_a", "to_i", "to_f", "to_h", "inspect", "is_a?", "kind_of?", "instance_of?", "respond_to?", "class",
	"==", "!=", "!", "=~", "!~", "===", "eql?", "equal?", "to_json", "to_yaml", "dup", "clone", "&", "|",
}

// templateMethods are those of a template that a variable could be named like.
var templateMethods = []string{"scope", "file", "classes", "tags", "all_tags", "class", "hash", "method", "binding", "rand", "format", "test"}

// reader collects the reads of one template.
type reader struct {
	reads []*Read
	// compared holds the variables that a method is called on.
	assigned, compared map[string]bool
	tests              map[string]int
}

// context is what surrounds a node of a template.
type context struct {
	parent              *parser.Node
	inTest, conditional bool
}

// Reads returns the places where a template reads Puppet's variables, without those that it sets itself.
func Reads(template *parser.File) []*Read {
	r := reader{assigned: map[string]bool{}, tests: map[string]int{}, compared: map[string]bool{}}
	r.visit(template.Body, context{parent: template.Body})
	for _, read := range r.reads {
		read.AgainstQuoted = read.AgainstQuoted && r.tests[read.Name] == 1
		read.Tested = r.tests[read.Name] > 0
		read.OnlyTruth = read.OnlyTruth && !r.compared[read.Name]
	}
	return slices.DeleteFunc(r.reads, func(read *Read) bool { return r.assigned[read.Name] })
}

func (r *reader) visit(n *parser.Node, c context) {
	if n == nil {
		return
	}
	if name, isFact := variableOf(n); name != "" {
		r.add(&Read{Node: n, Name: name, IsFact: isFact, Conditional: c.conditional}, c)
		return
	}
	switch {
	case n.Kind == parser.Seq && len(n.Kids) == 1:
		r.visit(n.Kids[0], c)
		return
	case n.Kind == parser.Def:
		r.assigned[n.Text] = true
	case n.Kind != parser.Call:
	case partialOf(n) != "":
		r.reads = append(r.reads, &Read{Node: n, Name: partialOf(n), IsPartial: true, Conditional: c.conditional})
	case n.Text == "has_variable?" && len(n.Args()) == 1:
		r.tests[n.Args()[0].Text]++
	case n.Flags&parser.Bare != 0 && n.Receiver() == nil && !c.inTest && !slices.Contains(templateMethods, n.Text):
		r.reads = append(r.reads, &Read{Node: n, Name: n.Text, LacksSigil: true})
	}
	for i, kid := range n.Kids {
		inner := context{n, c.inTest, c.conditional}
		switch n.Kind {
		case parser.If, parser.While, parser.Case, parser.And, parser.Or:
			inner.inTest = c.inTest || i == 0
			inner.conditional = c.conditional || i > 0
		case parser.Defined:
			inner.inTest = true
			inner.conditional = true // Ruby rescues whatever the operand raises
		case parser.Block, parser.For, parser.Def, parser.Begin:
			inner.conditional = true
		}
		r.visit(kid, inner)
	}
}

func (r *reader) add(read *Read, c context) {
	switch parent := c.parent; {
	case parent.Kind == parser.Targets, (parent.Kind == parser.Assign || parent.Kind == parser.OpAssign) && parent.Kids[0] == read.Node:
		r.assigned[read.Name] = true
	case parent.Kind != parser.Call:
		read.OnlyTruth = parent.Kind == parser.If && parent.Kids[0] == read.Node
	case parent.Receiver() == nil || unwrapped(parent.Receiver()) != read.Node:
		read.Printed = parent.Text == "<<"
		c.inTest = c.inTest || parent.Text == "Array"
	case parent.Text == "to_s":
		read.Printed = true
	case parent.Flags&parser.SafeNav != 0 || slices.Contains(nilMethods, parent.Text):
		c.inTest = true
		read.AgainstQuoted = len(parent.Args()) == 1 && parent.Args()[0].Kind == parser.Str && parent.Args()[0].Text == "undef"
	default:
		read.Method = parent.Text
		c.inTest = false
	}
	r.compared[read.Name] = r.compared[read.Name] || c.parent.Kind == parser.Call && (!read.Printed || c.inTest)
	if c.inTest {
		r.tests[read.Name]++
	}
	r.reads = append(r.reads, read)
}

// partialOf returns the template of scope.call_function('template', ['name']) or scope.function_template(['name']), or "".
func partialOf(call *parser.Node) string {
	args := call.Args()
	if call.Text == "call_function" && len(args) == 2 && args[0].Text == "template" {
		args = args[1:]
	} else if call.Text != "function_template" || len(args) != 1 {
		return ""
	}
	if names := args[0].Kids; len(names) == 1 && names[0] != nil && names[0].Kind == parser.Str {
		return names[0].Text
	}
	return ""
}

// unwrapped looks through parentheses.
func unwrapped(n *parser.Node) *parser.Node {
	for n.Kind == parser.Seq && len(n.Kids) == 1 {
		n = n.Kids[0]
	}
	return n
}

// variableOf recognises @name, scope['name'], scope.lookupvar('name') and @facts['name'].
func variableOf(n *parser.Node) (name string, isFact bool) {
	if n.Kind == parser.IVar {
		return n.Text[1:], false
	}
	if n.Kind != parser.Call || n.Receiver() == nil || len(n.Args()) != 1 || n.Args()[0].Kind != parser.Str {
		return "", false
	}
	receiver := n.Receiver()
	key := n.Args()[0].Text
	if receiver.Kind == parser.Call && receiver.Text == "scope" && (n.Text == "[]" || n.Text == "lookupvar") {
		return key, false
	}
	if holder, _ := variableOf(receiver); n.Text == "[]" && names.Relative(holder) == "facts" {
		return key, true
	}
	return "", false
}

func (a *analysis) renderERB(e *syntax.Call, args []value) {
	if a.silent {
		return
	}
	for i, arg := range args {
		for _, text := range arg.texts() {
			if e.Name == "inline_template" {
				a.readInline(e, e.Args[i], text)
			} else {
				a.readFile(e, text, map[string]bool{})
			}
		}
	}
}

func (a *analysis) readInline(call *syntax.Call, argument syntax.Expr, text string) {
	if template, err := parser.ParseERB(text); err == nil {
		for _, read := range Reads(template) {
			if !read.IsPartial {
				a.readFromERB(Use{At: a.source.At(argument), Node: call, Name: read.Name, ERB: read})
			}
		}
	}
}

// readFile follows a template, and those that it always renders, but for the ones that are seen.
func (a *analysis) readFile(call *syntax.Call, name string, seen map[string]bool) {
	path, err := a.repo.Env.FindTemplate(trace.Untracked, name)
	if err != nil || !a.repo.IsOwn(path) || seen[path] {
		return
	}
	seen[path] = true
	for _, use := range a.follower.usesIn(path) {
		use.Node = call
		if !use.ERB.IsPartial {
			a.readFromERB(use)
		} else if !use.ERB.Conditional {
			a.readFile(call, use.Name, seen)
		}
	}
}

// usesIn returns the reads of an ERB template, with the text around each.
func (f *Follower) usesIn(path string) []Use {
	return f.templates.Get(trace.Untracked, path, func(*trace.Set) (uses []Use) {
		template := f.Repo.RubySource(path)
		if template.File == nil {
			return nil
		}
		lines := strings.Split(f.Repo.Text(path), "\n")
		for _, read := range Reads(template.File) {
			use := Use{At: template.At(read.Node), Name: read.Name, ERB: read}
			if line := int(read.Node.Line) - 1; line >= 0 && line < len(lines) {
				use.Before, use.After = around(lines[line], min(max(0, int(read.Node.Column)-1), len(lines[line])))
			}
			uses = append(uses, use)
		}
		return uses
	})
}

func (a *analysis) readFromERB(use Use) {
	if use.ERB.IsFact {
		a.readFact(use)
		return
	}
	found, searched := a.resolve(use.Name)
	if use.ERB.LacksSigil {
		use.Kind = NoSigil
		if found != nil {
			a.report(use)
		}
		return
	}
	if found == nil {
		a.reportMissing(use, searched)
		return
	}
	use.Kind = Visible
	a.report(use)
	switch read := use.ERB; {
	case read.OnlyTruth && !found.value().canBe(test{}):
		use.Kind = EmptyTested
		a.reportTraced(found.value(), String, use)
	case read.AgainstQuoted && !found.value().canBe(test{against: &syntax.String{Value: "undef"}}):
		use.Kind = ComparedToQuoted
		a.reportTraced(found.value(), Undef, use)
	case read.Tested || read.Conditional:
	case read.Method != "":
		use.Kind = Indexed
		use.Operation = read.Method
		a.reportTraced(found.value(), Undef, use)
	case read.Printed && found.origin != nil && a.reachable(a.not(found.set)):
		use.Kind = Unset
		use.Origin = found.origin
		a.report(use)
	case read.Printed:
		use.Kind = Interpolated
		a.interpolate(found.value(), use)
		for _, h := range found.undefStrings {
			a.holdOrReport(h)
		}
	}
}
