package compiler

import (
	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// isConstant reports whether e is a collection or a type that is the same for every node.
func isConstant(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Array, *syntax.Hash, *syntax.Access:
	default:
		return false
	}
	same := true
	syntax.Inspect(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Access:
			// File['x']['mode'] reads the catalog.
			_, ofType := n.X.(*syntax.TypeName)
			same = same && ofType
		case *syntax.Unary:
			same = same && n.Op == syntax.OpNegate && !isText(n.X)
		case *syntax.Array, *syntax.Hash, *syntax.Entry, *syntax.TypeName, *syntax.Regex, *syntax.String, *syntax.Name,
			*syntax.Int, *syntax.Float, *syntax.Bool, *syntax.Undef, *syntax.Default:
		default:
			same = false
		}
		return same
	})
	return same
}

func isText(e syntax.Expr) bool {
	_, ok := literal(e).(*value.String)
	return ok
}

// fold evaluates a constant once for the revision. One that fails or needs a missing module is left
// to each node, which then has its own account of it.
func (t *translator) fold(e syntax.Expr) expr {
	t.folding = true
	plain := t.expr(e)
	t.folding = false
	folded := newLazy(&t.serials, func(reads *trace.Set) value.Value { return t.evaluateConstant(reads, plain) })
	return func(f *frame) value.Value {
		if v := folded.get(f.c); v != nil {
			return f.builtAnew(v)
		}
		return plain(f)
	}
}

// evaluateConstant runs a constant outside any compile. It returns nil if that fails or skips.
func (r *revision) evaluateConstant(reads *trace.Set, code expr) (v value.Value) {
	scratch := &compilation{Compiler: &Compiler{revision: r}, reads: reads}
	if err := scratch.guard(func() { v = code(&frame{c: scratch}) }); err != nil || scratch.skipped != nil {
		return nil
	}
	return v
}

// builtinType returns the type that a constant spells if it names only built-in types, and otherwise nil. No file is
// read for such a type, so it is worked out at once.
func (t *translator) builtinType(e syntax.Expr, code expr) value.Type {
	isBuiltin := caching.On()
	syntax.Inspect(e, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.TypeName); ok && isBuiltin {
			_, isBuiltin = types.Named(names.Canonical(name.Value))
		}
		return isBuiltin
	})
	if !isBuiltin {
		return nil
	}
	declared, _ := t.evaluateConstant(trace.Untracked, code).(value.Type)
	return declared
}

// plainDefault returns a parameter's default if that is a scalar literal which its type is sure to accept, or else nil.
// declared is nil if the parameter has a type that is not built in.
func plainDefault(param *syntax.Param, declared value.Type) value.Value {
	v := literal(param.Default)
	if v == nil || param.Type != nil && (declared == nil || types.Check(declared, v) != types.Yes) {
		return nil
	}
	return v
}

// builtAnew stands for Puppet's building of a constant or a looked-up value each time that the code runs. That
// shows in the anchors of to_yaml, and only where the values of several runs can meet: in a lambda or a function.
func (f *frame) builtAnew(v value.Value) value.Value {
	if f.block != nil && (f.block.parent != nil || f != &f.scope.frame) {
		return value.FreshIfSmall(v)
	}
	return v
}
