package types

import (
	"fmt"
	"slices"

	"puppet-impact/internal/base/regex"
	"puppet-impact/internal/base/value"
)

// constructor is the new function of a family of types. build gets arguments that fit the signature
// with index form.
type constructor struct {
	signatures Overloads
	build      func(form int, args []value.Value) (value.Value, error)
}

// constructors is keyed by base name. It is filled in init, since parsing a signature can call New.
var constructors map[string]constructor

func init() {
	const (
		number  = "Variant[Numeric, Boolean, String, Timespan, Timestamp]"
		radix   = "Variant[Default, Integer[2, 2], Integer[8, 8], Integer[10, 10], Integer[16, 16]]"
		formats = "Variant[String[2], Array[String[2], 1]]"
		base64  = "Enum['%b', '%u', '%B', '%s', '%r']"
		bytes   = "Array[Integer[0, 255]]"
		label   = `Pattern[/\A[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*\Z/]`
		end     = "Variant[Default, SemVer]"
	)
	real := Declare(number+" $from, Boolean $abs = false", "Struct[{from => "+number+", Optional[abs] => Boolean}] $args")
	array := constructor{Declare("Variant[Binary, Iterable] $from, Boolean[false] $wrap = false", "Any $from, Boolean[true] $wrap"), newArrayValue}
	hash := constructor{Declare("Array[Tuple[Array, Any], 1] $from, Enum[tree, hash_tree] $option", "Iterable $from"), newHashValue}
	constructors = map[string]constructor{
		"Integer": {Declare(number+" $from, "+radix+" $radix = default, Boolean $abs = false",
			"Struct[{from => "+number+", Optional[radix] => "+radix+", Optional[abs] => Boolean}] $args"), newInteger},
		"Float":   {real, newFloat},
		"Numeric": {real, newNumeric},
		"Boolean": {Declare("Variant[Numeric, Boolean, Enum['false', 'true', 'yes', 'no', 'y', 'n', true]] $from"), newBoolean},
		"String":  {Declare("Any $from, Variant[Default, String[1], Hash[Type, Variant[String, Hash]]] $formats = default"), newString},
		"Regexp":  {Declare("String $pattern, Boolean $escape = false"), newRegexp},
		"Array":   array, "Tuple": array, "Hash": hash, "Struct": hash,
		"Binary": {Declare("String $text, "+base64+" $format = '%B'", bytes+" $bytes",
			"Variant[Struct[{value => String, format => Optional["+base64+"]}], Struct[{value => "+bytes+"}]] $args"), newBinary},
		"Timespan": {Declare("Numeric $seconds", "String[1] $text, "+formats+" $format = undef",
			"Struct[{string => String[1], Optional[format] => "+formats+"}] $args",
			"Integer $days, Integer $hours, Integer $minutes, Integer $seconds, Integer $milliseconds = 0, Integer $microseconds = 0, Integer $nanoseconds = 0",
			"Struct[{Optional[negative] => Boolean, Optional[days] => Integer, Optional[hours] => Integer, Optional[minutes] => Integer, "+
				"Optional[seconds] => Integer, Optional[milliseconds] => Integer, Optional[microseconds] => Integer, Optional[nanoseconds] => Integer}] $fields",
		), newTimespan},
		"Timestamp": {Declare("Numeric $seconds = undef", "String[1] $text, "+formats+" $format = undef, String[1] $timezone = undef",
			"Struct[{string => String[1], Optional[format] => "+formats+", Optional[timezone] => String[1]}] $args"), newTimestamp},
		"SemVer": {Declare("String $text",
			"Integer[0] $major, Integer[0] $minor, Integer[0] $patch, "+label+" $prerelease = undef, "+label+" $build = undef",
			"Struct[{major => Integer[0], minor => Integer[0], patch => Integer[0], Optional[prerelease] => "+label+", Optional[build] => "+label+"}] $args",
		), newSemVer},
		"SemVerRange": {Declare("String[1] $text", end+" $min, "+end+" $max, Boolean $exclude_max = false",
			"Struct[{min => "+end+", Optional[max] => "+end+", Optional[exclude_max] => Boolean}] $args"), newSemVerRange},
		"URI": {Declare("String[1] $text", "Hash[Enum[scheme, userinfo, host, port, path, query, fragment, opaque], Variant[String[1], Integer[0]]] $parts"), newURI},
	}
}

