package undef

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/puppet/syntax"
)

// isHandedUndef reports whether some caller gives the parameter that a use comes from one of its own, which is
// undef by default and which nothing sets.
func isHandedUndef(pass *analyzers.Pass, use flow.Use) bool {
	s := supply.Of(pass)
	callers := []declaration(nil)
	if use.Origin.Owner == "" {
		for _, call := range flows.Of(pass).renderings[use.Source.Path] {
			callers = append(callers, declaration{call.Arguments, call.Owner})
		}
	} else if u := s.usageOf(use.Origin.Owner); u != nil {
		callers = u.declarations
	}
	return slices.ContainsFunc(callers, func(d declaration) bool {
		given := analyzers.AttributeNamed(d.attributes, use.Origin.Name)
		if given == nil {
			return false
		}
		param := handedOn(pass.ClassOrDefine(d.user), given.Value, isUndef)
		return param != nil && !s.alwaysPassed(d.user, param.Name) && !s.maySet(d.user+"::"+param.Name) &&
			!isInBranch(pass.ClassOrDefine(d.user), given)
	})
}

// handedOn returns the parameter of a class or define that e is, if it has a wanted default and is never tested there.
func handedOn(user *analyzers.Definition, e syntax.Expr, wanted func(byDefault syntax.Expr) bool) *syntax.Param {
	variable, ok := e.(*syntax.Variable)
	if !ok || user == nil {
		return nil
	}
	param := user.Param(variable.Name)
	if param == nil || !wanted(param.Default) || isTested(user.Node, param.Name) {
		return nil
	}
	return param
}

// isTested reports whether some code decides by a variable of a name, of whichever class, or checks it.
func isTested(code syntax.Node, name string) (found bool) {
	isNamed := func(v *syntax.Variable) bool { return bareName(v.Name) == bareName(name) }
	syntax.Inspect(code, func(n syntax.Node) bool {
		for _, subject := range testedBy(n) {
			found = found || slices.ContainsFunc(flow.VariablesIn(subject), isNamed)
		}
		return !found
	})
	return found
}

// testedBy returns the expressions whose values a node decides by, or checks.
func testedBy(n syntax.Node) []syntax.Expr {
	if call, ok := n.(*syntax.Call); ok && (strings.Contains(call.Name, "assert") || strings.Contains(call.Name, "validate")) {
		return call.Args
	}
	if subject := flow.SubjectOf(n); subject != nil {
		return []syntax.Expr{subject}
	}
	return nil
}

// isInBranch reports whether an attribute is given only under a condition, such as a switch that goes with it.
func isInBranch(user *analyzers.Definition, given *syntax.Attribute) (found bool) {
	syntax.Inspect(user.Node, func(n syntax.Node) bool {
		found = found || flow.SubjectOf(n) != nil && n.Range().Start <= given.Start && given.End <= n.Range().End
		return !found
	})
	return found
}
