package restype

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// check judges one value. It returns "" or what was wanted, worded to follow "it must".
type check func(v value.Value) (want string)

// attribute holds the checks of a parameter or a property.
type attribute struct {
	check check
	// each says that the items of an array are judged singly, as those of a property are.
	each bool
}

type attributes map[string]attribute

func parameter(c check) attribute { return attribute{check: c} }
func property(c check) attribute  { return attribute{check: c, each: true} }

// and gives the same checks to further attributes, whose names are separated by spaces.
func (a attributes) and(names string, checks attribute) attributes {
	for name := range strings.FieldsSeq(names) {
		a[name] = checks
	}
	return a
}

// free adds attributes that take any value.
func (a attributes) free(names string) attributes { return a.and(names, attribute{}) }

// describe completes a type. whole judges the attributes together once each has passed, and may be nil.
func describe(t Type, all attributes, whole func(r *catalog.Resource) *Refusal) *Type {
	if t.Namevars == nil {
		t.Namevars = []string{"name"}
	}
	t.Attributes = slices.Sorted(maps.Keys(all))
	namevar := t.Namevar()
	t.Validate = func(r *catalog.Resource, _ Catalog) *Refusal {
		if name := all[namevar]; name.check != nil && r.Param(namevar) == nil {
			if refusal := name.judge(namevar, r.TitleValue()); refusal != nil {
				return refusal
			}
		}
		if refusal := all.judge(r); refusal != nil || whole == nil {
			return refusal
		}
		return whole(r)
	}
	return &t
}

func (a attributes) judge(r *catalog.Resource) *Refusal {
	for _, param := range r.Params {
		if checks := a[param.Name]; checks.check != nil {
			if refusal := checks.judge(param.Name, param.Value); refusal != nil {
				return refusal
			}
		}
	}
	return nil
}

func (a attribute) judge(name string, written value.Value) *Refusal {
	items := []value.Value{catalog.Unwrap(written)}
	if array, ok := items[0].(*value.Array); ok && a.each {
		items = array.Items
	}
	for _, item := range items {
		if !settled(item) {
			continue
		}
		if want := a.check(item); want != "" {
			shown := value.Mask
			if written.Kind() != value.KindSensitive && !value.SecretName(name) {
				shown = brief(item)
			}
			return refuse(name, "%s is %s, but it must %s", name, shown, want)
		}
	}
	return nil
}

func refuse(attribute, format string, args ...any) *Refusal {
	return &Refusal{Attribute: attribute, Message: fmt.Sprintf(format, args...)}
}

// settled reports whether the agent will see the value as it stands here.
func settled(v value.Value) bool {
	if array, ok := v.(*value.Array); ok {
		return !slices.ContainsFunc(array.Items, func(item value.Value) bool { return !settled(item) })
	}
	return v.Kind() != value.KindDeferred && !value.HasUnknown(v)
}

func brief(v value.Value) string {
	const longest = 60
	shown := value.Inspect(v)
	if line, _, more := strings.Cut(shown, "\n"); more || len(line) > longest {
		shown = strings.ToValidUTF8(line[:min(len(line), longest)], "") + "..."
	}
	if v.Kind() == value.KindInt {
		return "the integer " + shown
	}
	return shown
}

// holds makes a check from a test.
func holds(want string, test func(v value.Value) bool) check {
	return func(v value.Value) string {
		if test(v) {
			return ""
		}
		return want
	}
}

// text makes a check that takes only strings.
func text(want string, test func(text string) bool) check {
	return holds(want, func(v value.Value) bool {
		s, ok := v.(*value.String)
		return ok && test(s.Text)
	})
}

// spelled makes a check of how a value is written, so that 5 and '5' fare alike.
func spelled(want string, test func(text string) bool) check {
	return holds(want, func(v value.Value) bool { return test(value.Interpolate(v).(*value.String).Text) })
}

// matches returns a test for a pattern, which is compiled on first use.
func matches(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)" + pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

func lacks(characters string) func(string) bool {
	return func(text string) bool { return !strings.ContainsAny(text, characters) }
}

const whitespace = " \t\r\n\f\v"

func isWord(text string) bool { return text != "" && !strings.ContainsAny(text, whitespace) }

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func oneOf(list string) check {
	words := strings.Fields(list)
	want := "be " + strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
	return holds(want, func(v value.Value) bool { return slices.Contains(words, catalog.Word(v)) })
}

func textOrList() check {
	return holds("be a string or an array of strings", func(v value.Value) bool {
		return v.Kind() == value.KindString || v.Kind() == value.KindArray && first(v) != nil
	})
}

func anything(string) bool { return true }

func trueOrFalse() attribute { return parameter(oneOf("true false")) }
func ensurable() attribute   { return property(oneOf("present absent")) }

// boolean is the sort of parameter that also takes yes and no.
func boolean() attribute { return parameter(oneOf("true false yes no")) }

func absolutePath() check { return text("be an absolute path", IsAbsolute) }

// IsAbsolute reports whether a path is absolute on some system. System.Validate goes on to the node's own.
func IsAbsolute(path string) bool {
	return strings.HasPrefix(path, "/") || strings.HasPrefix(path, `\\`) || hasDrive(path)
}

func hasDrive(path string) bool {
	return len(path) > 2 && 'a' <= path[0]|' ' && path[0]|' ' <= 'z' && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}

// first returns what a property that takes one value makes of v, or nil.
func first(v value.Value) value.Value {
	v = catalog.Unwrap(v)
	if array, ok := v.(*value.Array); ok {
		if len(array.Items) == 0 {
			return nil
		}
		return array.Items[0]
	}
	return v
}

// isSet reports whether an attribute certainly has a value. What is unknown may turn out undef.
func isSet(r *catalog.Resource, name string) bool {
	v := first(r.Get(name))
	unknown, isUnknown := v.(*value.Unknown)
	return v != nil && (!isUnknown || unknown.Parts != nil)
}

// requiring appends a requirement of the resource that v names, if v is text.
func requiring(found []Relation, typeName string, v value.Value) []Relation {
	if title, ok := catalog.Text(v); ok {
		return append(found, Relation{Require, typeName, title})
	}
	return found
}

// requiringName is requiring for an owner or a group, which the agent does not look up by number.
func requiringName(found []Relation, typeName string, v value.Value) []Relation {
	if isDigits(catalog.Word(v)) {
		return found
	}
	return requiring(found, typeName, v)
}

var metaparameterChecks = sync.OnceValue(func() attributes {
	return attributes{
		"noop":     trueOrFalse(),
		"loglevel": parameter(oneOf("debug info notice warning err alert emerg crit verbose")),
	}
})

// ValidateMetaparameters is Validate for the attributes that every resource has, be it a class or a define.
// t is nil for a container, and for a type that is not known.
func ValidateMetaparameters(r *catalog.Resource, t *Type) *Refusal {
	for _, item := range catalog.Items(r.Get("audit")) {
		if name, ok := catalog.Text(item); ok && name != "all" && t != nil && !t.Accepts(name) {
			return refuse("audit", "audit names %s, which is not an attribute of the type", brief(item))
		}
	}
	if r.Param("noop") == nil && r.Param("loglevel") == nil {
		return nil
	}
	return metaparameterChecks().judge(r)
}
