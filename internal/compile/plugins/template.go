package plugins

import (
	"strings"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/parsecache"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

var templateClass = ruby.NewClass("Puppet::Parser::TemplateWrapper", ruby.ObjectClass)

// template is the state of the object in which an ERB template runs.
type template struct {
	scope Scope
	file  string
}

// IVar implements ruby.IVarSource. A variable that is undef is not set.
func (t template) IVar(vm *ruby.VM, name string) ruby.Value {
	if facts := sessionOf(vm).observedFacts(t.scope, name[1:]); facts != nil {
		return facts
	}
	v := t.scope.Var(name[1:])
	if v == nil && strings.Contains(name, "_") {
		// Other characters in the name of a fact become underscores.
		v = t.scope.Var(strings.ReplaceAll(name[1:], "_", "-"))
	}
	if v == nil || v == value.Undef {
		return nil
	}
	return sessionOf(vm).variable(t.scope, name[1:], v)
}

func defineTemplate(parser *ruby.Class) {
	parser.Nest(templateClass)
	// Real Puppet has only these besides, so that a variable written without its @ is an error.
	templateClass.Lacks(`absolute_path? benchmark chuser clear_environment deterministic_rand deterministic_rand_int
		exit_on_fail get_env get_environment merge_environment path_to_uri pretty_backtrace replace_file result
		safe_posix_fork set_env skip_external_facts symbolizehash thinmark uri_encode uri_query_encode uri_to_path
		uri_unescape which withenv withumask`)
	defineLogging(templateClass)
	self := func(c native.Call) template { return native.Data[template](c.VM, c.Self) }
	native.Method(templateClass, "scope", 0, 0, func(c native.Call) ruby.Value { return newScope(self(c).scope) }).Transparent()
	defineTemplateMaker()
	native.Method(templateClass, "file", 0, 0, func(c native.Call) ruby.Value {
		if self(c).file == "" {
			return ruby.Nil
		}
		return ruby.NewString(fileName(c.VM, self(c).file))
	})
	native.Method(templateClass, "has_variable?", 1, 1, func(c native.Call) ruby.Value {
		return hasValue(c, self(c).scope, c.AsName(c.Args[0]))
	})
	native.Method(templateClass, "instance_variables", 0, 0, func(c native.Call) ruby.Value {
		names := c.Call(c.Call(newScope(self(c).scope), "to_hash"), "keys")
		return c.CallWithBlock(names, "map", nil, ruby.NewProc(func(vm *ruby.VM, name []ruby.Value) ruby.Value {
			return ruby.Symbol("@" + strings.ReplaceAll(vm.AsText(name[0]), "-", "_"))
		}))
	}).Transparent()
	native.Method(templateClass, "classes", 0, 0, func(c native.Call) ruby.Value { return ruby.NewStrings(self(c).scope.Classes()) })
	native.Method(templateClass, "all_tags", 0, 0, func(c native.Call) ruby.Value { return ruby.NewStrings(self(c).scope.Tags()) })
	native.Method(templateClass, "tags", 0, 0, func(c native.Call) ruby.Value {
		c.Raise(ruby.NotImplementedError, "a template has all_tags, not tags")
		return nil
	})
}

// defineTemplateMaker lets a function render a template by the class that template() itself uses.
func defineTemplateMaker() {
	maker := ruby.NewClass(templateClass.Name(), ruby.ObjectClass)
	native.Static(templateClass, "new", 1, 1, func(c native.Call) ruby.Value {
		return ruby.NewObject(maker, native.Data[scopeData](c.VM, c.Args[0]))
	}).Transparent()
	native.Method(maker, "file=", 1, 1, func(c native.Call) ruby.Value {
		c.SetIVar(c.Self, "@file", c.Args[0])
		return c.Args[0]
	}).Transparent()
	native.Method(maker, "result", 0, 1, func(c native.Call) ruby.Value {
		function := "inline_template"
		source := c.Arg(0)
		if file := c.IVar(c.Self, "@file"); source == ruby.Nil && file != nil {
			function = "template"
			source = file
		}
		return sessionOf(c.VM).callFunction(scopeOf(c), ruby.Symbol(function), []ruby.Value{source}, nil)
	}).Transparent()
}

func textOrNil(text string) ruby.Value {
	if text == "" {
		return ruby.Nil
	}
	return ruby.NewString(text)
}

// Render renders an ERB file, which the caller read as trace.ERB. The result is a String or an Unknown.
func (s *Session) Render(scope Scope, blob *files.Blob) (value.Value, error) {
	return s.render(template{scope, blob.Path}, blob)
}

const inlineTemplateName = "inline template"

// RenderInline renders the argument of inline_template.
func (s *Session) RenderInline(scope Scope, text *value.String) (value.Value, error) {
	blob := s.loader.inline.Get(trace.Untracked, text.Text, func(*trace.Set) *files.Blob {
		// A file loses one byte order mark, and a string keeps its own.
		return &files.Blob{Path: inlineTemplateName, Text: "\ufeff" + text.Text}
	})
	result, err := s.render(template{scope: scope}, blob)
	if !text.IsSecret() {
		return result, err
	}
	// The secret is part of the source here, where nothing tracks it.
	if err != nil {
		return nil, &Error{Message: "an inline template that holds a secret fails"}
	}
	if unknown, ok := result.(*value.Unknown); ok {
		cause := &value.Cause{Source: unknown.Cause.Source, What: "an inline template that holds a secret", Why: "it cannot be run here"}
		return &value.Unknown{Origin: unknown.Origin, Cause: cause}, nil
	}
	return value.MarkSecret(result), nil
}

func (s *Session) render(t template, blob *files.Blob) (value.Value, error) {
	result := s.perform(&invocation{callee: callee{session: s, scope: t.scope}, file: blob}, func(scope Scope) value.Value {
		self := ruby.NewObject(templateClass, template{scope, t.file})
		return s.vm.ToValue(s.vm.ToS(s.vm.RunAs(s.program(parsecache.ERB, blob), self)))
	})
	if result.err != nil || result.abort == nil && result.value.Kind() != value.KindUnknown {
		return result.value, result.err
	}
	code := unfinished{what: "template " + blob.Path, remedy: "move what cannot be run into a function, and stub that in the settings"}
	if t.file == "" {
		code.what = "an inline template"
	}
	if result.abort == nil {
		return attributed(result.value, code), nil
	}
	code.reach = s.loader.reachOf(s.reads, parsecache.ERB, blob)
	return unknownFor(t.scope, result.abort, code), nil
}
