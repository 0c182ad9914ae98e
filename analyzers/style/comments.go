package style

import (
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

var slashComments = &Check{
	Name:    "slash_comments",
	Summary: "A comment starts with //",
	Why:     "To Puppet, `//` is an empty regular expression. Comments start with `#`.",
	Bad:     "// The base of every node.\ninclude base",
	Good:    "# The base of every node.\ninclude base",
	run: func(p *pass) {
		for _, start := range p.slashComments {
			mark := spanOf(start, start+len("//"))
			p.report(mark, "// comment found", replace(mark, "#"))
		}
	},
}

var starComments = &Check{
	Name:    "star_comments",
	Summary: "A comment is between /* and */",
	Why:     "Puppet's style guide and its documentation tool use `#` alone.",
	Bad:     "/* The base of every node. */\ninclude base",
	Good:    "# The base of every node.\ninclude base",
	run: func(p *pass) {
		for _, comment := range p.comments {
			if !strings.HasPrefix(p.Source(comment), "/*") {
				continue
			}
			var edits []Edit
			// A "#" would take in any code that follows on the line.
			if p.endsLine(p.tokenAt(comment.Start)) {
				edits = append(edits, replace(comment, strings.Join(hashLines(p.Source(comment)), p.newLineAt(comment.Start))))
			}
			p.report(comment, "/* */ comment found", edits...)
		}
	},
}

// hashLines returns the lines of a /* */ comment as "#" comments, without its column of stars.
func hashLines(comment string) []string {
	text := strings.Trim(commentText(comment), " \t\r\n*")
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "*"))
		lines = append(lines, strings.TrimSpace("# "+line))
	}
	return lines
}

var documentation = &Check{
	Name:    "documentation",
	Summary: "A class or defined type has no comment above it",
	Why:     "The comment directly above a definition is its documentation.",
	Bad:     "class app {}",
	Good:    "# Installs the application.\nclass app {}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			if len(p.commentsAbove(d)) == 0 {
				p.report(p.keyword(d), d.kind()+" not documented")
			}
		}
	},
}

// commentsAbove returns the comments that lead up to a node without an empty line, last first.
func (s *source) commentsAbove(n syntax.Node) []syntax.Token {
	var comments []syntax.Token
	for i := s.tokenAt(n.Range().Start); ; {
		i = s.skip(i-1, -1, syntax.TokenSpace)
		if s.kindAt(i) == syntax.TokenNewline {
			i = s.skip(i-1, -1, syntax.TokenSpace)
		}
		if s.kindAt(i) != syntax.TokenComment {
			return comments
		}
		comments = append(comments, s.tokens[i])
	}
}
