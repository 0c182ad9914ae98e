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
	// paths are in the order of C Ruby, and serverOrder has the same in that of JRuby.
	paths, serverOrder []string
	// outside says that the pattern reaches where nothing can be read.
	outside bool
	err     error
}

// glob lists the files that Ruby's Dir.glob finds. Wildcards skip names that start with a dot.
//
// C Ruby goes through each directory by name, and takes the alternatives of {} in turn, except below **.
// JRuby takes all alternatives in turn, and sorts the matches of each by their whole path. For **/*.{yml,yaml}:
//
//	C Ruby   a/x.yaml  a.yaml  b.yml
//	JRuby    b.yml     a.yaml  a/x.yaml
func (d *Data) glob(reads *trace.Set, pattern string) globbed {
	return cached(&d.globs, reads, pattern, func(reads *trace.Set) globbed {
		g := globber{tree: d.tree, reads: reads}
		var serverOrder []string
		alternatives := g.expand(nil, pattern)
		for _, alternative := range alternatives {
			first := len(g.paths)
			g.start(alternative)
			serverOrder = append(serverOrder, slices.Sorted(slices.Values(g.paths[first:]))...)
		}
		if len(alternatives) > 1 && g.err == nil {
			g.paths = nil
			g.start(pattern)
		}
		g.serverOrder = serverOrder
		return g.globbed
	})
}

func (g *globber) start(pattern string) {
	dir, rest := splitStatic(pattern)
	g.walk(dir, [][]string{strings.Split(rest, "/")})
}

// expandsFirst reports whether C Ruby expands the {} in the rest of a pattern before it looks at a directory.
func expandsFirst(rest []string) bool {
	if rest[0] != "**" || len(rest) == 1 {
		return strings.Contains(rest[0], "{")
	}
	// Alternatives that hold a slash cannot be matched against one name.
	return slices.ContainsFunc(rest, func(segment string) bool { return strings.Count(segment, "{") > strings.Count(segment, "}") })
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
	if len(rests) == 1 && expandsFirst(rests[0]) {
		rest := strings.Join(rests[0], "/")
		g.groups = 0
		if alternatives := g.expand(nil, rest); !slices.Equal(alternatives, []string{rest}) {
			for _, alternative := range alternatives {
				g.start(join(widen(dir, false, ""), alternative))
			}
			return
		}
	}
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
