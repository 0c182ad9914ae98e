package ruby

import (
	"maps"
	"slices"
	"sync/atomic"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/ruby/parser"
)

// callSite is a place that calls a method by name. It remembers what the name found on the classes that no VM can
// change in place, and all goroutines share that.
type callSite struct {
	name  string
	id    nameID
	line  int32
	style callStyle
	cache [2]atomic.Pointer[cachedMethod]
	// rest holds the further classes. It is replaced, never changed.
	rest atomic.Pointer[map[*Class]*Method]
}

type cachedMethod struct {
	class  *Class
	method *Method
}

func newCallSite(n *node, name string) *callSite {
	site := &callSite{name: name, id: idOf(name), line: n.Line}
	if n.Kind == parser.Call && n.Receiver() == nil && n.Flags&parser.Bare != 0 && isWordByte(name[len(name)-1]) {
		site.style = bareName
	} else if n.Kind == parser.Call && (n.Receiver() == nil || n.Receiver().Kind == parser.Self) {
		site.style = implicit
	}
	return site
}

func (s *callSite) find(vm *VM, class *Class) *Method {
	if !caching.On() {
		return vm.findMethod(class, s.name)
	}
	vm.noteRead(s.id)
	if class.owner == vm || vm.remixed || vm.patchedNames&s.id.bit() != 0 {
		return vm.findRecentMethod(s, class)
	}
	for i := range s.cache {
		cached := s.cache[i].Load()
		if cached == nil {
			cached = &cachedMethod{class, vm.findMethod(class, s.name)}
			s.cache[i].Store(cached)
		}
		if cached.class == class {
			return cached.method
		}
	}
	return s.findAmongRest(vm, class)
}

// foundMethod is what a call site found on a class in one VM.
type foundMethod struct {
	site *callSite
	cachedMethod
}

// findRecentMethod is findMethod for a call whose method may be this VM's own, and so is not kept in the site.
func (vm *VM) findRecentMethod(site *callSite, class *Class) *Method {
	if vm.recentMethods == nil {
		vm.recentMethods = new([64]foundMethod)
	}
	found := &vm.recentMethods[(uint64(site.id)/64+uint64(site.line))%uint64(len(vm.recentMethods))] //nolint:gosec // any number will do
	if found.site != site || found.class != class {
		*found = foundMethod{site, cachedMethod{class, vm.findMethod(class, site.name)}}
	}
	return found.method
}

// forgetMethods follows each change to the methods or the ancestors of a class.
func (vm *VM) forgetMethods() {
	if vm.recentMethods != nil {
		clear(vm.recentMethods[:])
	}
}

const maxCachedClasses = 256

func (s *callSite) findAmongRest(vm *VM, class *Class) *Method {
	var rest map[*Class]*Method
	if known := s.rest.Load(); known != nil {
		rest = *known
	}
	method, ok := rest[class]
	if ok {
		return method
	}
	method = vm.findMethod(class, s.name)
	if len(rest) < maxCachedClasses {
		more := maps.Clone(rest)
		put(&more, class, method)
		s.rest.Store(&more)
	}
	return method
}

func (s *callSite) call(f *frame, receiver Value, args []Value, block *Proc) Value {
	f.line = s.line
	return f.vm.send(s.find(f.vm, receiver.dispatchClass()), receiver, s.name, args, block, s.style)
}

// arguments compiles a list that may hold splats. The code returns a new slice.
func (c *compiler) arguments(nodes []*node) func(*frame) []Value { return c.list(nodes, c.expr) }

// argument is expr for an argument that goes to send, where it may be a *LazyString.
func (c *compiler) argument(n *node) code {
	if n.Kind != parser.Local || n.Start < n.End {
		return c.expr(n)
	}
	depth, slot := c.resolve(n.Text)
	return passLocal(n.Text, depth, slot)
}

// list is arguments, with another way to compile the items that are not splats.
func (c *compiler) list(nodes []*node, item func(*node) code) func(*frame) []Value {
	if len(nodes) == 0 {
		return func(*frame) []Value { return nil }
	}
	codes := make([]code, len(nodes))
	kinds := make([]parser.Kind, len(nodes))
	for i, n := range nodes {
		kinds[i] = n.Kind
		if n.Kind == parser.Splat {
			codes[i] = c.expr(n.Kids[0])
		} else {
			codes[i] = item(n)
		}
	}
	return func(f *frame) []Value {
		args := f.vm.roomFor(len(codes))
		for i, arg := range codes {
			switch v := arg(f); {
			case kinds[i] == parser.Splat:
				items := f.vm.splat(v)
				f.vm.Spend(len(items))
				args = append(args, items...)
			case kinds[i] != parser.Keywords || v.(*Hash).Len() > 0:
				args = append(args, v)
			}
		}
		return args
	}
}

