package puppetfile

import (
	"errors"
	"path"
	"slices"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/internal/ruby/stdlib"
)

// Parser reads Puppetfiles from a tree, as Parse does.
var Parser = files.Parser[*File]{Kind: trace.Ruby, Parse: func(blob *files.Blob) (*File, error) { return Parse(blob.Path, blob.Text) }}

// reader is the state of one run of a Puppetfile.
type reader struct {
	File
	environment string
	moduleDir   string
	declared    map[string]int
	duplicate   string
}

// Parse is ParseIn for the production environment.
func Parse(name, text string) (*File, error) { return ParseIn("production", name, text) }

// ParseIn runs a Puppetfile as it would be deployed to an environment. With an error, which is an *Error, it
// returns the modules declared before it.
func ParseIn(environment, name, text string) (*File, error) {
	r := &reader{environment: environment, moduleDir: "modules", declared: map[string]int{}}
	text, r.G10k = fromG10k(text)
	tree, err := parser.Parse(text)
	if err == nil {
		vm := ruby.New(&ruby.Host{Require: require})
		vm.Data = r
		err = vm.Protect(func() {
			self := ruby.NewObject(dsl(), nil)
			vm.SetIVar(self, "@librarian", ruby.NewObject(librarian(), nil))
			vm.RunAs(ruby.Compile(name, tree), self)
		})
	}
	if err == nil {
		return &r.File, nil
	}
	problem := describe(name, err)
	problem.Duplicate = r.duplicate
	return &r.File, problem
}

func describe(name string, err error) *Error {
	result := &Error{Path: name, Message: err.Error()}
	if syntax, ok := errors.AsType[*parser.Error](err); ok {
		result.Line = syntax.Line
		result.Message = syntax.Message
		result.Unsupported = syntax.Unsupported
	} else if raised, ok := errors.AsType[*ruby.Error](err); ok {
		result.Line = raised.Line
		result.Message = raised.Message.Masked()
	} else if abort, ok := errors.AsType[*ruby.Abort](err); ok {
		result.Line = abort.Line
		result.Message = abort.Reason
		result.Unsupported = true
	}
	result.Line = max(result.Line, 1)
	result.Message = Redact(result.Message)
	return result
}

func require(vm *ruby.VM, name, from string) bool {
	if from != "" || !stdlib.Has(name) {
		vm.CannotRun("it needs the library %s", name)
	}
	return false
}

// emptyEnvironment is ENV with nothing set, so that a file that lets a variable override a desyntax is read to its end.
func emptyEnvironment() ruby.Value {
	class := ruby.NewClass("ENV", ruby.ObjectClass)
	class.Lacks("[]= store delete to_h to_hash keys values values_at each each_pair select filter find any? map slice")
	define := func(names string, answer func(vm *ruby.VM, args []ruby.Value) ruby.Value) {
		class.Define(names, 1, 2, func(vm *ruby.VM, _ ruby.Value, args []ruby.Value, _ *ruby.Proc) ruby.Value {
			if r, name := vm.Data.(*reader), vm.AsText(args[0]); !slices.Contains(r.Variables, name) {
				r.Variables = append(r.Variables, name)
			}
			return answer(vm, args)
		})
	}
	define("[]", func(*ruby.VM, []ruby.Value) ruby.Value { return ruby.Nil })
	define("key? has_key? include?", func(*ruby.VM, []ruby.Value) ruby.Value { return ruby.Bool(false) })
	define("fetch", func(vm *ruby.VM, args []ruby.Value) ruby.Value {
		if len(args) == 1 {
			vm.CannotRun("it needs the environment variable %s", vm.AsText(args[0]))
		}
		return args[1]
	})
	return ruby.NewObject(class, nil)
}

// librarian is the class of @librarian, through which r10k tells a Puppetfile its environment. It stands for
// @librarian.environment as well.
var librarian = sync.OnceValue(func() *ruby.Class {
	class := ruby.NewClass("R10K::ModuleLoader::Puppetfile", ruby.ObjectClass)
	class.Lacks("basedir moduledir modules puppetfile_path default_branch_override add_module ref dirname path")
	class.Define("environment", 0, 0, func(_ *ruby.VM, self ruby.Value, _ []ruby.Value, _ *ruby.Proc) ruby.Value { return self })
	class.Define("environment_name name", 0, 0, func(vm *ruby.VM, _ ruby.Value, _ []ruby.Value, _ *ruby.Proc) ruby.Value {
		r := vm.Data.(*reader)
		r.ReadsEnvironmentName = true
		return ruby.NewString(r.environment)
	})
	return class
})

var dsl = sync.OnceValue(func() *ruby.Class {
	class := ruby.NewClass("Puppetfile", ruby.ObjectClass)
	class.Lacks("")
	class.SetConst("ENV", emptyEnvironment())
	// r10k takes the Forge from its own settings.
	class.Define("forge exclusion", 1, 1, func(*ruby.VM, ruby.Value, []ruby.Value, *ruby.Proc) ruby.Value { return ruby.Nil })
	class.Define("moduledir", 1, 1, func(vm *ruby.VM, _ ruby.Value, args []ruby.Value, _ *ruby.Proc) ruby.Value {
		vm.Data.(*reader).moduleDir = path.Clean(vm.AsText(args[0]))
		return ruby.Nil
	})
	class.Define("mod", 1, 3, func(vm *ruby.VM, _ ruby.Value, args []ruby.Value, _ *ruby.Proc) ruby.Value {
		vm.Data.(*reader).declare(vm, vm.AsText(args[0]), optionsOf(vm, args[1:]))
		return ruby.Nil
	})
	return class
})
