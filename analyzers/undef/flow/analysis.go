package flow

import (
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// analysis follows one body, and silently those of the classes whose variables it reads.
type analysis struct {
	bddBuilder
	repo     *analyzers.Repo
	follower *Follower
	result   *Result
	depth    depth
	// usedSummary says that some class was only summarised.
	usedSummary bool

	identities map[string]identity
	constants  map[literal]value
	lastID     identity
	scratch    []byte
	arena      arena
	compared   map[identity]*choices
	classes    map[string]*scope
	reported   map[reportKey]bool
	lookups    map[identity]value
	// probed holds the names that defined() or $facts was asked about.
	probed map[string]bool
	// assigned holds the names that the reported body sets anywhere, once they are asked for.
	assigned map[string]bool

	// alive is the condition under which nothing so far has failed or returned.
	alive formula
	frame
	// missing counts the variables that were reported as not set.
	missing int
}

// frame is the place that the analysis is at.
type frame struct {
	source *analyzers.Source
	owner  string
	body   *syntax.Block
	scope  *scope
	// path is the condition of the enclosing branches.
	path formula
	// silent is set in another class's body, whose own analysis reports on it.
	silent bool
	// inMessage is set in the arguments of a function that only logs, or that reworks them.
	inMessage bool
	// undefStrings gathers the strings with an undef in the value that is being assigned. It is nil outside assignments.
	undefStrings *[]undefInString
	// absent is the condition under which the resource that is being declared has ensure => absent.
	absent formula
}

type reportKey struct {
	kind   Kind
	origin *Origin
	// when tells apart the ways in which another class leaves its variables unset.
	when formula
}

// spare holds analyses that have ended, for their memory.
var spare = sync.Pool{New: func() any { return new(analysis) }}

// attempt runs an analysis, which follow must not keep, and reports whether that ends within the budget.
func (f *Follower) attempt(result *Result, d depth, budget int, follow func(*analysis)) (finished, usedSummary bool) {
	a := spare.Get().(*analysis)
	*a = analysis{
		bddBuilder: a.bddBuilder, follower: f, depth: d, repo: f.Repo, result: result, alive: always, scratch: a.scratch, arena: a.arena,
		identities: emptied(a.identities), constants: emptied(a.constants), compared: emptied(a.compared),
		classes: emptied(a.classes), reported: emptied(a.reported), lookups: emptied(a.lookups), probed: emptied(a.probed),
	}
	a.reset(budget)
	a.arena.rewind()
	defer func() {
		if failure := recover(); failure != nil && failure != (tooComplex{}) {
			panic(failure)
		}
		usedSummary = a.usedSummary
		spare.Put(a)
	}()
	follow(a)
	return true, a.usedSummary
}

// emptied returns an empty map, which is m unless that has grown too large to clear for each small body.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	const maxKept = 512
	if m == nil || len(m) > maxKept {
		return map[K]V{}
	}
	clear(m)
	return m
}

func (a *analysis) topLevel(source *analyzers.Source) {
	a.frame = frame{source: source, body: source.Body, scope: newScope(nil), path: always}
	a.bindParams(source.Params, false)
	a.block(source.Body)
}

// enter follows the body of a class, a define or a function, and returns its scope.
func (a *analysis) enter(source *analyzers.Source, definition syntax.Definition, silent bool) *scope {
	signature := syntax.SignatureOf(definition)
	outer := a.frame
	defer func() { a.frame = outer }()
	s := newScope(nil)
	a.frame = frame{source: source, owner: signature.Name, body: signature.Body, scope: s, path: always, silent: silent}
	class, isClass := definition.(*syntax.Class)
	if isClass {
		a.classes[names.Canonical(class.Name)] = s
		if class.Parent != "" {
			s.inherit(a.class(class.Parent))
		}
	}
	if _, isFunction := definition.(*syntax.Function); !isFunction {
		a.bindBuiltins(source)
	}
	a.bindParams(signature.Params, isClass)
	a.block(signature.Body)
	s.complete = true
	return s
}

func (a *analysis) bindBuiltins(source *analyzers.Source) {
	a.scope.variables["title"] = alwaysSet(a.opaque(a.fresh(), String))
	a.scope.variables["name"] = alwaysSet(a.opaque(a.fresh(), Any&^Undef))
	if source.Module != nil {
		a.scope.variables["module_name"] = alwaysSet(a.constant(String, source.Module.Name))
	}
}

// bindParams makes each value only when it is first read, so that atoms which are tested together
// are made together. That keeps the formulas small.
func (a *analysis) bindParams(params []*syntax.Param, isClass bool) {
	source := a.source
	owner := a.owner
	for _, param := range params {
		var byDefault value
		var undefStrings []undefInString
		if param.Default != nil {
			byDefault, undefStrings = a.evalHeld(param.Default)
			a.checkDefault(param, byDefault)
		}
		a.scope.variables[param.Name] = &variable{set: always, undefStrings: undefStrings, value: sync.OnceValue(func() value {
			origin := &Origin{Parameter, source, param.NameSpan, param.Name, owner, isClass, param.Default == nil}
			return a.parameter(param, byDefault, origin)
		})}
	}
}

