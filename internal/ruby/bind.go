package ruby

import (
	"slices"
	"strings"
)

// Parameter is a parameter, as Method#parameters describes it.
type Parameter struct {
	// Kind is "req", "opt", "rest", "keyreq", "key", "keyrest" or "block".
	Kind string
	Name string
}

// signature is how a function takes its arguments.
type signature struct {
	parameters []Parameter
	// positional is in the order written; its first locals hold it, if plain is set.
	positional         []parameter
	keywords           []parameter
	required, optional int
	rest               bool
	keywordRest, block store
	plain              bool // there are only required parameters, each a name
	spreads            bool // as a block, it takes a lone array apart
}

type parameter struct {
	name     string
	store    store
	fallback code
	rest     bool
}

// store assigns to a target.
type store func(*frame, Value)

// bind assigns the arguments. Unless strict, it takes them as a block does.
func (f *frame) bind(args []Value, block *Proc, strict bool) {
	vm := f.vm
	s := &f.fn.signature
	var keywords *Hash
	if n := len(args); n > 0 {
		if h, ok := args[n-1].(*Hash); ok && h.keywords {
			if s.keywords != nil || s.keywordRest != nil {
				keywords = h
				args = args[:n-1]
			} else if !s.rest {
				h.keywords = false
			}
		}
	}
	switch {
	case strict && s.rest:
		vm.checkArity(len(args), s.required, Variadic)
	case strict:
		if len(args) > s.required+s.optional && IsEmbedded(f.fn.file) {
			vm.CannotRun("this form of a method of the standard library is not supported")
		}
		vm.checkArity(len(args), s.required, s.required+s.optional)
	case s.spreads && len(args) == 1:
		if array, ok := tryConvert[*Array](vm, args[0], "to_ary"); ok {
			args = array.Items
		}
	}
	if s.plain {
		copy(f.locals[:s.required], args)
		return
	}
	f.bindPositional(args)
	f.bindKeywords(keywords)
	if s.block != nil && block != nil {
		s.block(f, block)
	}
}

func (f *frame) bindPositional(args []Value) {
	spare := max(0, len(args)-f.fn.required)
	for _, p := range f.fn.positional {
		switch {
		case p.rest:
			p.store(f, f.vm.array(append([]Value(nil), args[:spare]...)))
			args = args[spare:]
		case p.fallback != nil && spare == 0:
			p.store(f, p.fallback(f))
		case len(args) == 0:
			p.store(f, Nil)
		default:
			if p.fallback != nil {
				spare--
			}
			p.store(f, args[0])
			args = args[1:]
		}
	}
}

func (f *frame) bindKeywords(given *Hash) {
	vm := f.vm
	s := &f.fn.signature
	if s.keywords == nil && s.keywordRest == nil {
		return
	}
	left := NewHash()
	if given != nil {
		left.replace(vm, given)
	}
	var missing []Value
	for _, p := range s.keywords {
		if v := left.Delete(vm, Symbol(p.name)); v != nil {
			p.store(f, v)
		} else if p.fallback != nil {
			p.store(f, p.fallback(f))
		} else {
			missing = append(missing, Symbol(p.name))
		}
	}
	vm.refuseKeywords("missing", missing)
	if s.keywordRest != nil {
		s.keywordRest(f, left)
	} else {
		vm.refuseKeywords("unknown", left.keys(vm))
	}
}

func (vm *VM) refuseKeywords(problem string, names []Value) {
	if len(names) == 0 {
		return
	}
	message := NewString(problem + " keyword" + strings.Repeat("s", min(1, len(names)-1)) + ": ")
	vm.inspectInto(message, names)
	vm.RaiseException(NewException(ArgumentError, message))
}

func arity(parameters []Parameter, lambda bool) int {
	has := func(kind string) bool {
		return slices.ContainsFunc(parameters, func(p Parameter) bool { return p.Kind == kind })
	}
	n := 0
	for _, p := range parameters {
		if p.Kind == "req" {
			n++
		}
	}
	open := has("rest") || has("opt") && lambda
	switch {
	case has("keyreq") && !open:
		return n + 1
	case open || lambda && (has("key") || has("keyrest")):
		return -n - 1
	}
	return n
}