// roomFor returns an empty slice for so many arguments. Methods may keep theirs, so none is used
// twice, but several are allocated at once.
func (vm *VM) roomFor(n int) []Value {
	if n > len(vm.room) {
		vm.room = make([]Value, max(n, 32))
	}
	args := vm.room[:0:n]
	vm.room = vm.room[n:]
	return args
}

func (c *compiler) receiver(n *node) code {
	if n.Receiver() == nil {
		return func(f *frame) Value { return f.self }
	}
	return c.expr(n.Receiver())
}

func (c *compiler) call(n *node) code {
	if needsBinding(n) {
		return c.evaluation(n)
	}
	site := newCallSite(n, n.Text)
	receiver := c.receiver(n)
	safe := n.Flags&parser.SafeNav != 0
	if text := c.templateOutput(n); text != nil {
		return func(f *frame) Value {
			v := receiver(f)
			if out, ok := v.(*String); ok && !out.frozen && out.class == nil {
				text(f, out)
				return out
			}
			piece := &String{}
			text(f, piece)
			return site.call(f, v, []Value{piece}, nil)
		}
	}
	if shortcut := c.shortcut(n, site, receiver); shortcut != nil {
		return shortcut
	}
	arguments := c.list(n.Args(), c.argument)
	if n.Block() == nil && !safe {
		return func(f *frame) Value { return site.call(f, receiver(f), arguments(f), nil) }
	}
	call := c.withBlock(n.Block(), site.call)
	return func(f *frame) Value {
		v := receiver(f)
		if safe && v == Nil {
			return Nil
		}
		return call(f, v, arguments(f))
	}
}

// templateOutput recognises the two calls that ERB writes, which need neither dispatch nor a string of their own.
func (c *compiler) templateOutput(n *node) func(*frame, *String) {
	if r := n.Receiver(); n.Text != "<<" || r == nil || r.Kind != parser.Local || r.Text != parser.Output || len(n.Args()) != 1 {
		return nil
	}
	arg := n.Args()[0]
	if arg.Kind != parser.Call || arg.Flags != parser.Bare || arg.Receiver() == nil ||
		arg.Text != "to_s" && (arg.Text != "freeze" || arg.Receiver().Kind != parser.Str) {
		return nil
	}
	return c.piece(arg.Receiver())
}

type blockCall func(f *frame, receiver Value, args []Value, block *Proc) Value

// withBlock compiles a Block, a BlockPass or nil, and returns code that makes the call with it.
func (c *compiler) withBlock(n *node, call blockCall) func(*frame, Value, []Value) Value {
	if n == nil || n.Kind == parser.BlockPass {
		passed := constant(Nil)
		if n != nil {
			passed = c.expr(n.Kids[0])
		}
		return func(f *frame, receiver Value, args []Value) Value {
			return call(f, receiver, args, f.vm.toBlock(passed(f)))
		}
	}
	fn := c.function(n, n.Kids[0], n.Kids[1], true)
	plain := func(f *frame, receiver Value, args []Value) Value {
		f.vm.Spend(2)
		return call(f, receiver, args, &Proc{fn: fn, frame: f})
	}
	if !fn.breaks {
		return plain
	}
	return func(f *frame, receiver Value, args []Value) (v Value) {
		thrown := f.vm.try(func() { v = plain(f, receiver, args) })
		if b, ok := thrown.(blockBreak); ok && b.frame == f && b.fn == fn {
			return b.value
		} else if thrown != nil {
			panic(thrown)
		}
		return v
	}
}

func (vm *VM) toBlock(v Value) *Proc {
	switch v := v.(type) {
	case NilType:
		return nil
	case *Proc:
		return v
	case Symbol:
		return symbolProc(v)
	}
	if vm.RespondsTo(v, "to_proc") {
		if block, ok := vm.Call(v, "to_proc").(*Proc); ok {
			return block
		}
	}
	vm.Raise(TypeError, "wrong argument type %s (expected Proc)", ClassOf(v).name)
	return nil
}

