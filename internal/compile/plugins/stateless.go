package plugins

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/ruby/parser"
)

// statefulMethods keep or reach state that outlives a call. Their names also count as strings and symbols, for send.
var statefulMethods = strings.Fields(`instance_variable_set instance_variable_get instance_variable_defined?
	instance_variables class_variable_set class_variable_get const_set const_get const_defined? define_method
	define_singleton_method instance_eval instance_exec class_eval module_eval class_exec module_exec extend prepend
	alias_method attr_accessor attr_reader attr_writer cache_param srand object_id __id__ equal?`)

// isStateless reports whether nothing in a function or template can carry state from one run to the next,
// or see any that other Ruby has left. Loading a library is noticed when it happens.
func (l *Loader) isStateless(sources *treeParser, blob *files.Blob) bool {
	parsed, err := sources.Of(blob)
	if err != nil {
		return false
	}
	vm := l.NewSession(trace.Untracked).vm
	isTemplate := sources == parsecache.ERB
	stateless := true
	parser.Walk(parsed.Body, func(n *parser.Node) bool {
		switch n.Kind {
		case parser.CVar, parser.Class, parser.SingletonClass, parser.Alias, parser.Undef:
			stateless = false
		case parser.GVar:
			stateless = stateless && isMatchVariable(n.Text)
		case parser.IVar:
			// Those of a template are variables, and those of a legacy function the scope's.
			stateless = stateless && isTemplate
		case parser.Def:
			stateless = stateless && n.Kids[0] == nil
		case parser.Module:
			stateless = stateless && n.Kids[0].Text == "Functions"
		case parser.Assign, parser.OpAssign:
			stateless = stateless && n.Kids[0].Kind != parser.Const
		case parser.Const:
			stateless = stateless && (n.Kids[0] != nil && n.Kids[0].Kind != parser.Root || vm.Protect(func() { vm.Const(n.Text) }) == nil)
		case parser.Call, parser.Str, parser.Sym:
			stateless = stateless && (!slices.Contains(statefulMethods, n.Text) || comparesWithLiteral(n))
		}
		return stateless
	})
	return stateless && (isTemplate || !hasFileLocals(parsed.Body))
}

// comparesWithLiteral recognises equal?(:undef) and equal?(nil), which no identity of an object can sway.
func comparesWithLiteral(n *parser.Node) bool {
	return n.Kind == parser.Call && n.Text == "equal?" && len(n.Args()) == 1 && (n.Args()[0].Kind == parser.Sym || n.Args()[0].Kind == parser.Nil)
}

func isMatchVariable(name string) bool { return strings.ContainsAny(name[1:2], "123456789~&`'") }

// hasFileLocals reports whether a function's file has variables of its own, which its block would share between calls.
func hasFileLocals(body *parser.Node) (found bool) {
	parser.Walk(body, func(n *parser.Node) bool {
		found = found || n.Kind == parser.Local
		return n.Kind != parser.Block && n.Kind != parser.Def
	})
	return found
}
