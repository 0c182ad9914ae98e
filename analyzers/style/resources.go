package style

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/puppet/syntax"
)

// bodies yields the bodies of the resources of the given types, or of all resources if none is given.
func (s *source) bodies(types ...string) iter.Seq[*syntax.ResourceBody] {
	return func(yield func(*syntax.ResourceBody) bool) {
		for _, body := range s.checkedBodies {
			if (len(types) == 0 || slices.Contains(types, body.typeName)) && !yield(body.ResourceBody) {
				return
			}
		}
	}
}

// values returns what the resources of the given types have for one attribute.
func (s *source) values(attribute string, types ...string) []syntax.Expr {
	var values []syntax.Expr
	for body := range s.bodies(types...) {
		if i := indexOf(body, attribute); i >= 0 {
			values = append(values, body.Attributes[i].Value)
		}
	}
	return values
}

func indexOf(body *syntax.ResourceBody, name string) int {
	return slices.IndexFunc(body.Attributes, func(a *syntax.Attribute) bool { return a.Name == name })
}

var duplicateParams = &Check{
	Name: "duplicate_params", IsError: true,
	Summary: "A resource has the same attribute twice",
	Why:     "Puppet refuses the resource when it is evaluated.",
	Bad:     "file { '/a':\n  owner => 'root',\n  owner => 'app',\n}",
	Good:    "file { '/a':\n  owner => 'app',\n}",
	run: func(p *pass) {
		const message = "duplicate parameter found in resource"
		for body := range p.bodies() {
			for i, attribute := range body.Attributes {
				if indexOf(body, attribute.Name) < i {
					p.report(p.keyword(attribute), message)
				}
				for _, key := range repeatedBareKeys(attribute.Value) {
					p.report(key, message)
				}
			}
		}
	},
}

// repeatedBareKeys returns the unquoted keys that are already in their hash, for all hashes in e.
func repeatedBareKeys(e syntax.Expr) []*syntax.Name {
	var repeated []*syntax.Name
	syntax.Inspect(e, func(n syntax.Node) bool {
		hash, ok := n.(*syntax.Hash)
		if !ok {
			return true
		}
		seen := map[string]bool{}
		for _, entry := range hash.Entries {
			if key, ok := entry.Key.(*syntax.Name); ok {
				if seen[key.Value] {
					repeated = append(repeated, key)
				}
				seen[key.Value] = true
			}
		}
		return true
	})
	return repeated
}

var ensureFirstParam = &Check{
	Name:    "ensure_first_param",
	Summary: "ensure is not a resource's first attribute",
	Why:     "Whether the resource is there at all is the first thing that a reader wants to know.",
	Bad:     "file { '/a':\n  owner  => 'root',\n  ensure => file,\n}",
	Good:    "file { '/a':\n  ensure => file,\n  owner  => 'root',\n}",
	run: func(p *pass) {
		for _, body := range p.checkedBodies {
			first := slices.IndexFunc(body.Attributes, func(a *syntax.Attribute) bool { return a.Name != "*" })
			if i := indexOf(body.ResourceBody, "ensure"); i > first && body.typeName != "class" {
				p.report(p.keyword(body.Attributes[i]), "ensure found on line but it's not the first attribute",
					p.swap(body.Attributes[first], body.Attributes[i])...)
			}
		}
	},
}

// swap returns the edits that exchange two attributes, each with the comment and the heredoc that
// follow it on its line. It returns none if a heredoc would be left behind.
func (s *source) swap(a, b *syntax.Attribute) []Edit {
	tailA, endsLineA := s.tail(a)
	tailB, endsLineB := s.tail(b)
	if endsLineA && endsLineB && s.startsLine(s.tokenAt(a.Start)) && s.startsLine(s.tokenAt(b.Start)) {
		return []Edit{replace(a, s.Source(b)), replace(tailA, s.Source(tailB)), replace(b, s.Source(a)), replace(tailB, s.Source(tailA))}
	}
	isHeredoc := func(t syntax.Token) bool { return t.Kind == syntax.TokenHeredoc }
	if slices.ContainsFunc(s.tokens[s.tokenAt(a.Start):s.tokenAt(b.End)], isHeredoc) {
		return nil
	}
	return []Edit{replace(a, s.Source(b)), replace(b, s.Source(a))}
}

