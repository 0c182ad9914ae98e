package regex

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth  = 1000
	maxRepeat = 100000
)

// options are the flags in force, and those that only a group can set.
type options struct {
	Flags
	// charset is 'a' (POSIX classes are ASCII), 'u' (shorthands are Unicode), or anything else for Ruby's default.
	charset rune
}

// parser reports a problem by panicking with a *SyntaxError, which parse recovers.
type parser struct {
	pattern
	rest string
	options
	depth      int
	references []*node
	// afterNested is whether the last member of a class was a class in brackets.
	afterNested bool
	// earlier is the result of a first pass. Whether a plain group captures, and whether \12 is a
	// character, depend on the groups of the whole pattern.
	earlier *pattern
}

func parse(source string, flags Flags) (result *pattern, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			syntax, ok := failure.(*SyntaxError)
			if !ok {
				panic(failure)
			}
			result = nil
			err = syntax
		}
	}()
	if !utf8.ValidString(source) {
		fail("invalid multibyte character")
	}
	p := pass(source, flags, nil)
	if p.hasNames() || len(p.references) > 0 {
		p = pass(source, flags, &p.pattern)
		p.checkReferences()
	}
	return &p.pattern, nil
}

func pass(source string, flags Flags, earlier *pattern) *parser {
	p := &parser{rest: source, options: options{Flags: flags}, earlier: earlier}
	p.names = []string{""}
	p.groups = []*node{nil}
	p.root = p.choice()
	if p.rest != "" {
		fail("unmatched close parenthesis")
	}
	return p
}

func fail(reason string) { panic(&SyntaxError{reason}) }

func (p *pattern) hasNames() bool {
	return slices.ContainsFunc(p.names, func(name string) bool { return name != "" })
}

func (p *parser) checkReferences() {
	for _, reference := range p.references {
		switch targets := p.targets(reference); {
		case reference.text == "" && reference.number > 0 && p.hasNames():
			fail("numbered backref/call is not allowed. (use name)")
		case len(targets) == 0 && reference.text != "":
			fail("undefined name reference")
		case len(targets) == 0, targets[0] == 0 && reference.op != opCall:
			fail("invalid backref number/name")
		}
	}
}

func (p *parser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) next(missing string) rune {
	if p.rest == "" {
		fail(missing)
	}
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) descend() {
	p.depth++
	if p.depth > maxDepth {
		fail("parse depth limit over")
	}
}

