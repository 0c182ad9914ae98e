package compiler

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/puppet/syntax"
)

// template is a translated EPP template.
type template struct {
	*body
	hasParameters bool
	// whole is all of the template, for a skipped branch that renders it.
	whole *region
	// lastSize is that of its latest output, which is the best guess for the next.
	lastSize atomic.Int32
}

// output is what a template has rendered so far. One Sensitive value in it makes all of it Sensitive.
type output struct {
	value.Builder
	sensitive bool
}

func (t *translator) text(e *syntax.Text) expr {
	return func(f *frame) value.Value {
		f.output.WriteText(e.Value)
		return value.Undef
	}
}

func (t *translator) render(e *syntax.Render) expr {
	rendered := t.expr(e.X)
	pos := t.pos(e)
	return func(f *frame) value.Value {
		v := rendered(f)
		f.c.limitValue(pos, v)
		if sensitive, ok := v.(*value.Sensitive); ok {
			v = value.MarkSecret(value.Interpolate(sensitive.Value))
			f.output.sensitive = true
		}
		f.output.Write(v)
		f.c.limitSize(pos, f.output.Len())
		return value.Undef
	}
}

func (r *revision) translateEPP(file *syntax.File, err error) found[*template] {
	if file, err = r.accept(file, err); err != nil {
		return found[*template]{err: err}
	}
	t := r.translator(file, "")
	code := t.body(syntax.Span{End: len(file.Text)}, nil, file.Params, nil, file.Body)
	asLambda := &syntax.Lambda{Params: file.Params, Body: file.Body}
	return found[*template]{value: &template{body: code, hasParameters: file.HasParams, whole: t.region(asLambda, asLambda)}}
}

func (r *revision) inlineTemplate(text string) found[*template] {
	translate := func(*trace.Set) found[*template] { return r.translateEPP(syntax.ParseEPP("", text)) }
	if !caching.On() {
		return translate(trace.Untracked)
	}
	return r.inlineEPP.Get(trace.Untracked, text, translate)
}

// findEPP takes the argument of epp(), to which Puppet adds the extension unless it names a file as it is.
func (r *revision) findEPP(reads *trace.Set, reference string) found[*template] {
	if !strings.HasSuffix(reference, ".epp") && (!strings.HasPrefix(reference, "/") || !r.env.Tree.IsFile(reads, reference)) {
		reference += ".epp"
	}
	path, err := r.env.FindTemplate(reads, reference)
	if err != nil {
		return found[*template]{err: err}
	}
	return r.translateEPP(parsecache.EPP.Load(r.env.Tree, reads, path))
}

// renderEPP is epp(), which sees only the node's and the top scope, and inline_epp(), which sees the caller's.
func renderEPP(k call) value.Value {
	k.expect(1, 2)
	c := k.f.c
	if k.name == "epp" {
		k.args = slices.Concat(c.withServerPaths(k.args[:1]), k.args[1:])
	}
	if skipped := k.undecidedBy(k.args...); skipped != nil {
		return asText(skipped)
	}
	source := k.text(k.args[0])
	if k.name == "inline_epp" {
		inline := c.inlineTemplate(source.Text)
		if inline.err != nil && !limit.Passed(inline.err) {
			c.failf(k.pos, Syntax, "", "%s", inline.err)
		}
		c.check(k.pos, inline.err)
		f := c.newFrame(k.f.scope, inline.value.body)
		f.caller = k.f
		// Parsing loses the spans, so a secret in the template's own text covers all its output.
		return value.MarkResult(k.runEPP(inline.value, f), source)
	}
	file := c.templates.of(source.Text).get(c)
	if errors.Is(file.err, fs.ErrNotExist) {
		k.missingFile(k.args)
	} else if file.err != nil {
		return asText(k.unreadable(source, file.err))
	}
	return k.runEPP(file.value, c.newFrame(k.f.scope.global(), file.value.body))
}

func (k call) runEPP(t *template, f *frame) value.Value {
	c := k.f.c
	c.enter(k.pos).function = k.name
	t.unit.MarkRun()
	if len(k.args) == 2 {
		k.bindArguments(t, f, k.hash(k.args[1]))
	}
	var out output
	out.Grow(int(t.lastSize.Load()))
	f.output = &out
	if failure, code, problem := t.completeByName(f, func(*parameter, value.Value) {}); failure != nil {
		err := c.errorf(k.pos, code, failure.name, "the template %s", problem)
		err.Related = failure.pos
		panic(err)
	}
	if result, ending := t.runCatching(f, "return"); ending != "" {
		c.leave()
		return result
	}
	t.lastSize.Store(int32(min(out.Len()+out.Len()/8, 64<<10)))
	c.leave()
	if f.mayHaveReturned != nil {
		return either(f.mayHaveReturned, out.Value())
	}
	if out.sensitive {
		// Only the spans that were Sensitive are secret once it is unwrapped.
		return &value.Sensitive{Value: out.Value()}
	}
	return out.Value()
}

func (k call) bindArguments(t *template, f *frame, arguments *value.Hash) {
	for _, argument := range arguments.Entries {
		if k.undecidedBy(argument.Key) != nil {
			continue
		}
		name := f.c.asName(k.text(argument.Key))
		if position, declared := t.positions[name]; declared {
			t.parameters[position].bind(f, argument.Value)
			continue
		}
		if name == "" || strings.ContainsFunc(name, notWordCharacter) {
			f.c.refuse(k.pos, "%s is not a valid name for a variable of a template", value.Inspect(argument.Key))
		}
		if t.hasParameters && !isUndef(argument.Value) {
			f.c.failf(k.pos, UnknownParameter, name, "the template has no parameter named '%s'", name)
		}
		if _, assigned := t.layout.slots[name]; assigned || isReserved(name) {
			f.define(k.pos, name, argument.Value)
		}
	}
	if !t.hasParameters {
		f.arguments = arguments
	}
}

func notWordCharacter(c rune) bool {
	return c > unicode.MaxASCII || c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
}
