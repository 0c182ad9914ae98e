package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
)

var variableContainsDash = &Check{
	Name:    "variable_contains_dash",
	Summary: "A dash follows a variable's name directly",
	Why:     "A name cannot have a dash, so Puppet subtracts, or ends the name there. Use an underscore, braces or spaces.",
	Bad:     "$last = $count-1",
	Good:    "$last = $count - 1",
	run: func(p *pass) {
		const message = "variable contains a dash"
		dashFollows := func(n syntax.Node) bool {
			rest, dash := strings.CutPrefix(p.Text[n.Range().End:], "-")
			return dash && strings.IndexAny(rest[:min(1, len(rest))], nameCharacters) == 0
		}
		for _, variable := range p.variables {
			if strings.Contains(variable.Name, "-") || dashFollows(variable) {
				p.report(variable, message)
			}
		}
		// A parameter or an assignment with such a name does not parse, and so has no node.
		for _, token := range p.tokens {
			hasNode := func(v *syntax.Variable) bool { return v.Start == token.Start }
			if len(p.errors) > 0 && token.Kind == syntax.TokenVariable && dashFollows(token) && !slices.ContainsFunc(p.variables, hasNode) {
				p.report(token, message)
			}
		}
	},
}

var variableIsLowercase = &Check{
	Name:    "variable_is_lowercase",
	Summary: "A variable's name has a capital letter",
	Why:     "Puppet's style is lower case with underscores, and a name cannot start with a capital.",
	Bad:     "$maxClients = 10",
	Good:    "$max_clients = 10",
	run:     func(p *pass) { p.reportCapitals("variable contains an uppercase letter") },
}

func (p *pass) reportCapitals(message string) {
	check := func(at syntax.Span, name string) {
		if name != strings.ToLower(name) {
			p.report(at, message)
		}
	}
	for _, param := range p.params {
		check(param.NameSpan, param.Name)
	}
	for _, variable := range p.variables {
		check(variable.Span, variable.Name)
	}
}

// serverVariables are set in every scope by the server or the compiler.
var serverVariables = []string{
	"name", "title", "module_name", "caller_module_name", "facts", "trusted", "server_facts", "environment",
	"clientcert", "clientversion", "servername", "serverip", "serverversion",
}

// metaparameters are variables in a class or defined type that is given them.
var metaparameters = []string{"alias", "audit", "before", "loglevel", "noop", "notify", "require", "schedule", "stage", "subscribe", "tag"}

var variableScope = &Check{
	Name:    "variable_scope",
	Summary: "A class or defined type reads a variable that it does not set",
	Why:     "The reader cannot tell where the value comes from. Write `$facts['name']`, `$::name` or `$class::name`.",
	Bad:     "class app {\n  notice($datacenter)\n}",
	Good:    "class app {\n  notice($facts['datacenter'])\n}",
	run: func(p *pass) {
		for _, d := range p.definitions {
			local := append(assignedIn(d.Body), paramNames(d.Params)...)
			// puppet-lint takes a variable in a parameter's default for one more parameter.
			for _, param := range d.Params {
				local = append(local, variablesIn(param)...)
			}
			p.checkScope(d.Body, local)
		}
	},
}

// checkScope reports the unqualified variables in n that are not among the local names.
func (p *pass) checkScope(n syntax.Node, local []string) {
	switch n := n.(type) {
	case *syntax.Class, *syntax.Define:
		return
	case *syntax.Lambda:
		local = slices.Concat(local, paramNames(n.Params))
	case *syntax.Variable:
		known := strings.Contains(n.Name, "::") || isNumeric(n.Name) || slices.Contains(local, n.Name) ||
			slices.Contains(serverVariables, n.Name) || slices.Contains(metaparameters, n.Name)
		// puppet-lint overlooks those in the keys of an access, and those without braces in a string.
		if !known && !p.isUnenclosed(n) && slices.Contains(p.variables, n) {
			p.report(n, "top-scope variable being used without an explicit namespace")
		}
	}
	syntax.Children(n, func(child syntax.Node) { p.checkScope(child, local) })
}

func paramNames(params []*syntax.Param) []string {
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = param.Name
	}
	return names
}

// assignedIn returns the variables that are assigned anywhere in a body.
func assignedIn(body *syntax.Block) []string {
	var names []string
	syntax.Inspect(body, func(n syntax.Node) bool {
		if assignment, ok := n.(*syntax.Assignment); ok {
			names = append(names, variablesIn(assignment.Target)...)
		}
		return true
	})
	return names
}

func variablesIn(n syntax.Node) []string {
	var names []string
	syntax.Inspect(n, func(n syntax.Node) bool {
		if variable, ok := n.(*syntax.Variable); ok {
			names = append(names, variable.Name)
		}
		return true
	})
	return names
}
