package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// scope is the variables of a body or a lambda.
type scope struct {
	variables map[string]*variable
	parent    *scope
	// summary has the variables of a class that is not followed, which are added as they are read.
	summary summary
	// open says that the class is not available, so it may set any variable.
	open bool
	// complete says that a class's body was followed to its end. Until then it may set more.
	complete bool
}

type variable struct {
	set   formula
	value func() value
	// origin is its first assignment.
	origin       *Origin
	undefStrings []undefInString
}

func newScope(parent *scope) *scope { return &scope{variables: map[string]*variable{}, parent: parent} }

func alwaysSet(v value) *variable { return &variable{set: always, value: func() value { return v }} }

// inherit refuses a cycle, as Puppet does.
func (s *scope) inherit(parent *scope) {
	for ancestor := parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor == s {
			return
		}
	}
	s.parent = parent
}

func (s *scope) names(yield func(string) bool) {
	for ; s != nil; s = s.parent {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(s.variables)), maps.Keys(s.summary)) {
			if !yield(name) {
				return
			}
		}
	}
}

// Assigns returns the parameters of a definition and the variables that its code assigns in its own
// scope. For a file's body they are those of the top scope and of the node blocks.
func Assigns(n syntax.Node) (names []string) {
	syntax.Inspect(n, func(child syntax.Node) bool {
		names = append(names, binds(child)...)
		_, isLambda := child.(*syntax.Lambda)
		return child == n || !isLambda && syntax.SignatureOf(child) == nil
	})
	return names
}

// binds returns the variables that n itself gives a value.
func binds(n syntax.Node) (names []string) {
	switch n := n.(type) {
	case *syntax.Param:
		names = append(names, n.Name)
	case *syntax.Assignment:
		for _, target := range VariablesIn(n.Target) {
			names = append(names, target.Name)
		}
	}
	return names
}

// VariablesIn returns the variables that an expression names.
func VariablesIn(e syntax.Expr) (list []*syntax.Variable) {
	syntax.Inspect(e, func(n syntax.Node) bool {
		if v, ok := n.(*syntax.Variable); ok {
			list = append(list, v)
		}
		return true
	})
	return list
}

func (a *analysis) assign(target syntax.Expr, v value, undefStrings []undefInString) {
	single, ok := target.(*syntax.Variable)
	if !ok {
		for _, part := range VariablesIn(target) {
			a.assign(part, a.opaque(a.fresh(), Any), undefStrings)
		}
		return
	}
	old := a.scope.variables[single.Name]
	sum := value{id: v.id}
	updated := &variable{set: a.path, undefStrings: undefStrings, value: func() value { return sum }, origin: a.origin(Assigned, single, single.Name)}
	if old != nil {
		sum = value{a.fresh(), slices.Clone(old.value().alternatives)}
		updated.set = a.or(old.set, a.path)
		updated.origin = old.origin
		updated.undefStrings = slices.Concat(old.undefStrings, undefStrings)[:min(len(old.undefStrings)+len(undefStrings), maxUndefStrings)]
	}
	if old == nil && a.path == always {
		sum = v
	} else {
		a.merge(&sum, a.path, v)
	}
	a.scope.variables[single.Name] = updated
}

// find returns a variable as a scope sees it, or nil.
func (a *analysis) find(s *scope, name string) *variable {
	if s == nil {
		return nil
	}
	if s.open {
		return alwaysSet(a.opaque(a.intern("$"+name), Any))
	}
	inner := a.own(s, name)
	if inner != nil && a.without(a.path, inner.set) == never {
		return inner
	}
	outer := a.find(s.parent, name)
	if inner == nil {
		return outer
	} else if outer == nil {
		return inner
	}
	sum := value{a.fresh(), slices.Clone(inner.value().alternatives)}
	a.merge(&sum, a.not(inner.set), outer.value())
	return &variable{a.or(inner.set, outer.set), func() value { return sum }, inner.origin, inner.undefStrings}
}

// resolve finds a variable by any kind of name. It also returns the scope that it searched, which is
// nil for the top scope.
func (a *analysis) resolve(name string) (*variable, *scope) {
	class, bare := lastSegment(name)
	s := a.scope
	if class != "" {
		s = a.class(class)
	} else if strings.HasPrefix(name, "::") {
		return nil, nil
	}
	return a.find(s, bare), s
}

// read returns a variable's value, and reports it if it may be unset.
func (a *analysis) read(n *syntax.Variable) value {
	found, searched := a.resolve(n.Name)
	if found == nil {
		a.reportMissing(Use{Node: n, Name: n.Name}, searched)
		if n.Name[0] <= '9' {
			return a.opaque(a.fresh(), String|Undef)
		}
		return a.opaque(a.intern("$"+names.Relative(n.Name)), Any)
	}
	for _, h := range found.undefStrings {
		a.holdOrReport(h)
	}
	v := found.value()
	if unset := a.not(found.set); a.and(a.path, unset) != never {
		key := reportKey{kind: Unset, origin: found.origin}
		if found.origin.Owner != a.owner {
			key = reportKey{kind: Unset, when: unset}
		}
		if !a.reported[key] && a.reachable(unset) {
			a.reported[key] = true
			a.report(Use{Kind: Unset, Node: n, Name: n.Name, Origin: found.origin, Cause: fmt.Sprint(a.source.Path, " ", a.owner, " ", unset)})
		}
		v.alternatives = slices.Clone(v.alternatives)
		a.merge(&v, unset, a.constant(Undef, ""))
	}
	return v
}

func (a *analysis) reportMissing(use Use, searched *scope) {
	class, bare := lastSegment(use.Name)
	switch {
	case a.silent || bare == "" || bare[0] <= '9' || bare == "facts" || a.probed[names.Relative(use.Name)]:
		return
	case class == "":
		use.Kind = Free
		use.Elsewhere = searched != nil && a.assignsAnywhere(bare)
	case !searched.complete && (names.Canonical(class) != a.owner || a.assignsAnywhere(bare)):
		return
	default:
		use.Kind = NotInClass
	}
	// Each suggestion compares all the names in scope, and a body with this many problems has no mere slips.
	const maxSuggestions = 50
	a.missing++
	if a.missing <= maxSuggestions {
		use.Near = humanize.Closest(bare, searched.names)
	}
	a.report(use)
}

func (a *analysis) assignsAnywhere(name string) bool {
	if a.assigned == nil {
		a.assigned = map[string]bool{}
		syntax.Inspect(a.body, func(n syntax.Node) bool {
			for _, assigned := range binds(n) {
				a.assigned[assigned] = true
			}
			return syntax.SignatureOf(n) == nil
		})
	}
	return a.assigned[name]
}