// New is Puppet's new function, as in Integer('12'). It does not keep args.
func New(t value.Type, args []value.Value) (value.Value, error) {
	// These two only wrap their arguments, so they can hold unknowns.
	wraps := Unalias(t) == value.Type(deferredType) || BaseName(Unalias(t)) == "Sensitive"
	if !wraps && value.TaintOfAll(args)&value.HoldsUnknown != 0 {
		return newFromUnknown(t, args), nil
	}
	if len(args) == 1 && !is[*initType](t) && !isUnknown(args[0]) && t.Accepts(args[0]) {
		return args[0], nil
	}
	result, err := construct(t, args)
	if err != nil {
		return nil, err
	}
	if !t.Accepts(result) {
		return nil, fmt.Errorf("Converted value from %s.new() has wrong type, %s", t, Mismatch(t, result))
	}
	if wraps {
		return result, nil
	}
	return value.MarkResult(result, args...), nil
}

// newFromUnknown keeps the shape of a collection that merely holds unknowns.
func newFromUnknown(t value.Type, args []value.Value) value.Value {
	c, ok := constructors[BaseName(Unalias(t))]
	// The second argument of Hash.new makes it follow paths, which have to be known.
	if ok && Assignable(anyCollection, t) && (len(args) == 1 || is[value.Bool](args[1])) && !isUnknown(args[0]) {
		if result, err := c.call("new", args); err == nil && t.Accepts(result) && !hasUnknownKey(result) {
			return result
		}
	}
	return value.Derive("new", append([]value.Value{t}, args...)...).Within(KindsOf(t))
}

func hasUnknownKey(v value.Value) bool {
	hash, ok := v.(*value.Hash)
	return ok && slices.ContainsFunc(hash.Entries, func(entry value.Entry) bool { return value.HasUnknown(entry.Key) })
}

func construct(t value.Type, args []value.Value) (value.Value, error) {
	t = Unalias(t)
	switch t := t.(type) {
	case *wrapper:
		return constructWrapped(t, args)
	case *objectType:
		return t.construct(args)
	case *initType:
		return t.construct(args)
	}
	name := BaseName(t)
	c, ok := constructors[name]
	if !ok || is[*Resource](t) {
		return nil, errNoConstructor(t)
	}
	return c.call(name+".new", args)
}

func (c constructor) call(name string, args []value.Value) (value.Value, error) {
	form, err := Dispatch(name, c.signatures(), args, nil)
	if err != nil {
		return nil, err
	}
	return c.build(form, args)
}

func errNoConstructor(t value.Type) error {
	return fmt.Errorf("Creation of new instance of type '%s' is not supported", t)
}

func constructWrapped(t *wrapper, args []value.Value) (value.Value, error) {
	switch {
	case t.wrap <= notUndef && t.inner != nil:
		return construct(t.inner, args)
	case t.wrap == optional || t.wrap >= iterable:
		return nil, errNoConstructor(t)
	case len(args) != 1:
		return nil, fmt.Errorf("'%s.new' expects 1 argument, got %d", BaseName(t), len(args))
	case t.wrap == notUndef || t.wrap == sensitive && is[*value.Sensitive](args[0]):
		return args[0], nil
	case t.wrap == sensitive:
		return value.NewSensitive(args[0]), nil
	}
	text, ok := args[0].(*value.String)
	if !ok || text.IsSecret() {
		return nil, cannotConvert(args[0], "Type")
	}
	// Puppet knows only the built-in names here.
	return Parse(text.Text, nil)
}

func cannotConvert(v value.Value, to string) error {
	if is[*value.String](v) {
		return fmt.Errorf("The string %s cannot be converted to %s", value.Inspect(v), to)
	}
	return fmt.Errorf("Value of type %s cannot be converted to %s", Of(v, Generalized), to)
}

// named returns the arguments in order, whether they were given so or as one hash. A missing one is nil.
func named(args []value.Value, names ...string) []value.Value {
	out := make([]value.Value, len(names))
	if len(args) == 1 && is[*value.Hash](args[0]) {
		for i, name := range names {
			out[i] = args[0].(*value.Hash).Field(name)
		}
	} else {
		copy(out, args)
	}
	return out
}

func newRegexp(_ int, args []value.Value) (value.Value, error) {
	source := args[0].(*value.String)
	if len(args) > 1 && args[1] == value.True {
		source = source.Derive(regex.Escape(source.Text))
	}
	pattern, err := CompileRegexp(source, 0)
	return &value.Regexp{Regexp: pattern}, err
}
