package undef

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/undef/flow"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

var quoted = analyzers.New(analyzers.Doc{
	ID:       "undef/quoted",
	Severity: rules.Warning,
	Summary:  "Something that looks like undef is a string or a type",
	Why: `'undef' in quotes, the bare word nil, and undef, nil or a quoted null in YAML are all strings, and Undef with a capital is a type.
Each is true in a condition and is passed on as a value. Write undef in a manifest, and ~ in YAML.`,
	Quiet: "The text of a file or a message, a name among others in a list, and a marker that the repo's code compares with 'undef' on purpose.",
	Bad: `
$owner = $facts['os']['family'] ? { 'RedHat' => 'apache', default => 'undef' }
file { '/srv/www': ensure => directory, owner => $owner }`,
	Good: `
$owner = $facts['os']['family'] ? { 'RedHat' => 'apache', default => undef }
file { '/srv/www': ensure => directory, owner => $owner }`,
}, func(pass *analyzers.Pass) {
	known := newMarkers(pass.Repo)
	for _, s := range index.Parsed(pass.Manifests(), pass.Templates()) {
		if strings.Contains(s.Text, "'undef'") || strings.Contains(s.Text, `"undef"`) || strings.Contains(s.Text, "Undef") || strings.Contains(s.Text, "nil") {
			lookAlikesInCode(pass, s, known)
		}
	}
	for _, f := range pass.DataFilesAmong(pass.Files("")) {
		for _, entry := range f.Entries() {
			if pass.KeyScope(f.Path, entry.Name) != analyzers.KeyUntouched {
				lookAlikesInData(pass, entry, known)
			}
		}
	}
	for _, use := range flows.Of(pass).of(flow.ComparedToQuoted) {
		pass.Report(analyzers.Finding{
			At: use.At, Key: use.Name, Message: spelled(use) + " can be undef, which is not equal to the string 'undef'",
			Remedy: "compare it with undef, without quotes",
		})
	}
}, flows)

// textAttributes hold text, in which the word may well be meant.
var textAttributes = []string{"content", "message", "line", "match", "command", "comment", "description"}

func lookAlikesInCode(pass *analyzers.Pass, s *analyzers.Source, known *markers) {
	seen := map[syntax.Expr]bool{}
	homes := map[syntax.Node]string{}
	s.Inspect(func(n syntax.Node) bool {
		noteHomes(pass, s, n, homes)
		name, given := valueGiven(n)
		for _, e := range outcomes(given) {
			what := lookAlike(e)
			if what == "" || seen[e] {
				continue
			}
			seen[e] = true
			if !slices.Contains(textAttributes, name) && !strings.HasSuffix(name, "type") && !spellsOut(given, e) && !known.has(name, homes[n]) {
				pass.Report(analyzers.Finding{
					At: s.At(e), Key: name, Message: "this is " + what + ", not undef", Remedy: "write undef, in lower case and without quotes",
					Fixes: s.At(e).Replace("undef", "Use undef"),
				})
			}
		}
		e, isExpr := n.(syntax.Expr)
		return !isExpr || !syntax.IsType(e)
	})
}

// spellsOut reports whether a selector gives the word for a value that it has just found to be undef.
func spellsOut(given, word syntax.Expr) bool {
	selector, ok := given.(*syntax.Selector)
	return ok && slices.ContainsFunc(selector.Options, func(option *syntax.Entry) bool { return option.Value == word && isUndef(option.Key) })
}

// valueGiven returns the expression that a node uses as a value, and the name that it goes by.
func valueGiven(n syntax.Node) (string, syntax.Expr) {
	switch n := n.(type) {
	case *syntax.Call:
		if n.Name == "lookup" && len(n.Args) == 4 || n.Name == "hiera" && len(n.Args) == 2 {
			key, _ := index.Literal(n.Args[0])
			return bareName(key), n.Args[len(n.Args)-1]
		}
	case *syntax.Binary:
		_, ofVariable := n.Left.(*syntax.Variable)
		if ofVariable && syntax.IsType(n.Right) && (n.Op == syntax.OpEqual || n.Op == syntax.OpNotEqual) {
			return "", n.Right
		}
	}
	return analyzers.Named(n)
}

