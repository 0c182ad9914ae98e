package ruby

import (
	"strings"
	"sync"
)

// Class is a class or a module.
//
// The methods of Class that change it are for building a class in Go, before any VM can see it. Once code runs,
// change classes through the VM, which keeps a node's changes to a shared class to itself.
type Class struct {
	header
	tables
	name     string
	super    *Class
	meta     *Class
	module   bool
	attached Value // the one instance of a singleton class
	// owner is the VM that made the class and may change it in place. It is nil for a class built in Go.
	owner *VM
	// epoch is that in which its owner made it.
	epoch    uint32
	allocate func(*Class) Value
	// lacks holds the methods that real Ruby has here. It is nil if nobody has listed them.
	lacks map[string]visibility
}

// tables is the part of a class that Ruby code can change.
type tables struct {
	methods map[string]*Method
	// values holds the constants, instance variables and class variables; their names tell them apart.
	values *variables
	// includes and prepends are flattened, in lookup order.
	includes, prepends []*Class
}

type visibility uint8

const (
	public visibility = iota + 1
	protected
	private
	moduleFunction
)

// Func is a method written in Go. It may keep args. Keyword arguments come as a last *Hash, and block may be nil.
type Func func(vm *VM, self Value, args []Value, block *Proc) Value

// Variadic is the most arguments that a method takes when it takes any number.
const Variadic = -1

// Method is a method. Its code is in fn, in proc, or in body; with none, it hides an inherited method.
type Method struct {
	name        string
	owner       *Class
	visibility  visibility
	transparent bool
	// ignoresText says that the method does nothing, whatever text it is given.
	ignoresText bool
	takesLazy   bool
	least, most int
	fn          Func
	proc        *Proc
	body        *function
	lexical     *lexical
}

// Transparent lets the method see secrets and unknowns, and leaves its results as they are.
func (m *Method) Transparent() *Method {
	m.transparent = true
	return m
}

// IgnoresText says that the method does nothing and returns nil, as one that writes to a log does here. A call with
// an interpolated string then evaluates what is in the string, but does not build it.
func (m *Method) IgnoresText() *Method {
	m.ignoresText = true
	return m.Transparent()
}

// Private lets the method be called only without a receiver.
func (m *Method) Private() *Method {
	m.visibility = private
	return m
}

// NewClass returns a class with the given full name. It is in no namespace until SetConst puts it there.
func NewClass(name string, super *Class) *Class {
	c := &Class{name: name, super: super}
	c.meta = &Class{super: super.meta, meta: ClassClass, attached: c}
	return c
}

// NewModule is NewClass for a module.
func NewModule(name string) *Class {
	c := &Class{name: name, module: true}
	c.meta = &Class{super: ModuleClass, meta: ClassClass, attached: c}
	return c
}

// Name returns the full name, which is empty for an anonymous class.
func (c *Class) Name() string { return c.name }

// Superclass returns the superclass, or nil.
func (c *Class) Superclass() *Class { return c.super }

// Meta returns the singleton class, which holds the class methods.
func (c *Class) Meta() *Class { return c.meta }

// Nest makes inner a constant of c, under the last part of its name, and returns it.
func (c *Class) Nest(inner *Class) *Class {
	c.SetConst(lastName(inner.name), inner)
	return inner
}

func lastName(path string) string { return path[strings.LastIndexByte(path, ':')+1:] }

// SetConst defines a constant. Each VM that reads a mutable value gets a copy.
func (c *Class) SetConst(name string, v Value) { c.values = c.values.with(name, v) }

// lazyConstant stands in a class's values for a constant that is worked out when it is read.
type lazyConstant struct {
	Value
	get func(*VM) Value
}

// LazyConst defines a constant by a function that runs on every read, on any goroutine, and returns nil if the
// constant is not defined for that VM. Under sync.OnceValue it can build a class on first use, provided that it
// changes no class that exists already.
func (c *Class) LazyConst(name string, get func(*VM) Value) {
	c.SetConst(name, &lazyConstant{get: get})
}

// Define adds an instance method under each of the space-separated names. It takes from least to most arguments.
func (c *Class) Define(names string, least, most int, fn Func) *Method {
	m := &Method{owner: c, visibility: public, least: least, most: most, fn: fn}
	m.name, _, _ = strings.Cut(names, " ")
	for name := range strings.FieldsSeq(names) {
		c.setMethod(name, m)
	}
	return m
}

// DefineStatic is Define for a method of the class or module itself.
func (c *Class) DefineStatic(names string, least, most int, fn Func) *Method {
	return c.meta.Define(names, least, most, fn)
}

func (t *tables) setMethod(name string, m *Method) {
	if t.methods == nil {
		t.methods = map[string]*Method{}
	}
	t.methods[name] = m
}

// Include mixes in a module.
func (c *Class) Include(module *Class) {
	c.includes = append(append([]*Class{module}, module.includes...), c.includes...)
}

