package puppetfile

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/internal/ruby/stdlib"
)

// Parser reads Puppetfiles from a tree, as Parse does.
var Parser = files.Parser[*File]{Kind: trace.Ruby, Parse: func(blob *files.Blob) (*File, error) { return Parse(blob.Path, blob.Text) }}

var (
	titleSyntax   = regexp.MustCompile(`^(?:(\w+)[-/])?(\w+)$`)
	versionSyntax = regexp.MustCompile(`^\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?$`)
)

// reader is the state of one run of a Puppetfile.
type reader struct {
	File
	moduleDir string
	declared  map[string]int
	duplicate string
}

// Parse runs a Puppetfile. With an error, which is an *Error, it returns the modules declared before it.
func Parse(name, text string) (*File, error) {
	r := &reader{moduleDir: "modules", declared: map[string]int{}}
	tree, err := parser.Parse(text)
	if err == nil {
		vm := ruby.New(&ruby.Host{Require: require})
		vm.Data = r
		err = vm.Protect(func() { vm.RunAs(ruby.Compile(name, tree), ruby.NewObject(dsl(), nil)) })
	}
	if err == nil {
		return &r.File, nil
	}
	fault := describe(name, err)
	fault.Duplicate = r.duplicate
	return &r.File, fault
}

func describe(name string, err error) *Error {
	result := &Error{Path: name, Message: err.Error()}
	if fault, ok := errors.AsType[*parser.Error](err); ok {
		result.Line = fault.Line
		result.Message = fault.Message
		result.Unsupported = fault.Unsupported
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

// emptyEnvironment is ENV with nothing set, so that a file that lets a variable override a default is read to its end.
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
	class.Define("mod", 1, 2, func(vm *ruby.VM, _ ruby.Value, args []ruby.Value, _ *ruby.Proc) ruby.Value {
		vm.Data.(*reader).declare(vm, vm.AsText(args[0]), optionsOf(vm, append(slices.Clip(args), ruby.Nil)[1]))
		return ruby.Nil
	})
	return class
})

// option is one that is neither nil nor false. A symbol is spelled with its colon.
type option struct{ key, text string }

type options []option

// optionsOf reads the second argument of mod. Anything but a hash is a version on the Forge.
func optionsOf(vm *ruby.VM, arg ruby.Value) (all options) {
	add := func(key string, v ruby.Value) {
		if symbol, ok := v.(ruby.Symbol); ok && key != "type" {
			all = append(all, option{key, ":" + string(symbol)})
		} else if ruby.Truthy(v) {
			all = append(all, option{key, vm.AsText(vm.ToS(v))})
		}
	}
	hash, isHash := arg.(*ruby.Hash)
	if !isHash {
		add("version", arg)
		return append(all, option{"type", string(Forge)})
	}
	for key, v := range hash.All(vm) {
		if symbol, ok := key.(ruby.Symbol); ok {
			add(string(symbol), v)
		}
	}
	return all
}

// last returns the option that is written last of those with the given keys.
func (o options) last(keys ...string) (found option) {
	for _, candidate := range o {
		if slices.Contains(keys, candidate.key) {
			found = candidate
		}
	}
	return found
}

func (o options) source() Source {
	for _, source := range []Source{Git, SVN, Local} {
		if o.last(string(source)).text != "" {
			return source
		}
	}
	return Source(o.last("type").text)
}

func (r *reader) declare(vm *ruby.VM, title string, o options) {
	parts := titleSyntax.FindStringSubmatch(title)
	if parts == nil {
		vm.Raise(ruby.ArgumentError, "the module name %q must have the form name or owner-name", title)
	}
	module := &Module{Name: parts[2], Pin: pinOf(vm, parts[1], parts[2], o), Dir: r.moduleDir}
	_, module.Line = vm.Position()
	if line, repeated := r.declared[module.Name]; repeated {
		r.duplicate = module.Name
		vm.Raise(ruby.ArgumentError, "the module %s is declared on line %d already; keep one", module.Name, line)
	}
	if given := o.last("install_path"); given.key != "" {
		module.Dir = path.Clean(given.text)
		if !path.IsAbs(module.Dir) && !fs.ValidPath(module.Dir) {
			vm.Raise(ruby.ArgumentError, "the install_path of %s must be within the environment", module.Name)
		}
	}
	r.declared[module.Name] = module.Line
	r.Modules = append(r.Modules, module)
}

func pinOf(vm *ruby.VM, owner, name string, o options) Pin {
	pin := Pin{Source: o.source()}
	switch pin.Source {
	case Local:
	case Forge:
		pin.Origin = strings.ToLower(owner) + "-" + name
		pin.Version = strings.TrimSuffix(o.last("version").text, ":latest")
		if owner == "" {
			vm.Raise(ruby.ArgumentError, "the Forge module %s needs its owner, as in owner-%[1]s", name)
		}
		if pin.Version != "" && !versionSyntax.MatchString(pin.Version) {
			vm.Raise(ruby.ArgumentError, "%q is no version of %s that r10k can install; write one such as 1.2.3, or :latest", pin.Version, name)
		}
	case Git:
		ref := o.last("version", "branch", "tag", "commit", "ref")
		pin.Origin = o.last("git", "source").text
		pin.DefaultBranch = o.last("default_branch").text
		pin.ControlBranch = ref.text == ":control_branch"
		if !pin.ControlBranch {
			pin.Version = ref.text
			pin.Branch = ref.key == "branch" || (ref.key == "ref" || ref.key == "version") && !fixedRef.MatchString(ref.text)
		}
	case SVN, Tarball:
		pin.Origin = o.last("svn", "source").text
		pin.Version = o.last("version", "rev", "revision", "checksum").text
	default:
		vm.Raise(ruby.ArgumentError, "%s has no source that r10k knows; give a version, :git, :svn or :local", name)
	}
	return pin
}