// outcomes returns the expressions that e may take its value from.
func outcomes(e syntax.Expr) (list []syntax.Expr) {
	last := func(b *syntax.Block) []syntax.Expr {
		if b == nil || len(b.Statements) == 0 {
			return nil
		}
		return outcomes(b.Statements[len(b.Statements)-1])
	}
	switch e := e.(type) {
	case nil:
	case *syntax.Selector:
		for _, option := range e.Options {
			list = append(list, outcomes(option.Value)...)
		}
	case *syntax.Case:
		for _, option := range e.Options {
			list = append(list, last(option.Body)...)
		}
	case *syntax.If:
		list = append(last(e.Then), last(e.Else)...)
	case *syntax.Call:
		list = append(list, e)
		if e.Name == "pick" || e.Name == "pick_default" {
			list = append(list, e.Args...)
		}
	default:
		list = append(list, e)
	}
	return list
}

func lookAlike(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.String:
		if e.Value == "undef" {
			return "the string 'undef'"
		}
	case *syntax.Name:
		if e.Value == "nil" {
			return "the string 'nil'"
		}
	case *syntax.TypeName:
		if e.Value == "Undef" {
			return "the type Undef"
		}
	}
	return ""
}

func lookAlikesInData(pass *analyzers.Pass, entry index.Entry, known *markers) {
	entry.Scalars(func(n *datafile.Node, name string) {
		if name == entry.Name {
			name = bareName(name)
		}
		if !looksLikeNull(pass, entry, n) || slices.Contains(textAttributes, name) || known.has(name, classFile(pass, entry.Name)) {
			return
		}
		at := entry.File.At(n).Through(len(n.Text))
		finding := analyzers.Finding{
			At: at, Key: entry.Name, Group: entry.Name,
			Message: "in YAML this is the string '" + n.Text + "', which is true in a condition", Remedy: "write ~ for no value",
		}
		if n.Style == datafile.Plain && !n.Anchored {
			finding.Fixes = at.Replace("~", "Use ~")
		}
		pass.Report(finding)
	})
}

// looksLikeNull reports whether a scalar of an entry is a string that was likely meant as no value. Inside a collection
// a word in quotes is a name, such as that of /dev/null, and so is nil among others in a list.
func looksLikeNull(pass *analyzers.Pass, entry index.Entry, n *datafile.Node) bool {
	switch n.Style {
	case datafile.Plain:
		return strings.EqualFold(n.Text, "undef") || n.Text == ":undef" || n.Text == "nil" && !isAmongNames(entry.Value, n)
	case datafile.Quoted:
		return n == entry.Value && (n.Text == "undef" || n.Text == "null" || n.Text == "~") && admitsUndef(pass, entry.Name)
	}
	return false
}

// isAmongNames reports whether a scalar is an item of a list, at any depth below root, that has other items.
func isAmongNames(root, scalar *datafile.Node) bool {
	if slices.Contains(root.Items, scalar) {
		return len(root.Items) > 1
	}
	return root.Alias == nil && (slices.ContainsFunc(root.Items, func(n *datafile.Node) bool { return isAmongNames(n, scalar) }) ||
		slices.ContainsFunc(root.Written, func(pair datafile.Pair) bool { return isAmongNames(pair.Value, scalar) }))
}

// classOf returns the class that a key is a parameter of, and that parameter. Either may be nil.
func classOf(pass *analyzers.Pass, key string) (*analyzers.Definition, *syntax.Param) {
	split := strings.LastIndex(key, "::")
	if split < 0 {
		return nil, nil
	}
	class := pass.ClassOrDefine(key[:split])
	if class == nil {
		return nil, nil
	}
	return class, class.Param(key[split+2:])
}

// admitsUndef reports whether a key is a class parameter whose default is undef.
func admitsUndef(pass *analyzers.Pass, key string) bool {
	_, param := classOf(pass, key)
	return param != nil && isUndef(param.Default)
}

func classFile(pass *analyzers.Pass, key string) string {
	if class, param := classOf(pass, key); param != nil {
		return class.Source.Path
	}
	return ""
}

// noteHomes notes the file in which the value that n, or each of its attributes, gives is a variable.
// A value that may go anywhere gets none.
func noteHomes(pass *analyzers.Pass, s *analyzers.Source, n syntax.Node, homes map[syntax.Node]string) {
	switch n := n.(type) {
	case *syntax.Param, *syntax.Assignment:
		homes[n] = s.Path
	case *syntax.Resource:
		for _, d := range analyzers.Declarations(n) {
			for _, attribute := range d.Attributes {
				if target := pass.ClassOrDefine(d.Name); target != nil && lookAlike(attribute.Value) != "" {
					homes[attribute] = target.Source.Path
				}
			}
		}
	}
}
