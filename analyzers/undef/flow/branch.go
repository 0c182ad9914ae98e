package flow

import (
	"slices"
	"strings"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

func (a *analysis) conditional(e *syntax.If) value {
	taken := a.truth(a.eval(e.Condition))
	a.checkTests(tests(e.Condition), e)
	if e.Unless {
		taken = a.not(taken)
	}
	v := value{id: a.fresh()}
	a.merge(&v, taken, a.under(taken, func() value { return a.block(e.Then) }))
	if e.Else == nil {
		a.merge(&v, a.not(taken), a.traced(Undef, a.origin(Assigned, e.Condition, "")))
	} else {
		a.merge(&v, a.not(taken), a.under(a.not(taken), func() value { return a.block(e.Else) }))
	}
	return v
}

// branch is an option of a case or a selector.
type branch struct {
	patterns []syntax.Expr
	follow   func() value
}

func (a *analysis) caseExpression(e *syntax.Case) value {
	branches := make([]branch, len(e.Options))
	for i, option := range e.Options {
		branches[i] = branch{option.Values, func() value { return a.block(option.Body) }}
	}
	if subject, ok := e.Subject.(*syntax.Variable); ok && len(e.Options) == 2 && len(e.Options[0].Values) == 1 {
		_, isText := e.Options[0].Values[0].(*syntax.String)
		if _, hasDefault := e.Options[1].Values[0].(*syntax.Default); hasDefault && isText {
			a.checkTests([]test{{subject, e.Options[0].Values[0]}}, e)
		}
	}
	for _, option := range e.Options {
		a.checkQuoted(e.Subject, option.Values, e)
	}
	subject := a.eval(e.Subject)
	v, unmatched := a.branches(subject, branches)
	// Options that a narrow type's author listed are taken to be all that the type admits.
	a.assume(a.not(a.and(unmatched, a.where(subject, func(alt alternative) formula {
		return known(alt.narrow || !alt.constant && coversBooleans(e))
	}))))
	a.merge(&v, unmatched, a.traced(Undef, a.origin(Assigned, e.Subject, "")))
	return v
}

// checkQuoted reports a subject that can be undef where one of some options is the string 'undef', and no option of the whole is undef.
func (a *analysis) checkQuoted(subject syntax.Expr, options []syntax.Expr, whole *syntax.Case) {
	variable, ok := subject.(*syntax.Variable)
	i := slices.IndexFunc(options, func(e syntax.Expr) bool { text, _ := index.Literal(e); return text == "undef" })
	if !ok || i < 0 {
		return
	}
	for _, option := range whole.Options {
		if slices.ContainsFunc(option.Values, func(e syntax.Expr) bool { _, isUndef := e.(*syntax.Undef); return isUndef }) {
			return
		}
	}
	a.checkTests([]test{{variable, options[i]}}, whole)
}

func coversBooleans(e *syntax.Case) bool {
	seen := map[bool]bool{}
	for _, option := range e.Options {
		for _, pattern := range option.Values {
			if b, ok := pattern.(*syntax.Bool); ok {
				seen[b.Value] = true
			}
		}
	}
	return len(seen) == 2
}

func (a *analysis) selector(e *syntax.Selector) value {
	branches := make([]branch, len(e.Options))
	for i, option := range e.Options {
		branches[i] = branch{[]syntax.Expr{option.Key}, func() value { return a.eval(option.Value) }}
	}
	if subject, ok := e.Subject.(*syntax.Variable); ok && len(e.Options) == 2 {
		if _, hasDefault := e.Options[1].Key.(*syntax.Default); hasDefault {
			a.checkTests([]test{{subject, e.Options[0].Key}}, e)
		}
	}
	v, unmatched := a.branches(a.eval(e.Subject), branches)
	a.assume(a.not(unmatched))
	return v
}

// branches returns the value of the option that matches, and the condition under which none does.
func (a *analysis) branches(subject value, branches []branch) (v value, unmatched formula) {
	v = value{id: a.fresh()}
	unmatched = always
	conditions := make([]formula, len(branches))
	fallback := -1
	for i, b := range branches {
		for _, pattern := range b.patterns {
			if _, isDefault := pattern.(*syntax.Default); isDefault {
				fallback = i
			} else {
				conditions[i] = a.or(conditions[i], a.and(unmatched, a.matches(subject, pattern, false)))
			}
		}
		unmatched = a.without(unmatched, conditions[i])
	}
	if fallback >= 0 {
		conditions[fallback] = a.or(conditions[fallback], unmatched)
		unmatched = never
	}
	for i, b := range branches {
		a.merge(&v, conditions[i], a.under(conditions[i], b.follow))
	}
	return v, unmatched
}

// matches returns the condition under which v matches an option, or the right side of "=~".
func (a *analysis) matches(v value, pattern syntax.Expr, isOperator bool) formula {
	w := a.eval(pattern)
	literal, isRegex := pattern.(*syntax.Regex)
	switch _, isArray := pattern.(*syntax.Array); {
	case syntax.IsType(pattern):
		shape := ShapeOf(a.repo, pattern)
		return a.where(v, func(alt alternative) formula { return a.isInstance(alt, shape, w.id) })
	case isRegex:
		return a.where(v, func(alt alternative) formula { return a.matchesRegex(alt, literal.Pattern, w.id) })
	case isOperator || isArray:
		return a.truth(a.derive("=~", Boolean, v, w))
	}
	return a.equal(v, w)
}

// matchesRegex knows the outcome for a constant, and wherever an opaque value equals a string that it was compared with.
func (a *analysis) matchesRegex(alt alternative, pattern string, id identity) formula {
	if alt.kinds&String == 0 {
		return never
	}
	if matchesEveryString(pattern) {
		return always
	}
	texts := []string{alt.text}
	f := never
	if !alt.constant {
		texts = nil
		f = a.question(id, alt)
		if a.compared[alt.id] != nil {
			texts = a.compared[alt.id].texts
		}
	}
	for _, text := range texts {
		compiled, err := regex.Compile(pattern, 0)
		if err != nil {
			return a.question(id, alt)
		}
		matched, err := compiled.Match(text)
		if err != nil {
			return a.question(id, alt)
		}
		f = a.ite(a.is(alt, String, text), known(matched), f)
	}
	return f
}

// matchesEveryString recognises the regular expressions that are written in place of "default", such as /(.*)/.
func matchesEveryString(pattern string) bool {
	ungrouped := strings.NewReplacer("(?:", "", "(", "", ")", "").Replace(pattern)
	return slices.Contains([]string{"", ".*", ".*?", "^.*", ".*$", "^.*$"}, ungrouped)
}

// test is one operand of the "and", "or" and "!" of a condition that is about a variable.
type test struct {
	variable *syntax.Variable
	// against is what it is compared with, or nil where it stands alone.
	against syntax.Expr
}

func tests(condition syntax.Expr) []test {
	switch e := condition.(type) {
	case *syntax.Variable:
		return []test{{variable: e}}
	case *syntax.Unary:
		return tests(e.X)
	case *syntax.Binary:
		if e.Op == syntax.OpAnd || e.Op == syntax.OpOr {
			return append(tests(e.Left), tests(e.Right)...)
		}
		if v, ok := e.Left.(*syntax.Variable); ok && (e.Op == syntax.OpEqual || e.Op == syntax.OpNotEqual) {
			return []test{{v, e.Right}}
		}
	}
	return nil
}

// TakenForSet returns where some code asks only whether a variable is true or undef, which the empty string passes.
func TakenForSet(class syntax.Node, name string) (found *syntax.Variable) {
	syntax.Inspect(class, func(n syntax.Node) bool {
		if e, ok := n.(*syntax.If); ok && found == nil {
			for _, t := range tests(e.Condition) {
				if mistake, _, _ := t.mistake(); t.variable.Name == name && mistake == EmptyTested && !testedTwice(e, name) {
					found = t.variable
				}
			}
			return !testedTwice(e, name)
		}
		return found == nil
	})
	return found
}

// checkTests reports the tests that take undef and a string for each other.
func (a *analysis) checkTests(tests []test, whole syntax.Expr) {
	for _, t := range tests {
		found, _ := a.resolve(t.variable.Name)
		if found == nil || a.silent {
			continue
		}
		mistake, actual, ok := t.mistake()
		if v := found.value(); ok && v.hasTraced(actual) && !v.canBe(t) && !testedTwice(whole, t.variable.Name) {
			a.reportTraced(v, actual, Use{Kind: mistake, Node: t.variable, Name: t.variable.Name})
		}
	}
}

// mistake returns what is wrong with a test if the variable is in fact undef or, for String, empty.
func (t test) mistake() (mistake Kind, actual Kinds, ok bool) {
	switch against := t.against.(type) {
	case nil, *syntax.Undef:
		return EmptyTested, String, true
	case *syntax.String:
		if against.Value == "" {
			return ComparedToEmpty, Undef, true
		}
		return ComparedToQuoted, Undef, against.Value == "undef"
	}
	return 0, 0, false
}

func (v value) hasTraced(kind Kinds) bool {
	for _, alt := range v.alternatives {
		if alt.origin != nil && alt.kinds == kind {
			return true
		}
	}
	return false
}

// canBe reports whether the code itself gives v the value that a test looks for.
func (v value) canBe(t test) bool {
	text, againstString := t.against.(*syntax.String)
	for _, alt := range v.alternatives {
		if againstString && alt.constant && alt.kinds == String && alt.text == text.Value ||
			!againstString && alt.constant && (alt.kinds == Undef || alt.kinds == Boolean && alt.text == "false") {
			return true
		}
	}
	return false
}

// testedTwice reports whether a condition, and those in its branches, look at a variable
// more than once, and so probably in both ways.
func testedTwice(whole syntax.Expr, name string) bool {
	count := 0
	syntax.Inspect(whole, func(n syntax.Node) bool {
		subject := SubjectOf(n)
		if subject == nil {
			return count < 2
		}
		for _, v := range VariablesIn(subject) {
			if v.Name == name {
				count++
			}
		}
		return count < 2
	})
	return count >= 2
}

// SubjectOf returns what an if, a case or a selector decides by, and nil for any other node.
func SubjectOf(n syntax.Node) syntax.Expr {
	switch n := n.(type) {
	case *syntax.If:
		return n.Condition
	case *syntax.Case:
		return n.Subject
	case *syntax.Selector:
		return n.Subject
	}
	return nil
}
