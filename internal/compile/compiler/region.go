package compiler

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// region is code that cannot be evaluated when an unknown decides whether, or how often, it runs.
//
// In its place, the compiler works out an origin for all that the code could do. For
//
//	if $servername == $fqdn { file { '/etc/heap': content => lookup('heap'), owner => $user } }
//
// that is a digest of the condition's origin, the syntax, the value of $user and the result of the lookup. Two
// revisions with the same origin do the same there, whichever way the branch goes. Such a skip is closed. Had
// the branch included a class, the origin could not cover it, and the skip would be open.
type region struct {
	t     *translator
	whole syntax.Node
	code  []syntax.Node
	pos   *catalog.Pos
	// mayMatchNothing marks a selector without a default, which then fails.
	mayMatchNothing bool

	analyze sync.Once
	effects effects
	// endless is set once the region, as the body of a loop, has used up a compile's steps.
	endless atomic.Pointer[endlessLoop]
}

// effects is what the code of a region could do, as far as its syntax tells.
type effects struct {
	// digest stands for the code in an origin.
	digest string
	// reads and assigns are variables. locals has those of lambdas too.
	reads, assigns, locals []string
	// readers are the calls that read data or a file, and that can be made before the code has run.
	readers []expr
	// sources are the addresses of served files, and templates the arguments of epp().
	sources, templates []string
	// returns and continues are for return() and next().
	returns, continues bool
	// writes says that the code adds to a template's output.
	writes          bool
	fails, declares bool
	// seesAllVariables is for code that reads variables without naming them, as an ERB template does.
	seesAllVariables bool
	// open says that the code can do more than the other fields say.
	open bool
}

func (t *translator) region(whole syntax.Node, code ...syntax.Node) *region {
	return &region{t: t, whole: whole, code: code, pos: t.pos(whole)}
}

func (r *region) analyzed() *effects {
	r.analyze.Do(func() {
		digest := syntax.Digest(r.whole)
		e := &r.effects
		e.digest = string(digest[:])
		e.fails = r.mayMatchNothing
		for _, code := range r.code {
			assignedIn(code, func(name string) { e.assigns = append(e.assigns, name) })
			syntax.Inspect(code, e.noteLocals)
		}
		for _, code := range r.code {
			syntax.Inspect(code, r.noteEffects)
		}
	})
	return &r.effects
}

func (e *effects) noteLocals(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Param:
		e.locals = append(e.locals, n.Name)
	case *syntax.Assignment:
		assignedIn(n, func(name string) { e.locals = append(e.locals, name) })
	}
	return true
}

// noteEffects works out what a piece of the code could do besides computing a value.
func (r *region) noteEffects(n syntax.Node) bool {
	e := &r.effects
	open := false
	switch n := n.(type) {
	case *syntax.Variable:
		e.reads = append(e.reads, n.Name)
	case *syntax.Text, *syntax.Render:
		e.writes = true
	case *syntax.Call:
		open = !r.noteCall(n)
	case *syntax.TypeName:
		_, isBuiltin := types.Named(n.Value)
		open = !isBuiltin && restype.Core(names.Canonical(n.Value)) == nil
	case *syntax.Access:
		// File['x']['mode'] reads the catalog.
		if inner, nested := n.X.(*syntax.Access); nested {
			_, open = inner.X.(*syntax.TypeName)
		}
	case *syntax.Resource:
		name, plain := n.Type.(*syntax.Name)
		e.declares = true
		open = !plain || restype.Core(name.Value) == nil || n.Form == syntax.Exported
	case *syntax.Attribute:
		source, isLiteral := n.Value.(*syntax.String)
		if n.Name == "source" && isLiteral {
			e.sources = append(e.sources, source.Value)
		} else {
			open = n.Name == "source" || n.Name == "*"
		}
	case *syntax.Relationship:
		e.declares = true
	case *syntax.Collector, *syntax.ResourceDefaults, *syntax.ResourceOverride:
		open = true
	}
	e.open = e.open || open
	return true
}

// noteCall notes the effects of a call, and reports whether those are all that it can have.
func (r *region) noteCall(call *syntax.Call) bool {
	e := &r.effects
	traits := builtin.TraitsOf(call.Name)
	switch {
	case !builtin.Exists(call.Name):
		return false
	case traits.Has(builtin.Fails):
		e.fails = true
	case call.Name == "return":
		e.returns = true
	case call.Name == "next":
		e.continues = true
	case isReader(call.Name) && r.canRunAhead(call):
		e.readers = append(e.readers, r.t.readers[call])
	case call.Name == "epp" && len(call.Args) > 0 && isText(call.Args[0]):
		e.templates = append(e.templates, literal(call.Args[0]).(*value.String).Text)
	case traits.Has(builtin.Effects):
		e.seesAllVariables = e.seesAllVariables || traits.Has(builtin.ReadsVariables)
		return false
	}
	return true
}

// isReader reports whether a function does nothing but read Hiera or a file.
func isReader(name string) bool {
	effects := builtin.TraitsOf(name) & builtin.Effects
	return effects == builtin.LooksUp || effects == builtin.ReadsFile
}

