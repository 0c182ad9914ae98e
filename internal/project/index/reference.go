package index

import (
	"path"
	"strings"
	"unicode"

	"puppet-impact/hierasim"
	"puppet-impact/internal/puppet/datafile"
	"puppet-impact/internal/puppet/syntax"
)

// Use is what a reference does with the thing that it names.
type Use uint8

// The uses.
const (
	// Evaluates includes a class, declares a resource, calls a function, renders a template, reads a file or looks a key up.
	Evaluates Use = iota
	// Mentions speaks of something that other code must bring in: Class['ntp'], $ntp::servers, File { }, defined(ntp).
	Mentions
	// Spells is a string that is the name of a class, a template or a file, and that some code may take for one.
	// Only Hiera data has these.
	Spells
)

// Reference is one place where code or data names something. A place whose name has several possible values, such as
// a variable that a selector sets, is one Reference for each.
type Reference struct {
	Kind Kind
	Name Name
	Use  Use
	// ViaKey is set where the name is a value of that Hiera key, as in hiera_include('classes'). Name is then wholly computed.
	ViaKey string
	// In is the innermost definition that holds the reference, and Span is where in its File.
	In   *Definition
	Span syntax.Span
}

// Module returns the module that must supply what the reference names, or "" if the name does not say.
func (r Reference) Module() string {
	separator := "::"
	if r.Kind == Template || r.Kind == File {
		separator = "/"
	}
	module, _, qualified := strings.Cut(r.Name.Prefix(), separator)
	if r.Kind != Library && (qualified || r.Kind == Class && !r.Name.IsDynamic()) {
		return module
	}
	return ""
}

// IsOpen reports whether too little is known of the name to list what it can be: include $x, or template("${x}.erb").
func (r Reference) IsOpen() bool {
	switch {
	case !r.Name.IsDynamic() || r.ViaKey != "":
		return false
	case r.Kind == Template || r.Kind == File || r.Kind == Library:
		return r.Module() == ""
	}
	return !strings.ContainsFunc(r.Name.String(), unicode.IsLetter)
}

// Names reports whether the reference can name a definition, going by kinds and names alone.
func (r Reference) Names(kind Kind, name string) bool {
	// Apache::Vhost alone can be a data type or a resource type.
	if r.Kind != kind && (r.Kind != DataType || kind != ResourceType) {
		return false
	}
	switch kind {
	case Template:
		return r.Name.Matches(name) || r.Name.Matches(strings.TrimSuffix(name, ".epp"))
	case File:
		// A source may be a folder, which is served with all that it holds.
		for ; name != "." && name != "/"; name = path.Dir(name) {
			if r.Name.Matches(name) {
				return true
			}
		}
	}
	return r.Name.Matches(name)
}

// References returns the references in a definition, in source order, without those of the definitions nested in it.
// Code that does not parse has one open reference, since it may do anything.
func (ix *Index) References(d *Definition) []Reference {
	d.once.Do(func() {
		c := &collector{Index: ix, in: d}
		switch {
		case d.Entry != nil:
			c.dataEntry(d.Entry)
		case d.Kind == File:
		case d.Source == nil:
			c.rubyFile(ix.RubySource(d.File))
		case d.Source.File == nil:
			c.add(Function, anyName(), Evaluates, syntax.Span{})
		default:
			c.puppetCode(codeOf(d)...)
		}
		d.references = c.found
	})
	return d.references
}

// ReferencesIn returns the references in one syntax node of a definition, such as a statement or a branch.
func (ix *Index) ReferencesIn(d *Definition, n syntax.Node) []Reference {
	c := &collector{Index: ix, in: d}
	c.puppetCode(n)
	return c.found
}

// codeOf returns the syntax nodes that make up a definition in Puppet or EPP.
func codeOf(d *Definition) (code []syntax.Node) {
	if d.Node != nil {
		return []syntax.Node{d.Node}
	}
	for _, param := range d.Source.Params {
		code = append(code, param)
	}
	return append(code, d.Source.Body)
}

// collector gathers the references of one definition.
type collector struct {
	*Index
	in    *Definition
	found []Reference
	// bindings are the expressions that each local variable takes its value from. They are found on first use.
	bindings map[string][]syntax.Expr
	// inline counts the inline templates that the collector is within.
	inline int
}

