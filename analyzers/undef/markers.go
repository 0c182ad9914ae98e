package undef

import (
	"path"
	"slices"
	"strings"
	"sync"

	"puppet-impact/analyzers"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/internal/ruby/parser"
)

// markers finds the names that the repo's code compares with 'undef', which makes that string a marker and no slip.
type markers struct {
	repo        *analyzers.Repo
	comparisons func(word string) comparisons
}

// comparisons gives, for each name that is compared with 'undef', the manifests and templates that do so.
// A comparison by a qualified name, which may be about any manifest's variable, has the file "".
type comparisons map[string][]string

func newMarkers(repo *analyzers.Repo) *markers {
	withWord := sync.OnceValue(func() []string { return repo.FilesWith(repo.OwnCode(), "undef") })
	return &markers{repo, analyzers.Search(repo, withWord, func(files []string) comparisons {
		found := comparisons{}
		for _, file := range files {
			found.addFile(repo, file)
		}
		return found
	})}
}

// has reports whether a value may be compared with 'undef'. home is the file of its variable, or "".
func (m *markers) has(name, home string) bool {
	return slices.ContainsFunc(m.comparisons(name)[name], func(file string) bool {
		return home == "" || file == "" || file == home || m.repo.IsTemplate(file) && m.mayRender(home, file)
	})
}

// mayRender reports whether a template is named by a manifest, or by one of the classes below its own.
func (m *markers) mayRender(manifest, template string) bool {
	family := strings.TrimSuffix(strings.TrimSuffix(manifest, ".pp"), "/init")
	near := index.Filter(m.repo.ManifestPaths(), func(file string) bool { return file == manifest || strings.HasPrefix(file, family+"/") })
	kind, name := m.repo.NameByPath(template)
	return len(m.repo.UsersAmong(near, kind, name)) > 0
}

func (c comparisons) add(name, file string) {
	if strings.Contains(name, "::") {
		file = ""
	}
	name = bareName(strings.TrimPrefix(name, "@"))
	c[name] = append(c[name], file)
}

func (c comparisons) addFile(repo *analyzers.Repo, file string) {
	if ext := path.Ext(file); ext != ".pp" && ext != ".epp" {
		if source := repo.RubySource(file); source.Err == nil {
			c.addRuby(source.Body, file)
		}
		return
	}
	source := repo.Source(file)
	if source.File == nil {
		return
	}
	source.Inspect(func(n syntax.Node) bool {
		for _, subject := range comparedWithMarker(n) {
			c.addSubject(subject, file)
		}
		// The text of an inline template is code too.
		if call, ok := n.(*syntax.Call); ok && len(call.Args) > 0 && call.Name == "inline_template" {
			text, _ := index.Literal(call.Args[0])
			if template, err := parser.ParseERB(text); err == nil {
				c.addRuby(template.Body, file)
			}
		}
		return true
	})
}

// comparedWithMarker returns the expressions that a node compares with the string 'undef'.
func comparedWithMarker(n syntax.Node) []syntax.Expr {
	var subject syntax.Expr
	var against []syntax.Expr
	switch n := n.(type) {
	case *syntax.Binary:
		if n.Op != syntax.OpEqual && n.Op != syntax.OpNotEqual && n.Op != syntax.OpIn {
			return nil
		}
		if isMarker(n.Left) {
			return []syntax.Expr{n.Right}
		}
		subject = n.Left
		against = index.Elements(n.Right)
	case *syntax.Selector:
		subject = n.Subject
		for _, option := range n.Options {
			against = append(against, option.Key)
		}
	case *syntax.Case:
		subject = n.Subject
		for _, option := range n.Options {
			against = append(against, option.Values...)
		}
	}
	if slices.ContainsFunc(against, isMarker) {
		return []syntax.Expr{subject}
	}
	return nil
}

func isMarker(e syntax.Expr) bool {
	text, ok := e.(*syntax.String)
	return ok && text.Value == "undef"
}

// addSubject takes the variables in what is compared, and the keys that it reads: $options['owner'] is about owner.
func (c comparisons) addSubject(subject syntax.Expr, file string) {
	syntax.Inspect(subject, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Variable:
			c.add(n.Name, file)
		case *syntax.String:
			c.add(n.Value, file)
		}
		return true
	})
}

func (c comparisons) addRuby(body *parser.Node, file string) {
	isRubyMarker := func(n *parser.Node) bool { return n != nil && n.Kind == parser.Str && n.Text == "undef" }
	hasMarker := func(n *parser.Node) bool {
		return n != nil && n.Kind == parser.When && slices.ContainsFunc(n.Kids, isRubyMarker)
	}
	parser.Walk(body, func(n *parser.Node) bool {
		compares := n.Kind == parser.Call && (n.Text == "==" || n.Text == "!=") && slices.ContainsFunc(n.Kids, isRubyMarker)
		subject := n
		if n.Kind == parser.Case && slices.ContainsFunc(n.Kids, hasMarker) {
			subject = n.Kids[0]
		} else if !compares {
			return true
		}
		parser.Walk(subject, func(part *parser.Node) bool {
			if part.Kind == parser.IVar || part.Kind == parser.Local || part.Kind == parser.Str {
				c.add(part.Text, file)
			}
			return true
		})
		return true
	})
}
