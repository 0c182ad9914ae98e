package plugins

import (
	"errors"

	"puppet-impact/hierasim"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
	"puppet-impact/internal/value"
)

const contextTypeName = "Puppet::LookupContext"

var (
	contextClass = ruby.NewClass("Puppet::Pops::Lookup::Context", ruby.ObjectClass)
	errNotFound  = errors.New("not_found was called outside a Hiera backend")
)

// lookupContext is the last argument of a Hiera backend.
type lookupContext struct {
	*hierasim.Backend
	cache *ruby.Hash
}

// CallBackend calls a function as [hierasim.Host] describes.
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
	result, err := s.Call(backendScope{scope}, function, args, nil)
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	return result, err
}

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
	_ = c.Protect(func() { c.Call(c.Self, "throw", tag) }) // the error is that nothing catches it
}

func cachedFileData(c native.Call) ruby.Value {
	s, name := sessionOf(c.VM), c.Text(0)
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
