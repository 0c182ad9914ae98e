package hierasim

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/limit"
	"puppet-impact/internal/base/trace"
)

const (
	maxAlternatives = 1024
	maxGlobVisits   = 1_000_000
	globSyntax      = `*?[{\`
)

var errGlobLimit = fmt.Errorf("%w: a glob has more than %d alternatives or visits more than %d names", limit.ErrPassed, maxAlternatives, maxGlobVisits)

type globbed struct {
	paths []string
	// outside says that the pattern reaches where nothing can be read.
	outside bool
	err     error
}

// glob lists files in the order of Ruby's Dir.glob: each alternative of {} in turn, and in each
// directory by name. Wildcards skip names that start with a dot.
func (d *Data) glob(reads *trace.Set, pattern string) globbed {
	return d.globs.Get(reads, pattern, func(reads *trace.Set) globbed {
		g := globber{tree: d.tree, reads: reads}
		for _, alternative := range g.expand(nil, pattern) {
			dir, rest := splitStatic(alternative)
			g.walk(dir, [][]string{strings.Split(rest, "/")})
		}
		return g.globbed
	})
}

// splitStatic cuts a pattern before its first segment with a wildcard, or else before its last.
func splitStatic(pattern string) (dir, rest string) {
	end := strings.IndexAny(pattern, globSyntax)
	if end < 0 {
		end = len(pattern)
	}
	slash := strings.LastIndexByte(pattern[:end], '/')
	return path.Clean(pattern[:slash+1]), pattern[slash+1:]
}

type globber struct {
	globbed
	tree           *files.Tree
	reads          *trace.Set
	groups, visits int
}

func (g *globber) expand(out []string, pattern string) []string {
	g.groups++
	if g.groups > 2*maxAlternatives {
		g.err = errGlobLimit
		return out
	}
	depth := 0
	open := 0
	var cuts []int
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			depth++
			if depth == 1 {
				open = i
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			start := open
			for _, end := range append(cuts, i) {
				out = g.expand(out, pattern[:open]+pattern[start+1:end]+pattern[i+1:])
				start = end
			}
			return out
		}
	}
	return append(out, pattern)
}

// walk matches the entries of dir against several rests of one pattern at once, since ** both stays and ends.
func (g *globber) walk(dir string, rests [][]string) {
	entries, err := g.tree.List(g.reads, dir)
	g.outside = g.outside || errors.Is(err, files.ErrOutside)
	for _, entry := range entries {
		g.visits++
		if g.visits > maxGlobVisits {
			g.err = errGlobLimit
			return
		}
		var below [][]string
		matched := false
		descend := func(rest []string) {
			if !slices.ContainsFunc(below, func(other []string) bool { return len(other) == len(rest) }) {
				below = append(below, rest)
			}
		}
		for _, rest := range rests {
			for ; rest[0] == "**" && len(rest) > 1; rest = rest[1:] {
				if !entry.IsLink && entry.Name[0] != '.' {
					descend(rest)
				}
			}
			if !matchName(rest[0], entry.Name) {
				continue
			}
			if len(rest) > 1 {
				descend(rest[1:])
			} else {
				matched = true
			}
		}
		name := path.Join(dir, entry.Name)
		switch {
		case entry.IsDir && below != nil:
			g.walk(name, below)
		case !entry.IsDir && matched:
			g.paths = append(g.paths, name)
		}
	}
}

func matchName(pattern, name string) bool {
	return (name[0] != '.' || strings.HasPrefix(pattern, ".")) && doublestar.MatchUnvalidated(pattern, name)
}

// What a variable in a path can stand for: mostly a name, but its value may hold slashes.
const (
	anyName = "*"
	anyPath = "{*,*/**/*}"
)

// widen makes a glob of a path, or of a glob, with holes.
func widen(name string, isGlob bool, wildcard string) string {
	var out strings.Builder
	for i, c := range []byte(name) {
		switch {
		case c != hole[0]:
			if !isGlob && strings.IndexByte(globSyntax+"]}", c) >= 0 {
				out.WriteByte('\\')
			}
			out.WriteByte(c)
		case i == 0 || name[i-1] != c:
			out.WriteString(wildcard)
		}
	}
	return out.String()
}
