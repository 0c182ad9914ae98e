package value

import "slices"

type strictness uint8

const (
	puppetEqual strictness = iota
	rubyEql
	identical
)

// Equal is Puppet's ==: ASCII case is ignored in strings, and 1 equals 1.0. Unknowns are compared by
// origin, so a caller that decides something on the answer checks HasUnknown first.
func Equal(a, b Value) bool { return equal(a, b, puppetEqual) }

// Eql is Ruby's eql?, the test for hash keys and for unique: case and type count.
func Eql(a, b Value) bool { return equal(a, b, rubyEql) }

// Identical is Eql with the order of hashes counted too: no program can tell the two values apart.
// Which spans are secret is ignored.
func Identical(a, b Value) bool { return equal(a, b, identical) }

func equal(a, b Value, how strictness) bool {
	switch a := a.(type) {
	case *String:
		b, ok := b.(*String)
		return ok && (a.Text == b.Text || how == puppetEqual && EqualFold(a.Text, b.Text))
	case Int:
		if b, ok := b.(Float); ok {
			return how == puppetEqual && Float(a) == b && a == Int(b)
		}
	case Float:
		if b, ok := b.(Int); ok {
			return equal(b, a, how)
		}
	case *Array:
		b, ok := b.(*Array)
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, func(x, y Value) bool { return equal(x, y, how) }))
	case *Hash:
		b, ok := b.(*Hash)
		return ok && (a == b || equalHashes(a, b, how))
	case *Regexp:
		b, ok := b.(*Regexp)
		return ok && a.Source == b.Source && a.Flags == b.Flags
	case *Sensitive:
		b, ok := b.(*Sensitive)
		return ok && equal(a.Value, b.Value, max(how, rubyEql))
	case *Deferred:
		b, ok := b.(*Deferred)
		return ok && a.Name == b.Name && equal(a.arguments(), b.arguments(), max(how, rubyEql))
	case *Unknown:
		b, ok := b.(*Unknown)
		return ok && a.Origin == b.Origin
	case Type:
		b, ok := b.(Type)
		return ok && (sameNames(a, b) || a.Equal(b) && (how == puppetEqual || a.String() == b.String()))
	case Rich:
		return b != nil && (how == puppetEqual || b.Kind() == KindRich) && a.Equal(b)
	}
	if b != nil && b.Kind() == KindRich && how == puppetEqual {
		// A number equals the time that has that many seconds.
		return b.(Rich).Equal(a)
	}
	return a == b
}

func sameNames(a, b Type) bool {
	x, xTitled := a.(Titled)
	y, yTitled := b.(Titled)
	return xTitled && yTitled && x.Names() == y.Names()
}

func equalHashes(a, b *Hash, how strictness) bool {
	if a.Len() != b.Len() {
		return false
	}
	for i, entry := range a.Entries {
		other := b.Entries[i].Value
		if !equal(entry.Key, b.Entries[i].Key, max(how, rubyEql)) {
			if other = b.Get(entry.Key); other == nil && how == puppetEqual {
				// Puppet reads a missing key as undef, so {a => undef} == {b => 1}.
				other = Undef
			} else if other == nil || how == identical {
				return false
			}
		}
		if !equal(entry.Value, other, how) {
			return false
		}
	}
	return true
}

func (d *Deferred) arguments() *Array {
	if d.Arguments == nil {
		return EmptyArray
	}
	return d.Arguments
}

// EqualFold compares as Ruby's casecmp does, folding only ASCII letters.
func EqualFold(a, b string) bool { return len(a) == len(b) && CompareFold(a, b) == 0 }

// CompareFold orders strings as Ruby's casecmp, and so Puppet's <, does.
func CompareFold(a, b string) int {
	for i := range min(len(a), len(b)) {
		if x, y := lower(a[i]), lower(b[i]); x != y {
			return int(x) - int(y)
		}
	}
	return len(a) - len(b)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
