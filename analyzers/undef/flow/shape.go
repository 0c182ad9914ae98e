package flow

import (
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// Kinds is a set of kinds of value.
type Kinds uint8

// The kinds of value.
const (
	Undef Kinds = 1 << iota
	Boolean
	Integer
	Float
	String
	Array
	Hash
	Other

	Any     = ^Kinds(0)
	scalars = Boolean | Integer | Float | String
)

// Shape is what can be told of a type without evaluating it. It may admit too much, never too little.
type Shape struct {
	// Kinds are those of which any value may be an instance, apart from Words.
	Kinds Kinds
	// Narrow are the Kinds of which only some values are.
	Narrow Kinds
	// Words are the strings of its Enums, and Switches the values of Boolean[true] and Boolean[false].
	Words, Switches []string
}

var unknownShape = Shape{Kinds: Any, Narrow: Any}

// Known reports whether the type could be resolved.
func (s Shape) Known() bool { return s.Narrow != Any }

var coreShapes = map[string]Shape{
	"any": {Kinds: Any}, "notundef": {Kinds: Any &^ Undef}, "undef": {Kinds: Undef}, "optional": {Kinds: Any},
	"boolean": {Kinds: Boolean}, "integer": {Kinds: Integer}, "float": {Kinds: Float}, "numeric": {Kinds: Integer | Float},
	"string": {Kinds: String}, "enum": {Kinds: String}, "pattern": {Kinds: String, Narrow: String},
	"array": {Kinds: Array}, "tuple": {Kinds: Array}, "hash": {Kinds: Hash}, "struct": {Kinds: Hash},
	"collection": {Kinds: Array | Hash}, "scalar": {Kinds: scalars | Other}, "scalardata": {Kinds: scalars},
	"data": {Kinds: Any &^ Other}, "richdata": {Kinds: Any}, "iterable": {Kinds: Integer | String | Array | Hash | Other},
	"sensitive": {Kinds: Other}, "regexp": {Kinds: Other}, "type": {Kinds: Other}, "deferred": {Kinds: Other},
	"binary": {Kinds: Other}, "default": {Kinds: Other}, "timestamp": {Kinds: Other}, "timespan": {Kinds: Other},
}

// ShapeOf returns the shape of a type expression. A parameter's missing type, nil, is Any.
func ShapeOf(repo *analyzers.Repo, t syntax.Expr) Shape {
	const maxTypes = 200
	if t == nil {
		return Shape{Kinds: Any}
	}
	return (&shaper{repo, maxTypes}).of(t)
}

// shaper has a budget, since aliases may be recursive.
type shaper struct {
	repo   *analyzers.Repo
	budget int
}

func (s *shaper) of(t syntax.Expr) Shape {
	var parameters []syntax.Expr
	if access, ok := t.(*syntax.Access); ok {
		t = access.X
		parameters = access.Keys
	}
	if word, ok := index.Literal(t); ok {
		return Shape{Words: []string{word}}
	}
	typeName, ok := t.(*syntax.TypeName)
	s.budget--
	if !ok || s.budget < 0 {
		return unknownShape
	}
	name := names.Canonical(typeName.Value)
	shape, core := coreShapes[name]
	switch {
	case !core && name != "variant":
		if alias := s.repo.TypeAlias(name); alias != nil && alias.Node != nil {
			return s.of(alias.Node.(*syntax.TypeAlias).Type)
		}
		return unknownShape
	case parameters == nil && name == "variant":
		return Shape{Kinds: Any} // Puppet lets a Variant without members take any value
	case parameters == nil:
		return shape
	}
	return s.parameterised(name, shape, parameters)
}

func (s *shaper) parameterised(name string, shape Shape, parameters []syntax.Expr) Shape {
	switch name {
	case "variant", "enum":
		return s.union(parameters)
	case "optional":
		shape = s.union(parameters)
		shape.Kinds |= Undef
		shape.Narrow &^= Undef
	case "notundef":
		shape = s.union(parameters)
		shape.Kinds &^= Undef
	case "boolean":
		if b, ok := parameters[0].(*syntax.Bool); ok {
			return Shape{Switches: []string{boolText(b.Value)}}
		}
	default:
		shape.Narrow |= shape.Kinds & (Integer | Float)
	}
	return shape
}

func (s *shaper) union(members []syntax.Expr) (sum Shape) {
	var whole Kinds
	for _, member := range members {
		shape := s.of(member)
		sum.Kinds |= shape.Kinds
		whole |= shape.Kinds &^ shape.Narrow
		sum.Words = append(sum.Words, shape.Words...)
		sum.Switches = append(sum.Switches, shape.Switches...)
	}
	sum.Narrow = sum.Kinds &^ whole
	return sum
}

func boolText(b bool) string {
	if b {
		return "true"
	}
	return "false"
}

// instances returns a value that is any instance of a shape but undef, at the caller's choice.
func (a *analysis) instances(shape Shape) value {
	var options []value
	for _, word := range shape.Words {
		options = append(options, a.constant(String, word))
	}
	for _, text := range shape.Switches {
		options = append(options, a.constant(Boolean, text))
	}
	kinds := shape.Kinds &^ Undef
	for kind := Boolean; kinds != 0; kind <<= 1 {
		if shape.Kinds|Undef == Any {
			kind = kinds
		}
		if kinds&kind != 0 {
			v := a.opaque(a.fresh(), kind)
			v.alternatives[0].trust, v.alternatives[0].narrow = independent, shape.Narrow&kind != 0
			options = append(options, v)
			kinds &^= kind
		}
	}
	return a.oneOf(options...)
}

func (a *analysis) oneOf(options ...value) value {
	v := value{id: a.fresh()}
	rest := always
	for i, option := range options {
		picked := always
		if i < len(options)-1 {
			picked = a.freshCondition()
		}
		a.merge(&v, a.and(rest, picked), option)
		rest = a.without(rest, picked)
	}
	return v
}

// isInstance returns the condition under which an alternative is of the type t, whose value has the identity id.
func (a *analysis) isInstance(alt alternative, shape Shape, id identity) formula {
	f := never
	for _, word := range shape.Words {
		f = a.or(f, a.is(alt, String, word))
	}
	for _, text := range shape.Switches {
		f = a.or(f, a.is(alt, Boolean, text))
	}
	switch common := alt.kinds & shape.Kinds; {
	case common == 0:
		return f
	case common == Undef && shape.Narrow&Undef == 0:
		return a.or(f, a.is(alt, Undef, ""))
	case common&shape.Narrow == 0 && common|Undef == alt.kinds|Undef:
		return a.or(known(common&Undef != 0), a.not(a.is(alt, Undef, "")))
	case shape.Kinds&Undef == 0:
		return a.or(f, a.without(a.question(id, alt), a.is(alt, Undef, "")))
	}
	return a.or(f, a.question(id, alt))
}

func lastSegment(name string) (class, variable string) {
	name = names.Relative(name)
	if i := strings.LastIndex(name, "::"); i >= 0 {
		return name[:i], name[i+2:]
	}
	return "", name
}
