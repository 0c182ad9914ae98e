package flow

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// needFirst are the functions that refuse undef as their first argument.
var needFirst = []string{
	"each", "map", "filter", "reduce", "reverse_each", "slice", "any", "all", "keys", "values", "join", "split",
	"sort", "length", "size", "upcase", "downcase", "capitalize", "strip", "chomp", "regsubst", "versioncmp",
}

func (a *analysis) call(e *syntax.Call) value {
	outer := a.inMessage
	// Code that edits a text with a pattern may well be there to take out what an undef left empty.
	a.inMessage = outer || e.Name == "regsubst" || builtin.TraitsOf(e.Name).Has(builtin.Logs|builtin.Fails) || e.Name == "deprecation"
	args := a.evalAll(e.Args)
	a.inMessage = outer
	if v, ok := a.modelledCall(e, args); ok {
		return v
	}
	if e.Lambda != nil {
		a.lambda(e.Lambda, nil)
		args = append(args, a.opaque(a.fresh(), Other))
	}
	return a.derive(e.Name, Any, args...)
}

// modelledCall applies what is known of a function, and returns its value if that is known too.
func (a *analysis) modelledCall(e *syntax.Call, args []value) (value, bool) {
	switch {
	case builtin.TraitsOf(e.Name).Has(builtin.Fails|builtin.Jumps) || a.alwaysFails(e.Name):
		a.assume(never)
	case len(args) == 0:
	case slices.Contains(needFirst, e.Name):
		a.need(args[0], e.Args[0], e.Name)
	case e.Lambda != nil && (e.Name == "then" || e.Name == "lest"):
		return a.thenOrLest(e, args[0]), true
	case e.Lambda != nil && e.Name == "with":
		return a.lambda(e.Lambda, args), true
	case e.Name == "create_resources" && len(args) > 1:
		a.need(args[1], e.Args[1], e.Name)
	case e.Name == "getvar" && len(args) == 1:
		written, _ := args[0].only()
		if path, ok := strings.CutPrefix(written, "facts."); ok {
			name, _, _ := strings.Cut(path, ".")
			return a.fact(e, name, a.intern(e.Name, args[0].id)), true
		}
	case e.Name == "defined":
		return a.defined(args)
	case builtin.TraitsOf(e.Name).Has(builtin.LooksUp):
		return a.lookup(e, args)
	case e.Name == "template" || e.Name == "inline_template":
		a.renderERB(e, args)
	case e.Name == "epp":
		a.renderEPP(e, args[0])
	case e.Name == "fact" && len(args) == 1, e.Name == "dig" && len(args) > 1 && isFacts(e.Args[0]):
		if path, ok := args[min(1, len(args)-1)].only(); ok {
			name, _, _ := strings.Cut(path, ".")
			return a.fact(e, name, a.intern(e.Name, identities(args)...)), true
		}
	case e.Name == "dig" || e.Name == "get" && len(args) == 2 && !isFacts(e.Args[0]):
		id := a.intern(e.Name, identities(args)...)
		return a.same([]value{{id: id}}, a.oneOf(a.traced(Undef, a.origin(Dug, e, "")), a.opaque(id, Any))), true
	case e.Name == "assert_type" && len(args) == 2:
		a.assume(a.or(a.matches(args[1], e.Args[0], true), known(e.Lambda != nil && !fails(e.Lambda.Body))))
	case strings.Contains(e.Name, "validate") || strings.Contains(e.Name, "assert"):
		for _, arg := range args {
			a.assume(a.not(a.where(arg, func(alt alternative) formula { return known(alt.isTracedUndef()) })))
		}
	case e.Name == "pick" && !isSwitch(e.Args[len(args)-1]):
		return a.opaque(a.intern(e.Name, identities(args)...), Any&^Undef), true
	}
	return value{}, false
}

// isSwitch reports whether a default is one that a later test could tell from a given value.
func isSwitch(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Bool, *syntax.Array, *syntax.Hash:
		return true
	}
	return false
}

// alwaysFails reports whether a function that is written in Puppet is only there to call fail().
func (a *analysis) alwaysFails(name string) bool {
	if !strings.Contains(name, "::") {
		return false
	}
	d := a.repo.Function(name)
	return d != nil && d.Node != nil && len(d.Node.(*syntax.Function).Body.Statements) == 1 && fails(d.Node.(*syntax.Function).Body)
}

func fails(b *syntax.Block) bool {
	return slices.ContainsFunc(b.Statements, func(e syntax.Expr) bool {
		call, ok := e.(*syntax.Call)
		return ok && call.Name == "fail"
	})
}

