package plugins

import (
	"fmt"
	"strings"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// Unless the settings state it, the version of Puppet is text with a hole, such as "8." and then an unknown. Nearly all
// code only compares it with an old release, and gets the same answer whatever fills the hole. So such a method is
// tried on every release that it can be, and its result is known if they all agree:
//
//	versioncmp(Puppet.version, '4.9')   # 1 for 8.0.1, 8.1.0, 8.1.9 and so on
//	versioncmp(Puppet.version, '8.5')   # -1 for some and 1 for others, so unknown

var partialVersionClass = ruby.NewClass("String", ruby.StringClass)

// lastMinor is past the last minor release of any major version so far.
const lastMinor = 40

// possibleVersions returns releases that stand for all which the server can be. They leave out the very first of a
// major version, which no site stays on, since "at least 8.0.0" is the usual test and would have two outcomes.
func possibleVersions(env *environment.Environment) (versions []string) {
	for minor := range lastMinor + 1 {
		if env.PuppetMinor != nil {
			minor = *env.PuppetMinor
		}
		for _, patch := range []int{0, 1, 9} {
			if minor > 0 || patch > 0 {
				versions = append(versions, fmt.Sprintf("%d.%d.%d", env.PuppetVersion, minor, patch))
			}
		}
		if env.PuppetMinor != nil {
			break
		}
	}
	return versions
}

func puppetVersion(vm *ruby.VM) ruby.Value {
	loader := sessionOf(vm).loader
	version := vm.ToS(vm.FromValue(loader.ServerVersion))
	if value.HasUnknown(loader.ServerVersion) {
		return version.WithClass(partialVersionClass)
	}
	return version
}

func isPartialVersion(v ruby.Value) bool {
	text, ok := v.(*ruby.String)
	return ok && ruby.ClassOf(text) == partialVersionClass
}

// versionQuestion is an operation on the version, with the text of its other operands.
type versionQuestion struct{ operation, operands string }

// forAllVersions returns what compute gives for each possible version, or an unknown if that is not always the same.
func forAllVersions(c native.Call, operation string, operands []ruby.Value, compute func(version ruby.Value) ruby.Value) ruby.Value {
	loader := sessionOf(c.VM).loader
	question := versionQuestion{operation, c.Inspect(ruby.NewArray(operands...)).Text()}
	if known, ok := loader.versionAnswers.Load(question); ok && caching.On() {
		return c.FromValue(known.(value.Value))
	}
	var agreed value.Value
	// The steps are not the caller's, which would otherwise pay for them only if it asks first.
	_, err := c.Attempt(ruby.MaxSteps, nil, func() {
		for _, version := range loader.possibleVersions {
			result := c.ToValue(compute(ruby.NewString(version)))
			if agreed != nil && !value.Identical(agreed, result) {
				agreed = value.Derive("ruby "+operation, loader.ServerVersion, value.Str(question.operands))
				return
			}
			agreed = result
		}
	})
	if err != nil {
		c.Resume(err)
	}
	loader.versionAnswers.Store(question, agreed)
	return c.FromValue(agreed)
}

func definePartialVersion() {
	for name := range strings.FieldsSeq("to_i < <= > >= <=> == != =~ !~ match? start_with? []") {
		native.Method(partialVersionClass, name, 0, ruby.Variadic, func(c native.Call) ruby.Value {
			if pattern, ok := c.Arg(0).(*ruby.Regexp); ok && name == "=~" && len(pattern.Names()) > 1 {
				c.Refuse("Puppet.version", "the server's version")
			}
			return forAllVersions(c, name, c.Args, func(version ruby.Value) ruby.Value { return c.Call(version, name, c.Args...) })
		}).Transparent()
	}
	native.Method(partialVersionClass, "split", 1, 1, func(c native.Call) ruby.Value {
		split := func(version ruby.Value) ruby.Value { return c.Call(version, "split", c.Args[0]) }
		parts := ruby.NewArray()
		count := forAllVersions(c, "split", c.Args, func(version ruby.Value) ruby.Value { return c.Call(split(version), "size") })
		for i := range c.AsInt(count) {
			parts.Items = append(parts.Items, forAllVersions(c, "split", []ruby.Value{c.Args[0], ruby.Int(i)}, func(version ruby.Value) ruby.Value {
				return c.AsArray(split(version)).Items[i]
			}))
		}
		return parts
	}).Transparent()
	defineComparedVersion("to_f", func(c native.Call, version ruby.Value) ruby.Value { return c.Call(version, "to_f") })
	defineComparedVersion("to_gem_version", func(c native.Call, version ruby.Value) ruby.Value {
		return c.Call(c.Const("Gem::Version"), "new", version)
	})
}

// defineComparedVersion defines a conversion of the version whose result can only be compared.
func defineComparedVersion(conversion string, convert func(c native.Call, version ruby.Value) ruby.Value) {
	class := ruby.NewClass("Puppet.version."+conversion, ruby.ObjectClass)
	native.Method(partialVersionClass, conversion, 0, 0, func(native.Call) ruby.Value { return ruby.NewObject(class, nil) }).Transparent()
	// These are what a number or a Gem::Version asks of the right side of an operator.
	native.Method(class, "coerce is_a? kind_of? instance_of?", 1, 1, func(c native.Call) ruby.Value {
		return c.Refuse("Puppet.version", "the server's version")
	}).Transparent()
	for name := range strings.FieldsSeq("< <= > >= <=> ==") {
		native.Method(class, name, 1, 1, func(c native.Call) ruby.Value {
			return forAllVersions(c, conversion+" "+name, c.Args, func(version ruby.Value) ruby.Value {
				return c.Call(convert(c, version), name, c.Args[0])
			})
		}).Transparent()
	}
}

// versioncmp is Puppet::Util::Package.versioncmp.
func versioncmp(c native.Call) ruby.Value {
	compare := func(a, b ruby.Value) ruby.Value {
		args := []value.Value{c.ToValue(c.ToS(a)), c.ToValue(c.ToS(b)), value.Bool(ruby.Truthy(c.Arg(2)))}
		return sessionOf(c.VM).result(functions.Find("versioncmp").Call(args, nil))
	}
	switch {
	case isPartialVersion(c.Args[0]):
		return forAllVersions(c, "versioncmp", c.Args[1:], func(version ruby.Value) ruby.Value { return compare(version, c.Args[1]) })
	case isPartialVersion(c.Args[1]):
		return forAllVersions(c, "versioncmp with", c.Args[:1], func(version ruby.Value) ruby.Value { return compare(c.Args[0], version) })
	}
	return compare(c.AsString(c.Args[0]), c.AsString(c.Args[1]))
}
