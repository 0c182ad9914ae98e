// Package names spells Puppet's names of classes, types, modules and environments.
package names

import "strings"

// Canonical returns the name under which Puppet files a class, define, function or type alias:
// "::Apache::Vhost" is "apache::vhost".
func Canonical(name string) string { return strings.ToLower(Relative(name)) }

// Relative drops the leading "::" that anchors a name at the top scope.
func Relative(name string) string { return strings.TrimPrefix(name, "::") }

// Module returns the first segment of a name, which is the module that must define it.
func Module(name string) string {
	module, _, _ := strings.Cut(name, "::")
	return module
}

// Capitalize spells the name of a type or class as a reference does: apache::vhost is Apache::Vhost.
func Capitalize(name string) string {
	var changed []byte
	for i := range len(name) {
		c := name[i]
		starts := i == 0 || name[i-1] == ':'
		if starts && 'a' <= c && c <= 'z' || !starts && 'A' <= c && c <= 'Z' {
			if changed == nil {
				changed = []byte(name)
			}
			changed[i] ^= 'a' - 'A'
		}
	}
	if changed == nil {
		return name
	}
	return string(changed)
}

// Environment returns the environment that r10k makes of a branch: it has _ for each character
// that Puppet does not allow, which also makes it safe to paste into a shell.
func Environment(branch string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, branch)
}
