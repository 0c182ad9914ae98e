package undef

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/internal/ruby/parser"
	"puppet-impact/rules"
)

var rubySymbol = analyzers.New(analyzers.Doc{
	ID:       "undef/ruby-symbol",
	Severity: rules.Warning,
	Summary:  "Ruby compares a value with :undef, but gets nil for undef",
	Why: `Puppet 3 handed undef to Ruby as the symbol :undef. Templates and functions now get nil, so the comparison never
matches, and what it was to guard runs with no value.`,
	Quiet: "A value that the same file also tests for nil or for truth. Functions of the legacy API, types and providers.",
	Bad: `
-- modules/app/templates/app.conf.erb --
<% if @proxy != :undef -%>
proxy = <%= @proxy %>
<% end -%>`,
	Good: `
-- modules/app/templates/app.conf.erb --
<% unless @proxy.nil? -%>
proxy = <%= @proxy %>
<% end -%>`,
}, func(pass *analyzers.Pass) {
	for _, s := range slices.Concat(pass.ERBTemplates(), pass.Plugins()) {
		getsNil := pass.IsTemplate(s.Path) || strings.Contains(s.Path, "lib/puppet/functions/")
		if s.File == nil || !getsNil || !strings.Contains(pass.Text(s.Path), ":undef") {
			continue
		}
		comparisons, tested := undefTests(s.Body)
		for _, comparison := range comparisons {
			if operand := rubyKey(comparison.Receiver()); !tested[operand] {
				pass.Report(analyzers.Finding{
					At: s.At(comparison), Message: "undef reaches Ruby as nil, so this never matches :undef", Remedy: "test it with nil?",
				})
			}
		}
	}
})

// undefTests returns the comparisons with :undef, and the expressions that are tested in a way that sees nil.
func undefTests(body *parser.Node) (comparisons []*parser.Node, tested map[string]bool) {
	tested = map[string]bool{}
	parser.Walk(body, func(n *parser.Node) bool {
		switch n.Kind {
		case parser.If, parser.Defined:
			tested[rubyKey(n.Kids[0])] = true
		case parser.And, parser.Or:
			tested[rubyKey(n.Kids[0])], tested[rubyKey(n.Kids[1])] = true, true
		case parser.Call:
			compares := (n.Text == "==" || n.Text == "!=") && len(n.Args()) == 1
			if compares && n.Args()[0].Kind == parser.Sym && n.Args()[0].Text == "undef" {
				comparisons = append(comparisons, n)
			} else if compares && n.Args()[0].Kind == parser.Nil || slices.Contains([]string{"nil?", "!", "to_s", "is_a?"}, n.Text) {
				tested[rubyKey(n.Receiver())] = true
			}
		}
		return true
	})
	return comparisons, tested
}

// rubyKey is equal for small expressions that are written alike.
func rubyKey(n *parser.Node) string {
	const longest = 200
	var key strings.Builder
	if n != nil {
		parser.Walk(n, func(n *parser.Node) bool {
			key.WriteString(n.Text + " ")
			return key.Len() < longest
		})
	}
	return key.String()
}
