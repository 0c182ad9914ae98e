package syntax

import (
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/puppet/names"
)

const notAssignable = "only a variable, or an array of variables, can be assigned to"

// validator applies Puppet's static checks to a tree, completes the names of nested definitions
// and lists them in the file.
type validator struct {
	file     *File
	dialect  Dialect
	heredocs int
	// malformed holds the parser's errors. The tree is incomplete around them.
	malformed []*Error

	errors  []*Error
	tooDeep bool

	path      []Node // the ancestors of the node being checked
	inDefault bool   // within a parameter's default, and not in a lambda there
	visit     func(Node)
}

func validate(f *File, dialect Dialect, heredocs int, malformed []*Error) (errs []*Error, tooDeep bool) {
	v := &validator{file: f, dialect: dialect, heredocs: heredocs, malformed: malformed}
	v.visit = v.walk
	v.uniqueParams(f.Params)
	v.noRestParam(f.Params, "a template")
	each(f.Params, v.visit)
	v.walk(f.Body)
	return v.errors, v.tooDeep
}

func (v *validator) fail(n Node, format string, args ...any) {
	span := n.Range()
	// What is left of a node with a syntax error in it, or just after it, proves nothing.
	incomplete := slices.ContainsFunc(v.malformed, func(e *Error) bool {
		return v.file.Line(span.Start) <= e.Line && e.Line <= v.file.Line(span.End)
	})
	if !incomplete && len(v.errors) < maxFailures {
		v.errors = append(v.errors, v.file.errorAt(Invalid, span, format, args...))
	}
}

func (v *validator) walk(n Node) {
	if v.tooDeep {
		return
	}
	if len(v.path) > maxDepth {
		v.errors = append(v.errors, v.file.errorAt(PastLimit, n.Range(), tooDeep))
		v.tooDeep = true
		return
	}
	if v.dialect == BoltPlan {
		v.allowedInPlan(n)
	}
	v.check(n)
	outer := v.inDefault
	switch n.(type) {
	case *Param:
		v.inDefault = true
	case *Lambda:
		v.inDefault = false
	}
	v.path = append(v.path, n)
	Children(n, v.visit)
	v.path = v.path[:len(v.path)-1]
	v.inDefault = outer
}

func (v *validator) check(n Node) {
	switch n := n.(type) {
	case *Variable:
		if !IsVariableName(n.Name) && !isMatchVariable(n.Name) {
			v.fail(n, "this is not a variable's name: each segment must start with a lower-case letter, and have only letters, digits and underscores")
		}
	case *Assignment:
		if v.inDefault {
			v.fail(n, "a parameter's default cannot assign to a variable")
		}
		v.assignable(n.Target)
	case *Block:
		v.noIdleStatement(n.Statements[:max(0, len(n.Statements)-1)])
	case *Param:
		if !isSegment(n.Name, true) {
			v.fail(n, "$%s cannot be a parameter: its name must start with a lower-case letter or an underscore, and have no '::'", n.Name)
		}
	case *Lambda:
		if i := slices.IndexFunc(n.Params, isRest); i >= 0 && i != len(n.Params)-1 {
			v.fail(n.Params[i], "*$%s must be the last parameter", n.Params[i].Name)
		}
	case *Hash:
		v.uniqueKeys(n)
	case *Case:
		var values []Expr
		for _, option := range n.Options {
			values = append(values, option.Values...)
		}
		v.oneDefault(values)
	case *Selector:
		var keys []Expr
		for _, option := range n.Options {
			keys = append(keys, option.Key)
		}
		v.oneDefault(keys)
	case *ResourceBody:
		v.noAppend(n.Attributes)
		v.oneSplat(n.Attributes)
	case *ResourceDefaults:
		v.noAppend(n.Attributes)
	case *Collector:
		v.collector(n)
	case *Regex:
		if problem := regexProblem(n.Pattern); problem != "" {
			v.fail(n, "this regular expression has %s", problem)
		}
	case *Heredoc:
		if text, ok := n.Text.(*String); ok {
			if err := checkHeredoc(n.Syntax, text.Value, v.heredocs+1); err != nil {
				v.fail(n, "%s", err)
			}
		}
	case Definition:
		v.definition(n)
	}
}

func (v *validator) assignable(target Expr) {
	switch target := target.(type) {
	case *Array:
		for _, element := range target.Elements {
			v.assignable(element)
		}
	case *Variable:
		if strings.Contains(target.Name, "::") {
			v.fail(target, "$%s belongs to another scope, so it cannot be assigned here", target.Name)
		} else if isMatchVariable(target.Name) {
			v.fail(target, "$%s holds the result of a match, so it cannot be assigned", target.Name)
		}
	default:
		v.fail(target, notAssignable)
	}
}

func (v *validator) noIdleStatement(statements []Expr) {
	for _, statement := range statements {
		if _, bare := statement.(*Name); bare {
			v.fail(statement, "this bare word has no effect; a call to a function needs parentheses")
		} else if isIdle(statement) {
			v.fail(statement, "this expression has no effect: its value is never used")
		}
	}
}

// allowedInPlan refuses what builds a catalog outside an apply block, and one such block inside another.
func (v *validator) allowedInPlan(n Node) {
	if collector, ok := n.(*Collector); ok && collector.Exported {
		v.fail(n, "a plan cannot collect exported resources")
	}
	switch n.(type) {
	case *Class, *Define:
		v.fail(n, "a plan's file cannot hold a class or a define")
	case *Resource, *ResourceDefaults, *ResourceOverride, *Collector, *Relationship, *NodeDefinition:
		if !slices.ContainsFunc(v.path, isApplyBlock) {
			v.fail(n, "in a plan, this belongs inside an apply block")
		}
	case *Call:
		if isApplyBlock(n) && slices.ContainsFunc(v.path, isApplyBlock) {
			v.fail(n, "an apply block cannot be inside another")
		}
	}
}

