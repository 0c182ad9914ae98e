package compiler

import (
	"context"
	"errors"
	"slices"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/inventory"
	"puppet-impact/internal/puppet/types"
)

func (r *revision) newData() *hierasim.Data {
	module := func(reads *trace.Set, name string) (string, bool) {
		if m := r.env.Module(reads, name); m != nil {
			return m.Path, true
		}
		return "", false
	}
	layout := hierasim.Layout{Root: r.env.Path("."), Environment: r.env.Name, Global: r.env.GlobalHiera, Module: module, Lenient: r.env.Strict != "error",
		Server: r.env.Server()}
	return hierasim.New(r.env.Tree, layout, r.options.Hiera)
}

func (c *compilation) hiera() *hierasim.Session {
	if c.dataSession == nil {
		c.dataSession = c.data.Session(c.reads, (*dataHost)(c))
	}
	return c.dataSession
}

func (r *revision) parameterKeys(class *definition) []*hierasim.Key {
	parameters := class.body().parameters
	keys := make([]*hierasim.Key, len(parameters))
	for i := range parameters {
		keys[i] = r.data.Key(class.name + "::" + parameters[i].name)
	}
	return keys
}

// lookUpParameters gives a class's parameters their values from Hiera. A null there does not hide a default.
// It returns the code with which to complete the parameters.
func (c *compilation) lookUpParameters(r *resource, f *frame, code *body) *body {
	if len(code.parameters) == 0 {
		return code
	}
	session := c.hiera()
	completing := code
	var request hierasim.Request
	for i, key := range r.definition.keys() {
		p := &code.parameters[i]
		if given := f.vars[p.slot]; given != nil && !isUndef(given) {
			continue
		}
		answer, err := session.Lookup((*host)(f), key, request)
		request.SameVariables = true
		c.checkLookup(p.pos, err)
		c.notePrivate(key, answer)
		if answer.Unsure && p.initial != nil {
			completing = completing.withUnsureDefault(i, answer)
			continue
		}
		v := answer.Value
		if v == nil && p.initial == nil && f.vars[p.slot] == nil {
			v = session.Required(key)
		}
		if v == nil && c.doubtsDefaultOf(p, key) {
			v = c.missingKey(value.Str(key.String()), nil)
		}
		if v != nil && (!isUndef(v) || p.initial == nil) {
			r.record(p, p.bind(f, c.noted(v)))
			request.SameVariables = false
		}
	}
	return completing
}

// notePrivate keeps the numbers in private data out of messages. Its strings carry their own marks.
func (c *compilation) notePrivate(key *hierasim.Key, answer hierasim.Answer) {
	if answer.Private {
		c.noteNamed(key.String(), value.NewSensitive(answer.Value))
	}
}

// withUnsureDefault returns a copy of a body in which a parameter defaults to either Hiera's answer or its own
// default. The server may take either, so an edit of the default must change the unknown's origin.
func (b *body) withUnsureDefault(index int, answer hierasim.Answer) *body {
	copied := *b
	copied.parameters = slices.Clone(b.parameters)
	initial := b.parameters[index].initial
	copied.parameters[index].defaultsToUndef = false
	copied.parameters[index].initial = func(f *frame) value.Value {
		return f.c.noted(f.c.answerOr(answer, func() value.Value { return initial(f) }))
	}
	return &copied
}

// answerOr combines an unsure answer with what the code uses if the server finds nothing. If that fails, the
// data is taken to have the key.
func (c *compilation) answerOr(answer hierasim.Answer, otherwise func() value.Value) value.Value {
	var alternative value.Value
	err := c.guard(func() { alternative = otherwise() })
	if err == nil {
		return answer.Or(alternative)
	}
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Code == Limit || failure.Code == Canceled {
		panic(err)
	}
	return answer.Value
}

// reportData adds to a result what the compile's lookups rest on.
func (c *compilation) reportData(result *Result) {
	if c.dataSession == nil {
		return
	}
	result.AbsentData = c.dataSession.AbsentData()
	result.Unknowns = append(result.Unknowns, result.AbsentData...)
	result.Assumed = append(result.Assumed, c.dataSession.Assumed()...)
	result.HierarchyVariables = c.dataSession.Variables()
}

