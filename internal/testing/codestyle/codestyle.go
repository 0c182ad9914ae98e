// Package codestyle checks the project's own source: that a statement has one effect, and that imports
// point one way. Its tests apply both checks to the whole module.
package codestyle

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// HidesEffect reports whether the first clause of an if or switch does anything but set up its test.
// A reader skips that clause, and so misses the effect in `if count++; quiet {`.
func HidesEffect(init ast.Stmt, test ...ast.Node) bool {
	if init == nil {
		return false
	}
	assignment, isAssignment := init.(*ast.AssignStmt)
	if !isAssignment {
		return true
	}
	tested := false
	for _, target := range assignment.Lhs {
		variable, isVariable := target.(*ast.Ident)
		if !isVariable {
			return true
		}
		tested = tested || slices.ContainsFunc(test, func(n ast.Node) bool { return mentions(n, variable.Name) })
	}
	return !tested
}

// SwitchTest returns the expressions by which a switch picks its case.
func SwitchTest(s *ast.SwitchStmt) []ast.Node {
	var test []ast.Node
	if s.Tag != nil {
		test = append(test, s.Tag)
	}
	for _, clause := range s.Body.List {
		for _, expression := range clause.(*ast.CaseClause).List {
			test = append(test, expression)
		}
	}
	return test
}

func mentions(n ast.Node, name string) bool {
	for child := range ast.Preorder(n) {
		if identifier, ok := child.(*ast.Ident); ok && identifier.Name == name {
			return true
		}
	}
	return false
}

// JoinsAssignments reports whether `a, b = x, y` could be two statements. It could not if a later
// operand reads an earlier target, as in a swap.
func JoinsAssignments(s *ast.AssignStmt) bool {
	if len(s.Rhs) < 2 {
		return false
	}
	for i, target := range s.Lhs {
		for _, later := range slices.Concat(s.Lhs[i+1:], s.Rhs[i+1:]) {
			if mayRead(later, types.ExprString(target)) {
				return false
			}
		}
	}
	return true
}

// mayRead reports whether an expression names the target, or something that holds it: both `c.total` and
// `c.sum()` may read c.total, and `c.other` cannot.
func mayRead(expression ast.Expr, target string) bool {
	found := false
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			if method, ok := n.Fun.(*ast.SelectorExpr); ok {
				ast.Inspect(method.X, visit)
			}
		case *ast.Ident, *ast.SelectorExpr:
			path := types.ExprString(n.(ast.Expr))
			found = found || overlap(path, strings.TrimLeft(target, "*"))
			// A plain path such as c.other is judged whole, and not by its first name.
			return strings.ContainsAny(path, "([")
		}
		return true
	}
	ast.Inspect(expression, visit)
	return found
}

// overlap reports whether one of two paths, such as "c.items" and "c.items[0]", lies within the other.
func overlap(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, within := strings.CutPrefix(b, a)
	return within && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