// Lacks lists, separated by spaces, all the other methods that the real class itself has. Calling one aborts, and
// any other missing method is then a NoMethodError. Without it, every missing method of a class built in Go aborts.
func (c *Class) Lacks(names string) {
	c.lacks = map[string]visibility{}
	for name := range strings.FieldsSeq(names) {
		c.lacks[name] = public
	}
}

// newRoots builds the classes that refer to each other.
func newRoots() (basic, object, module, class *Class) {
	class = &Class{name: "Class"}
	basic = &Class{name: "BasicObject"}
	object = &Class{name: "Object", super: basic}
	module = &Class{name: "Module", super: object}
	class.super = module
	super := class
	for _, c := range []*Class{basic, object, module, class} {
		c.meta = &Class{super: super, meta: class, attached: c}
		super = c.meta
	}
	return basic, object, module, class
}

var coreClasses []*Class

func coreClass(name string, super *Class) *Class {
	c := NewClass(name, super)
	coreClasses = append(coreClasses, c)
	return c
}

// The core classes and modules.
var (
	BasicObjectClass, ObjectClass, ModuleClass, ClassClass = newRoots()

	KernelModule     = NewModule("Kernel")
	ComparableModule = NewModule("Comparable")
	EnumerableModule = NewModule("Enumerable")

	NilClass        = coreClass("NilClass", ObjectClass)
	TrueClass       = coreClass("TrueClass", ObjectClass)
	FalseClass      = coreClass("FalseClass", ObjectClass)
	NumericClass    = coreClass("Numeric", ObjectClass)
	IntegerClass    = coreClass("Integer", NumericClass)
	FloatClass      = coreClass("Float", NumericClass)
	StringClass     = coreClass("String", ObjectClass)
	SymbolClass     = coreClass("Symbol", ObjectClass)
	ArrayClass      = coreClass("Array", ObjectClass)
	HashClass       = coreClass("Hash", ObjectClass)
	RangeClass      = coreClass("Range", ObjectClass)
	RegexpClass     = coreClass("Regexp", ObjectClass)
	MatchDataClass  = coreClass("MatchData", ObjectClass)
	ProcClass       = coreClass("Proc", ObjectClass)
	StructClass     = coreClass("Struct", ObjectClass)
	EnumeratorClass = coreClass("Enumerator", ObjectClass)
	EncodingClass   = coreClass("Encoding", ObjectClass)

	unknownClass = &Class{name: "Unknown", meta: ClassClass}
)

// The core exceptions.
var (
	Exception           = coreClass("Exception", ObjectClass)
	ScriptError         = coreClass("ScriptError", Exception)
	LoadError           = coreClass("LoadError", ScriptError)
	NotImplementedError = coreClass("NotImplementedError", ScriptError)
	SyntaxError         = coreClass("SyntaxError", ScriptError)
	StandardError       = coreClass("StandardError", Exception)
	ArgumentError       = coreClass("ArgumentError", StandardError)
	UncaughtThrowError  = coreClass("UncaughtThrowError", ArgumentError)
	EncodingError       = coreClass("EncodingError", StandardError)
	IOError             = coreClass("IOError", StandardError)
	IndexError          = coreClass("IndexError", StandardError)
	KeyError            = coreClass("KeyError", IndexError)
	StopIteration       = coreClass("StopIteration", IndexError)
	LocalJumpError      = coreClass("LocalJumpError", StandardError)
	NameError           = coreClass("NameError", StandardError)
	NoMethodError       = coreClass("NoMethodError", NameError)
	NoMatchingPattern   = coreClass("NoMatchingPatternError", StandardError)
	RangeError          = coreClass("RangeError", StandardError)
	FloatDomainError    = coreClass("FloatDomainError", RangeError)
	RegexpError         = coreClass("RegexpError", StandardError)
	RuntimeError        = coreClass("RuntimeError", StandardError)
	FrozenError         = coreClass("FrozenError", RuntimeError)
	SystemCallError     = coreClass("SystemCallError", StandardError)
	TypeError           = coreClass("TypeError", StandardError)
	ZeroDivisionError   = coreClass("ZeroDivisionError", StandardError)
)

var (
	libraries []func()
	booted    sync.Once
)

// Library registers a function that adds classes, constants and methods to the built-in ones. Call it from init.
// The functions run in order, once, when the first VM is made.
func Library(define func()) { libraries = append(libraries, define) }

func allCoreClasses() []*Class {
	roots := []*Class{BasicObjectClass, ObjectClass, ModuleClass, ClassClass, KernelModule, ComparableModule, EnumerableModule}
	return append(roots, coreClasses...)
}

func boot() {
	for _, c := range allCoreClasses() {
		ObjectClass.Nest(c)
	}
	defineCore()
	for _, define := range libraries {
		define()
	}
}
