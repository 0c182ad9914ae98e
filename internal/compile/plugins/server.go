package plugins

import (
	"path"
	"strings"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

// This file is what Ruby can learn of the server that runs it. All of that is stated in the options, the same on
// every server, or unknown.

func defineServer(puppet *ruby.Class) {
	native.Static(puppet, "version", 0, 0, func(c native.Call) ruby.Value { return serverVersion.text(c.VM) })
	puppet.LazyConst("PUPPETVERSION", serverVersion.text)
	definePartialVersions()
	native.Static(puppet, "settings", 0, 0, native.Itself)
	native.Static(puppet, "[] value", 1, 1, func(c native.Call) ruby.Value {
		s := sessionOf(c.VM)
		name := c.AsName(c.Args[0])
		switch {
		case s.forAgent:
			return c.Outside("Puppet.settings", "a setting of the agent")
		case name == "strict":
			return ruby.Symbol(s.loader.env.Strict)
		case s.scope != nil:
			if v := s.scope.Var("settings::" + name); v != nil {
				return c.FromValue(v)
			}
		}
		return c.Outside("Puppet.settings", "a setting of the server")
	})
	native.Static(puppet, "features", 0, 0, func(c native.Call) ruby.Value { return c.Outside("Puppet.features", "to know what is installed") })
	native.Refused(puppet, "Network HTTP SSL", "the network")
}

// jruby holds the constants by which code tells that it runs in Puppet Server.
var jruby = map[string]ruby.Value{"RUBY_ENGINE": ruby.NewFrozenString("jruby"), "RUBY_PLATFORM": ruby.NewFrozenString("java")}

func platform(vm *ruby.VM, constant string) ruby.Value {
	if constant == rubyVersion.name {
		return rubyVersion.text(vm)
	}
	if sessionOf(vm).forAgent {
		return native.Call{VM: vm}.Outside(constant, "to know the node's system")
	}
	return jruby[constant]
}

// hasPsych3 goes by the server's major version, like rubyVersionOf. The agents of Puppet 7 have Ruby 2.7.
func hasPsych3(vm *ruby.VM) bool { return sessionOf(vm).loader.env.PuppetVersion < 8 }

// fileName gives a template the path that it has on the server. That of a Ruby file serves to find its
// neighbours, and stays as the tree spells it.
func fileName(vm *ruby.VM, name string) string {
	if path.Ext(name) == ".rb" || ruby.IsEmbedded(name) || name == inlineTemplateName {
		return name
	}
	return sessionOf(vm).loader.env.ServerPath(name)
}

// defineJava defines the one Java method that common modules call: stdlib's pw_hash takes crypt from Commons Codec.
func defineJava() {
	javaPackage := ruby.NewClass("Java::JavaPackage", ruby.ObjectClass)
	for _, top := range []string{"org", "java"} {
		native.Method(ruby.KernelModule, top, 0, 0, func(native.Call) ruby.Value { return ruby.NewObject(javaPackage, top) }).Private().Transparent()
	}
	native.Method(ruby.StringClass, "to_java_bytes", 0, 0, native.Itself).Transparent()
	native.Method(javaPackage, "method_missing", 1, ruby.Variadic, func(c native.Call) ruby.Value {
		name := native.Data[string](c.VM, c.Self) + "." + plainName(c.VM, c.Args[0])
		const crypt = "org.apache.commons.codec.digest.Crypt.crypt"
		switch {
		case len(c.Args) == 1 && strings.HasPrefix(crypt, name+"."):
			return ruby.NewObject(javaPackage, name)
		case len(c.Args) != 3 || name != crypt:
			c.CannotRun("it uses Java's %s", name)
		case c.TaintOf(c.Args[2])&value.HoldsUnknown == 0 && strings.HasPrefix(c.Text(2), "$2"):
			c.CannotRun("it asks Java's Crypt for bcrypt")
		}
		// A Java string comes to Ruby as text, where String#crypt gives bytes.
		return c.Call(c.Call(c.Args[1], "crypt", c.Args[2]), "encode", ruby.NewString("UTF-8"))
	}).Transparent()
}
