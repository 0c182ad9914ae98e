package hierasim

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/types"
)

// Token is one %{} in a text.
type Token struct {
	// Start and End are byte offsets, and take in the braces.
	Start, End int
	// Function is empty for a variable.
	Function string
	// Argument is the function's, or else the variable. It is empty in a token that stands for nothing.
	Argument string
}

// IsLookup reports whether Argument is a Hiera key.
func (t Token) IsLookup() bool {
	return t.Function == "lookup" || t.Function == "hiera" || t.Function == "alias"
}

// IsVariable reports whether Argument is a variable, which may be dotted.
func (t Token) IsVariable() bool {
	return t.Argument != "" && (t.Function == "" || t.Function == "scope")
}

// Fault returns why Puppet refuses the token in the given text of a data file, or nil.
func (t Token) Fault(text string) error {
	switch {
	case t.Function == "alias" && t.End-t.Start != len(text):
		return &datafile.Problem{Cause: "alias() must be the whole string", Remedy: "use lookup() inside a longer one"}
	case t.Function != "" && t.Function != "scope" && t.Function != "literal" && !t.IsLookup():
		return &datafile.Problem{Cause: "an unknown interpolation function", Remedy: "there are lookup, alias, hiera, scope and literal"}
	}
	return nil
}

// Tokens yields the interpolations in a text.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := 0; ; {
			start := strings.Index(text[at:], "%{")
			if start < 0 {
				return
			}
			start += at
			length := strings.IndexByte(text[start:], '}')
			if length < 0 {
				return
			}
			at = start + length + 1
			function, argument := parseToken(strings.Trim(text[start+2:at-1], blanks))
			if !yield(Token{start, at, function, argument}) {
				return
			}
		}
	}
}

func parseToken(inside string) (function, argument string) {
	switch inside {
	case "::", `""`, "''", `"::"`, "'::'":
		return "", ""
	}
	name, rest, isCall := strings.Cut(inside, "(")
	if !isCall || name == "" || strings.ContainsFunc(name, notInWord) || len(rest) < len(`'x')`) || rest[0] != '"' && rest[0] != '\'' {
		return "", inside
	}
	if argument, after, _ := strings.Cut(rest[1:], rest[:1]); after == ")" {
		return name, argument
	}
	return "", inside
}

func notInWord(c rune) bool {
	return c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
}

// expression is a variable, which may be dotted.
type expression struct {
	// name is the text without a leading "::".
	name     string
	root     string
	segments []value.Value
	// guard names it among the lookups that are active.
	guard string
	// reserved says that no code can change or hide it.
	reserved bool
	err      error
}

func (d *Data) expression(text string) *expression {
	return d.expressions.Get(trace.Untracked, text, func(*trace.Set) *expression {
		e := &expression{name: names.Relative(text), guard: "$" + text}
		e.root, e.segments, e.err = SplitKey(text)
		e.reserved = slices.Contains([]string{"facts", "trusted", "server_facts"}, names.Relative(e.root))
		return e
	})
}

func variable(scope Scope, name string, legacy bool) value.Value {
	if legacy {
		return legacyVariable(scope, name)
	}
	return scope.Variable(name)
}

// UndefinedError is the interpolation of a variable that is not defined, which a strict Puppet refuses.
type UndefinedError struct{ Variable string }

func (e *UndefinedError) Error() string { return fmt.Sprintf("undefined variable %q", e.Variable) }

type interpolator struct {
	*query
	// functions allows lookup() and its kind, which a hiera.yaml cannot use.
	functions bool
	decrypts  bool
	// lenient lets a variable be undefined.
	lenient bool
	// rechecked, unless nil, collects the variables read that could yet change.
	rechecked *[]binding
	// inLocation, unless nil, is told of each variable and its value, and returns the value to use.
	inLocation func(*expression, value.Value) value.Value
	// item, unless nil, is the current one of a mapped_paths.
	itemName string
	item     value.Value
}

func (in *interpolator) value(v value.Value) (value.Value, error) {
	if !isDynamic(v, in.decrypts) {
		return v, nil
	}
	return mapLeaves(v, func(leaf value.Value, isKey bool) (value.Value, error) {
		s, ok := leaf.(*value.String)
		switch {
		case !ok:
			return leaf, nil
		case in.decrypts && !isKey && IsEncrypted(s.Text):
			return in.decrypt(s)
		}
		return in.text(s)
	})
}

func (in *interpolator) text(s *value.String) (value.Value, error) {
	var out value.Builder
	at := 0
	for token := range Tokens(s.Text) {
		secret := s.IsSecret() && s.Slice(token.Start, token.End).IsSecret()
		v, err := in.token(s.Text, token)
		switch {
		case err != nil:
			return nil, err
		case token.Function == "alias" && secret:
			return value.MarkNamed(v), nil
		case token.Function == "alias":
			return v, nil
		}
		writeSlice(&out, s, at, token.Start)
		before := out.Len()
		if secret {
			var plain value.Builder
			writeRuby(&plain, v)
			v = value.MarkNamed(plain.Value())
		}
		writeRuby(&out, v)
		if err := in.charge(max(out.Len()-before, 0) / datafile.BytesPerSize * textWeight); err != nil {
			return nil, err
		}
		at = token.End
	}
	if at == 0 {
		return s, nil
	}
	writeSlice(&out, s, at, len(s.Text))
	return out.Value(), nil
}

