package ruby

import "puppet-impact/internal/ruby/parser"

func (c *compiler) logic(n *node) code {
	left := c.expr(n.Kids[0])
	right := c.stmt(n.Kids[1])
	stopAt := n.Kind == parser.Or
	line := n.Line
	return func(f *frame) Value {
		v := left(f)
		f.line = line
		if Truthy(v) == stopAt {
			return v
		}
		return right(f)
	}
}

func (c *compiler) branch(n *node) code {
	condition := c.expr(n.Kids[0])
	then := c.stmt(n.Kids[1])
	otherwise := c.stmt(n.Kids[2])
	line := n.Line
	return func(f *frame) Value {
		v := condition(f)
		f.line = line
		if Truthy(v) {
			return then(f)
		}
		return otherwise(f)
	}
}

func (c *compiler) caseOf(n *node) code {
	type when struct {
		tests []code
		splat []bool
		body  code
	}
	subject := c.expr(n.Kids[0])
	hasSubject := n.Kids[0] != nil
	line := n.Line
	var whens []when
	for _, clause := range n.Kids[2:] {
		w := when{tests: c.exprs(clause.Kids[1:]), body: c.stmt(clause.Kids[0])}
		for _, test := range clause.Kids[1:] {
			w.splat = append(w.splat, test.Kind == parser.Splat)
		}
		whens = append(whens, w)
	}
	otherwise := c.stmt(n.Kids[1])
	return func(f *frame) Value {
		v := subject(f)
		f.line = line
		for _, w := range whens {
			for i, test := range w.tests {
				patterns := []Value{test(f)}
				if w.splat[i] {
					patterns = patterns[0].(*Array).Items
				}
				for _, pattern := range patterns {
					if hasSubject && f.vm.matches(pattern, v) || !hasSubject && Truthy(pattern) {
						return w.body(f)
					}
				}
			}
		}
		return otherwise(f)
	}
}

// loopBody compiles code that handles next, and returns nil to end the loop. endLoop then gives the loop's value.
func (c *compiler) loopBody(body *node) code {
	outer := c.pending
	c.loops++
	turn := c.region(body)
	c.loops--
	c.pending = outer | c.pending&^(jumpBreak|jumpNext)
	return func(f *frame) Value {
		f.vm.Spend(1)
		if turn(f) == nil && f.jump != jumpNext {
			return nil
		}
		return Nil
	}
}

func (f *frame) endLoop() Value {
	if f.jump == jumpBreak {
		return f.result
	}
	return nil
}

func (c *compiler) while(n *node) code {
	// The test is part of the body, so that a jump in it belongs to the loop too.
	stop := &node{Kind: parser.Break, Line: n.Line, Kids: []*node{nil}}
	test := &node{Kind: parser.If, Line: n.Line, Kids: []*node{n.Kids[0], nil, stop}}
	if n.Flags&parser.Until != 0 {
		test.Kids[1], test.Kids[2] = stop, nil
	}
	first := c.loopBody(test)
	second := c.loopBody(n.Kids[1])
	if n.Flags&parser.BodyFirst != 0 {
		first, second = second, first
	}
	return func(f *frame) Value {
		for {
			if first(f) == nil || second(f) == nil {
				return f.endLoop()
			}
		}
	}
}

func (c *compiler) forLoop(n *node) code {
	assign := c.target(n.Kids[0])
	collection := c.expr(n.Kids[1])
	body := c.loopBody(n.Kids[2])
	line := n.Line
	return func(f *frame) Value {
		items := collection(f)
		result := items
		f.line = line
		f.vm.Each(items, func(item Value) bool {
			assign(f, item)
			if body(f) == nil {
				result = f.endLoop()
				return false
			}
			return true
		})
		return result
	}
}

func (c *compiler) jump(n *node) code {
	kind := jumpRetry
	carried := constant(Nil)
	if n.Kind != parser.Retry {
		carried = c.expr(n.Kids[0])
	}
	switch n.Kind {
	case parser.Return:
		kind = jumpReturn
		for s := c.outer; s != nil; s = s.outer {
			s.escapes++
		}
	case parser.Break:
		kind = jumpBreak
	case parser.Next:
		kind = jumpNext
	}
	if kind == jumpRetry && c.handlers == 0 || kind&(jumpBreak|jumpNext) != 0 && c.loops == 0 && c.outer == nil {
		return c.refuse(n, "Invalid break, next or retry")
	}
	c.pending |= kind
	return func(f *frame) Value {
		f.result = carried(f)
		f.jump = kind
		return nil
	}
}

func (c *compiler) begin(n *node) code {
	body := c.stmt(n.Kids[0])
	if len(n.Kids) > 3 {
		body = c.rescue(body, n)
	}
	if n.Kids[2] == nil {
		return body
	}
	ensure := c.stmt(n.Kids[2])
	return func(f *frame) (v Value) {
		thrown := f.vm.try(func() { v = body(f) })
		switch thrown.(type) {
		case nil, raised, jump:
			kind := f.jump
			result := f.result
			if ensure(f) == nil {
				return nil
			}
			f.jump = kind
			f.result = result
		}
		if thrown != nil {
			panic(thrown)
		}
		return v
	}
}

type handler struct {
	classes func(*frame) []Value
	assign  store
	body    code
}

func (c *compiler) handler(n *node) handler {
	h := handler{classes: c.arguments(n.Kids[2:])}
	if n.Kids[0] != nil {
		h.assign = c.target(n.Kids[0])
	}
	outer := c.pending
	c.handlers++
	h.body = c.region(n.Kids[1])
	c.handlers--
	c.pending = outer | c.pending&^jumpRetry
	return h
}

func (h *handler) catches(f *frame, exception *Object) bool {
	classes := h.classes(f)
	for _, class := range classes {
		if !is[*Class](class) {
			f.vm.Raise(TypeError, "class or module required for rescue clause")
		}
		if f.vm.matches(class, exception) {
			return true
		}
	}
	return len(classes) == 0 && f.vm.IsA(exception, StandardError)
}

func (c *compiler) rescue(body code, n *node) code {
	var handlers []handler
	for _, clause := range n.Kids[3:] {
		handlers = append(handlers, c.handler(clause))
	}
	otherwise := c.stmt(n.Kids[1])
	hasElse := n.Kids[1] != nil
	return func(f *frame) Value {
		for outer := f.vm.handling; ; {
			var v Value
			thrown := f.vm.try(func() { v = body(f) })
			if thrown == nil && hasElse && v != nil {
				return otherwise(f)
			} else if thrown == nil {
				return v
			}
			v = handle(f, handlers, thrown)
			f.vm.handling = outer
			if v != nil || f.jump != jumpRetry {
				return v
			}
		}
	}
}

func handle(f *frame, handlers []handler, thrown any) Value {
	r, ok := thrown.(raised)
	for i := 0; ok && i < len(handlers); i++ {
		if h := &handlers[i]; h.catches(f, r.exception) {
			f.vm.handling = r.exception
			if h.assign != nil {
				h.assign(f, r.exception)
			}
			return h.body(f)
		}
	}
	panic(thrown)
}
