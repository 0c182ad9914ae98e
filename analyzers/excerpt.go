package analyzers

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

const (
	mask = "***"
	// maxExcerpt keeps a minified or generated file from flooding a report.
	maxExcerpt = 400
)

// Excerpt returns a line of a file with whatever may be secret masked.
func (r *Repo) Excerpt(name string, line int) string { return r.page(name).excerpt(line, false) }

func (p *page) excerpt(number int, showValue bool) string {
	line := p.line(number)
	if len(line) > maxExcerpt {
		return ""
	}
	switch ext := path.Ext(p.path); {
	case strings.Contains(p.path, ".tfstate"):
		return ""
	case IsData(p.path):
		if !showValue && path.Base(p.path) != "hiera.yaml" {
			line = maskData(line)
		}
	case ext == ".pp" || ext == ".epp":
		if source := p.repo.Source(p.path); source.File != nil {
			line = maskSpans(line, source.LineStart(number), p.secrets())
			if ext == ".pp" {
				return maskAddresses(line)
			}
		} else if p.nearSecret(number) {
			return ""
		}
	}
	return maskAddresses(maskAfterSecretName(line))
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	dataKey       = lazyPattern(`^\s*(?:- +)*(?:(?:"[\w:.@/ -]*"|'[\w:.@/ -]*'|[\w:.@/<-]+) *:(?:\s+|$))?`)
	harmlessValue = lazyPattern(`^(?i:|---|~|null|undef|true|false|yes|no|on|off|[|>][-+]?|[\[{][\]}]?),?\s*$`)
	setting       = lazyPattern(`([\w:.-]+)["'\]]*\s*(?:=>|=|:\s|\s)\s*`)
	credentials   = lazyPattern(`://[^/@\s]+@`)
	identifier    = lazyPattern(`\w+`)
)

// maskData keeps only the key: whether a value is secret can depend on other files.
func maskData(line string) string {
	key := dataKey().FindString(line)
	if harmlessValue().MatchString(line[len(key):]) {
		return line
	}
	return key + mask
}

// maskAfterSecretName masks the rest of a line of text that sets something with a secret's name.
func maskAfterSecretName(line string) string {
	for _, match := range setting().FindAllStringSubmatchIndex(line, -1) {
		rest := line[match[1]:]
		isCode := rest == "" || strings.HasPrefix(strings.TrimLeft(rest, `"'-`), "<%") || strings.HasPrefix(strings.TrimPrefix(rest, "-"), "%>")
		if !isCode && value.SecretName(line[match[2]:match[3]]) {
			return line[:match[1]] + mask
		}
	}
	return line
}

func maskAddresses(line string) string { return credentials().ReplaceAllString(line, "://"+mask+"@") }

// nearSecret stands in for secretLiterals in a file that has no tree.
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
			out.WriteString(line[done:start] + mask)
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