// Text that is built takes memory, unlike text that is shared, so it counts for more.
const textWeight = 4

func writeSlice(out *value.Builder, s *value.String, start, end int) {
	if s.IsSecret() {
		out.WriteString(s.Slice(start, end))
	} else {
		out.WriteText(s.Text[start:end])
	}
}

// writeRuby adds v as Ruby's to_s spells it, which is how Hiera interpolates. nil is nothing.
func writeRuby(out *value.Builder, v value.Value) {
	switch {
	case v == nil:
	case v.Kind() != value.KindArray && v.Kind() != value.KindHash && v.Kind() != value.KindRegexp:
		out.Write(v)
	case value.HasUnknown(v):
		out.WriteUnknown(value.Derive("to_s", v))
	case value.HasSecret(v):
		out.WriteString(value.SecretStr(types.RubyText(v)))
	default:
		out.WriteText(types.RubyText(v))
	}
}

var errFunctionInConfig = errors.New("a hiera.yaml cannot use interpolation functions")

// token returns nil for nothing. As in Puppet, what a token yields is interpolated in its turn.
func (in *interpolator) token(text string, token Token) (v value.Value, err error) {
	if token.Argument == "" {
		return nil, nil
	}
	if token.Function != "" && !in.functions {
		return nil, errFunctionInConfig
	}
	if err := errors.Join(token.Fault(text), in.charge(tokenWork)); err != nil {
		return nil, err
	}
	guard := token.Argument
	switch {
	case token.IsVariable():
		e := in.data.expression(token.Argument)
		guard = e.guard
		v, err = in.variable(e, token.Argument)
	case token.IsLookup():
		v, err = in.nested(in.data.Key(token.Argument))
	default:
		v = value.Str(token.Argument)
	}
	if err != nil || v == nil || token.Function == "alias" || !isDynamic(v, false) {
		return v, err
	}
	if err := in.enter(guard); err != nil {
		return nil, err
	}
	defer in.leave()
	again := *in
	again.decrypts = false
	return again.value(v)
}

func (in *interpolator) variable(e *expression, shown string) (value.Value, error) {
	if e.err != nil {
		return nil, fmt.Errorf("%%{%s}: %w", shown, e.err)
	}
	if in.item != nil && e.root == in.itemName {
		return Dig(in.item, e.segments)
	}
	root := field(in.Overrides, e.root)
	if root == nil {
		root = variable(in.scope, e.root, in.legacyScope)
	}
	if root == nil {
		root = field(in.Defaults, e.root)
	}
	v, err := Dig(root, e.segments)
	isFixed := e.reserved || v != nil && v != value.Undef && strings.HasPrefix(e.root, "::")
	if in.rechecked != nil && !isFixed && !slices.ContainsFunc(*in.rechecked, func(b binding) bool { return b.variable == e }) {
		*in.rechecked = append(*in.rechecked, binding{e, v})
	}
	if in.inLocation != nil && err == nil {
		v = in.inLocation(e, v)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%%{%s}: %w", shown, err)
	case root == nil && v == nil && !in.lenient && in.data.strict() && !alwaysDefined(e.root):
		return nil, &UndefinedError{shown}
	}
	return v, nil
}

// alwaysDefined holds for the match variables, and for those that Puppet sets in classes only.
func alwaysDefined(name string) bool {
	return name == "module_name" || name == "caller_module_name" || name != "" && strings.Trim(name, "0123456789") == ""
}

func field(hash *value.Hash, key string) value.Value {
	if hash == nil {
		return nil
	}
	return hash.Field(key)
}

// nested looks up a key for an interpolation. One that is not found is the empty string.
func (q *query) nested(key *Key) (value.Value, error) {
	if v := field(q.Overrides, key.name); v != nil {
		return v, nil
	}
	inner := &query{Session: q.Session, Request: q.Request, scope: q.scope, key: key, globalOnly: q.globalOnly, explanation: q.explanation.nest(key)}
	inner.Merge = Merge{}
	answer, err := inner.lookup()
	inner.explanation.setResult(answer.Value)
	q.usedPrivate = q.usedPrivate || answer.Private
	switch {
	case err != nil:
		return nil, err
	case answer.Unsure:
		return answer.Or(cmp.Or[value.Value](field(q.Defaults, key.name), value.Empty)), nil
	case answer.Value != nil:
		return answer.Value, nil
	}
	return cmp.Or[value.Value](field(q.Defaults, key.name), q.Required(key), value.Empty), nil
}
