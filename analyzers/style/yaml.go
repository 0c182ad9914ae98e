package style

import (
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
)

// lintYAML reports the legacy facts that a Hiera file interpolates.
func lintYAML(file File, config *Config) []Problem {
	if !config.Enabled(legacyFacts) || !strings.Contains(file.Text, "%{") {
		return nil
	}
	p := &pass{source: &source{File: &syntax.File{Path: file.Path, Text: file.Text}}, config: config, check: legacyFacts}
	for _, scalar := range yamlScalars(p.File) {
		from := scalar.start
		for token := range hierasim.Tokens(scalar.value) {
			name := strings.TrimPrefix(strings.TrimPrefix(token.Argument, "facts."), "::")
			if !token.IsVariable() || !isLegacyFact(name) {
				continue
			}
			// A scalar's value is not its source, which may have quotes, escapes and folded lines.
			at := spanOf(scalar.start, scalar.start)
			written := scalar.value[token.Start:token.End]
			if i := strings.Index(file.Text[from:], written); i >= 0 {
				at = spanOf(from+i, from+i+len(written))
				from = at.End
			}
			p.report(at, legacyMessage(name))
		}
	}
	markIgnored(p.problems, p.File, nil)
	return p.problems
}

// scalar is a key or a value of a YAML file.
type scalar struct {
	start int
	value string
}

// yamlScalars returns none for a file that does not load, which is for other rules to report.
func yamlScalars(file *syntax.File) []scalar {
	root, err := datafile.ParseYAML(file.Path, file.Text, datafile.Options{RubyObjects: true, Regexps: true})
	if err != nil {
		return nil
	}
	var scalars []scalar
	var visit func(*datafile.Node)
	visit = func(n *datafile.Node) {
		if n.Alias != nil {
			return
		}
		scalars = append(scalars, scalar{min(file.LineStart(n.Line)+n.Column-1, len(file.Text)), n.Text})
		for _, item := range n.Items {
			visit(item)
		}
		for _, pair := range n.Written {
			visit(pair.Key)
			visit(pair.Value)
		}
	}
	visit(root)
	return scalars
}
