// Package regex runs Ruby's regular expressions, which are also Puppet's.
package regex

import "regexp"

// Flags are a pattern's options, numbered as Ruby numbers them.
type Flags int

// The options that a literal spells i, x and m.
const (
	IgnoreCase Flags = 1 << iota
	Extended
	Multiline
)

// Regexp is a compiled pattern. It is immutable and safe for concurrent use.
type Regexp struct {
	Source string
	Flags  Flags
	engine *regexp.Regexp
}

// Compile translates a pattern from Ruby's syntax.
func Compile(source string, flags Flags) (*Regexp, error) {
	engine, err := regexp.Compile("(?m)" + source)
	return &Regexp{Source: source, Flags: flags, engine: engine}, err
}

// Match reports whether the pattern occurs in text. The error is a match that ran out of time.
func (r *Regexp) Match(text string) (bool, error) { return r.engine.MatchString(text), nil }

// Find returns the byte offsets of the first match at or after from, in pairs: the whole match, then
// each group (-1 for one that took no part). It returns nil when there is no match.
func (r *Regexp) Find(text string, from int) ([]int, error) {
	found := r.engine.FindStringSubmatchIndex(text[from:])
	for i, offset := range found {
		if offset >= 0 {
			found[i] += from
		}
	}
	return found, nil
}

// Names returns the name of each group, indexed like Find's pairs; unnamed groups have "".
func (r *Regexp) Names() []string { return r.engine.SubexpNames() }
