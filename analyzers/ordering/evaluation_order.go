package ordering

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var evaluationOrder = analyzers.New(analyzers.Doc{
	ID:       "ordering/evaluation-order",
	Severity: rules.Error,
	Summary:  "Code fails, or does something else, because of what is evaluated first",
	Why: `Puppet evaluates classes in the order in which it meets them, whatever the arrows say. So a class's variable
is unknown until the class is included, a class cannot be declared with parameters once it is included, a guard such as
ensure_packages or "unless defined" protects only against earlier declarations, and defined() is false for what comes
later. Move the include or the declaration up, or set the parameters in Hiera.`,
	Quiet: `The body of a define is evaluated after the classes, so it may read from a class that is included later.
A defined() that guards a declaration is meant to be false at first.`,
	Bad: `
class app (Integer $port = 8080) {}
notify { "port ${app::port}": }
include app`,
	Good: `
class app (Integer $port = 8080) {}
include app
notify { "port ${app::port}": }`,
}, func(pass *analyzers.Pass) {
	eachFailure(pass, func(node *analyzers.Node, failure *compiler.Error) {
		var message, remedy string
		switch failure.Code {
		case compiler.UnknownVariable:
			// A stand-in may lack the data that replaces a default on every real node.
			if !node.StandIn || !isInDefault(pass, failure.Pos) {
				message, remedy = earlyRead(pass, failure)
			}
		case compiler.DuplicateDeclaration:
			message, remedy = lateDeclaration(pass, failure)
		}
		if message == "" {
			return
		}
		finding := analyzers.Finding{
			At: pass.At(failurePos(pass, failure)), Key: failure.Name, Node: node, Message: message, Remedy: remedy,
			Related: related(pass, failure.Related, "this is evaluated first"),
		}
		if failure == node.Err {
			finding.Message += ", so the node does not compile"
		} else {
			finding.Severity = rules.Warning
		}
		pass.Report(finding)
	})
	pass.EachNode(func(node *analyzers.Node) {
		for _, question := range node.Premature {
			reportPremature(pass, node, question)
		}
	})
})

func reportPremature(pass *analyzers.Pass, node *analyzers.Node, question compiler.Premature) {
	if !pass.IsOwnPos(question.Pos) || suppliesItself(enclosing(pass, question.Pos)) {
		return
	}
	pass.Report(analyzers.Finding{
		At: pass.At(question.Pos), Key: question.Name, Node: node, Severity: rules.Warning,
		Message: "this asks for " + question.Name + " before it exists, so the answer is no although the node has it",
		Remedy:  "have it evaluated first, or decide by a parameter or a collector",
		Related: related(pass, question.Declared, "this is evaluated later"),
	})
}

// suppliesItself reports whether a question is asked in order to declare what is missing: whether a
// branch that a no leads to declares or includes anything.
func suppliesItself(around []syntax.Node) bool {
	return slices.ContainsFunc(around, func(n syntax.Node) bool {
		branch, ok := n.(*syntax.If)
		if !ok || !slices.Contains(around, syntax.Node(branch.Condition)) {
			return false
		}
		isNegated := holds(branch.Condition, func(n syntax.Node) bool {
			unary, isUnary := n.(*syntax.Unary)
			_, isFalse := n.(*syntax.Bool)
			return isFalse || isUnary && unary.Op == syntax.OpNot
		})
		otherwise := branch.Else
		if branch.Unless || isNegated {
			otherwise = branch.Then
		}
		return otherwise != nil && holds(otherwise, func(n syntax.Node) bool {
			_, declares := n.(*syntax.Resource)
			_, calls := n.(*syntax.Call)
			return declares || calls
		})
	})
}

func isInDefault(pass *analyzers.Pass, pos *catalog.Pos) bool {
	return slices.ContainsFunc(enclosing(pass, pos), func(n syntax.Node) bool {
		_, isParam := n.(*syntax.Param)
		return isParam
	})
}

// earlyRead explains an unknown variable that its class has yet to set.
func earlyRead(pass *analyzers.Pass, failure *compiler.Error) (message, remedy string) {
	name := strings.TrimPrefix(strings.TrimPrefix(failure.Name, "$"), "::")
	split := strings.LastIndex(name, "::")
	if split < 0 || !sets(pass, name[:split], name[split+2:], failure.Unevaluated) {
		return "", ""
	}
	class := name[:split]
	remedy = "include " + class + " before this line"
	if slices.ContainsFunc(failure.Chain, func(step compiler.Step) bool { return strings.EqualFold(step.What, "Class["+class+"]") }) {
		remedy = "have " + class + " set it before it gets here"
	}
	return fmt.Sprintf("$%s is read before the class %s has set it", name, class), remedy
}

// sets reports whether a class always sets a variable or, with inBranch, on any path.
func sets(pass *analyzers.Pass, className, variable string, inBranch bool) bool {
	for seen := map[string]bool{"": true}; !seen[className]; {
		seen[className] = true
		definition := pass.ClassOrDefine(className)
		if definition == nil {
			break
		}
		class, ok := definition.Node.(*syntax.Class)
		if !ok {
			break
		}
		isAssignment := func(n syntax.Node) bool { return assigns(n, variable) }
		if definition.Param(variable) != nil || inBranch && holds(class.Body, isAssignment) ||
			slices.ContainsFunc(class.Body.Statements, func(s syntax.Expr) bool { return isAssignment(s) }) {
			return true
		}
		className = class.Parent
	}
	return false
}

func assigns(statement syntax.Node, name string) bool {
	if assignment, ok := statement.(*syntax.Assignment); ok {
		target, ok := assignment.Target.(*syntax.Variable)
		return ok && target.Name == name
	}
	return false
}

// lateDeclaration explains a duplicate that would be none if the two came the other way round.
func lateDeclaration(pass *analyzers.Pass, failure *compiler.Error) (message, remedy string) {
	isDeclared := false
	isGuarded := false
	for _, n := range enclosing(pass, failure.Related) {
		switch n := n.(type) {
		case *syntax.Resource:
			isDeclared = true
		case *syntax.If:
			isGuarded = isGuarded || holds(n.Condition, func(n syntax.Node) bool {
				call, ok := n.(*syntax.Call)
				return ok && call.Name == "defined"
			})
		case *syntax.Call:
			isDeclared = isDeclared || n.Name == "create_resources"
			isGuarded = isGuarded || strings.HasPrefix(strings.TrimPrefix(n.Name, "stdlib::"), "ensure_")
		}
	}
	switch {
	case isGuarded:
		return failure.Name + " is declared after a guarded declaration of it, and a guard sees only what came earlier",
			"guard this declaration too, or have it evaluated first"
	case !isDeclared && strings.HasPrefix(failure.Name, "Class["):
		return failure.Name + " is declared like a resource after it has been included",
			"have this declaration evaluated first, or include the class and set its parameters in Hiera"
	}
	return "", ""
}

// enclosing returns the syntax around a position, outermost first.
func enclosing(pass *analyzers.Pass, pos *catalog.Pos) (nodes []syntax.Node) {
	if pos == nil || pass.Source(pos.File).File == nil {
		return nil
	}
	source := pass.Source(pos.File)
	source.Inspect(func(n syntax.Node) bool {
		within := source.Line(n.Range().Start) <= pos.Line && pos.Line <= source.Line(n.Range().End)
		if within {
			nodes = append(nodes, n)
		}
		return within
	})
	return nodes
}

func holds(tree syntax.Node, test func(syntax.Node) bool) (found bool) {
	syntax.Inspect(tree, func(n syntax.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}