// choice = sequence { "|" sequence }
func (p *parser) choice() *node {
	p.descend()
	defer func() { p.depth-- }()
	choices := []*node{p.sequence()}
	for p.accept("|") {
		choices = append(choices, p.sequence())
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return &node{op: opChoice, subs: choices}
}

// sequence = { atom { quantifier } }
func (p *parser) sequence() *node {
	var items []*node
	for p.skipLayout(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipLayout() {
		if p.quantifier(nil) != nil {
			fail("target of repeat operator is not specified")
		}
		items = append(items, p.repeated(p.atom()))
	}
	if len(items) == 1 {
		return items[0]
	}
	return &node{op: opSequence, subs: items}
}

func (p *parser) repeated(item *node) *node {
	defer func(depth int) { p.depth = depth }(p.depth)
	for {
		p.skipLayout()
		repeat := p.quantifier(item)
		if repeat == nil {
			return item
		}
		// The engines differ on what a round that matches nothing captures, and on what follows it.
		if least, _ := item.width(); least == 0 && repeat.most != 1 {
			p.uses |= backtracking
		}
		p.descend()
		item = repeat
	}
}

func (p *parser) skipLayout() {
	for {
		switch {
		case p.accept("(?#"):
			for r := rune(0); r != ')'; {
				if r = p.next("end pattern in group"); r == '\\' {
					p.next("end pattern in group")
				}
			}
		case p.Flags&Extended == 0 || p.rest == "":
			return
		case p.accept("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case strings.IndexByte(" \t\n\r\f", p.rest[0]) >= 0:
			p.rest = p.rest[1:]
		default:
			return
		}
	}
}

// quantifier = ( "*" | "+" | "?" ) [ "?" | "+" ] | interval
func (p *parser) quantifier(item *node) *node {
	least := 0
	most := unbounded
	switch {
	case p.accept("*"):
	case p.accept("+"):
		least = 1
	case p.accept("?"):
		most = 1
	default:
		return p.interval(item)
	}
	repeat := &node{op: opRepeat, subs: []*node{item}, least: least, most: most, lazy: p.accept("?")}
	if !repeat.lazy && p.accept("+") {
		return p.atomic(repeat)
	}
	return repeat
}

// interval = "{" n "}" | "{" [ n ] "," [ m ] "}" [ "?" ]. Anything else in braces is plain text.
func (p *parser) interval(item *node) *node {
	start := p.rest
	if !p.accept("{") {
		return nil
	}
	least := p.count()
	most := least
	ranged := p.accept(",")
	if ranged {
		most = p.count()
	}
	if least == unbounded && most == unbounded || !p.accept("}") {
		p.rest = start
		return nil
	}
	repeat := &node{op: opRepeat, subs: []*node{item}, least: max(least, 0), most: most}
	if most != unbounded && least > most {
		fail("too big wide range repeat")
	}
	repeat.lazy = ranged && p.accept("?")
	return repeat
}

func (p *parser) count() int {
	digits := p.span(decimal, len(p.rest))
	if digits == "" {
		return unbounded
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n > maxRepeat {
		fail("too big number for repeat range")
	}
	return n
}

func (p *parser) atomic(n *node) *node {
	p.uses |= backtracking
	return &node{op: opAtomic, subs: []*node{n}}
}

func (p *parser) atom() *node {
	switch r := p.next(""); r {
	case '(':
		return p.group()
	case '[':
		return &node{set: p.class()}
	case '\\':
		return p.escape()
	case '.':
		if p.Flags&Multiline != 0 {
			return &node{set: everything}
		}
		return &node{set: notNewline}
	case '^':
		return p.anchor("^", lineStart)
	case '$':
		return p.anchor("$", 0)
	default:
		return &node{set: p.inAnyCase(single(r))}
	}
}

func (p *parser) anchor(text string, uses features) *node {
	p.uses |= uses
	return &node{op: opAnchor, text: text}
}

func (p *parser) inAnyCase(set runeSet) runeSet {
	if p.Flags&IgnoreCase != 0 {
		return set.folded()
	}
	return set
}

// group follows an opening parenthesis.
func (p *parser) group() *node {
	if !p.accept("?") {
		if p.earlier != nil && p.earlier.hasNames() {
			return p.body()
		}
		return p.capture("")
	}
	for _, kind := range []string{"=", "!", "<=", "<!"} {
		if p.accept(kind) {
			return p.lookaround(kind)
		}
	}
	switch {
	case p.accept(">"):
		return p.atomic(p.body())
	case p.accept("~"):
		p.unsupported = true
		return p.body()
	case p.accept("("):
		return p.condition()
	}
	if name, ok := p.name(); ok {
		if strings.IndexByte("-"+decimal, name[0]) >= 0 {
			fail("invalid group name")
		}
		return p.capture(name)
	}
	return p.optionGroup()
}

// body = choice ")"
func (p *parser) body() *node {
	n := p.choice()
	if !p.accept(")") {
		fail("end pattern with unmatched parenthesis")
	}
	return n
}

func (p *parser) capture(name string) *node {
	n := &node{op: opCapture, number: len(p.names)}
	p.names = append(p.names, name)
	p.groups = append(p.groups, n)
	n.subs = []*node{p.body()}
	return n
}

func (p *parser) lookaround(kind string) *node {
	p.uses |= backtracking
	body := p.body()
	choices := []*node{body}
	if body.op == opChoice {
		choices = body.subs
	}
	for _, choice := range choices {
		if _, fixed := choice.width(); !fixed && kind[0] == '<' {
			fail("invalid pattern in look-behind")
		}
	}
	return &node{op: opLook, text: "(?" + kind, subs: []*node{body}}
}

// condition = ( number | name ) ")" sequence [ "|" sequence ] ")"
func (p *parser) condition() *node {
	target, named := p.name()
	if !named {
		target = p.span(decimal, len(p.rest))
	}
	if target == "" || !p.accept(")") {
		fail("invalid backref number/name")
	}
	n := p.reference(opCondition, target)
	p.descend()
	n.subs = []*node{p.sequence(), {op: opSequence}}
	if p.accept("|") {
		n.subs[1] = p.sequence()
	}
	p.depth--
	if !p.accept(")") {
		fail("invalid condition pattern")
	}
	return n
}

// name = "<" text ">" | "'" text "'"
func (p *parser) name() (name string, ok bool) {
	closing := "'"
	if p.accept("<") {
		closing = ">"
	} else if !p.accept("'") {
		return "", false
	}
	name, p.rest, ok = strings.Cut(p.rest, closing)
	if !ok || name == "" {
		fail("invalid group name")
	}
	return name, true
}

// optionGroup = letters [ "-" letters ] ( ":" body | ")" choice ). The second form takes in the rest
// of the enclosing group, its later alternatives too.
func (p *parser) optionGroup() *node {
	defer func(outer options) { p.options = outer }(p.options)
	if strings.HasPrefix(p.rest, ")") {
		fail("undefined group option")
	}
	for on := true; ; {
		switch r := p.next("end pattern in group"); {
		case r == ':':
			return p.body()
		case r == ')':
			return p.choice()
		case r == '-':
			on = false
		case strings.ContainsRune("ixm", r):
			flag := Flags(1) << strings.IndexRune("ixm", r)
			p.Flags &^= flag
			if on {
				p.Flags |= flag
			}
		case on && strings.ContainsRune("adu", r):
			p.charset = r
		default:
			fail("undefined group option")
		}
	}
}
