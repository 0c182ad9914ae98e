package ruby

import (
	"math"
	"slices"

	"puppet-impact/internal/base/rubytext"
	"puppet-impact/internal/base/value"
)

// FromValue returns a Ruby copy of a Puppet value. Hashes are converted as they are read. Undef is nil, and
// default is :default.
func (vm *VM) FromValue(v value.Value) Value {
	vm.tainted = vm.tainted || value.TaintOf(v) != 0
	return vm.fromValue(v, false)
}

// FromFrozenValue is FromValue with the result frozen at every depth, as facts are.
func (vm *VM) FromFrozenValue(v value.Value) Value {
	vm.tainted = vm.tainted || value.TaintOf(v) != 0
	return vm.fromValue(v, true)
}

// FromObservedHash is FromFrozenValue for a hash without unknown keys, whose reads an observer is to hear of.
func (vm *VM) FromObservedHash(source *value.Hash, observer Observer) Value {
	h := vm.FromFrozenValue(source).(*Hash)
	h.observer = observer
	return h
}

func (vm *VM) fromValue(v value.Value, frozen bool) Value {
	h := header{frozen: frozen}
	switch v := v.(type) {
	case *value.String:
		s := &String{header: h, binary: v.IsBytes()}
		s.appendSpans(v.Text, v.Secrets())
		return s
	case value.Bool:
		return Bool(v)
	case value.Int:
		return Int(v)
	case value.Float:
		return Float(v)
	case *value.Array:
		vm.Spend(len(v.Items))
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = vm.fromValue(item, frozen)
		}
		return &Array{header: h, Items: items, origin: v}
	case *value.Hash:
		return &Hash{header: h, source: v, origin: v, frozenSource: frozen}
	case *value.Regexp:
		return &Regexp{Regexp: v.Regexp, isData: true}
	case *value.Unknown:
		if v.Parts == nil {
			return &Unknown{v}
		}
		return vm.ToS(&Unknown{v})
	}
	switch {
	case v.Kind() == value.KindUndef:
		return Nil
	case v.Kind() == value.KindDefault:
		return Symbol("default")
	case vm.host.Wrap == nil:
		vm.CannotRun("Puppet's own data types are not available here")
	}
	return vm.host.Wrap(vm, v)
}

// Origin returns the Puppet array or hash that v was converted from, or nil if there is none or v has changed since.
// Each conversion makes a new Ruby object, so this is what tells that two are one object in Puppet.
func (vm *VM) Origin(v Value) value.Value {
	switch v := v.(type) {
	case *Array:
		if v.origin != nil && v.origin != value.EmptyArray && !vm.Changed(v) {
			return v.origin
		}
	case *Hash:
		v.readAll()
		if v.origin != nil && v.origin != value.EmptyHash && !vm.Changed(v) {
			return v.origin
		}
	}
	return nil
}

// ToValue returns a Puppet copy of a Ruby value. It aborts on one that neither it nor the Host can convert.
func (vm *VM) ToValue(v Value) value.Value { return vm.export(v, vm.unwrap) }

func (vm *VM) unwrap(v Value) value.Value {
	if vm.host.Unwrap != nil {
		if converted := vm.host.Unwrap(vm, v); converted != nil {
			return converted
		}
	}
	switch v {
	case Symbol("undef"):
		return value.Undef
	case Symbol("default"):
		return value.Default
	}
	vm.CannotRun("this Ruby %s has no Puppet value here", ClassOf(v).name)
	return nil
}

func (vm *VM) export(v Value, other func(Value) value.Value) value.Value {
	switch v := v.(type) {
	case NilType:
		return value.Undef
	case Bool:
		return value.Bool(v)
	case Int:
		return value.Int(v)
	case Float:
		return value.Float(v)
	case *String:
		exported := v.export()
		if s, ok := exported.(*value.String); ok && v.binary {
			return s.AsBytes()
		}
		return exported
	case *Regexp:
		return &value.Regexp{Regexp: v.Regexp}
	case *Unknown:
		return v.Unknown
	case *Array:
		defer vm.nest()()
		vm.Spend(len(v.Items))
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = vm.export(item, other)
		}
		return value.NewArray(items...)
	case *Hash:
		if v.source != nil && len(v.entries) == 0 {
			v.readAll()
			return v.source
		}
		defer vm.nest()()
		b := value.NewHashBuilder(v.Len())
		for key, item := range v.All(vm) {
			b.Set(vm.export(key, other), vm.export(item, other))
		}
		return b.Hash()
	}
	return other(v)
}

// tryConvert returns v as a T, by its conversion method if need be.
func tryConvert[T Value](vm *VM, v Value, method string) (T, bool) {
	if object, ok := v.(*Object); ok {
		if m := vm.findMethod(object.class, method); m != nil {
			v = vm.invoke(m, v, nil, nil)
		}
	}
	mustKnow(v)
	converted, ok := v.(T)
	return converted, ok
}

func convert[T Value](vm *VM, v Value, method string, class *Class) T {
	converted, ok := tryConvert[T](vm, v, method)
	if !ok {
		vm.Raise(TypeError, "no implicit conversion of %s into %s", typeName(v), class.name)
	}
	return converted
}

