package meaning

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/factpath"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var falseString = analyzers.New(analyzers.Doc{
	ID:       "value/false-string",
	Severity: rules.Warning,
	Summary:  "The string 'false' is used as a condition, where it is true",
	Why: `Every string is true in a condition. Quotes around false make a string, and so does "%{lookup('key')}" in data, even if that
key is a Boolean. Drop the quotes, or use "%{alias('key')}", which keeps the type. A parameter of type Boolean turns the
mistake into an error. A fact or a parameter of the ENC that some node has as such a string is reported too.`,
	Quiet: `A variable that is also compared, converted, or used as text inside the branch that it guards, and a parameter whose
type does not name Boolean. Conditions in other people's modules.`,
	Bad: `
class app ($debug = 'false') {
  if $debug { package { 'gdb': } }
}`,
	Good: `
class app (Boolean $debug = false) {
  if $debug { package { 'gdb': } }
}`,
}, func(pass *analyzers.Pass) {
	f := &falseStrings{pass: pass}
	for _, scope := range factpath.Scopes.Of(pass) {
		f.inCode(scope)
	}
	mayHaveOne := func(text string) bool {
		return strings.Contains(strings.ToLower(text), "false") || strings.Contains(text, "%{")
	}
	for _, e := range pass.EntriesWith(mayHaveOne) {
		if isFalseEntry(pass, e) {
			f.inData(e)
		}
	}
	pass.EachNode(f.onNode)
	f.watchTestedFacts(factpath.Scopes.Of(pass))
}, factpath.Scopes)

// falseStrings finds the string in code, in data and in catalogs. All three report on the condition, and so give one finding.
type falseStrings struct {
	pass *analyzers.Pass
	// tests holds the conditions on each parameter that some node has given the string.
	tests trace.Memo[parameter, []analyzers.Range]
}

type parameter struct{ owner, name string }

func isFalseText(text string) bool { return strings.EqualFold(text, "false") }

func isFalseEntry(pass *analyzers.Pass, e index.Entry) bool {
	text, _ := catalog.Text(e.Value.Value)
	for token := range hierasim.Tokens(text) {
		if token.End-token.Start == len(text) && token.IsLookup() && token.Function != "alias" {
			return slices.ContainsFunc(pass.Holders(token.Argument), func(holder index.Entry) bool { return holder.Value.Value == value.False })
		}
	}
	return isFalseText(text)
}

func (f *falseStrings) report(tests []analyzers.Range, name string, node *analyzers.Node, origin []analysis.RelatedInformation) {
	for _, at := range tests {
		f.pass.Report(analyzers.Finding{
			At: at, Key: name, Node: node, Related: origin,
			Message: name + " can be the string 'false', which is true in a condition",
			Remedy:  "give it a Boolean: drop the quotes, and in data use alias() rather than lookup()",
		})
	}
}

func (f *falseStrings) inCode(scope *factpath.Scope) {
	scope.Inspect(func(n syntax.Node) bool {
		name, given := analyzers.Named(n)
		if given == nil || !isFalseText(textOf(given)) {
			return true
		}
		switch n.(type) {
		case *syntax.Param, *syntax.Assignment:
			f.report(f.testsOf(scope, name), "$"+name, nil, scope.Source.At(given).Related("the string is here"))
		}
		return true
	})
}

func (f *falseStrings) inData(e index.Entry) {
	origin := e.At().Related("the string is here")
	if split := strings.LastIndex(e.Name, "::"); split > 0 {
		p := parameter{owner: e.Name[:split], name: e.Name[split+len("::"):]}
		f.report(f.testsOfParameter(p), "$"+p.name, nil, origin)
	}
	for _, user := range f.pass.Users(index.Key, e.Name) {
		if source := user.In.Source; source != nil && source.File != nil {
			for _, scope := range factpath.ScopesOf([]*index.Source{source}) {
				f.inLookups(scope, e.Name, origin)
			}
		}
	}
}

// inLookups reports the lookups of a key that are a condition, or whose variable is.
func (f *falseStrings) inLookups(scope *factpath.Scope, key string, origin []analysis.RelatedInformation) {
	looksUp := func(e syntax.Expr) bool {
		call, ok := e.(*syntax.Call)
		if !ok {
			return false
		}
		arguments, ok := index.LookupOf(call)
		name, _ := index.Literal(arguments.Key)
		return ok && name == key
	}
	scope.Inspect(func(n syntax.Node) bool {
		for _, condition := range conditionsOf(n) {
			if looksUp(condition) {
				f.report([]analyzers.Range{scope.Source.At(condition)}, key, nil, origin)
			}
		}
		switch name, given := analyzers.Named(n); n.(type) {
		case *syntax.Param, *syntax.Assignment:
			if looksUp(given) {
				f.report(f.testsOf(scope, name), "$"+name, nil, origin)
			}
		}
		return true
	})
}

