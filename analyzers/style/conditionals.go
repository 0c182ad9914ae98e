package style

import (
	"slices"

	"puppet-impact/internal/puppet/syntax"
)

var caseWithoutDefault = &Check{
	Name:    "case_without_default",
	Summary: "A case statement has no default option",
	Why:     "A value that nobody thought of then does nothing, silently. Add a `default` that fails, or an empty one.",
	Bad:     "case $role {\n  'web': { include web }\n}",
	Good:    "case $role {\n  'web': { include web }\n  default: { fail('unknown role') }\n}",
	run: func(p *pass) {
		hasDefault := func(option *syntax.CaseOption) bool { return slices.ContainsFunc(option.Values, is[*syntax.Default]) }
		for _, statement := range p.cases {
			if !slices.ContainsFunc(statement.Options, hasDefault) {
				p.report(p.keyword(statement), "case statement without a default case")
			}
		}
	},
}

// is reports whether e is a node of the type N.
func is[N syntax.Expr](e syntax.Expr) bool {
	_, ok := e.(N)
	return ok
}

var selectorInsideResource = &Check{
	Name:    "selector_inside_resource",
	Summary: "The value of an attribute is a selector",
	Why:     "A resource is easier to read when the choice is made before it, in a variable.",
	Bad:     "file { '/a':\n  mode => $secret ? { true => '0600', default => '0644' },\n}",
	Good:    "$mode = $secret ? { true => '0600', default => '0644' }\nfile { '/a':\n  mode => $mode,\n}",
	run: func(p *pass) {
		for _, selector := range p.selectors {
			arrow := p.previousCode(p.tokenAt(selector.Start))
			inside := func(body resourceBody) bool { return body.Start < selector.Start && selector.Start < body.End }
			isValue := p.kindAt(arrow) == syntax.TokenArrow && p.keyword(selector).Kind == syntax.TokenVariable
			if isValue && accessedVariable(selector.Subject) != nil && slices.ContainsFunc(p.checkedBodies, inside) {
				p.report(p.tokens[arrow], "selector inside resource block")
			}
		}
	},
}

// accessedVariable returns the variable of $a or $a[1][2], and nil for any other expression.
func accessedVariable(e syntax.Expr) *syntax.Variable {
	for {
		switch n := e.(type) {
		case *syntax.Variable:
			return n
		case *syntax.Access:
			e = n.X
		default:
			return nil
		}
	}
}

var unquotedNodeName = &Check{
	Name:    "unquoted_node_name",
	Summary: "A node's name is not in quotes",
	Why:     "Without quotes, some names are read as keywords, numbers or subtractions.",
	Bad:     "node web01 {}",
	Good:    "node 'web01' {}",
	run: func(p *pass) {
		for _, node := range p.nodes {
			for _, match := range node.Matches {
				if p.isBareWord(match) {
					name, _ := literalText(match)
					p.report(match, "unquoted node name found", replace(match, "'"+name+"'"))
				}
			}
		}
	},
}
