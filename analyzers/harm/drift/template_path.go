package drift

import (
	"puppet-impact/analyzers"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/rules"
)

var templatePath = analyzers.New(analyzers.Doc{
	ID:       "drift/template-path",
	Severity: rules.Warning,
	Summary:  "A template prints its own path on the server",
	Why: `The path holds the name of the environment. So the file changes, and its service restarts, whenever a node tries a branch and
again when it goes back. Write the module's name and the template's, or print File.basename(file).`,
	Quiet: "A path that is cut or rewritten before it is printed.",
	Bad: `
-- modules/app/templates/app.conf.erb --
# From <%= file %>`,
	Good: `
-- modules/app/templates/app.conf.erb --
# From <%= @module_name %>/app.conf.erb`,
}, func(pass *analyzers.Pass) {
	for _, template := range pass.ERBTemplates() {
		if template.File == nil {
			continue
		}
		eachPrinted(template.File, func(printed *parser.Node) {
			if at := pathIn(printed); at != nil {
				pass.Report(analyzers.Finding{
					At: template.At(at), Group: "path",
					Message: "the template prints its path on the server, so the file changes whenever a node changes its environment",
					Remedy:  "print File.basename(file), or write the name out",
				})
			}
		})
	}
})

// eachPrinted visits the expression of each <%= %> in an ERB template, which is parsed as output << (expression).to_s.
func eachPrinted(template *parser.File, visit func(*parser.Node)) {
	parser.Walk(template.Body, func(n *parser.Node) bool {
		if n.Kind == parser.Call && n.Text == "<<" && len(n.Args()) == 1 {
			if text := n.Args()[0]; text.Kind == parser.Call && text.Text == "to_s" && text.Receiver() != nil {
				visit(text.Receiver())
			}
		}
		return true
	})
}

// pathIn returns the part of an expression that puts the whole path of a template or a manifest into its value, or nil.
func pathIn(n *parser.Node) *parser.Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == parser.FileName:
		return n
	case n.Kind == parser.Call && n.Text == "file" && len(n.Args()) == 0:
		if n.Receiver() == nil || n.Receiver().Kind == parser.Call && n.Receiver().Text == "source" {
			return n
		}
	case n.Kind == parser.Seq || n.Kind == parser.Interp || n.Kind == parser.Call && (n.Text == "+" || n.Text == "to_s"):
		for _, kid := range n.Kids {
			if found := pathIn(kid); found != nil {
				return found
			}
		}
	}
	return nil
}