func (f *falseStrings) onNode(node *analyzers.Node) {
	if node.Catalog == nil {
		return
	}
	for _, r := range node.Catalog.Resources {
		if r.Kind != catalog.Class && r.Kind != catalog.Defined || r.Boundary {
			continue
		}
		for _, param := range r.Params {
			if text, ok := param.Value.(*value.String); !ok || !isFalseText(text.Text) {
				continue
			}
			owner := r.Type
			if r.Kind == catalog.Class {
				owner = r.Title
			}
			f.report(f.testsOfParameter(parameter{strings.ToLower(owner), param.Name}), "$"+param.Name, node, nil)
		}
	}
}

func (f *falseStrings) testsOfParameter(p parameter) []analyzers.Range {
	return f.tests.Get(trace.Untracked, p, func(*trace.Set) []analyzers.Range {
		owner := f.pass.ClassOrDefine(p.owner)
		if owner == nil || owner.Node == nil || !f.pass.Reports(owner.File) || owner.Param(p.name) == nil {
			return nil
		}
		scope, _ := factpath.NewScope(owner.Source, owner.Node)
		return f.testsOf(scope, p.name)
	})
}

// conditionsOf returns the expressions whose truth a node tests.
func conditionsOf(n syntax.Node) []syntax.Expr {
	switch n := n.(type) {
	case *syntax.If:
		return []syntax.Expr{n.Condition}
	case *syntax.Unary:
		if n.Op == syntax.OpNot {
			return []syntax.Expr{n.X}
		}
	case *syntax.Binary:
		if n.Op == syntax.OpAnd || n.Op == syntax.OpOr {
			return []syntax.Expr{n.Left, n.Right}
		}
	}
	return nil
}

// testsOf returns the first place where a scope, or a template that it renders, takes a variable for a Boolean. It returns
// none if the scope shows that text is expected.
func (f *falseStrings) testsOf(scope *factpath.Scope, name string) (tests []analyzers.Range) {
	if param := scope.Params[name]; param != nil && param.Type != nil && !strings.Contains(scope.Source.Source(param.Type), "Boolean") {
		return nil
	}
	isVariable := func(n syntax.Node) bool {
		v, ok := n.(*syntax.Variable)
		return ok && v.Name == name
	}
	expectsText := false
	scope.Inspect(func(n syntax.Node) bool {
		conditions := conditionsOf(n)
		if i := slices.IndexFunc(conditions, func(e syntax.Expr) bool { return isVariable(e) }); i >= 0 {
			tests = append(tests, scope.Source.At(conditions[i]))
		}
		switch n := n.(type) {
		case *syntax.If:
			expectsText = expectsText || holds(n.Condition, isVariable) && holds(n.Then, isVariable)
		case *syntax.Binary, *syntax.Selector, *syntax.Case:
			expectsText = expectsText || conditions == nil && hasChild(n, isVariable)
		case *syntax.Call:
			expectsText = expectsText || hasChild(n, isVariable)
			tests = append(tests, f.testsInTemplate(n, name)...)
		}
		return true
	})
	if expectsText {
		return nil
	}
	return tests[:min(1, len(tests))]
}

func (f *falseStrings) testsInTemplate(call *syntax.Call, name string) (tests []analyzers.Range) {
	if call.Name != "template" || len(call.Args) == 0 {
		return nil
	}
	file, err := f.pass.Env.FindTemplate(trace.Untracked, textOf(call.Args[0]))
	if err != nil || f.pass.RubySource(file).File == nil {
		return nil
	}
	template := f.pass.RubySource(file)
	for _, read := range flow.Reads(template.File) {
		switch {
		case read.Name != name || read.IsFact:
		case !read.OnlyTruth:
			return nil
		default:
			tests = append(tests, template.At(read.Node))
		}
	}
	return tests
}

func hasChild(n syntax.Node, test func(syntax.Node) bool) (found bool) {
	syntax.Children(n, func(child syntax.Node) { found = found || test(child) })
	return found
}

func holds(code syntax.Node, test func(syntax.Node) bool) (found bool) {
	syntax.Inspect(code, func(n syntax.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}
