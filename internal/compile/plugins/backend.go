package plugins

import (
	"errors"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

var (
	contextClass = ruby.NewClass("Puppet::Pops::Lookup::Context", ruby.ObjectClass)
	errNotFound  = errors.New("not_found was called outside a Hiera backend")
)

// lookupContext is the last argument of a Hiera backend.
type lookupContext struct {
	*hierasim.Backend
	cache *ruby.Hash
}

// CallBackend calls a backend as [hierasim.Host] describes. function is nil for one that is not written in Ruby.
func (s *Session) CallBackend(scope Scope, function *Function, backend *hierasim.Backend, key []value.Value) (value.Value, error) {
	if s.contexts[backend] == nil {
		remember(&s.contexts, backend, &opaque{ruby.NewObject(contextClass, &lookupContext{backend, ruby.NewHash()})})
	}
	args := []value.Value{backend.Options, s.contexts[backend]}
	switch backend.Kind {
	case hierasim.LookupKey:
		args = append(key[:1:1], args...)
	case hierasim.DataDig:
		args = append([]value.Value{value.NewArray(key...)}, args...)
	}
	var result value.Value
	var err error
	if function == nil {
		result, err = scope.Call(backend.Function, args, nil)
	} else {
		result, err = s.Call(backendScope{scope}, function, args, nil)
	}
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	return result, err
}

// IsContext reports whether v is the context of a Hiera backend, whose methods Puppet code may call.
func IsContext(v value.Value) bool {
	handle, ok := v.(*opaque)
	return ok && ruby.ClassOf(handle.object) == contextClass
}

// CallContext calls a method of the context that is the first of args.
func (s *Session) CallContext(scope Scope, method string, args []value.Value, block Block) (value.Value, error) {
	result, abort, err := s.run(scope, func() value.Value {
		return s.vm.ToValue(s.vm.CallWithBlock(args[0].(*opaque).object, method, s.fromValues(args[1:]), s.toProc(block)))
	})
	if abort != nil {
		code := unfinished{what: "the context's " + method, remedy: "stub the backend's keys in the settings", reach: &reach{open: true}, args: args}
		return unknownFor(scope, abort, code), nil
	}
	return result, err
}

// contextMethods are those that Puppet declares for its own language.
var contextMethods = strings.Fields(`not_found explain interpolate cache cache_all cache_has_key cached_value cached_entries
	cached_file_data environment_name module_name`)

// IsContextMethod reports whether a context has a method of that name.
func IsContextMethod(name string) bool { return slices.Contains(contextMethods, name) }

// backendScope keeps a backend that cannot be run from making the catalog partial: Hiera has its own
// way with a source that cannot be asked.
type backendScope struct{ Scope }

// Skip implements Scope.
func (backendScope) Skip(*value.Cause) {}

func defineLookup(lookup *ruby.Class) {
	lookup.Nest(contextClass)
	self := func(c native.Call) *lookupContext { return native.Data[*lookupContext](c.VM, c.Self) }
	define := func(names string, arguments int, body native.Func) {
		native.Method(contextClass, names, arguments, arguments, body).Transparent()
	}
	for name, method := range map[string]string{
		"cache": "store", "cache_all": "update", "cache_has_key": "key?", "cached_value": "[]", "cached_entries": "each_pair",
	} {
		native.Method(contextClass, name, 0, 2, func(c native.Call) ruby.Value {
			return c.CallWithBlock(self(c).cache, method, c.Args, c.Block)
		}).Transparent()
	}
	define("cached_file_data", 1, cachedFileData)
	define("environment_name", 0, func(c native.Call) ruby.Value { return c.Call(environmentModule, "name") })
	define("module_name", 0, func(c native.Call) ruby.Value { return textOrNil(self(c).Module) })
	define("interpolate", 1, func(c native.Call) ruby.Value {
		return sessionOf(c.VM).result(self(c).Interpolate(c.ToValue(c.Args[0])))
	})
	define("explain", 0, func(c native.Call) ruby.Value {
		self(c).Explain(func() string { return value.Display(c.ToValue(c.ToS(c.Yield(c.Block)))) })
		return ruby.Nil
	})
	define("not_found", 0, func(c native.Call) ruby.Value {
		throwIfCaught(c, "no_such_key")
		sessionOf(c.VM).raiseAs(ruby.Exception, errNotFound) // which a plain rescue lets pass, as it does a throw
		return nil
	})
	native.Static(native.Module(lookup, "HieraConfig"), "symkeys_to_string", 1, 1, func(c native.Call) ruby.Value {
		return withStringKeys(c.VM, c.Args[0])
	}).Transparent()
}

// throwIfCaught throws a symbol if some Ruby is waiting for it.
func throwIfCaught(c native.Call, tag ruby.Symbol) {
	if c.Catches(tag) {
		c.Call(c.Self, "throw", tag)
	}
}

func cachedFileData(c native.Call) ruby.Value {
	s := sessionOf(c.VM)
	name := c.Text(0)
	if s.fileData[name] == nil {
		data := c.Call(c.Const("File"), "read", c.Args[0])
		if c.Block != nil {
			data = c.Yield(c.Block, data)
		}
		remember(&s.fileData, name, data)
	}
	return s.fileData[name]
}

func withStringKeys(vm *ruby.VM, v ruby.Value) (converted ruby.Value) {
	converted = v
	vm.Nested(func() {
		switch v := v.(type) {
		case *ruby.Array:
			items := ruby.NewArray()
			for _, item := range v.Items {
				items.Items = append(items.Items, withStringKeys(vm, item))
			}
			converted = items
		case *ruby.Hash:
			hash := ruby.NewHash()
			for key, item := range v.All(vm) {
				if _, ok := key.(ruby.Symbol); ok {
					key = vm.ToS(key)
				}
				hash.Set(vm, key, withStringKeys(vm, item))
			}
			converted = hash
		}
	})
	return converted
}
