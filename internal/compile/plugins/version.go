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
//
// RUBY_VERSION is treated alike.

// partialVersion is a version that is known only to be one of several.
type partialVersion struct {
	// name is how Ruby code asks for it.
	name string
	// class is the subclass of String that it has while it has a hole.
	class *ruby.Class
	// of returns its text in a session, and the releases that stand for all which it can be.
	of func(*Session) (text value.Value, possible []string)
}

var (
	serverVersion = &partialVersion{"Puppet.version", ruby.NewClass("String", ruby.StringClass), func(s *Session) (value.Value, []string) {
		return s.loader.ServerVersion, s.loader.possibleVersions
	}}
	rubyVersion = &partialVersion{"RUBY_VERSION", ruby.NewClass("String", ruby.StringClass), rubyVersionOf}

	partialVersions = []*partialVersion{serverVersion, rubyVersion}
)

// rubyVersionOf gives the Ruby that JRuby implements: Puppet Server 7 has JRuby 9.2 or 9.3, and 8 has 9.4. An agent
// has the Ruby of its package or of its system.
func rubyVersionOf(s *Session) (text value.Value, possible []string) {
	known := "3.1."
	possible = []string{"3.1.0", "3.1.4", "3.1.9"}
	switch {
	case s.forAgent:
		known = ""
		possible = []string{"2.5.0", "2.6.0", "2.7.0", "3.0.0", "3.1.0", "3.2.0", "3.3.0", "3.4.9"}
	case s.loader.env.PuppetVersion < 8:
		known = "2."
		possible = []string{"2.5.0", "2.5.8", "2.6.0", "2.6.8"}
	}
	var version value.Builder
	version.WriteText(known)
	version.WriteUnknown(value.NewUnknown(native.NewCause("RUBY_VERSION", "it needs the exact version of Ruby"), "RUBY_VERSION"))
	return version.Value(), possible
}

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

// text returns the version as Ruby code gets it.
func (p *partialVersion) text(vm *ruby.VM) ruby.Value {
	text, _ := p.of(sessionOf(vm))
	version := vm.ToS(vm.FromValue(text))
	if value.HasUnknown(text) {
		return version.WithClass(p.class)
	}
	return version
}

// is reports whether a value is the version, with its hole.
func (p *partialVersion) is(v ruby.Value) bool {
	text, ok := v.(*ruby.String)
	return ok && ruby.ClassOf(text) == p.class
}

// versionQuestion is an operation on a version, with the text of its other operands.
type versionQuestion struct {
	version             *partialVersion
	forAgent            bool
	operation, operands string
}

// forAll returns what compute gives for each possible version, or an unknown if that is not always the same.
func (p *partialVersion) forAll(c native.Call, operation string, operands []ruby.Value, compute func(version ruby.Value) ruby.Value) ruby.Value {
	s := sessionOf(c.VM)
	loader := s.loader
	question := versionQuestion{p, s.forAgent, operation, c.Inspect(ruby.NewArray(operands...)).Text()}
	if known, ok := loader.versionAnswers.Load(question); ok && caching.On() {
		return c.FromValue(known.(value.Value))
	}
	text, possible := p.of(s)
	var agreed value.Value
	// The steps are not the caller's, which would otherwise pay for them only if it asks first.
	_, err := c.Attempt(ruby.MaxSteps, nil, func() {
		for _, version := range possible {
			result := c.ToValue(compute(ruby.NewString(version)))
			if agreed != nil && !value.Identical(agreed, result) {
				agreed = value.Derive("ruby "+operation, text, value.Str(question.operands))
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

func definePartialVersions() {
	for _, version := range partialVersions {
		version.define()
	}
}

func (p *partialVersion) define() {
	for name := range strings.FieldsSeq("to_i < <= > >= <=> == != =~ !~ match? start_with? []") {
		native.Method(p.class, name, 0, ruby.Variadic, func(c native.Call) ruby.Value {
			if pattern, ok := c.Arg(0).(*ruby.Regexp); ok && name == "=~" && len(pattern.Names()) > 1 {
				c.Refuse(p.name, "the exact version")
			}
			return p.forAll(c, name, c.Args, func(version ruby.Value) ruby.Value { return c.Call(version, name, c.Args...) })
		}).Transparent()
	}
	for name := range strings.FieldsSeq("sub gsub strip chomp") {
		native.Method(p.class, name, 0, 2, func(c native.Call) ruby.Value { return p.cleaned(c, name) }).Transparent()
	}
	native.Method(p.class, "split", 1, 1, func(c native.Call) ruby.Value {
		split := func(version ruby.Value) ruby.Value { return c.Call(version, "split", c.Args[0]) }
		parts := ruby.NewArray()
		count := p.forAll(c, "split", c.Args, func(version ruby.Value) ruby.Value { return c.Call(split(version), "size") })
		for i := range c.AsInt(count) {
			parts.Items = append(parts.Items, p.forAll(c, "split", []ruby.Value{c.Args[0], ruby.Int(i)}, func(version ruby.Value) ruby.Value {
				return c.AsArray(split(version)).Items[i]
			}))
		}
		return parts
	}).Transparent()
	p.defineCompared("to_f", func(c native.Call, version ruby.Value) ruby.Value { return c.Call(version, "to_f") })
	p.defineCompared("to_gem_version", func(c native.Call, version ruby.Value) ruby.Value {
		return c.Call(c.Const("Gem::Version"), "new", version)
	})
}

// cleaned runs a method with which code cuts an edition's name off the version. Where that changes no release, the
// result is the version itself, and so can still be compared.
func (p *partialVersion) cleaned(c native.Call, method string) ruby.Value {
	if c.Block != nil {
		return c.Refuse(p.name, "the exact version")
	}
	clean := func(version ruby.Value) ruby.Value { return c.Call(version, method, c.Args...) }
	keeps := func(version ruby.Value) ruby.Value { return c.Call(clean(version), "==", version) }
	if p.forAll(c, method+" keeps", c.Args, keeps) == ruby.True {
		return p.text(c.VM)
	}
	return p.forAll(c, method, c.Args, clean)
}

// defineCompared defines a conversion of the version whose result can only be compared.
func (p *partialVersion) defineCompared(conversion string, convert func(c native.Call, version ruby.Value) ruby.Value) {
	class := ruby.NewClass(p.name+"."+conversion, ruby.ObjectClass)
	native.Method(p.class, conversion, 0, 0, func(native.Call) ruby.Value { return ruby.NewObject(class, nil) }).Transparent()
	// These are what a number or a Gem::Version asks of the right side of an operator.
	native.Method(class, "coerce is_a? kind_of? instance_of?", 1, 1, func(c native.Call) ruby.Value {
		return c.Refuse(p.name, "the exact version")
	}).Transparent()
	for name := range strings.FieldsSeq("< <= > >= <=> ==") {
		native.Method(class, name, 1, 1, func(c native.Call) ruby.Value {
			return p.forAll(c, conversion+" "+name, c.Args, func(version ruby.Value) ruby.Value {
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
	for _, p := range partialVersions {
		switch {
		case p.is(c.Args[0]):
			return p.forAll(c, "versioncmp", c.Args[1:], func(version ruby.Value) ruby.Value { return compare(version, c.Args[1]) })
		case p.is(c.Args[1]):
			return p.forAll(c, "versioncmp with", c.Args[:1], func(version ruby.Value) ruby.Value { return compare(c.Args[0], version) })
		}
	}
	return compare(c.AsString(c.Args[0]), c.AsString(c.Args[1]))
}
