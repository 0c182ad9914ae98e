package plugins

import (
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/puppet/types"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// defineRichValues gives times, versions and URIs their Ruby methods, by way of Puppet's own functions.
func defineRichValues() {
	for _, name := range []string{"Timestamp", "Timespan", "SemVer"} {
		richClasses[name].Include(ruby.ComparableModule)
		native.Method(richClasses[name], "<=>", 1, 1, withFunction("compare"))
	}
	for _, name := range []string{"Timestamp", "Timespan"} {
		native.Method(richClasses[name], "format", 1, 2, withFunction("strftime"))
		native.Method(richClasses[name], "to_i", 0, 0, convertedTo("Integer"))
		native.Method(richClasses[name], "to_f", 0, 0, convertedTo("Float"))
	}
	native.Static(richClasses["Timestamp"], "parse", 1, 1, func(c native.Call) ruby.Value {
		return construct(c, "Timestamp", c.Args[0], ruby.ArgumentError)
	})
	native.Method(richClasses["Timestamp"], "to_time", 0, 0, func(c native.Call) ruby.Value {
		return c.Call(c.Const("Time"), "parse", c.ToS(c.Self))
	})
	native.Method(richClasses["Timespan"], "total_seconds", 0, 0, convertedTo("Integer"))
	for name := range strings.FieldsSeq("scheme userinfo host port path query fragment") {
		native.Method(richClasses["URI"], name, 0, 0, func(c native.Call) ruby.Value {
			part, _ := types.Member(unbox[*types.URI](c, c.Self), name)
			return c.FromValue(part)
		})
	}
	defineVersions(native.Module(ruby.ObjectClass, "SemanticPuppet"))
}

func defineVersions(namespace *ruby.Class) {
	version := namespace.Nest(richClasses["SemVer"])
	versions := namespace.Nest(richClasses["SemVerRange"])
	invalid := native.Class(version, "ValidationFailure", ruby.ArgumentError)
	native.Static(version, "parse", 1, 1, func(c native.Call) ruby.Value { return construct(c, "SemVer", c.Args[0], invalid) })
	native.Static(versions, "parse", 1, 1, func(c native.Call) ruby.Value { return construct(c, "SemVerRange", c.Args[0], ruby.ArgumentError) })
	native.Static(version, "valid?", 1, 1, func(c native.Call) ruby.Value {
		_, err := newValue("SemVer", value.Str(c.Text(0)))
		return ruby.Bool(err == nil)
	})
	for i, name := range []string{"major", "minor", "patch"} {
		native.Method(version, name, 0, 0, func(c native.Call) ruby.Value {
			return c.Call(ruby.NewString(strings.Split(c.ToS(c.Self).Text(), ".")[i]), "to_i")
		})
	}
	native.Method(versions, "include? cover? ===", 1, 1, func(c native.Call) ruby.Value {
		semVer, _ := types.Named("SemVer")
		within, err := types.Parameterize(semVer, []value.Value{c.ToValue(c.Self)})
		sessionOf(c.VM).check(err)
		return ruby.Bool(within.(value.Type).Accepts(c.ToValue(c.Args[0])))
	})
}

// withFunction is a method that calls a core function with the receiver first.
func withFunction(name string) native.Func {
	return func(c native.Call) ruby.Value {
		s := sessionOf(c.VM)
		return s.result(functions.Find(name).Call(s.toValues(append([]ruby.Value{c.Self}, c.Args...)), nil))
	}
}

func convertedTo(typeName string) native.Func {
	return func(c native.Call) ruby.Value { return construct(c, typeName, c.Self, ruby.ArgumentError) }
}

func construct(c native.Call, typeName string, from ruby.Value, failure *ruby.Class) ruby.Value {
	v, err := newValue(typeName, c.ToValue(from))
	if err != nil {
		c.Raise(failure, "%v", err)
	}
	return c.FromValue(v)
}

func newValue(typeName string, from value.Value) (value.Value, error) {
	t, _ := types.Named(typeName)
	return types.New(t, []value.Value{from})
}