func isApplyBlock(n Node) bool {
	call, ok := n.(*Call)
	return ok && call.Style == ApplyBlock
}

// isIdle reports whether Puppet takes e to have no effect but its value. It does not look
// for calls inside operators, strings and collections.
func isIdle(e Expr) bool {
	switch e := e.(type) {
	case *Undef, *Default, *Bool, *Int, *Float, *String, *Interpolation, *Heredoc, *Regex, *Name,
		*TypeName, *Variable, *Array, *Hash, *Unary, *Access, *Selector:
		return true
	case *Binary:
		return e.Op != OpMatch && e.Op != OpNotMatch
	case *If:
		return isIdle(e.Condition) && allIdle(e.Then.Statements) && (e.Else == nil || allIdle(e.Else.Statements))
	case *Case:
		return isIdle(e.Subject) && !slices.ContainsFunc(e.Options, func(o *CaseOption) bool {
			return !allIdle(o.Values) || !allIdle(o.Body.Statements)
		})
	}
	return false
}

func allIdle(list []Expr) bool {
	return !slices.ContainsFunc(list, func(e Expr) bool { return !isIdle(e) })
}

func (v *validator) oneDefault(values []Expr) {
	seen := false
	for _, value := range values {
		if _, ok := value.(*Default); ok {
			if seen {
				v.fail(value, "found a second default option")
			}
			seen = true
		}
	}
}

func (v *validator) noAppend(attributes []*Attribute) {
	for _, a := range attributes {
		if a.Append {
			v.fail(a, "'+>' is allowed only in a collector or an override: use '=>' for %s", a.Name)
		}
	}
}

func (v *validator) oneSplat(attributes []*Attribute) {
	seen := false
	for _, a := range attributes {
		if a.Name == "*" {
			if seen {
				v.fail(a, "a resource takes '* =>' only once: merge the hashes with '+'")
			}
			seen = true
		}
	}
}

func (v *validator) uniqueKeys(hash *Hash) {
	if len(hash.Entries) < 2 || v.file.strictErr != nil {
		return
	}
	seen := make(map[string]bool, len(hash.Entries))
	for _, entry := range hash.Entries {
		key, ok := literalKey(entry.Key, 0)
		if ok && seen[key] {
			v.file.strictErr = v.file.errorAt(Invalid, entry.Span, "this key is already in the hash")
			return
		}
		seen[key] = true
	}
}

// literalKey returns a text that is equal for equal literals.
func literalKey(e Expr, depth int) (string, bool) {
	switch e := e.(type) {
	case *String:
		return "'" + e.Value, true
	case *Name:
		return "'" + e.Value, true
	case *Int, *Float, *Bool, *Regex, *Default, *Undef:
		return string(appendLabel(nil, e)), true
	case *TypeName:
		return "'" + strings.ToLower(e.Value), true
	case *Array:
		return literalKeys(e.Elements, depth)
	case *Access:
		return literalKeys(e.Keys, depth) // Puppet overlooks e.X, so Optional[a] clashes with NotUndef[a]
	}
	return "", false
}

func literalKeys(list []Expr, depth int) (string, bool) {
	const deepest = 8
	keys := make([]string, len(list))
	for i, e := range list {
		key := ""
		ok := depth < deepest
		if ok {
			key, ok = literalKey(e, depth+1)
		}
		if !ok {
			return "", false
		}
		keys[i] = strconv.Quote(key)
	}
	return "[" + strings.Join(keys, ","), true
}

func (v *validator) collector(n *Collector) {
	needsValue := false
	switch parent := v.path[len(v.path)-1].(type) {
	case *Assignment, *Attribute, *Binary, *Unary, *If, *Case, *CaseOption, *Array, *Interpolation, *Render, *Selector:
		needsValue = true
	case *Entry:
		_, inHash := v.path[len(v.path)-2].(*Hash)
		needsValue = inHash || parent.Key == Expr(n)
	}
	if needsValue {
		v.fail(n, "a collector has no value, so it cannot be used here")
	}
	if n.Query != nil {
		v.query(n.Query, 0)
	}
}

func (v *validator) query(e Expr, depth int) {
	switch e := e.(type) {
	case *Variable, *Name, *Int, *Float, *String, *Bool:
		return
	case *Binary:
		if e.Op == OpEqual || e.Op == OpNotEqual || depth > maxDepth {
			return
		}
		if e.Op == OpAnd || e.Op == OpOr {
			v.query(e.Left, depth+1)
			v.query(e.Right, depth+1)
			return
		}
	}
	v.fail(e, "a collector's query can use only '==', '!=', 'and' and 'or'")
}

func isMatchVariable(name string) bool {
	return name == "0" || name != "" && name[0] != '0' && strings.Trim(name, "0123456789") == ""
}

// IsClassName reports whether a class, a define or a function may have this name.
func IsClassName(name string) bool {
	for segment := range strings.SplitSeq(name, "::") {
		if !isSegment(segment, false) {
			return false
		}
	}
	return true
}

// IsVariableName reports whether a variable other than a numeric one can have a name.
func IsVariableName(name string) bool {
	name = names.Relative(name)
	if split := strings.LastIndex(name, "::"); split >= 0 {
		return IsClassName(name[:split]) && isSegment(name[split+2:], true)
	}
	return isSegment(name, true)
}

func isSegment(s string, underscoreFirst bool) bool {
	for i := range len(s) {
		if !isWordByte(s[i]) {
			return false
		}
	}
	return s != "" && (isLower(s[0]) || underscoreFirst && s[0] == '_')
}
