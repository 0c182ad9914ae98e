package analyzers

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// maxExcerpt keeps a minified or generated file from flooding a report.
const maxExcerpt = 400

// Excerpt returns a line of a file with its secrets masked, or "" if it cannot be shown.
func (r *Repo) Excerpt(name string, line int) string { return r.page(name).excerpt(line, false) }

// excerpt masks what the syntax of the file shows to be secret, and then the credentials in what is left. With
// hideValue it masks any value of a data file, for a key that other files make secret.
func (p *page) excerpt(number int, hideValue bool) string {
	line := p.line(number)
	ext := path.Ext(p.path)
	switch {
	case len(line) > maxExcerpt, strings.Contains(p.path, ".tfstate"):
		return ""
	case IsData(p.path):
		if hideValue || p.holdsSecretData(number) {
			return maskData(line)
		}
		return secret.Replace(line, secret.FindInProse(line))
	case ext == ".pp" || ext == ".epp":
		source := p.repo.Source(p.path)
		if source.File == nil && p.nearSecret(number) {
			return ""
		}
		if source.File != nil {
			line = maskSpans(line, source.LineStart(number), p.secrets())
		}
		if ext == ".pp" {
			return secret.Replace(line, secret.FindInProse(line))
		}
	}
	return secret.Masked(line)
}

// holdsSecretData reports whether a line of a data file is, or lies under, a key that names a secret, or is part
// of a credential. It goes by indentation, since the lines of a file that does not parse are shown too.
func (p *page) holdsSecretData(number int) bool {
	line := p.line(number)
	if slices.ContainsFunc(keysOnLine().FindAllString(line, -1), value.SecretName) || p.isAliased(line) {
		return true
	}
	depth := indentation(line)
	for n := number - 1; n >= 1 && depth > 0; n-- {
		above := p.line(n)
		if strings.Contains(above, "PRIVATE KEY") || indentation(above) == depth && pairName().MatchString(above) && value.SecretName(above) {
			return true
		}
		if text := strings.TrimSpace(above); text == "" || text[0] == '#' || indentation(above) >= depth {
			continue
		}
		depth = indentation(above)
		if value.SecretName(dataKey().FindString(above)) || pairName().MatchString(above) && value.SecretName(above) || p.isAliased(above) {
			return true
		}
	}
	return false
}

// isAliased reports whether a line has a YAML anchor that a key with a secret's name repeats.
func (p *page) isAliased(line string) bool {
	_, anchored, found := strings.Cut(line, " &")
	name, _, _ := strings.Cut(anchored, " ")
	return found && slices.ContainsFunc(p.lines, func(other string) bool {
		key, _, repeats := strings.Cut(other, " *"+name)
		return repeats && value.SecretName(key)
	})
}

// indentation counts the dash of a list item as a blank, so that an item lies deeper than the key of its list.
func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	dataKey       = lazyPattern(`^\s*(?:- +)*(?:(?:"[\w:.@/ -]*"|'[\w:.@/ -]*'|[\w:.@/<-]+) *:(?:\s+|$))?`)
	keysOnLine    = lazyPattern(`[\w:.@/-]+["']? *:(?:\s|$|["\d\[{])`)
	pairName      = lazyPattern(`^[\s-]*"?(?:name|key|setting|variable)"? *:`)
	harmlessValue = lazyPattern(`^(?i:|---|~|null|undef|true|false|yes|no|on|off|[|>][-+]?|[\[{][\]}]?|["']%\{[^}]*\}["']),?\s*$`)
	interpolation = lazyPattern(`%\{[\w:.]+\}`)
	identifier    = lazyPattern(`\w+`)
)

// maskData keeps the key of a line, and the names of the variables that its value interpolates.
func maskData(line string) string {
	key := dataKey().FindString(line)
	rest := line[len(key):]
	if harmlessValue().MatchString(rest) {
		return line
	}
	return key + secret.Mask + strings.Join(interpolation().FindAllString(rest, -1), "")
}

// nearSecret replaces secretLiterals for a manifest that does not parse.
func (p *page) nearSecret(number int) bool {
	const linesBefore = 5
	for n := number - linesBefore; n <= number+1; n++ {
		for _, word := range identifier().FindAllString(p.line(n), -1) {
			if word == "Sensitive" || word == "show_diff" || value.SecretName(word) {
				return true
			}
		}
	}
	return false
}

// maskSpans takes sorted spans of the file, in which the line starts at offset.
func maskSpans(line string, offset int, spans []syntax.Span) string {
	var out strings.Builder
	done := 0
	for _, span := range spans {
		start := max(span.Start-offset, done)
		end := min(span.End-offset, len(line))
		if start < end {
			out.WriteString(line[done:start] + secret.Mask)
			done = end
		}
	}
	return out.String() + line[done:]
}

// secretLiterals returns the spans of the literals that end up as secrets, judged within the file.
func (p *page) secretLiterals() []syntax.Span {
	file := p.repo.Source(p.path).File
	var secrets []syntax.Node
	variables := map[string]bool{}
	file.Inspect(func(n syntax.Node) bool {
		for _, secret := range secretParts(n) {
			secrets = append(secrets, secret)
			syntax.Inspect(secret, func(n syntax.Node) bool {
				if v, ok := n.(*syntax.Variable); ok {
					variables[v.Name] = true
				}
				return true
			})
		}
		return true
	})
	file.Inspect(func(n syntax.Node) bool {
		if name, assigned := Named(n); assigned != nil && variables[name] {
			secrets = append(secrets, assigned)
		}
		return true
	})
	var spans []syntax.Span
	for _, secret := range secrets {
		syntax.Inspect(secret, func(n syntax.Node) bool {
			switch n.(type) {
			case *syntax.String, *syntax.Name, *syntax.Int:
				spans = append(spans, n.Range())
			}
			return true
		})
	}
	slices.SortFunc(spans, func(a, b syntax.Span) int { return a.Start - b.Start })
	return spans
}

// secretParts returns the children of n that it makes secret.
func secretParts(n syntax.Node) []syntax.Expr {
	name, held := Named(n)
	switch n := n.(type) {
	case *syntax.Call:
		if len(n.Args) > 1 {
			first, _ := Literal(n.Args[0])
			if t, ok := n.Args[0].(*syntax.TypeName); ok && t.Value == "Sensitive" || value.SecretName(first) {
				return n.Args[1:]
			}
		}
	case *syntax.ResourceBody:
		if slices.ContainsFunc(n.Attributes, func(a *syntax.Attribute) bool { return a.Name == "show_diff" }) {
			if content := AttributeNamed(n.Attributes, "content"); content != nil {
				return []syntax.Expr{content.Value}
			}
		}
	}
	if held != nil && value.SecretName(name) {
		return []syntax.Expr{held}
	}
	return nil
}
