// Package stdlib gives the Ruby interpreter the parts of Ruby's standard library that Puppet code uses.
// Importing it is enough: every class is there without a require, as most are in a Puppet server.
//
// Nothing here reaches the machine. Files are read through a [Filer], and the clock, the network,
// programs, the process environment and unseeded randomness give unknown values.
package stdlib

import (
	"embed"
	"slices"
	"strings"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/native"
)

//go:embed lib/*.rb
var lib embed.FS

func init() { ruby.Library(define) }

func define() {
	defineJSON()
	defineYAML()
	defineDigests()
	cgi, erb := defineEncodings()
	defineRandom()
	defineExtensions(defineTime(), defineFiles(), cgi, erb)
	defineOutside()
	embedLibrary(ruby.ObjectClass, "Set", "set")
	embedLibrary(ruby.ObjectClass, "IPAddr", "ipaddr")
	embedLibrary(ruby.ObjectClass, "Pathname", "pathname")
	embedLibrary(ruby.ObjectClass, "Shellwords", "shellwords")
	embedLibrary(ruby.ObjectClass, "URI", "uri")
	embedLibrary(ruby.ObjectClass, "Rational", "rational")
	embedLibrary(ruby.ObjectClass, "Date DateTime", "date")
	embedLibrary(ruby.ObjectClass, "OpenStruct", "ostruct")
	embedLibrary(ruby.ObjectClass, "StringIO StringScanner", "strings")
	embedLibrary(ruby.ObjectClass, "CSV", "csv")
	embedLibrary(ruby.ObjectClass, "Forwardable Singleton", "mixins")
	embedLibrary(ruby.EnumeratorClass, "Lazy", "lazy")
	embedLibrary(native.Module(ruby.ObjectClass, "Gem"), "Version Requirement", "gem")

	delegate(ruby.StringClass, "shellescape", "Shellwords", "escape")
	delegate(ruby.StringClass, "shellsplit", "Shellwords", "split")
	delegate(ruby.ArrayClass, "shelljoin", "Shellwords", "join")
	for name, method := range map[string]string{"URI": "parse", "Pathname": "new", "JSON": "[]"} {
		native.Method(ruby.KernelModule, name, 1, 1, func(c native.Call) ruby.Value {
			return c.Call(c.Const(name), method, c.Args...)
		}).Private().Transparent()
	}
}

func embedLibrary(under *ruby.Class, names, file string) {
	native.Embed(under, names, librarySource(file))
}

func librarySource(file string) string {
	source, _ := lib.ReadFile("lib/" + file + ".rb") // a missing file shows as a library that does not load
	return string(source)
}

// delegate defines a method that hands its receiver to a method of a library.
func delegate(class *ruby.Class, name, library, method string) {
	native.Method(class, name, 0, 0, func(c native.Call) ruby.Value {
		return c.Call(c.Const(library), method, c.Self)
	}).Transparent()
}

var features = strings.Fields(`English base64 benchmark bigdecimal cgi csv date delegate digest erb etc fileutils find
	forwardable io ipaddr json logger monitor net observer open-uri open3 openssl optparse ostruct pathname pp prettyprint psych
	rbconfig resolv rubygems securerandom set shellwords singleton socket stringio strscan tempfile thread time timeout tmpdir
	tsort uri weakref yaml zlib`)

// Has reports whether a name given to require is in Ruby's standard library. Using a part of it that
// is not here aborts.
func Has(feature string) bool {
	top, _, _ := strings.Cut(strings.TrimSuffix(feature, ".rb"), "/")
	return slices.Contains(features, top)
}