// lambda follows a block, whose first parameters are given, if they are known.
func (a *analysis) lambda(l *syntax.Lambda, given []value) (result value) {
	a.nested(func() {
		for i, param := range l.Params {
			shape := ShapeOf(a.repo, param.Type)
			v := a.opaque(a.fresh(), Any)
			if i < len(given) && !param.Rest {
				v = given[i]
			} else if shape.Kinds&Undef == 0 && !param.Rest {
				v = a.instances(shape)
			}
			a.scope.variables[param.Name] = alwaysSet(v)
		}
		result = a.block(l.Body)
	})
	return result
}

func (a *analysis) thenOrLest(e *syntax.Call, receiver value) value {
	runs := a.isUndef(receiver)
	if e.Name == "then" {
		runs = a.not(runs)
	} else if variable, ok := e.Args[0].(*syntax.Variable); ok {
		a.checkTests([]test{{variable: variable}}, e)
	}
	v := value{id: a.fresh()}
	a.merge(&v, runs, a.under(runs, func() value { return a.lambda(e.Lambda, nil) }))
	a.merge(&v, a.not(runs), receiver)
	if fails(e.Lambda.Body) {
		a.assume(a.not(runs))
	}
	// What then() leaves undef is nearly always an optional piece of text.
	for i := 0; e.Name == "then" && i < len(v.alternatives); i++ {
		v.alternatives[i].origin = nil
	}
	return v
}

// defined models defined('$name'). A name that is not in scope is no longer reported once it has
// been asked about.
func (a *analysis) defined(args []value) (value, bool) {
	text, _ := args[0].only()
	name, isVariable := strings.CutPrefix(text, "$")
	if !isVariable || name == "" || len(args) > 1 {
		return value{}, false
	}
	a.probed[names.Relative(name)] = true
	if found, _ := a.resolve(name); found != nil {
		return a.boolean(a.and(found.set, a.or(known(found.origin != nil), a.freshCondition()))), true
	}
	return value{}, false
}

// lookup models a lookup whose default is undef or empty.
func (a *analysis) lookup(e *syntax.Call, args []value) (value, bool) {
	key, ok := args[0].only()
	shape := Shape{Kinds: Any}
	fallback := syntax.Expr(nil)
	switch options, hasOptions := e.Args[len(e.Args)-1].(*syntax.Hash); {
	case e.Name != "lookup" && len(args) == 2, e.Name == "lookup" && len(args) == 4:
		fallback = e.Args[len(args)-1]
	case hasOptions && len(args) <= 2:
		for _, entry := range options.Entries {
			switch name, _ := index.Literal(entry.Key); name {
			case "default_value":
				fallback = entry.Value
			case "name":
				key, ok = index.Literal(entry.Value)
			}
		}
	}
	if e.Name == "lookup" && len(args) > 1 && syntax.IsType(e.Args[1]) {
		shape = ShapeOf(a.repo, e.Args[1])
	}
	found := a.instances(shape)
	text, isString := fallback.(*syntax.String)
	switch _, isUndef := fallback.(*syntax.Undef); {
	case e.Lambda != nil:
		return value{}, false
	case ok && isUndef:
		return a.same(args, a.oneOf(a.traced(Undef, a.origin(Lookup, e, key)), found)), true
	case ok && isString && text.Value == "":
		return a.same(args, a.oneOf(a.traced(String, a.origin(Lookup, e, key)), found)), true
	}
	return a.same(args, found), shape.Kinds&Undef == 0
}

// same returns the value of an earlier lookup of the same key, or else v.
func (a *analysis) same(args []value, v value) value {
	if earlier, ok := a.lookups[args[0].id]; ok {
		return earlier
	}
	a.lookups[args[0].id] = v
	return v
}

func (a *analysis) renderEPP(e *syntax.Call, reference value) {
	rendering := Rendering{Source: a.source, Owner: a.owner, Conditional: a.path != always}
	if len(e.Args) > 1 {
		hash, ok := e.Args[1].(*syntax.Hash)
		rendering.Arguments = analyzers.AttributesIn(e.Args[1])
		rendering.Open = !ok || len(rendering.Arguments) < len(hash.Entries)
	}
	for _, name := range reference.texts() {
		path, err := a.repo.Env.FindTemplate(trace.Untracked, strings.TrimSuffix(name, ".epp")+".epp")
		if err == nil && !a.silent {
			rendering.Path = path
			a.result.Renderings = append(a.result.Renderings, rendering)
		}
	}
}
