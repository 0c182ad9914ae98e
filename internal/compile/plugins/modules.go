package plugins

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

func defineEnvironment(puppet, parser *ruby.Class) {
	native.Static(environmentModule, "to_s", 0, 0, func(c native.Call) ruby.Value { return ruby.NewString(sessionOf(c.VM).loader.env.Name) })
	native.Static(environmentModule, "name", 0, 0, func(c native.Call) ruby.Value { return ruby.Symbol(sessionOf(c.VM).loader.env.Name) })

	native.Static(puppet, "lookup", 1, 1, func(c native.Call) ruby.Value {
		switch c.Args[0] {
		case ruby.Symbol("current_environment"):
			return environmentModule
		case ruby.Symbol("global_scope"):
			return newScope(currentScope(c.VM).Global())
		}
		return c.Refuse("Puppet.lookup", "the inner state of the server")
	})

	class := native.Class(puppet, "Module", ruby.ObjectClass)
	find := func(c native.Call) ruby.Value {
		s := sessionOf(c.VM)
		if module := s.loader.env.Module(s.reads, c.Text(0)); module != nil {
			return ruby.NewObject(class, module)
		}
		if s.loader.env.Lacks(s.reads, c.Text(0)) {
			c.Args = c.Args[:1]
			c.Refuse("Puppet::Module.find", "a module that is not installed here")
		}
		return ruby.Nil
	}
	native.Static(class, "find", 1, 2, find)
	native.Static(environmentModule, "module", 1, 1, find)
	module := func(c native.Call) *environment.Module { return native.Data[*environment.Module](c.VM, c.Self) }
	native.Method(class, "name", 0, 0, func(c native.Call) ruby.Value { return ruby.NewString(module(c).Name) })
	native.Method(class, "path", 0, 0, func(c native.Call) ruby.Value {
		return ruby.NewString(sessionOf(c.VM).loader.env.ServerPath(module(c).Path))
	})

	metadata := func(c native.Call) environment.Metadata {
		s := sessionOf(c.VM)
		found, err := s.loader.env.Metadata(s.reads, module(c))
		if err != nil {
			c.CannotRun("the module's metadata.json does not load")
		}
		return *cmp.Or(found, &environment.Metadata{})
	}
	native.Method(class, "version", 0, 0, func(c native.Call) ruby.Value { return textOrNil(metadata(c).Version) })
	native.Method(class, "has_metadata?", 0, 0, func(c native.Call) ruby.Value { return ruby.Bool(metadata(c).Name != "") })
	native.Method(class, "forge_name", 0, 0, func(c native.Call) ruby.Value { return textOrNil(strings.ReplaceAll(metadata(c).Name, "-", "/")) })

	finder := native.Module(parser, "Files")
	native.Static(finder, "find_file", 2, 2, findWith((*environment.Environment).FindFile))
	native.Static(finder, "find_template", 2, 2, findWith((*environment.Environment).FindTemplate))
	system := native.Module(puppet, "FileSystem")
	for names, method := range map[string]string{
		"exist?": "exist?", "file?": "file?", "directory?": "directory?", "read read_preserve_line_endings": "read", "binread": "binread",
	} {
		native.Static(system, names, 1, 2, func(c native.Call) ruby.Value { return c.Call(c.Const("File"), method, c.Args[0]) })
	}
}

func findWith(find func(*environment.Environment, *trace.Set, string) (string, error)) native.Func {
	return func(c native.Call) ruby.Value {
		s := sessionOf(c.VM)
		found, err := find(s.loader.env, s.reads, c.Text(0))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return ruby.Nil
		case err != nil:
			c.Args = c.Args[:1]
			return c.OutsidePath("Puppet::Parser::Files", c.Text(0))
		}
		return ruby.NewString(s.loader.env.ServerPath(found))
	}
}
