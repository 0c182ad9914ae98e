package lsp

import (
	"path"
	"slices"
	"strings"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// The kinds of symbols that the index does not have.
const (
	// parameterKind is a parameter of a class, a define, a function or a template.
	parameterKind index.Kind = "parameter"
	// variableKind is any other variable.
	variableKind index.Kind = "variable"
)

// symbol is what the text under the cursor stands for.
type symbol struct {
	kind index.Kind
	name string
	// span is the text under the cursor.
	span syntax.Span
	// owner is the definition that has a parameter or sets a variable.
	owner *index.Definition
	// declarations are where a parameter or a variable gets its value.
	declarations []place
	// definitions are those of any other kind of symbol.
	definitions []*index.Definition
}

// key returns the Hiera key that the symbol is or that sets it, or "".
func (s *symbol) key() string {
	switch {
	case s.kind == index.Key:
		return s.name
	case s.kind == parameterKind && s.owner.Kind == index.Class:
		return s.owner.Name + "::" + s.name
	}
	return ""
}

// symbol returns what is under the cursor, or nil.
func (c cursor) symbol() *symbol {
	d := c.DefinitionAt(c.file, c.offset)
	if d == nil {
		return nil
	}
	for _, find := range []func(*index.Definition) *symbol{c.definedName, c.variableOrAttribute, c.reference} {
		if found := find(d); found != nil {
			return found
		}
	}
	// Anywhere else in a template, a served file or a plugin, the file itself is meant.
	if d.Node == nil && d.Entry == nil && d.Kind != index.TopLevel {
		return &symbol{kind: d.Kind, name: d.Name, span: syntax.Span{Start: c.offset, End: c.offset}, definitions: []*index.Definition{d}}
	}
	return nil
}

func (c cursor) definedName(d *index.Definition) *symbol {
	span := c.placeOf(d).span
	if span.Start == span.End || !holds(span, c.offset) {
		return nil
	}
	if d.Kind == index.Key {
		return c.keySymbol(d.Name, span)
	}
	return &symbol{kind: d.Kind, name: d.Name, span: span, definitions: []*index.Definition{d}}
}

func (v *view) keySymbol(key string, span syntax.Span) *symbol {
	return &symbol{kind: index.Key, name: key, span: span, definitions: v.Resolve(index.Reference{Kind: index.Key, Name: index.Name{key}})}
}

// reference returns the innermost name under the cursor.
func (c cursor) reference(d *index.Definition) *symbol {
	var found *symbol
	for _, r := range c.References(d) {
		span := c.placeOfReference(r).span
		if !holds(span, c.offset) || r.IsOpen() || r.Use == index.Spells && len(c.Resolve(r)) == 0 {
			continue
		}
		if found == nil || span.End-span.Start < found.span.End-found.span.Start {
			found = &symbol{kind: r.Kind, name: r.Name.String(), span: span}
		}
		// A name that a selector picks is one reference for each value.
		if span == found.span {
			found.definitions = append(found.definitions, c.Resolve(r)...)
		}
	}
	if found != nil && len(found.definitions) == 1 && found.kind != index.Key {
		found.kind = found.definitions[0].Kind
		found.name = found.definitions[0].Name
	}
	return found
}

func (c cursor) variableOrAttribute(d *index.Definition) (found *symbol) {
	if d.Kind == index.Template && d.Source == nil {
		return c.templateVariable(d)
	}
	walkCode(d, func(n syntax.Node, lambdas []*syntax.Lambda) {
		switch n := n.(type) {
		case *syntax.Param:
			if holds(n.NameSpan, c.offset) {
				found = c.variable(d, lambdas, n.Name, n.NameSpan)
			}
		case *syntax.Variable:
			// On the class of $ntp::servers, the class is meant.
			if holds(n.Span, c.offset) && (!strings.Contains(names.Relative(n.Name), "::") || holds(c.lastSegment(d.File, n), c.offset)) {
				found = c.variable(d, lambdas, n.Name, n.Span)
			}
		}
		for _, given := range argumentsOf(n) {
			if span := c.spanOfAttribute(d.File, given.Attribute); holds(span, c.offset) {
				found = parameterOf(c.ClassOrDefine(given.to), given.Name, span)
			}
		}
	})
	return found
}

// templateVariable returns what an @name in an ERB template is in the code that renders it.
func (c cursor) templateVariable(template *index.Definition) *symbol {
	for _, use := range c.erbVariables(template.File) {
		if !holds(use.span, c.offset) {
			continue
		}
		for _, user := range c.Users(index.Template, template.Name) {
			if found := c.variable(user.In, nil, use.name, use.span); found != nil {
				return found
			}
		}
	}
	return nil
}

// variable returns what a name stands for in a definition, inside some lambdas, or nil.
func (v *view) variable(d *index.Definition, lambdas []*syntax.Lambda, name string, span syntax.Span) *symbol {
	relative := names.Relative(name)
	if class, local, isQualified := cutLastSegment(relative); isQualified {
		return v.inScopeOf(v.ClassOrDefine(class), local, span)
	}
	if relative == name {
		for _, lambda := range slices.Backward(lambdas) {
			if set := bindings(d.File, lambda, name); len(set) > 0 {
				return &symbol{kind: variableKind, name: name, span: span, owner: d, declarations: set}
			}
		}
		if found := v.inScopeOf(d, name, span); found != nil {
			return found
		}
	}
	for _, top := range v.Entrypoints() {
		if top.Kind != index.TopLevel {
			continue
		}
		if found := v.inScopeOf(top, relative, span); found != nil {
			return found
		}
	}
	return nil
}

// inScopeOf returns a parameter or a variable of a definition, which may be nil, or of the classes that it inherits.
func (v *view) inScopeOf(d *index.Definition, name string, span syntax.Span) *symbol {
	for _, scope := range v.lineage(d) {
		if found := parameterOf(scope, name, span); found != nil {
			return found
		}
		if set := bindings(scope.File, rootOfCode(scope), name); len(set) > 0 {
			return &symbol{kind: variableKind, name: name, span: span, owner: scope, declarations: set}
		}
	}
	return nil
}

// lineage returns a definition, which may be nil, and the classes that it inherits, nearest first.
func (v *view) lineage(d *index.Definition) (list []*index.Definition) {
	for d != nil && !slices.Contains(list, d) {
		list = append(list, d)
		class, isClass := d.Node.(*syntax.Class)
		if !isClass || class.Parent == "" {
			break
		}
		d = v.ClassOrDefine(class.Parent)
	}
	return list
}

// parameterOf returns nil if d is nil or has no such parameter.
func parameterOf(d *index.Definition, name string, span syntax.Span) *symbol {
	if d == nil || d.Param(name) == nil {
		return nil
	}
	return &symbol{kind: parameterKind, name: name, span: span, owner: d, declarations: []place{{d.File, d.Param(name).NameSpan}}}
}

// parameter returns the parameter that a symbol is or that it sets as a key, or nil.
func (v *view) parameter(s *symbol) *symbol {
	if s.kind == parameterKind {
		return s
	}
	if class, name, isQualified := cutLastSegment(s.name); s.kind == index.Key && isQualified && v.IsClass(class) {
		return parameterOf(v.ClassOrDefine(class), name, s.span)
	}
	return nil
}

// cutLastSegment divides "a::b::c" into "a::b" and "c".
func cutLastSegment(name string) (before, last string, found bool) {
	i := strings.LastIndex(name, "::")
	if i < 0 {
		return "", name, false
	}
	return name[:i], name[i+len("::"):], true
}

// placeOf returns where the name of a definition is written, or the start of a file that is one.
func (v *view) placeOf(d *index.Definition) place {
	if d.Entry != nil {
		return v.placeOfScalar(d.File, d.Entry.Key)
	}
	return place{d.File, d.NameSpan}
}

// placeOfReference returns where a reference is written. Of Ruby and YAML the index only knows where a string starts
// and how long its value is, so the quotes are added here.
func (v *view) placeOfReference(r index.Reference) place {
	at := place{r.In.File, r.Span}
	if isPuppet(at.file) {
		return at
	}
	content := v.Text(at.file)
	length := r.Span.End - r.Span.Start
	at.span.Start = v.afterMark(at.file, r.Span.Start)
	if at.span.Start < len(content) && isQuote(content[at.span.Start]) {
		length += len(`''`)
	}
	at.span.End = min(at.span.Start+length, len(content))
	return at
}

func isPuppet(name string) bool { return path.Ext(name) == ".pp" || path.Ext(name) == ".epp" }

func isQuote(b byte) bool { return b == '\'' || b == '"' }
