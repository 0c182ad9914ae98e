package compiler

import (
	"fmt"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/puppet/types"
)

// expr is translated code. It never returns nil.
type expr func(*frame) value.Value

// translator turns the syntax of one body into closures. It only binds names: nothing is loaded
// until the code runs, so a branch that a node does not take is not in its trace.
type translator struct {
	*revision
	file   *syntax.File
	module string
	// watched says that the coverage recorder wants to know which parts of the file run.
	watched bool
	layout  *layout
	// size is the number of slots that the frame needs.
	size int
	// parameters holds those of the signature whose defaults are being translated.
	parameters map[string]bool
	folding    bool
	// discarded holds the declarations and calls whose value nothing uses.
	discarded map[syntax.Node]bool
	// readers holds the translated calls that only read data or a file, for a region that is skipped to make.
	readers map[*syntax.Call]expr
}

func (r *revision) translator(file *syntax.File, module string) *translator {
	return &translator{
		revision: r, file: file, module: module, watched: r.options.Coverage.Watches(file.Path),
		discarded: map[syntax.Node]bool{}, readers: map[*syntax.Call]expr{},
	}
}

// pos returns nil in an inline template, whose errors belong to the call.
func (t *translator) pos(n syntax.Node) *catalog.Pos {
	if t.file.Path == "" {
		return nil
	}
	offset := n.Range().Start
	line := t.file.Line(offset)
	return &catalog.Pos{File: t.file.Path, Line: line, Column: offset - t.file.LineStart(line) + 1}
}

func constant(v value.Value) expr { return func(*frame) value.Value { return v } }

func (t *translator) expr(e syntax.Expr) expr {
	if v := literal(e); v != nil {
		return constant(v)
	}
	if !t.folding && caching.On() && isConstant(e) {
		return t.fold(e)
	}
	switch e := e.(type) {
	case *syntax.Variable:
		return t.variable(e)
	case *syntax.Interpolation:
		return t.interpolation(e)
	case *syntax.Heredoc:
		return t.heredoc(e)
	case *syntax.Regex:
		return t.regex(e)
	case *syntax.TypeName:
		return t.typeName(e, false)
	case *syntax.Array:
		items := t.list(e.Elements)
		return func(f *frame) value.Value { return value.NewArray(items(f)...) }
	case *syntax.Hash:
		return t.hash(e)
	case *syntax.Unary:
		return t.unary(e)
	case *syntax.Binary:
		return t.binary(e)
	case *syntax.Assignment:
		return t.assignment(e)
	case *syntax.Access:
		return t.access(e)
	case *syntax.Call:
		return t.call(e)
	case *syntax.If:
		return t.conditional(e)
	case *syntax.Case:
		return t.caseOf(e)
	case *syntax.Selector:
		return t.selector(e)
	case *syntax.Resource:
		return t.declaration(e)
	case *syntax.ResourceDefaults:
		return t.resourceDefaults(e)
	case *syntax.ResourceOverride:
		return t.resourceOverride(e)
	case *syntax.Collector:
		return t.collector(e)
	case *syntax.Relationship:
		return t.relationship(e)
	case *syntax.Text:
		return t.text(e)
	case *syntax.Render:
		return t.render(e)
	case syntax.Definition:
		return constant(value.Undef)
	}
	panic(fmt.Sprintf("no translation for %T", e))
}

// literal returns the value of a scalar literal, or nil for any other expression.
func literal(e syntax.Expr) value.Value {
	switch e := e.(type) {
	case *syntax.Undef:
		return value.Undef
	case *syntax.Default:
		return value.Default
	case *syntax.Bool:
		return value.Bool(e.Value)
	case *syntax.Int:
		return value.Int(e.Value)
	case *syntax.Float:
		return value.Float(e.Value)
	case *syntax.String:
		return value.Str(e.Value)
	case *syntax.Name:
		return value.Str(e.Value)
	}
	return nil
}

func (t *translator) exprs(list []syntax.Expr) []expr {
	out := make([]expr, len(list))
	for i, e := range list {
		out[i] = t.expr(e)
	}
	return out
}

func isSplat(e syntax.Expr) bool {
	unary, ok := e.(*syntax.Unary)
	return ok && unary.Op == syntax.OpSplat
}

