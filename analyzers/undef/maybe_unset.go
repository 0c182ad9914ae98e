package undef

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var maybeUnset = analyzers.New(analyzers.Doc{
	ID:       "undef/maybe-unset",
	Severity: rules.Warning,
	Summary:  "A variable is set on only some of the paths that read it",
	Why: `The code works until a node or a parameter takes the other path: a new operating system, a switch turned off.
Puppet 8 then fails the compile, and Puppet 7 goes on with undef. Set the variable in every branch, or end the others
with fail(). The finding is an error where a node is seen to fail, and only a note where the missing branch is that of another
operating system, the default of a case whose options all set the variable, or in another class.`,
	Quiet: `A read under the same conditions as the assignment, however they are written; a case that covers its subject's
Enum or Boolean; a read under a test of other facts, which may imply the first.`,
	Bad: `
case $facts['os']['family'] {
  'Debian': { $editor = 'vim-nox' }
  'RedHat': { $editor = 'vim-enhanced' }
}
package { $editor: ensure => installed }`,
	Good: `
case $facts['os']['family'] {
  'Debian': { $editor = 'vim-nox' }
  'RedHat': { $editor = 'vim-enhanced' }
  default:  { fail('Unsupported operating system') }
}
package { $editor: ensure => installed }`,
}, func(pass *analyzers.Pass) {
	pass.AfterNodes(func() {
		for _, use := range flows.Of(pass).of(flow.Unset) {
			// A branch may only be overriding a fact or a variable of the top scope.
			shadows := use.Owner != "" && TopScope.Of(pass).MayHave(use.Name)
			if shadows || crossesGuard(pass, use) || isSetWhereMissing(use) || hasValidatedSubject(use) {
				continue
			}
			effect := consequence(pass)
			if use.ERB != nil {
				effect = "the template gets nil"
				if !leavesHole(use, true) {
					continue
				}
			}
			severity := rules.Warning
			// Which branch another class takes is up to the data or the code that sets its parameters.
			if isForOtherSystems(use) || isForOtherValues(use) || use.Origin.Owner != use.Owner && strings.Contains(use.Name, "::") {
				severity = rules.Note
			}
			pass.Report(analyzers.Finding{
				Severity: severity,
				At:       use.At, Key: use.Name, Group: use.Cause, Explains: analyzers.Explanation{Code: compiler.UnknownVariable},
				Message: spelled(use) + " is not set on every path to here, and on the others " + effect,
				Remedy:  "set it in every branch, or end the others with fail()",
				Related: use.Origin.At().Related("it is set here"),
			})
		}
	})
}, flows, TopScope, supply)

// isSetWhereMissing tells "if !$port { $port = 80 }", which gives a variable of an outer scope a default.
func isSetWhereMissing(use flow.Use) bool {
	return slices.ContainsFunc(use.Origin.Conditions(), func(condition syntax.Expr) bool {
		return slices.ContainsFunc(flow.VariablesIn(condition), func(v *syntax.Variable) bool { return v.Name == use.Name })
	})
}

// hasValidatedSubject reports whether the branches are on a variable that validate_re() has limited to some words, which
// they may well cover.
func hasValidatedSubject(use flow.Use) (found bool) {
	conditions := use.Origin.Conditions()
	if len(conditions) == 0 {
		return false
	}
	subjects := flow.VariablesIn(conditions[len(conditions)-1])
	use.Source.Inspect(func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && call.Name == "validate_re" && len(call.Args) > 0 {
			checked, ok := call.Args[0].(*syntax.Variable)
			found = found || ok && slices.ContainsFunc(subjects, func(v *syntax.Variable) bool { return v.Name == checked.Name })
		}
		return !found
	})
	return found
}

// isForOtherSystems reports whether a variable is set in a branch on the operating system, and read outside it. Only a kind
// of node that the code was never meant for then goes without.
func isForOtherSystems(use flow.Use) bool {
	conditions := use.Origin.Conditions()
	return len(conditions) > 0 && asksForSystem(conditions[len(conditions)-1])
}

// isForOtherValues reports whether every option of a case, or of a chain of "elsif" on one variable, sets a variable. The
// options are then the values that the code was meant for, and the repo need not show that there are others.
func isForOtherValues(use flow.Use) bool {
	sets := func(body *syntax.Block) (found bool) {
		syntax.Inspect(body, func(n syntax.Node) bool {
			_, isAssignment := n.(*syntax.Assignment)
			name, _ := analyzers.Named(n)
			found = found || isAssignment && name == bareName(use.Name)
			return !found
		})
		return found
	}
	return slices.ContainsFunc(use.Origin.Branchings(), func(branching syntax.Node) bool {
		options := optionsOf(branching)
		return len(options) > 1 && !slices.ContainsFunc(options, func(body *syntax.Block) bool { return !sets(body) })
	})
}

// optionsOf returns the bodies of a case without a default, or of a chain of "if $x == ..." without an else.
func optionsOf(branching syntax.Node) (bodies []*syntax.Block) {
	switch n := branching.(type) {
	case *syntax.Case:
		for _, option := range n.Options {
			if _, isDefault := option.Values[0].(*syntax.Default); isDefault {
				return nil
			}
			bodies = append(bodies, option.Body)
		}
	case *syntax.If:
		comparison, ok := n.Condition.(*syntax.Binary)
		if !ok || n.Unless || comparison.Op != syntax.OpEqual {
			return nil
		}
		if n.Else == nil {
			return []*syntax.Block{n.Then}
		}
		if len(n.Else.Statements) != 1 {
			return nil
		}
		if rest := optionsOf(n.Else.Statements[0]); rest != nil {
			return append(rest, n.Then)
		}
	}
	return bodies
}

func asksForSystem(condition syntax.Expr) (found bool) {
	syntax.Inspect(condition, func(n syntax.Node) bool {
		name := ""
		switch n := n.(type) {
		case *syntax.Variable:
			name = bareName(n.Name)
		case *syntax.String:
			name, _, _ = strings.Cut(n.Value, ".")
		}
		found = found || slices.Contains([]string{"os", "osfamily", "kernel", "architecture"}, name) ||
			strings.Contains(name, "operatingsystem") || strings.HasPrefix(name, "lsb")
		return !found
	})
	return found
}
