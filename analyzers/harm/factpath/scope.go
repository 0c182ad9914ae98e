package factpath

import (
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

// Scope is the code of one class, define, function or node block, or the top level of a file, with its lambdas.
type Scope struct {
	Source *index.Source
	// Node is the definition, or the file's body.
	Node syntax.Node
	// Params are those of the definition and of its lambdas.
	Params map[string]*syntax.Param
	// Assigned holds the values that each variable is given. It has nil for one that is set through an array of targets.
	Assigned map[string][]syntax.Expr

	// code holds Node and all inside it.
	code syntax.Flat
}

// ScopesOf returns the scopes of some manifests or EPP templates. It passes over those that do not parse.
func ScopesOf(sources ...[]*index.Source) (scopes []*Scope) {
	for _, source := range index.Parsed(sources...) {
		for todo := []syntax.Node{source.Body}; len(todo) > 0; todo = todo[1:] {
			scope, nested := NewScope(source, todo[0])
			scopes = append(scopes, scope)
			todo = append(todo, nested...)
		}
	}
	return scopes
}

// NewScope returns the scope of a definition or of a file's body, and the definitions that are nested in it.
func NewScope(source *index.Source, node syntax.Node) (s *Scope, nested []syntax.Node) {
	s = &Scope{Source: source, Node: node, Params: map[string]*syntax.Param{}, Assigned: map[string][]syntax.Expr{}}
	if node == source.Body {
		for _, param := range source.Params {
			s.Params[param.Name] = param
		}
	}
	s.code = source.Flat(node)
	s.code.Inspect(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Param:
			s.Params[n.Name] = n
		case *syntax.Assignment:
			s.assign(n)
		case syntax.Definition:
			if n != node {
				nested = append(nested, n)
				return false
			}
		}
		return true
	})
	return s, nested
}

func (s *Scope) assign(assignment *syntax.Assignment) {
	for _, target := range index.Elements(assignment.Target) {
		variable, ok := target.(*syntax.Variable)
		if ok && target == assignment.Target {
			s.Assigned[variable.Name] = append(s.Assigned[variable.Name], assignment.Value)
		} else if ok {
			s.Assigned[variable.Name] = append(s.Assigned[variable.Name], nil)
		}
	}
}

// Has reports whether the scope sets a variable.
func (s *Scope) Has(name string) bool { return s.Params[name] != nil || s.Assigned[name] != nil }

// Inspect is syntax.Inspect without the nested definitions.
func (s *Scope) Inspect(visit func(syntax.Node) bool) {
	s.code.Inspect(func(n syntax.Node) bool {
		_, isDefinition := n.(syntax.Definition)
		return (!isDefinition || n == s.Node) && visit(n)
	})
}

// onlyValue returns the default of a parameter, or the value of a variable that is assigned in one place. Else it returns nil.
func (s *Scope) onlyValue(name string) syntax.Expr {
	if param := s.Params[name]; param != nil {
		return param.Default
	}
	if len(s.Assigned[name]) == 1 {
		return s.Assigned[name][0]
	}
	return nil
}

// Fact returns the fact that a path stands for in the scope, or "". It follows defaults and single assignments: after
// $os = $facts['os'], the path os.release is that fact, while after $os = 'x' it is none.
func (s *Scope) Fact(p Path) string {
	const maxSteps = 8 // $a = $a must end
	for range maxSteps {
		if !s.Has(p.Root) {
			return p.Dotted
		}
		origin := OfPuppet(s.onlyValue(p.Root))
		if origin.Dotted == "" {
			break
		}
		p = Path{Dotted: origin.Dotted + p.Dotted[len(p.Root):], Root: origin.Root}
	}
	return ""
}