// tail returns what follows an attribute and its comma or semicolon: blanks, a comment, and the text of
// heredocs. It also reports whether the line ends with that.
func (s *source) tail(a *syntax.Attribute) (syntax.Span, bool) {
	first := s.skip(s.tokenAt(a.End), 1, syntax.TokenComma, syntax.TokenSemicolon)
	end := s.skip(first, 1, syntax.TokenSpace, syntax.TokenComment)
	if s.kindAt(end) != syntax.TokenNewline {
		return syntax.Span{}, false
	}
	if s.kindAt(end+1) == syntax.TokenHeredocText {
		return spanOf(s.tokens[first].Start, s.tokens[end+1].End), true
	}
	return spanOf(s.tokens[first].Start, s.tokens[end].Start), true
}

var ensureNotSymlinkTarget = &Check{
	Name:    "ensure_not_symlink_target",
	Summary: "A link's target is given as the value of ensure",
	Why:     "`ensure => link` with a `target` says plainly that the file is a link.",
	Bad:     "file { '/a':\n  ensure => '/b',\n}",
	Good:    "file { '/a':\n  ensure => link,\n  target => '/b',\n}",
	run: func(p *pass) {
		for body := range p.bodies("file") {
			i := indexOf(body, "ensure")
			if i < 0 || !strings.HasPrefix(leadingText(body.Attributes[i].Value), "/") {
				continue
			}
			ensure := body.Attributes[i]
			var edits []Edit
			if indexOf(body, "target") < 0 && !p.inHeredoc(ensure.Value) {
				separator := " "
				if p.startsLine(p.tokenAt(ensure.Start)) {
					separator = p.newLineAt(ensure.Start)
				}
				arrow := p.Text[ensure.Start+len("ensure") : ensure.Value.Range().Start]
				edits = append(edits, insert(ensure.Value.Range().Start, "link,"+separator+"target"+arrow))
			}
			p.report(ensure.Value, "symlink target specified in ensure attr", edits...)
		}
	},
}

var (
	validMode = sync.OnceValue(func() *regexp.Regexp {
		const clause = `[ugoa]*[-+=][-+=rstwxXugo]*`
		return regexp.MustCompile(`^([0-7]{4}|` + clause + `(,` + clause + `)*)$`)
	})
	shortMode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-7]{3}$`) })
)

var fileMode = &Check{
	Name:    "file_mode",
	Summary: "A file's mode is neither four octal digits nor symbolic",
	Why:     "With four digits, nobody has to guess whether the first is the one for setuid.",
	Bad:     "file { '/a':\n  mode => '644',\n}",
	Good:    "file { '/a':\n  mode => '0644',\n}",
	run: func(p *pass) {
		const message = "mode should be represented as a 4 digit octal value or symbolic mode"
		for _, value := range p.values("mode", "file", "concat") {
			switch value.(type) {
			case *syntax.String, *syntax.Name, *syntax.Int, *syntax.Bool, *syntax.Interpolation:
			default:
				continue
			}
			mode := strings.Trim(p.Source(value), `'"`)
			if shortMode().MatchString(mode) {
				p.report(value, message, replace(value, "'0"+mode+"'"))
			} else if !validMode().MatchString(mode) {
				p.report(value, message)
			}
		}
	},
}

var unquotedFileMode = &Check{
	Name:    "unquoted_file_mode",
	Summary: "A file's mode is not in quotes",
	Why:     "Puppet reads it as a number, and the file type takes only strings.",
	Bad:     "file { '/a':\n  mode => 0644,\n}",
	Good:    "file { '/a':\n  mode => '0644',\n}",
	run: func(p *pass) {
		for _, value := range p.values("mode", "file", "concat") {
			if is[*syntax.Int](value) || p.isBareWord(value) {
				p.report(value, "unquoted file mode", p.quote(value))
			}
		}
	},
}

var unquotedResourceTitle = &Check{
	Name:    "unquoted_resource_title",
	Summary: "A resource's title is not in quotes",
	Why:     "A title is a string, and many titles cannot be written as bare words.",
	Bad:     "service { sshd: }",
	Good:    "service { 'sshd': }",
	run: func(p *pass) {
		for body := range p.bodies() {
			// puppet-lint overlooks a title with a space before its colon.
			if !strings.HasPrefix(p.Text[body.Title.Range().End:], ":") {
				continue
			}
			for _, title := range elements(body.Title) {
				if p.isBareWord(title) {
					p.report(title, "unquoted resource title", p.quote(title))
				}
			}
		}
	},
}

// elements returns those of an array, or else the expression itself.
func elements(e syntax.Expr) []syntax.Expr {
	if array, ok := e.(*syntax.Array); ok {
		return array.Elements
	}
	return []syntax.Expr{e}
}
