// Package regex runs Ruby's regular expressions, which are also Puppet's.
//
// A pattern is parsed by Ruby's rules and written out again for one of two engines. Go's regexp runs in
// linear time and is used wherever it gives Ruby's answer. regexp2 takes the rest, under a time limit.
package regex

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/recent"

	"github.com/dlclark/regexp2/v2"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Flags are a pattern's options, numbered as Ruby numbers them.
type Flags int

// The options that a literal spells i, x and m.
const (
	IgnoreCase Flags = 1 << iota
	Extended
	Multiline
)

// The errors of a match. With either, what Ruby would answer is unknown.
var (
	ErrUnsupported = errors.New("the regular expression uses a feature that is not supported")
	ErrTimeout     = errors.New("the regular expression backtracks for too long")
)

// SyntaxError is a pattern that Ruby refuses. It does not quote the pattern, which may be secret.
type SyntaxError struct{ Reason string }

func (e *SyntaxError) Error() string { return e.Reason }

const (
	matchTimeout = 2 * time.Second
	// A pattern that has run out of time this often gets only hastyTimeout, or a fleet would take hours.
	maxTimeouts  = 3
	hastyTimeout = 10 * time.Millisecond
	maxCached    = 4096
)

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	Source string
	Flags  Flags

	pattern *pattern
	// required is text that every match holds, which settles most misses without an engine.
	required string
	// linear and resumed are nil for a pattern that is too large for regexp. resumed is given one
	// character before the place to search from, so that anchors see it.
	linear, resumed    func() *regexp.Regexp
	backtracker, hasty func() (*regexp2.Regexp, error)
	timeouts           atomic.Int32
}

type cacheKey struct {
	source string
	flags  Flags
}

var cache, _ = lru.New[cacheKey, *Regexp](maxCached)

// Compile checks a pattern; engines are built on first use. The error is a *SyntaxError.
func Compile(source string, flags Flags) (*Regexp, error) {
	key := cacheKey{source, flags}
	r, ok := cache.Get(key)
	if ok && caching.On() {
		return r, nil
	}
	p, err := parse(source, flags)
	if err != nil {
		return nil, err
	}
	r = &Regexp{
		Source: source, Flags: flags, pattern: p, required: p.longestLiteral(),
		linear:      sync.OnceValue(func() *regexp.Regexp { return compileLinear(p, "", "") }),
		resumed:     sync.OnceValue(func() *regexp.Regexp { return compileLinear(p, `\A(?s:..*?)(`, ")") }),
		backtracker: sync.OnceValues(func() (*regexp2.Regexp, error) { return compileBacktracker(p, matchTimeout) }),
		hasty:       sync.OnceValues(func() (*regexp2.Regexp, error) { return compileBacktracker(p, hastyTimeout) }),
	}
	cache.Add(key, r)
	return r, nil
}

func compileLinear(p *pattern, before, after string) *regexp.Regexp {
	source, ok := emit(p, true)
	if !ok {
		return nil
	}
	engine, _ := regexp.Compile(before + source + after) // it refuses only counts and sizes past its limits
	return engine
}

func compileBacktracker(p *pattern, timeout time.Duration) (*regexp2.Regexp, error) {
	source, ok := emit(p, false)
	if !ok {
		return nil, ErrUnsupported
	}
	engine, err := regexp2.Compile(source)
	if err != nil {
		return nil, ErrUnsupported
	}
	engine.MatchTimeout = timeout
	return engine, nil
}

// Match reports whether the pattern occurs in text. The error is ErrTimeout or ErrUnsupported.
func (r *Regexp) Match(text string) (bool, error) {
	if !strings.Contains(text, r.required) {
		return false, nil
	}
	if r.suitsLinear(text) && !r.mayStartEmptyLastLine(text) {
		if engine := r.linear(); engine != nil {
			return engine.MatchString(text), nil
		}
	}
	found, err := r.Find(text, 0)
	return found != nil, err
}

