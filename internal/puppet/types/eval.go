package types

import (
	"errors"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// ErrNotConstant is the error for an expression that is not made of type names and literals alone.
var ErrNotConstant = errors.New("the expression is not a valid type specification")

// Parse reads a type from text, such as "Array[String[1]]". See Eval.
func Parse(text string, resolve Resolver) (value.Type, error) {
	if t, ok := builtins[text]; ok && text[0] < 'a' {
		return t, nil
	}
	expr, err := syntax.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	return Eval(expr, resolve)
}

// Eval returns the type that a constant expression spells. resolve is asked for the names that are
// not built in; if it is nil, they are Unresolved.
func Eval(expr syntax.Expr, resolve Resolver) (value.Type, error) {
	v, err := resolve.constant(expr)
	if err != nil {
		return nil, err
	}
	t, ok := v.(value.Type)
	if !ok {
		return nil, ErrNotConstant
	}
	return t, nil
}

func (r Resolver) constant(expr syntax.Expr) (value.Value, error) {
	switch expr := expr.(type) {
	case *syntax.TypeName:
		if t, ok := Named(expr.Value); ok {
			return t, nil
		} else if r == nil {
			return Unresolved(expr.Value), nil
		}
		return r(expr.Value)
	case *syntax.Access:
		return r.access(expr)
	case *syntax.Array:
		items, err := r.constants(expr.Elements...)
		return value.NewArray(items...), err
	case *syntax.Hash:
		var hash value.HashBuilder
		for _, entry := range expr.Entries {
			pair, err := r.constants(entry.Key, entry.Value)
			if err != nil {
				return nil, err
			}
			hash.Set(pair[0], pair[1])
		}
		return hash.Hash(), nil
	case *syntax.Unary:
		operand, err := r.constant(expr.X)
		if n, ok := operand.(value.Int); ok && expr.Op == syntax.OpNegate {
			return -n, err
		} else if f, ok := operand.(value.Float); ok && expr.Op == syntax.OpNegate {
			return -f, err
		}
	}
	return literal(expr)
}

func literal(expr syntax.Expr) (value.Value, error) {
	switch expr := expr.(type) {
	case *syntax.String:
		return value.Str(expr.Value), nil
	case *syntax.Name:
		return value.Str(expr.Value), nil
	case *syntax.Heredoc:
		return literal(expr.Text)
	case *syntax.Int:
		return value.Int(expr.Value), nil
	case *syntax.Float:
		return value.Float(expr.Value), nil
	case *syntax.Bool:
		return value.Bool(expr.Value), nil
	case *syntax.Undef:
		return value.Undef, nil
	case *syntax.Default:
		return value.Default, nil
	case *syntax.Regex:
		pattern, err := regex.Compile(expr.Pattern, 0)
		return &value.Regexp{Regexp: pattern}, err
	}
	return nil, ErrNotConstant
}

func (r Resolver) constants(exprs ...syntax.Expr) (values []value.Value, err error) {
	values = make([]value.Value, len(exprs))
	for i, expr := range exprs {
		values[i], err = r.constant(expr)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (r Resolver) access(expr *syntax.Access) (value.Value, error) {
	if _, ok := expr.X.(*syntax.TypeName); !ok {
		return nil, ErrNotConstant
	}
	if isSet(expr) {
		return typeSetType, nil // its members are resolved by their own names
	}
	t, err := Eval(expr.X, r)
	if err != nil {
		return nil, err
	}
	if missing, ok := t.(*runtimeType); ok && missing.unresolved {
		return t, nil
	}
	args, err := r.constants(expr.Keys...)
	if err != nil {
		return nil, err
	}
	return Parameterize(t, args)
}