func (c *compiler) yield(n *node) code {
	arguments := c.arguments(n.Kids)
	line := n.Line
	return func(f *frame) Value {
		args := arguments(f)
		f.line = line
		return f.vm.Yield(f.givenBlock(), args...)
	}
}

// superMethod returns the running method, and the one that it overrides or nil.
func (f *frame) superMethod() (current, next *Method) {
	for ; f != nil; f = f.parent {
		if f.method != nil {
			return f.method, f.vm.findMethodAfter(f.self.dispatchClass(), f.method.owner, f.method.name)
		}
	}
	return nil, nil
}

func (c *compiler) super(n *node) code {
	args := n.Args()
	line := n.Line
	inherit := n.Block() == nil
	if n.Flags&parser.Bare != 0 {
		method := c.scope
		for method.outer != nil {
			method = method.outer
		}
		if !method.method {
			return unsupported(n, "super without arguments outside def")
		}
		args = forwarded(method.params)
	}
	arguments := c.arguments(args)
	call := c.withBlock(n.Block(), func(f *frame, self Value, args []Value, block *Proc) Value {
		f.line = line
		if inherit {
			block = f.givenBlock()
		}
		return f.vm.callSuper(f, self, args, block)
	})
	return func(f *frame) Value { return call(f, f.self, arguments(f)) }
}

func (vm *VM) callSuper(f *frame, self Value, args []Value, block *Proc) Value {
	current, next := f.superMethod()
	switch {
	case current == nil:
		vm.Raise(RuntimeError, "super called outside of method")
	case next == nil && current.name == "respond_to_missing?":
		return False
	case next == nil:
		vm.CannotRun("the method that %s overrides is not supported", current.name)
	}
	return vm.invoke(next, self, args, block)
}

// forwarded returns the arguments that a bare super passes.
func forwarded(params *node) []*node {
	var args, pairs []*node
	for _, p := range params.Kids {
		local := &node{Kind: parser.Local, Text: p.Text}
		switch p.Kind {
		case parser.Required, parser.Optional:
			args = append(args, local)
		case parser.Rest:
			args = append(args, &node{Kind: parser.Splat, Kids: []*node{local}})
		case parser.Keyword:
			pairs = append(pairs, &node{Kind: parser.Pair, Kids: []*node{{Kind: parser.Sym, Text: p.Text}, local}})
		case parser.KeywordRest:
			pairs = append(pairs, &node{Kind: parser.DoubleSplat, Kids: []*node{local}})
		}
	}
	return append(args, &node{Kind: parser.Keywords, Kids: pairs})
}

var parameterKinds = map[parser.Kind]string{
	parser.Required: "req", parser.Destructure: "req", parser.Optional: "opt", parser.Rest: "rest",
	parser.Keyword: "key", parser.KeywordRest: "keyrest", parser.BlockParam: "block",
}

func (c *compiler) signature(params *node) {
	s := &c.fn.signature
	s.plain = !slices.ContainsFunc(params.Kids, func(p *node) bool { return p.Kind != parser.Required })
	for _, n := range params.Kids {
		p := parameter{name: n.Text}
		kind := parameterKinds[n.Kind]
		if n.Kind == parser.Destructure {
			parser.Walk(n, func(n *node) bool {
				c.declare(n.Text)
				return true
			})
			p.store = c.target(n.Kids[0])
		} else {
			p.store = storeLocal(n.Text, 0, c.declare(n.Text))
		}
		if (n.Kind == parser.Optional || n.Kind == parser.Keyword) && n.Kids[0] != nil {
			p.fallback = c.expr(n.Kids[0])
		} else if n.Kind == parser.Keyword {
			kind = "keyreq"
		}
		s.add(p, kind)
		s.spreads = s.spreads || n.Kind == parser.TrailingComma || len(s.positional) > 1
	}
}

func (s *signature) add(p parameter, kind string) {
	switch kind {
	case "":
		return
	case "req":
		s.required++
		s.positional = append(s.positional, p)
	case "opt":
		s.optional++
		s.positional = append(s.positional, p)
	case "rest":
		p.rest = true
		s.rest = true
		s.positional = append(s.positional, p)
	case "key", "keyreq":
		s.keywords = append(s.keywords, p)
	case "keyrest":
		s.keywordRest = p.store
	case "block":
		s.block = p.store
	}
	s.parameters = append(s.parameters, Parameter{kind, p.name})
}
