package plugins

import (
	"errors"
	"slices"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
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
	handle *opaque
	cache  cache
	// options is the digest of Options and Kind.
	options value.Digest
}

// backendCaches is the part of a session that Hiera backends keep their values in.
type backendCaches struct {
	contexts map[*hierasim.Backend]*lookupContext
	// fileData is the cache of cached_file_data, which all backends share.
	fileData cache
	// slots says where each Ruby object that is the value of an entry was first put.
	slots map[ruby.Value]heldSlot
}

func (s *Session) contextOf(backend *hierasim.Backend) *lookupContext {
	context := s.contexts[backend]
	if context == nil {
		context = &lookupContext{Backend: backend}
		context.options = value.Fingerprint(value.DigestOf(string(backend.Kind)), backend.Options)
		context.handle = &opaque{ruby.NewLastingObject(contextClass, context)}
		remember(&s.contexts, backend, context)
	}
	return context
}

// CallBackend calls a backend as [hierasim.Host] describes. function is nil for one that is not written in Ruby.
func (s *Session) CallBackend(scope Scope, function *Function, backend *hierasim.Backend, key []value.Value) (value.Value, error) {
	context := s.contextOf(backend)
	args := make([]value.Value, 0, 3)
	switch backend.Kind {
	case hierasim.LookupKey:
		args = append(args, key[0])
	case hierasim.DataDig:
		args = append(args, value.NewArray(key...))
	}
	args = append(args, backend.Options, context.handle)
	var result value.Value
	var err error
	if function == nil {
		result, err = scope.Call(backend.Function, args, nil)
	} else {
		call := invocation{callee: callee{session: s, scope: backendScope{scope}, context: context}, args: args[:len(args)-2]}
		if name, ok := args[0].(*value.String); ok && name.Text != "" && s.takesAnyKey(function) {
			call.key = name
			call.args = nil
		}
		result, err = s.call(function, &call, args, nil)
	}
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	return result, err
}

// onContext makes a call to a context, which a recording of that context's backend can make again.
func (s *Session) onContext(context *lookupContext, call scopeCall) answer {
	if s.recorder != nil && s.recorder.context == context {
		return s.recorder.make(call)
	}
	s.vm.MarkUncacheable()
	return call(callee{session: s, context: context})
}

// IsContext reports whether v is the context of a Hiera backend, whose methods Puppet code may call.
func IsContext(v value.Value) bool {
	handle, ok := v.(*opaque)
	return ok && ruby.ClassOf(handle.object) == contextClass
}

// CallContext calls a method of the context that is the first of args.
func (s *Session) CallContext(scope Scope, method string, args []value.Value, block Block) (value.Value, error) {
	result := s.run(scope, ruby.MaxSteps, nil, func(Scope) value.Value {
		return s.vm.ToValue(s.vm.CallWithBlock(args[0].(*opaque).object, method, s.fromValues(args[1:]), s.toProc(block)))
	})
	if result.abort != nil {
		code := unfinished{what: "the context's " + method, remedy: "stub the backend's keys in the settings", reach: &reach{open: true}, args: args}
		return unknownFor(scope, result.abort, code), nil
	}
	return result.value, result.err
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

func contextOf(c native.Call) *lookupContext { return native.Data[*lookupContext](c.VM, c.Self) }

func askContext(c native.Call, call scopeCall) answer {
	return sessionOf(c.VM).onContext(contextOf(c), call)
}

func defineLookup(lookup *ruby.Class) {
	lookup.Nest(contextClass)
	define := func(names string, arguments int, body native.Func) {
		native.Method(contextClass, names, arguments, arguments, body).Transparent()
	}
	defineCacheMethods(define)
	define("environment_name", 0, func(c native.Call) ruby.Value { return c.Call(environmentModule, "name") })
	define("module_name", 0, func(c native.Call) ruby.Value {
		return textOrNil(catalog.Word(askContext(c, func(to callee) answer { return answer{value: value.Str(to.context.Module)} }).value))
	})
	define("interpolate", 1, func(c native.Call) ruby.Value {
		raw := c.ToValue(c.Args[0])
		if !isShareable(raw) {
			c.MarkUncacheable()
		}
		got := askContext(c, func(to callee) (a answer) {
			a.value, a.err = to.context.Interpolate(raw)
			return a
		})
		return sessionOf(c.VM).result(got.value, got.err)
	})
	define("explain", 0, func(c native.Call) ruby.Value {
		if askContext(c, func(to callee) answer { return answer{value: value.Bool(to.context.IsExplaining())} }).value == value.True {
			c.MarkUncacheable()
			contextOf(c).Explain(func() string { return value.Display(c.ToValue(c.ToS(c.Yield(c.Block)))) })
		}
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
