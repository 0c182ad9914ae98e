package drift

import (
	"cmp"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/factpath"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// tracer follows a value back to something volatile. Its methods name the first that they find, or return "".
//
// For content => epp('app/a.epp', {size => $half}) it goes to each <%= %> of the template. There <%= $size %> leads to
// the argument $half, that to its assignment $half = $facts['memoryfree_mb'] / 2, and so to the fact. It does not go
// into conditions, whose outcome seldom changes.
type tracer struct {
	repo  *analyzers.Repo
	scope *factpath.Scope
	// caller and arguments are set in an EPP template.
	caller    *tracer
	arguments []*syntax.Attribute
	// followed holds the variables and the templates that have been gone into.
	followed map[string]bool
}

const theClock = "the time of day"

func newTracer(repo *analyzers.Repo, scope *factpath.Scope) *tracer {
	return &tracer{repo: repo, scope: scope, followed: map[string]bool{}}
}

// enter reports whether a variable or a template is met for the first time.
func (t *tracer) enter(name string) bool {
	isNew := !t.followed[name]
	t.followed[name] = true
	return isNew
}

// ofPath traces a variable, or a part of one.
func (t *tracer) ofPath(p factpath.Path) (origin string) {
	if argument := analyzers.AttributeNamed(t.arguments, p.Root); argument != nil && p.Dotted == p.Root {
		return t.caller.inPuppet(argument.Value)
	}
	if fact := t.scope.Fact(p); isVolatile(fact) {
		return "the fact " + fact
	}
	// One key of a hash says nothing of the others.
	if p.Dotted != p.Root || !t.enter(p.Root) {
		return ""
	}
	if param := t.scope.Params[p.Root]; param != nil && param.Default != nil {
		return t.inPuppet(param.Default)
	}
	for _, given := range t.scope.Assigned[p.Root] {
		if given != nil {
			origin = cmp.Or(origin, t.inPuppet(given))
		}
	}
	return origin
}

// keepsChanging are the operators whose result changes with their operands. That of a comparison seldom does.
var keepsChanging = []syntax.Op{syntax.OpAdd, syntax.OpSubtract, syntax.OpMultiply, syntax.OpDivide, syntax.OpModulo, syntax.OpShiftLeft}

func (t *tracer) inPuppet(code syntax.Node) (origin string) {
	if p := factpath.OfPuppet(code); p.Dotted != "" {
		return t.ofPath(p)
	}
	switch n := code.(type) {
	case *syntax.Binary:
		if !slices.Contains(keepsChanging, n.Op) {
			return ""
		}
	case *syntax.If, *syntax.Case:
		return ""
	case *syntax.Selector:
		for _, option := range n.Options {
			origin = cmp.Or(origin, t.inPuppet(option.Value))
		}
		return origin
	case *syntax.Call:
		if len(n.Args) > 0 && (strings.HasSuffix(n.Name, "template") || strings.HasSuffix(n.Name, "epp")) {
			return t.inTemplates(n)
		}
		if n.Name == "new" && len(n.Args) == 1 && t.scope.Source.Source(n.Args[0]) == "Timestamp" {
			return theClock
		}
		if n.Name == "strftime" && len(n.Args) > 1 && !hasTimeOfDay(t.scope.Source.Source(n.Args[1])) {
			return ""
		}
	}
	syntax.Children(code, func(child syntax.Node) { origin = cmp.Or(origin, t.inPuppet(child)) })
	return origin
}

// hasTimeOfDay reports whether a format for strftime shows more than the date.
func hasTimeOfDay(format string) bool {
	return slices.ContainsFunc(strings.Fields("%H %M %S %s %T %R %c %X"), func(field string) bool { return strings.Contains(format, field) })
}

func (t *tracer) inTemplates(call *syntax.Call) string {
	name, isLiteral := index.Literal(call.Args[0])
	if !isLiteral {
		return ""
	}
	if call.Name == "inline_template" {
		template, _ := parser.ParseERB(name) // another rule reports one that does not parse
		return t.inERB(template)
	}
	if call.Name == "epp" && !strings.HasSuffix(name, ".epp") {
		name += ".epp"
	}
	file, err := t.repo.Env.FindTemplate(trace.Untracked, name)
	switch {
	case err != nil || !t.enter(file):
		return ""
	case call.Name == "template":
		return t.inERB(t.repo.RubySource(file).File)
	case call.Name == "epp":
		return t.inEPP(t.repo.Source(file), analyzers.AttributesIn(call.Args[len(call.Args)-1]))
	}
	return ""
}

func (t *tracer) inEPP(template *index.Source, arguments []*syntax.Attribute) (origin string) {
	if template.File == nil {
		return ""
	}
	scope, _ := factpath.NewScope(template, template.Body)
	inner := &tracer{repo: t.repo, scope: scope, caller: t, arguments: arguments, followed: t.followed}
	scope.Inspect(func(n syntax.Node) bool {
		if render, ok := n.(*syntax.Render); ok {
			origin = cmp.Or(origin, inner.inPuppet(render.X))
		}
		return origin == ""
	})
	return origin
}

func (t *tracer) inERB(template *parser.File) (origin string) {
	if template == nil {
		return ""
	}
	locals := map[string]string{}
	parser.Walk(template.Body, func(n *parser.Node) bool {
		if n.Kind == parser.Assign && n.Kids[0].Kind == parser.Local {
			locals[n.Kids[0].Text] = t.inRuby(n.Kids[1], locals)
		}
		return true
	})
	eachPrinted(template, func(printed *parser.Node) { origin = cmp.Or(origin, t.inRuby(printed, locals)) })
	return origin
}

// steadyMethods are those whose result seldom changes with their receiver.
var steadyMethods = strings.Fields("== != < <= > >= ! nil? year month day")

// inRuby takes what each local variable of the template comes from.
func (t *tracer) inRuby(n *parser.Node, locals map[string]string) (origin string) {
	if p := factpath.OfERB(n); p.Dotted != "" {
		return t.ofPath(p)
	}
	switch {
	case n == nil || n.Kind == parser.If || n.Kind == parser.Case:
		return ""
	case n.Kind == parser.Local:
		return locals[n.Text]
	case n.Kind != parser.Call:
	case slices.Contains(steadyMethods, n.Text), n.Text == "strftime" && len(n.Args()) == 1 && !hasTimeOfDay(n.Args()[0].Text):
		return ""
	case n.Text == "now" && n.Receiver() != nil && n.Receiver().Text == "Time":
		return theClock
	}
	for _, kid := range n.Kids {
		origin = cmp.Or(origin, t.inRuby(kid, locals))
	}
	return origin
}
