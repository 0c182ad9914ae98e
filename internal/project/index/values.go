package index

import (
	"slices"

	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// possibleValue is a string that an expression can give, or can hold as an item or as a key of a hash.
type possibleValue struct {
	name Name
	// key, if set, is the Hiera key whose value it is.
	key string
}

func unknownValue() []possibleValue { return []possibleValue{{name: anyName()}} }

func valueOfKey(key Name) possibleValue {
	root := rootKey(key)
	if root.IsDynamic() {
		return possibleValue{name: anyName()}
	}
	return possibleValue{name: anyName(), key: root.Prefix()}
}

// These limits keep the work small on generated code. What passes them counts as computed.
const (
	maxDepth  = 12
	maxValues = 64
)

// valuesOf returns the strings that an expression can give, following the local variables of the definition.
//
// For example, after
//
//	$flavour = $facts['os']['family'] ? { 'Debian' => 'apt', default => 'yum' }
//
// "profile::${flavour}" gives profile::apt and profile::yum, and "profile::${role}", where $role is a parameter,
// gives profile::*. Conditions are not followed, so a variable has all the values that it is ever assigned.
func (c *collector) valuesOf(e syntax.Expr, depth int) []possibleValue {
	if depth > maxDepth {
		return unknownValue()
	}
	switch e := e.(type) {
	case *syntax.String:
		return []possibleValue{{name: Name{e.Value}}}
	case *syntax.Name:
		return []possibleValue{{name: Name{e.Value}}}
	case *syntax.TypeName:
		return []possibleValue{{name: Name{e.Value}}}
	case *syntax.Undef, *syntax.Default:
		return nil
	case *syntax.Interpolation:
		return c.interpolations(e, depth)
	case *syntax.Variable:
		return c.variableValues(e.Name, depth)
	case *syntax.Call:
		return c.callValues(e, depth)
	}
	parts, ok := alternativesOf(e)
	if !ok {
		return unknownValue()
	}
	return c.valuesOfAny(parts, depth+1)
}

func (c *collector) valuesOfAny(list []syntax.Expr, depth int) (values []possibleValue) {
	for _, e := range list {
		values = append(values, c.valuesOf(e, depth)...)
		if len(values) > maxValues && len(values) > len(list) {
			return unknownValue()
		}
	}
	return values
}

// alternativesOf returns the expressions that a collection or a choice takes its strings from.
func alternativesOf(e syntax.Expr) (parts []syntax.Expr, ok bool) {
	last := func(block *syntax.Block) {
		if block != nil && len(block.Statements) > 0 {
			parts = append(parts, block.Statements[len(block.Statements)-1])
		}
	}
	switch e := e.(type) {
	case *syntax.Array:
		return e.Elements, true
	case *syntax.Heredoc:
		return []syntax.Expr{e.Text}, true
	case *syntax.Unary:
		return []syntax.Expr{e.X}, e.Op == syntax.OpSplat
	case *syntax.Binary:
		return []syntax.Expr{e.Left, e.Right}, e.Op == syntax.OpAdd
	case *syntax.Access:
		return e.Keys, isTypeName(e.X, "Class")
	case *syntax.Hash:
		for _, entry := range e.Entries {
			parts = append(parts, entry.Key)
		}
	case *syntax.Selector:
		for _, option := range e.Options {
			parts = append(parts, option.Value)
		}
	case *syntax.If:
		last(e.Then)
		last(e.Else)
	case *syntax.Case:
		for _, option := range e.Options {
			last(option.Body)
		}
	default:
		return nil, false
	}
	return parts, true
}

func (c *collector) interpolations(text *syntax.Interpolation, depth int) []possibleValue {
	texts := []possibleValue{{name: Name{""}}}
	for _, part := range text.Parts {
		endings := c.valuesOf(part, depth+1)
		if len(endings) == 0 || len(endings)*len(texts) > maxValues {
			endings = unknownValue()
		}
		var longer []possibleValue
		for _, start := range texts {
			for _, ending := range endings {
				longer = append(longer, possibleValue{name: start.name.join(ending.name)})
			}
		}
		texts = longer
	}
	return texts
}

func (c *collector) variableValues(name string, depth int) []possibleValue {
	if c.bindings == nil {
		c.findBindings()
	}
	bound := c.bindings[name]
	switch module, _ := c.ModuleOf(c.in.File); {
	case len(bound) > 0:
		// While its values are worked out the variable is unknown, which ends a cycle among variables of one name.
		c.bindings[name] = []syntax.Expr{nil}
		defer func() { c.bindings[name] = bound }()
		return c.valuesOfAny(bound, depth+1)
	case name == "module_name" && module != nil:
		return []possibleValue{{name: Name{module.Name}}}
	case (name == "name" || name == "title") && c.in.Kind == Class:
		return []possibleValue{{name: Name{c.in.Name}}}
	}
	return unknownValue()
}

// findBindings gives each local variable the expressions that it takes its value from. nil stands for one that is not known.
func (c *collector) findBindings() {
	c.bindings = map[string][]syntax.Expr{}
	if c.in.Source == nil || c.in.Source.File == nil {
		return
	}
	iterated := map[*syntax.Param]syntax.Expr{}
	for _, root := range codeOf(c.in) {
		syntax.Inspect(root, func(n syntax.Node) bool {
			switch n := n.(type) {
			case syntax.Definition:
				return n == root
			case *syntax.Call:
				if n.Lambda != nil && len(n.Lambda.Params) == 1 && len(n.Args) == 1 && slices.Contains(iterators, n.Name) {
					iterated[n.Lambda.Params[0]] = n.Args[0]
				}
			case *syntax.Param:
				c.bindings[n.Name] = append(c.bindings[n.Name], iterated[n])
				if n.Default != nil {
					c.bindings[n.Name] = append(c.bindings[n.Name], n.Default)
				}
			case *syntax.Assignment:
				c.bind(n)
			}
			return true
		})
	}
}

// iterators call a block of one parameter with each item.
var iterators = []string{"each", "map", "filter", "reverse_each"}

func (c *collector) bind(assignment *syntax.Assignment) {
	given := assignment.Value
	if _, isSingle := assignment.Target.(*syntax.Variable); !isSingle {
		given = nil
	}
	for _, target := range Elements(assignment.Target) {
		if v, ok := target.(*syntax.Variable); ok {
			c.bindings[v.Name] = append(c.bindings[v.Name], given)
		}
	}
}

func (c *collector) callValues(call *syntax.Call, depth int) (values []possibleValue) {
	if len(call.Args) == 0 {
		return unknownValue()
	}
	switch names.Canonical(call.Name) {
	case "unique", "flatten", "sort", "concat", "union", "pick", "delete_undef_values", "any2array", "keys":
		return c.valuesOfAny(call.Args, depth+1)
	case "filter":
		return c.valuesOf(call.Args[0], depth+1)
	}
	lookup, ok := LookupOf(call)
	if !ok || call.Lambda != nil {
		return unknownValue()
	}
	for _, key := range c.valuesOf(lookup.Key, depth+1) {
		values = append(values, valueOfKey(key.name))
	}
	if lookup.Default != nil {
		values = append(values, c.valuesOf(lookup.Default, depth+1)...)
	}
	return values
}