// canRunAhead reports whether the arguments of a call are the same before the region has run as within it.
func (r *region) canRunAhead(call *syntax.Call) bool {
	same := call.Lambda == nil && r.t.readers[call] != nil
	for _, arg := range call.Args {
		syntax.Inspect(arg, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Variable:
				same = same && !slices.Contains(r.effects.locals, names.Relative(n.Name)) && !isCapture(n.Name)
			case *syntax.Array, *syntax.Hash, *syntax.Entry, *syntax.Access, *syntax.Interpolation, *syntax.TypeName:
			default:
				e, isExpr := n.(syntax.Expr)
				same = same && isExpr && literal(e) != nil
			}
			return same
		})
	}
	return same
}

func isCapture(variable string) bool {
	return variable != "" && '0' <= variable[0] && variable[0] <= '9'
}

// skipRegion stands in for running a region: its value, its output and the variables that it assigns
// are unknown. If it only computes, their origin is exact and the catalog stays whole.
func (f *frame) skipRegion(r *region, decider value.Value) *value.Unknown {
	c := f.c
	e := r.analyzed()
	result := f.recordSkip(r, decider)
	c.noted(decider)
	for _, name := range e.assigns {
		if !f.isAssigned(name) {
			f.define(r.pos, name, value.Derive("$"+name, result))
		}
	}
	if e.returns {
		f.mayHaveReturned = either(f.mayHaveReturned, result).(*value.Unknown)
	}
	if e.returns || e.continues {
		f.mayHaveContinued = either(f.mayHaveContinued, result).(*value.Unknown)
	}
	if e.writes {
		f.output.WriteUnknown(result)
	}
	return result
}

// recordSkip records that a region may have run, unless it only computes. It returns the region's value.
func (f *frame) recordSkip(r *region, decider value.Value) *value.Unknown {
	e := r.analyzed()
	found := f.inputsOf(e, 0)
	result := value.Derive(e.digest, append(found.values, decider)...)
	skip := Skip{
		Cause: undecided("a branch or loop", value.FirstUnknown(decider).Cause), Pos: r.pos,
		Kind: SkippedCode, Origin: result.Origin, File: r.t.file, Code: r.code,
		Closed: !found.open, Declares: found.open || found.declares,
	}
	if found.open {
		result.Cause = skip.Cause
	} else if found.declares {
		skip.scope = f.scope
	}
	if skip.Declares || found.fails || e.returns || e.continues {
		f.c.skip(skip)
	}
	return result
}

// recordOtherArm records the arm of an if that was not taken because defined() said no, where skipped code may
// have made the answer yes. To make the answer unknown would skip each `unless defined(Package[x]) { ... }`, and
// leave little of the catalog.
func (f *frame) recordOtherArm(other *region) {
	c := f.c
	result := f.recordSkip(other, value.NewUnknown(c.undecided, "defined"))
	if len(other.analyzed().assigns) > 0 {
		// The code after the if goes on with the variables of the arm that was taken.
		c.skip(Skip{Cause: c.undecided, Pos: other.pos, Kind: SkippedCode, Origin: result.Origin, Closed: true, File: other.t.file, Code: other.code})
	}
}

// either returns the value of a body that ends with result, unless skipped code left it earlier. exit may be nil.
func either(exit *value.Unknown, result value.Value) value.Value {
	if exit == nil {
		return result
	}
	return value.Derive("either", exit, result)
}

// regionInputs is all that a region can read on one node, with the templates that it renders.
type regionInputs struct {
	values                []value.Value
	fails, declares, open bool
}

// A template may render itself, so following templates has to end somewhere.
const maxTemplateDepth = 4

func (f *frame) inputsOf(e *effects, depth int) regionInputs {
	in := regionInputs{fails: e.fails, declares: e.declares, open: e.open}
	for _, name := range e.reads {
		in.values = append(in.values, f.variable(name))
	}
	if e.seesAllVariables {
		for name, v := range f.visible {
			in.values = append(in.values, value.Str(name), v)
		}
	}
	// A variable of the top scope or a node block may choose the Hiera levels for a lookup after it.
	if len(e.readers) > 0 && len(e.assigns) > 0 && (f.scope == f.c.top || f.scope == f.c.nodeScope) {
		in.open = true
	}
	for _, reader := range e.readers {
		in.addResult(f, reader)
	}
	for _, source := range e.sources {
		in.addSource(f.c, source)
	}
	for _, name := range e.templates {
		in.addTemplate(f, name, depth)
	}
	return in
}

func (in *regionInputs) addResult(f *frame, reader expr) {
	var result value.Value
	if failure := f.c.attempt(func() { result = reader(f) }); failure != nil {
		result = value.Strings([]string{string(failure.Code), failure.Name})
		in.fails = true
	}
	in.values = append(in.values, result)
}

func (in *regionInputs) addSource(c *compilation, source string) {
	path, err := c.env.FindSource(c.reads, source, c.node.Name)
	switch {
	case err == nil:
		in.values = append(in.values, c.contentOf(c.reads, path))
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, environment.ErrNotServed):
		in.values = append(in.values, value.Undef)
	default:
		in.open = true
	}
}

func (in *regionInputs) addTemplate(f *frame, name string, depth int) {
	c := f.c
	file := c.templates.of(name).get(c)
	if file.err != nil || depth == maxTemplateDepth {
		in.open = true
		return
	}
	e := file.value.whole.analyzed()
	inner := c.newFrame(f.scope.global(), file.value.body).inputsOf(e, depth+1)
	in.values = append(append(in.values, value.Str(e.digest)), inner.values...)
	// Its parameters may refuse the arguments.
	in.fails = true
	in.declares = in.declares || inner.declares
	in.open = in.open || inner.open
}
