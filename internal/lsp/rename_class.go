package lsp

import (
	"fmt"
	"strings"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

func (v *view) renameDefinition(d *index.Definition, name string) (*renaming, error) {
	switch {
	case !syntax.IsClassName(name) || name != names.Canonical(name):
		return nil, fmt.Errorf("%q is not a name that a %s can have", name, d.Kind)
	case v.ClassOrDefine(name) != nil || d.Kind == index.ResourceType && v.Compiler.NativeType(name) != nil:
		return nil, fmt.Errorf("%s exists already", name)
	}
	plan := &renaming{changes: replacements{}}
	if err := v.planMove(plan, d, name); err != nil {
		return nil, err
	}
	// The name of a nested class starts with that of the class around it.
	for _, other := range v.Definitions(d.File) {
		if other != d && other.Node != nil && holds(d.Span, other.Span.Start) {
			plan.fixed = append(plan.fixed, v.placeOf(other))
		}
	}
	v.addSpelling(&plan.uses, v.placeOf(d), d.Name, index.Evaluates)
	for _, r := range index.Filter(v.Users(d.Kind, d.Name), v.IsMeant) {
		if r.Name.IsDynamic() {
			plan.possible = append(plan.possible, v.placeOfReference(r))
		} else {
			v.addSpelling(&plan.uses, v.placeOfReference(r), d.Name, r.Use)
		}
	}
	if d.Kind == index.Class {
		if err := v.planKeys(plan, d, name); err != nil {
			return nil, err
		}
	}
	for _, at := range plan.places {
		plan.changes[at] = name
		if v.Text(at.file)[at.span.Start] != d.Name[0] {
			plan.changes[at] = names.Capitalize(name)
		}
	}
	old := []string{d.Name}
	for _, param := range d.Params() {
		old = append(old, d.Name+"::"+param.Name)
	}
	plan.possible = append(plan.possible, v.leftOver(plan, old...)...)
	return plan, nil
}

// planMove finds the file in which Puppet will look for the new name.
func (v *view) planMove(plan *renaming, d *index.Definition, name string) error {
	if v.IsMain(d.File) {
		return nil
	}
	module, candidates := v.Env.Autoload(trace.Untracked, environment.ManifestsFolder, name)
	if module == nil || !v.IsOwn(module.Path) {
		return fmt.Errorf("the repo has no module %s of its own to hold %s", names.Module(name), name)
	}
	if len(v.Definitions(d.File)) > 1 {
		return fmt.Errorf("%s holds more than %s; give that a file of its own first", d.File, d.Name)
	}
	to, err := v.Env.Tree.Resolve(trace.Untracked, candidates[0])
	if err != nil {
		return err
	}
	if to == d.File {
		return nil
	}
	if v.Env.Tree.IsFile(trace.Untracked, to) {
		return fmt.Errorf("%s exists already", to)
	}
	// $name and $title of a class, and $module_name, get other values without any edit.
	walkCode(d, func(n syntax.Node, _ []*syntax.Lambda) {
		variable, ok := n.(*syntax.Variable)
		switch {
		case !ok:
		case variable.Name == "module_name" && names.Module(name) != names.Module(d.Name):
			plan.fixed = append(plan.fixed, place{d.File, variable.Span})
		case d.Kind == index.Class && (variable.Name == "name" || variable.Name == "title"):
			plan.possible = append(plan.possible, place{d.File, variable.Span})
		}
	})
	plan.from = d.File
	plan.to = to
	return nil
}

// planKeys adds the class's part of the keys of its parameters, and of its other variables in Hiera's %{}.
func (v *view) planKeys(plan *renaming, class *index.Definition, name string) error {
	for _, param := range class.Params() {
		key := class.Name + "::" + param.Name
		if err := v.checkKeyIsFree(name + "::" + param.Name); err != nil {
			return err
		}
		for _, entry := range v.Holders(key) {
			if entry.File.Module != "" && entry.File.Module != names.Module(name) {
				return fmt.Errorf("%s sets %s, and a module's data cannot set the keys of another; move that first", entry.File.Path, key)
			}
		}
		v.addKeyUses(&plan.uses, key, 0, len(class.Name))
	}
	for _, at := range plan.places {
		if v.isReadByFunction(at.file) && strings.HasPrefix(v.Text(at.file)[at.span.End:], "::") {
			return fmt.Errorf("%s has keys of %s for a backend function, which may pick its file by the name of the class", at.file, class.Name)
		}
	}
	eachBinding(syntax.SignatureOf(class.Node).Body, func(variable string, _ syntax.Span) {
		v.addInterpolations(&plan.uses, class.Name+"::"+variable, len(class.Name))
	})
	return nil
}

// addInterpolations adds the first bytes of each %{variable} in the data.
func (v *view) addInterpolations(found *uses, variable string, length int) {
	for _, file := range v.hieraFilesWith(variable) {
		for token := range hierasim.Tokens(v.Text(file)) {
			for _, span := range occurrences(v.Text(file), syntax.Span{Start: token.Start, End: token.End}, variable, isNameByte) {
				if !token.IsLookup() {
					found.places = append(found.places, place{file, syntax.Span{Start: span.Start, End: span.Start + length}})
				}
			}
		}
	}
}

// addSpelling adds where a place spells the name of a class or a define, in any case, or notes that it does not.
func (v *view) addSpelling(found *uses, at place, name string, use index.Use) {
	content := lowerASCII(v.Text(at.file))
	isSpelled := false
	for _, span := range occurrences(content, at.span, name, isWordByte) {
		before := strings.TrimSuffix(content[:span.Start], "::")
		// In $ntp::servers a variable follows the class. In "include $ntp" the word is the variable itself.
		isQualifier := strings.HasPrefix(content[span.End:], "::")
		isVariable := strings.HasSuffix(before, "$") || strings.HasSuffix(before, "${")
		rest := strings.TrimPrefix(content[span.End:], "::")
		rest = rest[:len(rest)-len(strings.TrimLeft(rest, nameBytes))]
		switch {
		case before != "" && isWordByte(before[len(before)-1]):
		case isQualifier && (use != index.Mentions || strings.Contains(rest, "::")), isVariable && !isQualifier:
		default:
			found.places = append(found.places, place{at.file, span})
			isSpelled = true
		}
	}
	if !isSpelled {
		found.fixed = append(found.fixed, at)
	}
}

// lowerASCII is strings.ToLower that keeps each byte at its offset.
func lowerASCII(content string) string {
	lower := []byte(content)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b - 'A' + 'a'
		}
	}
	return string(lower)
}
