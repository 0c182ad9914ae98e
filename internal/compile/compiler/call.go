package compiler

import (
	"errors"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/compile/plugins"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// call is one call of a function.
type call struct {
	f     *frame
	name  string
	pos   *catalog.Pos
	args  []value.Value
	block functions.Block
	// isStatement says that nothing uses the result.
	isStatement bool
}

type function func(call) value.Value

// functionName has the calling module only where it can matter, which is for Ruby without a namespace.
type functionName struct{ name, module string }

func (r *revision) function(name, module string) *lazy[found[function]] {
	name = names.Relative(name)
	if strings.Contains(name, "::") || IsBuiltin(name) {
		module = ""
	}
	return r.functions.of(functionName{name, module})
}

// IsBuiltin reports whether Puppet itself, or the PuppetDB terminus, has a function.
func IsBuiltin(name string) bool { return builtin.Exists(name) }

// HasFunction reports whether a function exists, or may exist in a module that is not here.
func (c *Compiler) HasFunction(reads *trace.Set, name string) bool {
	if IsBuiltin(name) {
		return true
	}
	f := c.function(name, "").load(reads)
	return f.value != nil || f.notInstalled || f.err != nil
}

func (r *revision) findFunction(reads *trace.Set, key functionName) found[function] {
	stubs := slices.DeleteFunc(slices.Clone(r.options.Calls), func(stub CallStub) bool { return names.Relative(stub.Function) != key.name })
	if len(stubs) > 0 {
		return found[function]{value: r.withCallStubs(key, stubs)}
	}
	return r.findUnstubbed(reads, key)
}

// findUnstubbed finds what answers the calls that have no stub for their arguments.
func (r *revision) findUnstubbed(reads *trace.Set, key functionName) found[function] {
	if result := r.options.Functions[key.name]; result != nil {
		return found[function]{value: stubFunction(result)}
	}
	// A function of the main manifests hides one of Puppet's own. Every compile has read those already.
	if site := r.site.load(trace.Untracked).value; site != nil {
		if own, ok := site.singles[singleKey{"functions", key.name}]; ok {
			return r.translateFunction(own.t, own.statement)
		}
	}
	if own := scopedFunction(key.name); own != nil {
		return found[function]{value: own}
	}
	if core := functions.Find(key.name); core != nil {
		return found[function]{value: coreFunction(key.name, core)}
	}
	if ruby := r.ruby.Function(reads, key.name, key.module); ruby != nil {
		return found[function]{value: rubyFunction(ruby)}
	}
	t, loaded := r.findSingle(reads, "functions", strings.ToLower(key.name))
	if loaded.value == nil {
		return found[function]{notInstalled: loaded.notInstalled, err: loaded.err}
	}
	return r.translateFunction(t, loaded.value)
}

// translateFunction uses a translator of its own, since that of a main manifest serves every module that calls it.
func (r *revision) translateFunction(t *translator, statement syntax.Definition) found[function] {
	definition := statement.(*syntax.Function)
	return found[function]{value: puppetFunction(definition.Name, r.translator(t.file, t.module).functionBody(definition))}
}

func coreFunction(name string, core *functions.Function) function {
	iterates := builtin.TraitsOf(name).Has(builtin.Iterates)
	return func(k call) value.Value {
		c := k.f.c
		if iterates && c.forcesBranches() && k.block != nil && len(k.args) > 0 && k.args[0].Kind() == value.KindUnknown {
			k.args = slices.Concat([]value.Value{k.oneItemOf(k.args[0].(*value.Unknown))}, k.args[1:])
		}
		if name == "versioncmp" && len(k.args) == 2 {
			if order := c.compareAgentVersion(k.args[0], k.args[1]); order != nil {
				return order
			}
		}
		result, err := core.CallIn((*functionCaller)(c), k.args, k.block)
		if err == nil {
			return c.notedIfUnknown(result)
		}
		if open, ok := errors.AsType[*functions.Undecided](err); ok {
			return k.skipBlock(open.Result)
		}
		panic(c.adopt(k.pos, err))
	}
}

// functionCaller implements functions.Caller.
type functionCaller compilation

func (c *functionCaller) ResolveType(name string) (value.Type, error) {
	return (*compilation)(c).typeResolver(name)
}

func (c *functionCaller) MayBeAtLeast(major, minor int) bool { return c.env.MayBeAtLeast(major, minor) }

// skipBlock stands in for the runs of the call's block that an unknown result left undecided.
func (k call) skipBlock(result *value.Unknown) value.Value {
	if k.f.c.forcesBranches() && !builtin.TraitsOf(k.name).Has(builtin.Iterates) {
		return k.runBlockOnce(result)
	}
	if own, ok := k.block.(*lambda); ok {
		return own.f.skipRegion(own.region, result)
	}
	k.f.c.skipAnything(k.pos, "a loop", result)
	return result
}

// oneItemOf returns the collection with one unknown item that a probe loops over in place of an unknown one.
func (k call) oneItemOf(collection *value.Unknown) value.Value {
	k.f.c.probe.forced = true
	item := value.Derive("item", collection)
	parameters, _ := k.block.Arity()
	kinds := collection.Kinds()
	if kinds == value.KindsOf(value.KindHash) || kinds.Has(value.KindHash) && parameters == 2 && k.name != "reduce" {
		return value.NewHash(value.Entry{Key: value.Derive("key", collection), Value: item})
	}
	return value.NewArray(item)
}

// runBlockOnce runs the block of a call whose result is unknown, on unknown arguments.
func (k call) runBlockOnce(result *value.Unknown) value.Value {
	c := k.f.c
	c.probe.forced = true
	count, _ := k.block.Arity()
	args := make([]value.Value, count)
	for i := range args {
		args[i] = value.Derive("argument", result, value.Int(i))
	}
	yielded, err := k.block.Call(args...)
	if !errors.Is(err, functions.ErrBreak) {
		c.check(k.pos, err)
	}
	return value.Derive("yield", result, orUndef(yielded))
}

func rubyFunction(ruby *plugins.Function) function {
	return func(k call) value.Value {
		c := k.f.c
		result := k.inRuby(func(session *plugins.Session, at plugins.Scope) (value.Value, error) {
			return session.Call(at, ruby, c.withRepoPaths(k.args), k.block)
		})
		unknown, ok := result.(*value.Unknown)
		if !ok || len(unknown.Parts) > 1 {
			return result
		}
		// The function did not run to its end, or ran a program. Either may read the files that it is given.
		if read := c.filesNamedBy(k.args, "."); read != nil {
			return value.Derive("reading", append(read, unknown)...).Within(unknown.Kinds())
		}
		return result
	}
}

// onContext calls a method of the context that a Hiera backend was given.
func (k call) onContext() value.Value {
	return k.inRuby(func(session *plugins.Session, at plugins.Scope) (value.Value, error) {
		return session.CallContext(at, k.name, k.args, k.block)
	})
}

func (k call) inRuby(run func(*plugins.Session, plugins.Scope) (value.Value, error)) value.Value {
	c := k.f.c
	entered := c.enter(k.pos)
	entered.function = k.name
	entered.args = k.args
	result, err := run(c.session(), (*host)(k.f))
	c.leave()
	c.check(k.pos, err)
	c.countRuby(k.pos)
	return c.noted(result)
}

func (t *translator) call(e *syntax.Call) expr {
	args := t.list(e.Args)
	target := t.function(e.Name, t.module)
	pos := t.pos(e.NameSpan)
	var block *body
	var blockRegion *region
	if e.Lambda != nil {
		block = t.body(e.Lambda, nil, e.Lambda.Params, e.Lambda.Returns, e.Lambda.Body)
		blockRegion = t.region(e.Lambda, e.Lambda)
	}
	name := e.Name
	isMethod := e.Style == syntax.MethodCall
	isLoop := block != nil && builtin.TraitsOf(name).Has(builtin.Iterates)
	isStatement := t.discarded[e]
	onContext := isMethod && plugins.IsContextMethod(name)
	translated := func(f *frame) value.Value {
		k := call{f: f, name: name, pos: pos, args: args(f), isStatement: isStatement}
		if isMethod && len(k.args) == 1 && k.args[0].Kind() >= value.KindDeferred {
			if attribute, ok := types.Member(k.args[0], name); ok {
				return attribute
			}
		}
		if block != nil {
			k.block = &lambda{block, f, blockRegion}
		}
		if onContext && len(k.args) > 0 && plugins.IsContext(k.args[0]) {
			return k.onContext()
		}
		if isLoop {
			return k.invokeLoop(target, blockRegion)
		}
		return k.invoke(target)
	}
	if isReader(name) {
		t.readers[e] = translated
	}
	return translated
}

func (k call) invoke(target *lazy[found[function]]) value.Value {
	c := k.f.c
	resolved := target.get(c)
	if resolved.value != nil {
		c.limitArguments(k.pos, k.args)
		return c.made(k.pos, resolved.value(k))
	}
	c.check(k.pos, resolved.err)
	// What looks like a method may be an attribute of whatever an unknown is.
	if len(k.args) == 1 && k.args[0].Kind() == value.KindUnknown && slices.Contains(attributeNames, k.name) {
		return value.Derive(k.name, k.args[0])
	}
	if !resolved.notInstalled {
		c.failf(k.pos, UnknownFunction, k.name, "there is no function %s", k.name)
	}
	result := c.recordMissingModule(k.pos, "function", k.name, k.args...)
	if k.isStatement {
		k.addToBoundary()
	}
	if k.block != nil {
		return k.skipBlock(result)
	}
	return result
}

// attributeNames are the attributes of the built-in rich values.
var attributeNames = []string{
	"scheme", "userinfo", "host", "port", "path", "query", "fragment", "opaque",
	"major", "minor", "patch", "prerelease", "build", "msg", "message", "kind", "issue_code", "details",
}

// callNamed calls a function whose name is known only now.
func (f *frame) callNamed(pos *catalog.Pos, name string, args []value.Value, block functions.Block) value.Value {
	return call{f: f, name: name, pos: pos, args: args, block: block}.invoke(f.c.function(name, ""))
}

// expect checks the number of arguments. most is negative for no limit.
func (k call) expect(least, most int) {
	switch n := len(k.args); {
	case n < least:
		k.f.c.refuse(k.pos, "%s() needs at least %d arguments, not %d", k.name, least, n)
	case most >= 0 && n > most:
		k.f.c.refuse(k.pos, "%s() takes at most %d arguments, not %d", k.name, most, n)
	}
}

// text returns an argument that must be a string.
func (k call) text(v value.Value) *value.String {
	s, ok := v.(*value.String)
	if !ok {
		k.f.c.refuse(k.pos, "%s() needs a String, not %s", k.name, types.Label(v))
	}
	return s
}

// hash returns an argument that must be a hash.
func (k call) hash(v value.Value) *value.Hash {
	h, ok := v.(*value.Hash)
	if !ok {
		k.f.c.refuse(k.pos, "%s() needs a Hash, not %s", k.name, types.Label(v))
	}
	return h
}

// undecidedBy records the call as skipped if one of the values that choose what it reads or declares
// is unknown, and returns its result. Otherwise it returns nil.
func (k call) undecidedBy(choosers ...value.Value) value.Value {
	for _, v := range choosers {
		if unknown, ok := v.(*value.Unknown); ok {
			cause := undecided("what "+k.name+"() is given", unknown.Cause)
			result := value.NewUnknown(cause, k.name, k.args...)
			k.f.c.skip(Skip{
				Cause: cause, Pos: k.pos, Kind: UnknownName, Origin: result.Origin, Name: k.name, Prefix: publicPrefix(unknown),
				Declares: !isReader(k.name) && k.name != "getvar",
			})
			return result
		}
	}
	return nil
}

// publicPrefix returns the known start of an unknown text, or "" if that holds a secret.
func publicPrefix(unknown *value.Unknown) string {
	if prefix := unknown.Prefix(); !prefix.IsSecret() {
		return prefix.Text
	}
	return ""
}