// dataUnder returns the node's Hiera keys that start with a prefix such as "ntp::", in order, with their values.
func (c *compilation) dataUnder(f *frame, pos *catalog.Pos, prefix string) *value.Hash {
	data, err := c.hiera().Under((*host)(f), prefix)
	c.checkLookup(pos, err)
	c.noted(data)
	return data
}

// checkLookup puts a problem in a data file at its line there.
func (c *compilation) checkLookup(pos *catalog.Pos, err error) {
	if err == nil {
		return
	}
	failure, ok := errors.AsType[*hierasim.Error](err)
	if !ok {
		panic(c.adopt(pos, err))
	}
	why := failure.Err.Error()
	column := 1
	if refusal, ok := errors.AsType[*datafile.Error](err); ok {
		why = refusal.Message()
		column = refusal.Column
	}
	own := c.errorf(pos, Lookup, failure.Key, "the lookup of %s fails: %s", failure.Key, why)
	own.Cause = err
	if limit.Passed(err) {
		own.Code = Limit
	}
	if failure.File != "" {
		own.Pos = &catalog.Pos{File: failure.File, Line: max(failure.Line, 1), Column: column}
		own.Related = pos
	}
	panic(own)
}

// Variable implements hierasim.Scope.
func (h *host) Variable(name string) value.Value {
	if v := h.Var(name); v != nil || h.c.partial == nil && !h.c.node.StandIn {
		return v
	}
	return h.c.unsetVariable(h.c.here(), name)
}

// CallingClass implements hierasim.Scope.
func (h *host) CallingClass() string {
	for s := h.scope; s != nil; s = s.parent {
		if s.resource.Kind == catalog.Class {
			return s.source().name
		}
	}
	return ""
}

// dataHost implements hierasim.Host.
type dataHost compilation

func (d *dataHost) Convert(_ hierasim.Scope, to, v value.Value, args []value.Value) (value.Value, error) {
	resolve := types.Resolver((*compilation)(d).typeResolver)
	t, isType := to.(value.Type)
	if !isType {
		var err error
		if t, err = types.Parse(value.Display(to), resolve); err != nil {
			return nil, err
		}
	}
	return types.New(t, append([]value.Value{v}, args...))
}

func (d *dataHost) CallBackend(at hierasim.Scope, backend *hierasim.Backend, key []value.Value) (value.Value, error) {
	c := (*compilation)(d)
	if backend.Kind == hierasim.Hiera4Function {
		return at.(*host).Call(backend.Function, nil, nil)
	}
	if function := c.ruby.Function(c.reads, backend.Function, backend.Module); function != nil || c.function(backend.Function, "").get(c).value != nil {
		return c.session().CallBackend(at.(*host), function, backend, key)
	}
	// Hiera reports it, as a source that cannot be asked.
	cause := &value.Cause{What: "Hiera backend " + backend.Function, Why: "no module that is installed has it"}
	return value.NewUnknown(cause, cause.What, append([]value.Value{backend.Options}, key...)...), nil
}

// Explain looks up a key as code in the node's block would, after the main manifests have set their
// variables. The explanation is there also when the lookup fails. An error in that code is returned
// apart, since what it had set until then may well be enough.
func (c *Compiler) Explain(ctx context.Context, node *inventory.Node, key string, merge hierasim.Merge) (_ *hierasim.Explanation, code *Error, err error) {
	run := c.newCompilation(ctx, node)
	code = run.attempt(func() {
		run.evaluateSite()
		run.evaluateNodeBlock()
	})
	if run.top == nil {
		return nil, nil, code
	}
	at := run.top
	if run.nodeScope != nil {
		at = run.nodeScope
	}
	explanation, err := run.hiera().Explain((*host)(&at.frame), c.data.Key(key), hierasim.Request{Merge: merge})
	return explanation, code, err
}
