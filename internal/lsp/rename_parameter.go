package lsp

import (
	"fmt"
	"slices"
	"strings"

	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/syntax"
)

func (v *view) renameParameter(s *symbol, name string) (*renaming, error) {
	reserved := []string{"title", "name", "facts", "trusted", "server_facts", "module_name", "caller_module_name"}
	switch {
	case !syntax.IsVariableName(name) || strings.Contains(name, ":") || name[0] == '_':
		return nil, fmt.Errorf("%q is not a name that a parameter can have", name)
	case slices.Contains(reserved, name) || restype.IsMetaparameter(name):
		return nil, fmt.Errorf("Puppet has its own use for $%s", name)
	}
	for _, d := range v.codeThatSees(s.owner) {
		if slices.Contains(v.lineage(d), s.owner) && v.usesName(d, name) {
			return nil, fmt.Errorf("%s has a $%s already", d.Name, name)
		}
	}
	if s.key() != "" {
		if err := v.checkKeyIsFree(s.owner.Name + "::" + name); err != nil {
			return nil, err
		}
	}
	plan := &renaming{uses: *v.usesOfVariable(s), changes: replacements{}}
	plan.places = append(plan.places, v.wordAt(s.owner.File, s.declarations[0].span.Start, s.name))
	for _, at := range slices.Concat(plan.places, v.documentationOf(s)) {
		plan.changes[at] = name
	}
	if s.key() != "" {
		plan.possible = append(plan.possible, v.leftOver(plan, s.key())...)
	}
	return plan, nil
}

// usesName reports whether a definition or one of its ERB templates sets or reads an unqualified variable.
func (v *view) usesName(d *index.Definition, name string) (used bool) {
	walkCode(d, func(n syntax.Node, _ []*syntax.Lambda) {
		switch n := n.(type) {
		case *syntax.Param:
			used = used || n.Name == name
		case *syntax.Variable:
			used = used || n.Name == name
		}
	})
	for _, r := range v.References(d) {
		if r.Kind != index.Template {
			continue
		}
		for _, template := range v.Resolve(r) {
			isName := func(use variableUse) bool { return use.name == name }
			used = used || template.Source == nil && slices.ContainsFunc(v.erbVariables(template.File), isName)
		}
	}
	return used
}

// documentationOf returns the name in a parameter's "@param" comment.
func (v *view) documentationOf(s *symbol) (places []place) {
	content := v.Text(s.owner.File)
	for _, span := range occurrences(content, v.commentAbove(s.owner), s.name, isWordByte) {
		words := strings.Fields(content[strings.LastIndexByte(content[:span.Start], '\n')+1 : span.Start])
		// A type in brackets may stand between the tag and the name.
		if i := slices.Index(words, "@param"); i >= 0 && (i == len(words)-1 || strings.HasSuffix(words[len(words)-1], "]")) {
			places = append(places, place{s.owner.File, span})
		}
	}
	return places
}

// commentAbove returns the comment lines right above a definition.
func (v *view) commentAbove(d *index.Definition) syntax.Span {
	in := v.textOf(d.File)
	number := in.lineAt(d.Span.Start)
	comment := syntax.Span{Start: in.line(number).Start, End: in.line(number).Start}
	for ; number > 0; number-- {
		line := in.line(number - 1)
		if !strings.HasPrefix(strings.TrimSpace(in.content[line.Start:line.End]), "#") {
			break
		}
		comment.Start = line.Start
	}
	return comment
}
