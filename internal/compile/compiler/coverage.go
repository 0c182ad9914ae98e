package compiler

import (
	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/puppet/syntax"
)

// unit registers a part of the file with the coverage recorder. It returns nil if the file is not watched.
func (t *translator) unit(n syntax.Node) *coverage.Unit {
	if !t.watched {
		return nil
	}
	return t.options.Coverage.Unit(t.file.Path, coverage.Span(n.Range()))
}

// covered returns code that first records that the statement or branch n ran.
func (t *translator) covered(n syntax.Node, code expr) expr {
	if !t.watched {
		return code
	}
	units := []*coverage.Unit{t.unit(n)}
	if _, isDefinition := n.(syntax.Definition); isDefinition {
		// Passing a definition does not run it. Its unit is marked when its body runs.
		return code
	}
	for _, text := range heredocsAfter(n) {
		units = append(units, t.unit(text))
	}
	return func(f *frame) value.Value {
		markRun(units)
		return code(f)
	}
}

// heredocsAfter returns the heredocs that are evaluated along with n and whose text lies beyond its end.
func heredocsAfter(n syntax.Node) (texts []syntax.Node) {
	var visit func(syntax.Node)
	visit = func(inner syntax.Node) {
		if inner.Range().Start >= n.Range().End {
			texts = append(texts, inner)
			return
		}
		switch inner := inner.(type) {
		case *syntax.Block: // its statements are units of their own
		case *syntax.Selector:
			visit(inner.Subject)
		default:
			syntax.Children(inner, visit)
		}
	}
	visit(n)
	return texts
}

func markRun(units []*coverage.Unit) {
	for _, unit := range units {
		unit.MarkRun()
	}
}