// list translates the elements of an array or the arguments of a call, where a splat unfolds.
func (t *translator) list(list []syntax.Expr) func(*frame) []value.Value {
	items := t.exprs(list)
	splats := make([]bool, len(list))
	for i, e := range list {
		splats[i] = isSplat(e)
	}
	return func(f *frame) []value.Value {
		out := make([]value.Value, 0, len(items))
		for i, item := range items {
			v := item(f)
			if splats[i] {
				out = append(out, v.(*value.Array).Items...)
			} else {
				out = append(out, v)
			}
		}
		return out
	}
}

// named translates a value that is bound to a name, which may say that it is a secret.
func (t *translator) named(name string, e syntax.Expr) expr {
	v := t.expr(e)
	if !value.SecretName(name) {
		return v
	}
	return func(f *frame) value.Value { return value.MarkNamed(v(f)) }
}

func (t *translator) hash(e *syntax.Hash) expr {
	keys := make([]expr, len(e.Entries))
	values := make([]expr, len(e.Entries))
	literals := map[string]bool{}
	for i, entry := range e.Entries {
		name := ""
		if text, ok := literal(entry.Key).(*value.String); ok {
			name = text.Text
			literals[text.Text] = true
		}
		keys[i] = t.expr(entry.Key)
		values[i] = t.named(name, entry.Value)
	}
	if len(literals) == len(keys) {
		return func(f *frame) value.Value {
			entries := make([]value.Entry, len(keys))
			for i := range entries {
				entries[i] = value.Entry{Key: keys[i](f), Value: values[i](f)}
			}
			return value.NewHash(entries...)
		}
	}
	return func(f *frame) value.Value {
		b := value.NewHashBuilder(len(keys))
		for i := range keys {
			key := keys[i](f)
			v := values[i](f)
			if name, ok := key.(*value.String); ok {
				v = markByName(name.Text, v)
			}
			b.Set(key, v)
		}
		return b.Hash()
	}
}

// markByName is named for a name that is known only when the code runs.
func markByName(name string, v value.Value) value.Value {
	if v.Kind() >= value.KindString && value.SecretName(name) {
		return value.MarkNamed(v)
	}
	return v
}

func (t *translator) interpolation(e *syntax.Interpolation) expr {
	parts := t.exprs(e.Parts)
	pos := t.pos(e)
	if len(parts) == 1 {
		return func(f *frame) value.Value {
			v := parts[0](f)
			f.c.limitValue(pos, v)
			return f.c.made(pos, value.Interpolate(v))
		}
	}
	return func(f *frame) value.Value {
		var few [8]value.Value
		values := few[:0]
		size := 0
		for _, part := range parts {
			v := part(f)
			values = append(values, v)
			if text, ok := v.(*value.String); ok {
				size += len(text.Text)
			} else {
				size += sizeOf(v)
			}
		}
		f.c.limitSize(pos, size)
		f.c.build(pos, size)
		var b value.Builder
		b.Grow(size)
		for _, v := range values {
			b.Write(v)
		}
		return b.Value()
	}
}

func (t *translator) heredoc(e *syntax.Heredoc) expr {
	text := t.expr(e.Text)
	pos := t.pos(e)
	if isText(e.Text) {
		return text
	}
	return func(f *frame) value.Value {
		v := text(f)
		if known, ok := v.(*value.String); ok {
			f.c.check(pos, syntax.CheckHeredoc(e.Syntax, known.Text))
		}
		return v
	}
}

func (t *translator) regex(e *syntax.Regex) expr {
	pattern, err := regex.Compile(e.Pattern, 0)
	if err == nil {
		return constant(&value.Regexp{Regexp: pattern})
	}
	pos := t.pos(e)
	return func(f *frame) value.Value { panic(f.c.adopt(pos, err)) }
}

// typeName translates a capitalised name. With keys after it, one whose module is not here can only
// be a resource type, since an alias takes none.
func (t *translator) typeName(e *syntax.TypeName, hasKeys bool) expr {
	name := names.Canonical(e.Value)
	pos := t.pos(e)
	if builtin, ok := types.Named(name); ok {
		return constant(builtin)
	}
	named := t.typeNames.of(name)
	return func(f *frame) value.Value {
		resolved := named.get(f.c)
		markRun(resolved.units)
		f.c.check(pos, resolved.err)
		if resolved.notInstalled {
			unknown := f.c.recordMissingModule(pos, "type", names.Capitalize(name))
			if resolved.value == nil && hasKeys {
				return types.NewResource(names.Capitalize(name), "")
			} else if resolved.value == nil {
				return unknown
			}
		}
		if resolved.value == nil {
			f.c.failf(pos, UnknownType, e.Value, "there is no resource type or data type %s", e.Value)
		}
		return resolved.value
	}
}