// checkDefault reports a default that takes undef from a lookup or from another parameter, if the type refuses that.
func (a *analysis) checkDefault(param *syntax.Param, byDefault value) {
	for _, alt := range byDefault.alternatives {
		if alt.isTracedUndef() && (alt.origin.Kind == Lookup || alt.origin.Kind == Parameter && alt.origin.Owner == a.owner) &&
			ShapeOf(a.repo, param.Type).Kinds&Undef == 0 && a.reachable(alt.when) {
			a.report(Use{Kind: Defaulted, Node: param, Name: param.Name, Origin: alt.origin, Always: true})
			return
		}
	}
}

// parameter returns what a parameter may be: its default, or what a caller gives. A caller's undef
// stands for the default.
func (a *analysis) parameter(param *syntax.Param, byDefault value, origin *Origin) value {
	shape := ShapeOf(a.repo, param.Type)
	if _, isSwitch := param.Default.(*syntax.Bool); isSwitch && param.Type == nil {
		shape = Shape{Kinds: Boolean}
	}
	if param.Rest {
		return a.opaque(a.fresh(), Array)
	}
	if param.Default == nil && param.Type != nil && shape.Kinds&^shape.Narrow&Undef != 0 && shape.Kinds != Any {
		byDefault = a.traced(Undef, origin)
	}
	kept := value{id: a.fresh()}
	given := a.instances(shape)
	covered := never
	for _, alt := range byDefault.alternatives {
		if alt.origin != nil && alt.origin.Kind == Fact {
			continue
		}
		if alt.keys != nil && len(byDefault.alternatives) == 1 {
			alt.parameter = origin
		} else if alt.kinds == Undef && (shape.Kinds&Undef == 0 || !shape.Known()) || !alt.constant || alt.kinds&(Undef|String) == 0 || len(shape.Words) > 0 && alt.kinds == String {
			continue
		}
		if alt.origin != nil {
			alt.origin = origin
		}
		kept.alternatives = append(kept.alternatives, alt)
		covered = a.or(covered, alt.when)
	}
	if covered == never {
		return given
	}
	a.merge(&kept, a.not(covered), given)
	return a.oneOf(kept, given)
}

// reachable reports whether the current place can be reached while a condition holds.
//
// The formulas treat all atoms as independent, which some are not. If $x is undef where the fact os.family is 'Debian', and
// is read under a test of os.name, the formulas allow both at once although the second may exclude the first. So the place
// counts as reached only if it is for every value of the atoms that may be related to the condition.
func (a *analysis) reachable(condition formula) bool {
	if a.silent || a.and(a.path, condition) == never {
		return false
	}
	path := a.path
	groups, subjects, isCorrelated := a.support(condition)
	if isCorrelated {
		path = a.forAll(path, func(t atom) bool { return t.trust == correlated && !groups[t.group] })
	}
	return never != a.forAll(a.and(a.and(path, condition), a.alive), func(t atom) bool {
		return t.trust == guarding || subjects[t.subject] && !groups[t.group]
	})
}

// alwaysReached reports whether the current place is reached whenever a condition holds.
func (a *analysis) alwaysReached(condition formula) bool {
	return a.without(a.and(condition, a.alive), a.path) == never
}

// assume notes that the code only goes on from here if a condition holds.
func (a *analysis) assume(condition formula) {
	a.alive = a.without(a.alive, a.without(a.path, condition))
}

// under follows some code in a branch.
func (a *analysis) under(condition formula, follow func() value) value {
	outer := a.path
	a.path = a.and(outer, condition)
	v := follow()
	a.path = outer
	return v
}

func (a *analysis) report(use Use) {
	if a.silent || a.and(a.path, a.alive) == never {
		return
	}
	if use.At.File == "" {
		use.At = a.source.At(use.Node)
	}
	use.Source = a.source
	use.Owner = a.owner
	a.result.Uses = append(a.result.Uses, use)
}

// reportTraced reports a use for each traced alternative of one kind that can reach it.
// Only the first place for an origin counts: the others have the same cause.
func (a *analysis) reportTraced(v value, kind Kinds, use Use) {
	for _, alt := range v.alternatives {
		key := reportKey{kind: use.Kind, origin: alt.origin}
		// A node that lacks a fact and indexes it fails to compile, which is reported then.
		if alt.origin == nil || alt.origin.Kind == Fact || alt.kinds != kind || a.reported[key] || !a.reachable(alt.when) {
			continue
		}
		a.reported[key] = true
		use.Origin = alt.origin
		use.Always = a.alwaysReached(alt.when)
		a.report(use)
	}
}

func (a *analysis) origin(kind OriginKind, n syntax.Node, name string) *Origin {
	return &Origin{Kind: kind, source: a.source, span: n.Range(), Name: name, Owner: a.owner}
}