// AsString takes an argument that must be a String, or raises TypeError. So do the other As methods.
func (vm *VM) AsString(v Value) *String { return convert[*String](vm, v, "to_str", StringClass) }

// AsText takes the text of a String.
func (vm *VM) AsText(v Value) string { return vm.AsString(v).Text() }

// AsArray takes an Array.
func (vm *VM) AsArray(v Value) *Array { return convert[*Array](vm, v, "to_ary", ArrayClass) }

// AsHash takes a Hash.
func (vm *VM) AsHash(v Value) *Hash { return convert[*Hash](vm, v, "to_hash", HashClass) }

// AsName takes a Symbol or a String.
func (vm *VM) AsName(v Value) string {
	vm.secretNames = vm.secretNames || !vm.inSecret && vm.TaintOf(v)&value.HoldsSecret != 0
	if symbol, ok := v.(Symbol); ok {
		return string(symbol)
	}
	s, ok := tryConvert[*String](vm, v, "to_str")
	if !ok {
		vm.raiseAbout(TypeError, "", v, " is not a symbol nor a string")
	}
	return s.Text()
}

// AsInt takes an Integer, or a Float that it truncates.
func (vm *VM) AsInt(v Value) int {
	switch n := v.(type) {
	case Int:
		return int(n)
	case NilType:
		vm.Raise(TypeError, "no implicit conversion from nil to integer")
	case *BigInt:
		vm.Raise(RangeError, "bignum too big to convert into `long'")
	case Float:
		if !(math.Abs(float64(n)) < math.MaxInt64) {
			vm.Raise(RangeError, "float %s out of range of integer", value.FormatFloat(float64(n)))
		}
		return int(n)
	}
	return int(convert[Int](vm, v, "to_int", IntegerClass))
}

// AsFloat takes any number.
func (vm *VM) AsFloat(v Value) float64 {
	switch n := v.(type) {
	case Int:
		return float64(n)
	case *BigInt:
		f, _ := n.Float64()
		return f
	case Float:
		return float64(n)
	}
	vm.Raise(TypeError, "can't convert %s into Float", typeName(v))
	return 0
}

// ToS returns v as "#{v}" would have it: v itself if it is a String, and a hole if it is unknown.
func (vm *VM) ToS(v Value) *String {
	switch v := v.(type) {
	case *String:
		return v
	case *Unknown:
		s := &String{}
		s.appendPart(v.Unknown)
		return s
	}
	return vm.textFrom(v, "to_s")
}

// Inspect calls inspect.
func (vm *VM) Inspect(v Value) *String { return vm.textFrom(v, "inspect") }

func (vm *VM) textFrom(v Value, method string) *String {
	text := vm.Call(v, method)
	if !is[*String](text) && !is[*Unknown](text) {
		vm.CannotRun("%s#%s does not return a string", ClassOf(v).name, method)
	}
	return vm.ToS(text)
}

// Append adds other to s with its secrets and holes, as << does.
func (vm *VM) Append(s, other *String) {
	vm.spendBytes(len(other.text))
	if other.marks != nil {
		vm.Spend(len(other.marks.parts) + len(other.marks.secrets))
	}
	if s.binary != other.binary && !rubytext.IsASCII(other.text) {
		if !rubytext.IsASCII(s.text) {
			vm.CannotRun("it joins binary data and text that is not ASCII")
		}
		s.binary = other.binary
	}
	s.append(other)
}

func (vm *VM) concat(a, b *String) *String {
	vm.spendBytes(len(a.text))
	if a.marks == nil && b.marks == nil && a.binary == b.binary {
		vm.spendBytes(len(b.text))
		return a.like(a.text + b.text)
	}
	s := a.copy()
	vm.Append(s, b)
	return s
}

// Dup returns a shallow, unfrozen copy.
func (vm *VM) Dup(v Value) Value {
	var dup mutable
	switch v := v.(type) {
	case *String:
		dup = v.copy()
	case *Array:
		dup = vm.array(slices.Clone(v.Items))
	case *Hash:
		dup = NewHash().replace(vm, v)
	case *Proc:
		proc := *v
		dup = &proc
	case *Object:
		dup = &Object{Data: copyData(v.Data, vm.Dup)}
	case *Class:
		vm.CannotRun("copying a class is not supported")
	default:
		return v
	}
	h := v.(mutable).head()
	vm.noteUseOfVariables(h)
	*dup.head() = header{secret: h.secret}
	if h.class != nil {
		dup.head().class = ClassOf(v)
	}
	for name, item := range h.vars.all() {
		vm.Spend(2)
		dup.head().vars = dup.head().vars.with(name, item)
	}
	return dup
}

func copyData(data any, copyValue func(Value) Value) any {
	switch data := data.(type) {
	case Value:
		return copyValue(data)
	case Cloner:
		return data.Clone()
	}
	return data
}

// array returns a new array of items, and charges for it.
func (vm *VM) array(items []Value) *Array {
	vm.Spend(len(items))
	return &Array{Items: items}
}

// NoteSeenTwice notes that a result shows one of the embedder's collections to be one object in two places.
func (vm *VM) NoteSeenTwice(origin value.Value) { put(&vm.seenTwice, origin, true) }

// SeenTwice returns the embedder's collections that a result has shown to be one object in two places.
func (vm *VM) SeenTwice() map[value.Value]bool { return vm.seenTwice }
