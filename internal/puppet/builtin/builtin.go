// Package builtin lists Puppet's own functions, and says what each can do besides computing a value from its
// arguments. It serves all who reason about a call without making it: the parser, the compiler when it skips a
// branch, the Ruby plugins and the linter.
package builtin

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Traits is a set of the things that a function can do.
type Traits uint32

// A function without any of the Effects only computes a value, and may call its block.
const (
	// IncludesClasses evaluates the classes that its arguments name.
	IncludesClasses Traits = 1 << iota
	// ChangesCatalog adds or alters resources.
	ChangesCatalog
	// ReadsState reads what the compile has done so far: its resources, tags or annotations.
	ReadsState
	// ReadsVariables reads variables that the call does not spell out as such.
	ReadsVariables
	// LooksUp reads Hiera. The first argument holds the key.
	LooksUp
	// ReadsFile finds or reads the file or module that an argument names.
	ReadsFile
	// Renders evaluates a template, which may do anything that a manifest can.
	Renders
	// CallsByName calls the function that its first argument names.
	CallsByName
	// AsksServer depends on something that only the server has: a program or PuppetDB.
	AsksServer
	// Jumps leaves the lambda, function or class that it is in.
	Jumps
	// Fails exists to end the compile, always or on a condition.
	Fails

	// Logs writes to the server's log, and returns undef.
	Logs
	// Iterates calls its block for the items of its first argument.
	Iterates
	// Statement can be called without parentheses.
	Statement
)

// Effects are the traits by which a call does more than compute its value.
const Effects = Logs - 1

// Has reports whether the set has any of the given traits.
func (t Traits) Has(traits Traits) bool { return t&traits != 0 }

var table = sync.OnceValue(func() map[string]Traits {
	all := map[string]Traits{}
	add := func(traits Traits, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = traits
		}
	}
	add(IncludesClasses|ChangesCatalog|Statement, "include contain require")
	add(IncludesClasses|ChangesCatalog|LooksUp, "hiera_include")
	add(ChangesCatalog, "create_resources")
	add(ChangesCatalog|Statement, "realize tag")
	add(ReadsState, "tagged annotate")
	add(ReadsState|ReadsVariables, "defined")
	add(ReadsVariables, "getvar")
	add(LooksUp, "lookup hiera hiera_array hiera_hash")
	add(ReadsFile, "file binary_file find_file find_template module_directory")
	add(Renders|ReadsVariables|ReadsFile, "template epp")
	add(Renders|ReadsVariables, "inline_template inline_epp")
	add(CallsByName, "call")
	add(AsksServer|ReadsFile, "generate")
	add(AsksServer, "puppetdb_query")
	add(Jumps|Statement, "return next break")
	add(Fails|Statement, "fail import")
	add(Fails, "assert_type")
	add(Logs|Statement, "debug info notice warning err")
	add(Logs, "alert emerg crit")
	add(Iterates, "each map filter any all partition group_by index slice reverse_each step tree_each reduce")
	add(0, `abs camelcase capitalize ceiling chomp chop compare convert_to dig digest downcase empty flatten floor
		fqdn_rand get join keys length lest lstrip match max md5 min new regsubst round rstrip scanf sha1 sha256
		shellquote size sort split sprintf strftime strip then type unique unwrap upcase values versioncmp with`)
	return all
})

// Exists reports whether Puppet itself, or the PuppetDB terminus, has a function.
func Exists(name string) bool {
	_, exists := table()[name]
	return exists
}

// TraitsOf returns the traits of a built-in function. Any other function has none here, though it may do anything.
func TraitsOf(name string) Traits { return table()[name] }

// Names returns the names of all the functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(table())) }