// add records a reference, with its name in the spelling of its kind.
func (c *collector) add(kind Kind, name Name, use Use, at syntax.Span) {
	switch kind {
	case Class, ResourceType, Function, DataType:
		name = name.canonical()
	case Key:
		name = rootKey(name)
	}
	if name.String() != "" {
		c.found = append(c.found, Reference{Kind: kind, Name: name, Use: use, In: c.in, Span: at})
	}
}

// rootKey cuts a key at its first dot, since what follows digs into the value.
func rootKey(name Name) Name {
	if !name.IsDynamic() {
		if root, _, err := hierasim.SplitKey(name.Prefix()); err == nil {
			return Name{root}
		}
		return name
	}
	for i, piece := range name {
		if before, _, dotted := strings.Cut(piece, "."); dotted {
			return append(name[:i:i], before)
		}
	}
	return name
}

// addSource records the file behind what may be a puppet: URL, such as "puppet:///modules/ntp/keys/${x}".
func (c *collector) addSource(url Name, at syntax.Span) {
	const scheme = "puppet:"
	if !strings.HasPrefix(url.Prefix(), scheme) {
		if url.IsDynamic() && strings.HasPrefix(scheme, url.Prefix()) {
			c.add(File, anyName(), Evaluates, at)
		}
		return
	}
	for i, piece := range url {
		if _, rest, ok := strings.Cut(piece, "/modules/"); ok {
			name := url[i:].withPrefix(rest)
			name[len(name)-1] = strings.TrimSuffix(name.Suffix(), "/")
			c.add(File, name, Evaluates, at)
			return
		}
	}
	modulesMount := scheme + "///modules/"
	if url.IsDynamic() && strings.HasPrefix(modulesMount, url.Prefix()) {
		c.add(File, anyName(), Evaluates, at)
	}
}

// dataEntry records the lookups, the puppet: URLs and the names in a Hiera value.
func (c *collector) dataEntry(entry *Entry) {
	if entry.Name == hierasim.OptionsKey {
		return
	}
	eachText(entry.Value, map[*datafile.Node]bool{}, func(n *datafile.Node) {
		start := c.Offset(entry.File.Path, n.Line, n.Column)
		at := syntax.Span{Start: start, End: start + len(n.Text)}
		for token := range hierasim.Tokens(n.Text) {
			if token.IsLookup() {
				c.add(Key, Name{token.Argument}, Evaluates, at)
			}
		}
		switch name := interpolatedName(n.Text); {
		case strings.HasPrefix(n.Text, "puppet:/"):
			c.addSource(name, at)
		case strings.HasSuffix(n.Text, ".erb") || strings.HasSuffix(n.Text, ".epp"):
			c.add(Template, name, Spells, at)
		case name.Prefix() != "" && syntax.IsClassName(strings.Join(name.canonical(), "x")):
			c.add(Class, name, Spells, at)
		}
	})
}

// eachText visits the scalars and the keys of a value, those behind aliases too, each once.
func eachText(n *datafile.Node, seen map[*datafile.Node]bool, visit func(*datafile.Node)) {
	if n.Alias != nil {
		n = n.Alias
	}
	if seen[n] {
		return
	}
	if n.Anchored {
		seen[n] = true
	}
	for _, item := range n.Items {
		eachText(item, seen, visit)
	}
	for _, pair := range n.Written {
		eachText(pair.Key, seen, visit)
		eachText(pair.Value, seen, visit)
	}
	if n.Text != "" {
		visit(n)
	}
}

// interpolatedName returns a text of Hiera with each %{} as a computed part.
func interpolatedName(text string) (name Name) {
	at := 0
	for token := range hierasim.Tokens(text) {
		name = append(name, text[at:token.Start])
		at = token.End
	}
	return append(name, text[at:])
}

// soleLookup returns the top-level key of a text that is one lookup and nothing else, such as "%{alias('key')}".
func soleLookup(text string) (string, bool) {
	for token := range hierasim.Tokens(text) {
		return rootKey(Name{token.Argument}).Prefix(), token.IsLookup() && token.Start == 0 && token.End == len(text)
	}
	return "", false
}
