package analyzers

import (
	"fmt"
	"maps"
	"slices"

	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/builtin"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// addMainManifest takes in the classes that the node blocks gain or lose, unless the variables of the top scope or the
// definitions in the file differ, which all code can see.
func (s *changeScope) addMainManifest(name string) bool {
	if !slices.Equal(globalNames(s.base, name), globalNames(s.head, name)) {
		return false
	}
	s.addDeclared(name)
	return true
}

// addDeclared takes in the classes and defines that a manifest declares otherwise than before, since it gives them values.
func (s *changeScope) addDeclared(name string) {
	before := declaredIn(s.base, name)
	after := declaredIn(s.head, name)
	for _, declared := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if !slices.Equal(before[declared], after[declared]) {
			s.addClassOrDefine(declared)
		}
		if len(after[declared]) == 0 {
			s.mayBeUnused[names.Canonical(declared)] = true
		}
	}
}

// globalNames returns the variables that a main manifest sets, and the text of its classes, defines, functions and types.
func globalNames(repo *Repo, name string) (list []string) {
	source := repo.Source(name)
	if source.File == nil {
		return nil
	}
	source.Inspect(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assignment:
			list = append(list, source.Source(n.Target))
		case *syntax.Class, *syntax.Define, *syntax.Function, *syntax.TypeAlias:
			list = append(list, source.Source(n))
		}
		return true
	})
	slices.Sort(list)
	return slices.Compact(list)
}

// declaredIn returns, for each class and define that a manifest declares, the text of the declarations.
func declaredIn(repo *Repo, name string) map[string][]string {
	declared := map[string][]string{}
	source := repo.Source(name)
	if source.File == nil {
		return declared
	}
	source.Inspect(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Resource:
			for _, d := range Declarations(n) {
				declared[d.Name] = append(declared[d.Name], source.Source(n))
			}
		case *syntax.Call:
			for _, named := range NamedBy(n) {
				text, _ := index.Literal(named)
				declared[text] = append(declared[text], source.Source(n))
			}
		}
		return true
	})
	return declared
}

func (s *changeScope) addClassOrDefine(name string) {
	if d := s.head.ClassOrDefine(name); d != nil {
		s.files[d.File] = true
	}
}

// addManifest takes in what a manifest defines in one revision and not alike in the other, and the EPP templates to which
// it gives values.
func (s *changeScope) addManifest(repo, other *Repo, name string) {
	for _, d := range repo.Definitions(name) {
		isSame := func(e *Definition) bool { return e.Kind == d.Kind && e.Name == d.Name }
		counterparts := index.Filter(other.Definitions(name), isSame)
		if len(counterparts) == 0 {
			s.mayBeUnused[d.Name] = true
		}
		isAlike := len(counterparts) == 1 && slices.Equal(surfaceOf(d), surfaceOf(counterparts[0]))
		if !isAlike && d.Kind != index.TopLevel && !slices.ContainsFunc(s.defined, isSame) {
			s.defined = append(s.defined, d)
		}
		for _, r := range index.Filter(repo.References(d), func(r index.Reference) bool { return r.Kind == index.Template && r.ViaKey == "" }) {
			for _, template := range repo.Resolve(r) {
				if template.Source != nil {
					s.files[template.File] = true
				}
			}
		}
	}
}

// surfaceOf returns the text of the parts of a definition that bear on the findings in other files: the parameters and, of a
// class, also its parent and the statements that set a variable or may fail before one is set. For anything but a class
// or a define it is the whole text.
func surfaceOf(d *Definition) (parts []string) {
	switch {
	case d.Node == nil:
		return []string{fmt.Sprint(d.Source.Err)}
	case d.Kind != index.Class && d.Kind != index.ResourceType:
		return []string{d.Source.Source(d.Node)}
	}
	for _, param := range d.Params() {
		parts = append(parts, d.Source.Source(param))
	}
	if class, ok := d.Node.(*syntax.Class); ok {
		parts = append(parts, class.Parent)
		for _, statement := range index.Filter(class.Body.Statements, assignsOrFails) {
			parts = append(parts, d.Source.Source(statement))
		}
	}
	return parts
}

func assignsOrFails(statement syntax.Expr) (found bool) {
	syntax.Inspect(statement, func(n syntax.Node) bool {
		_, assigns := n.(*syntax.Assignment)
		call, calls := n.(*syntax.Call)
		found = found || assigns || calls && builtin.TraitsOf(call.Name).Has(builtin.Fails)
		return !found
	})
	return found
}

// hasSameParameters reports whether both revisions have a class or a define with parameters that are written alike.
func (s *changeScope) hasSameParameters(d *Definition) bool {
	before := s.base.ClassOrDefine(d.Name)
	after := s.head.ClassOrDefine(d.Name)
	if before == nil || after == nil || before.Kind != after.Kind || before.Node == nil || after.Node == nil {
		return false
	}
	return slices.EqualFunc(before.Params(), after.Params(), func(a, b *syntax.Param) bool {
		return before.Source.Source(a) == after.Source.Source(b)
	})
}