// Find returns the byte offsets of the first match at or after from, in pairs: the whole match, then
// each group (-1 for one that took no part). It returns nil when there is no match. Anchors and
// lookbehind see the text before from.
func (r *Regexp) Find(text string, from int) ([]int, error) {
	if from > len(text) || !strings.Contains(text[from:], r.required) {
		return nil, nil
	}
	if r.suitsLinear(text) {
		found, ok := r.findLinear(text, from)
		if ok && (found == nil || found[1] < len(text) || !r.mayStartEmptyLastLine(text)) {
			return found, nil
		}
	}
	return r.findBacktracking(text, from)
}

// suitsLinear is false where regexp differs from Ruby: its \b knows only ASCII, and it has no \Z.
func (r *Regexp) suitsLinear(text string) bool {
	uses := r.pattern.uses
	return uses&backtracking == 0 &&
		(uses&lastNewline == 0 || !strings.HasSuffix(text, "\n")) &&
		(uses&wordBoundary == 0 || utf8.RuneCountInString(text) == len(text))
}

// mayStartEmptyLastLine is whether regexp's ^ could match after a final newline, as Ruby's does not.
func (r *Regexp) mayStartEmptyLastLine(text string) bool {
	return r.pattern.uses&lineStart != 0 && strings.HasSuffix(text, "\n")
}

func (r *Regexp) findLinear(text string, from int) (found []int, ok bool) {
	build := r.linear
	skip := 0
	if from > 0 && r.pattern.uses&(lineStart|textStart|wordBoundary) != 0 {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		build = r.resumed
		skip = 2
		from -= size
	}
	engine := build()
	if engine == nil {
		return nil, false
	}
	found = submatches(engine, text[from:])
	if found == nil {
		return nil, true
	}
	for i, offset := range found {
		if offset >= 0 {
			found[i] += from
		}
	}
	return found[skip:], true
}

// search is one run of the linear engine.
type search struct {
	engine *regexp.Regexp
	text   string
}

var searches recent.Results[search, []int]

// submatches is FindStringSubmatchIndex. The results for short texts are kept, since all nodes test the same names.
func submatches(engine *regexp.Regexp, text string) []int {
	const longestKept = 128
	find := func() []int { return engine.FindStringSubmatchIndex(text) }
	if len(text) > longestKept {
		return find()
	}
	return slices.Clone(searches.Get(search{engine, text}, find))
}

func (r *Regexp) findBacktracking(text string, from int) ([]int, error) {
	build := r.backtracker
	if r.timeouts.Load() >= maxTimeouts {
		build = r.hasty
	}
	engine, err := build()
	if err != nil {
		return nil, err
	}
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	match, err := engine.FindStringMatchStartingAt(text, from)
	if err != nil {
		r.timeouts.Add(1)
		return nil, ErrTimeout // regexp2's own message quotes the text
	}
	if match == nil {
		return nil, nil
	}
	span := func(number int) (start, end int) {
		group := match.GroupByNumber(number)
		if group == nil || len(group.Captures) == 0 {
			return -1, -1
		}
		start, length := group.ByteRange()
		return start, start + length
	}
	found := make([]int, 2*len(r.pattern.names))
	for i := range r.pattern.names {
		found[2*i], found[2*i+1] = span(i)
	}
	if kept, _ := span(r.pattern.keepGroup()); kept >= 0 {
		found[0] = min(kept, found[1])
	}
	return found, nil
}

// Names returns the name of each group, indexed like Find's pairs; unnamed groups have "".
// Several groups can share a name. The caller must not change the result.
func (r *Regexp) Names() []string { return r.pattern.names }

// Escape is Ruby's Regexp.escape.
func Escape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		c := text[i]
		if at := strings.IndexByte("\t\n\v\f\r", c); at >= 0 {
			out.WriteByte('\\')
			c = "tnvfr"[at]
		} else if strings.IndexByte(`[]{}()|-*.\?+^$# `, c) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}
