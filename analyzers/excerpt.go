package analyzers

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"puppet-impact/internal/base/secret"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/project/index"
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
	case p.isData():
		if key := keyLength(line); hideValue && key < len(line) {
			return line[:key] + secret.Mask
		}
		line = maskSpans(line, p.lineStart(number), p.secrets())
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

func (p *page) isData() bool { return index.HasDataExtension(p.path) || p.repo.DataFile(p.path) != nil }

// lineStart returns the offset of a line in the file.
func (p *page) lineStart(number int) (offset int) {
	for _, line := range p.lines[:min(max(number, 1), len(p.lines))-1] {
		offset += len(line) + 1
	}
	return offset
}

// nearSecret replaces secretLiterals for a manifest that does not parse.
func (p *page) nearSecret(number int) bool {
	const linesBefore = 5
	for n := number - linesBefore; n <= number+1; n++ {
		if line := p.line(n); hasSecretWord(line) || strings.Contains(line, "Sensitive") || strings.Contains(line, "show_diff") {
			return true
		}
	}
	return false
}

func hasSecretWord(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, secret.IsName)
}

// maskSpans takes sorted spans of the file, in which the line starts at offset.
func maskSpans(line string, offset int, spans []syntax.Span) string {
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span.Start >= offset+len(line) {
			break
		}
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
	if p.isData() {
		return p.dataSecrets()
	}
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
			first, _ := index.Literal(n.Args[0])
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
