package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"puppet-impact/hierasim"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog/restype"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/internal/puppet/names"
	"puppet-impact/internal/puppet/syntax"
)

// namedPlaces is how many places a message names.
const namedPlaces = 5

// renaming is all that a rename does.
type renaming struct {
	uses
	changes replacements
	// from and to are the paths of a file that moves, or "".
	from, to string
}

// PrepareRename says whether what is under the cursor can be renamed.
func (s *server) PrepareRename(ctx context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	c, err := stateOf(ctx).cursorAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	found, err := c.renamable()
	if err != nil {
		return nil, err
	}
	return &protocol.PrepareRenamePlaceholder{Range: c.textOf(c.file).rangeOf(found.span), Placeholder: found.name}, nil
}

// Rename renames a class, a define or one of their parameters. It refuses what it knows that it would leave broken.
func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	// The disk is read again, since an edit made for a text that another program has changed would damage the file.
	open := stateOf(ctx).documents
	disk := s.newCheckout(open, new(files.Store))
	defer disk.release()
	st := newState(open, disk)
	c, err := st.cursorAt(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	found, err := c.renamable()
	if err != nil {
		return nil, err
	}
	if err := st.checkParses(found); err != nil {
		return nil, err
	}
	var plan *renaming
	if found.kind == parameterKind {
		plan, err = c.renameParameter(found, strings.TrimPrefix(params.NewName, "$"))
	} else {
		plan, err = c.renameDefinition(found.definitions[0], names.Relative(params.NewName))
	}
	if err == nil {
		err = c.checkRenaming(plan, found.name)
	}
	if err != nil {
		return nil, err
	}
	edit := s.workspaceEdit(c.view, plan.changes)
	if plan.from != "" {
		if !s.abilities.renamesFiles {
			return nil, fmt.Errorf("this editor cannot move %s to %s, which the new name needs", plan.from, plan.to)
		}
		edit.DocumentChanges = append(edit.DocumentChanges, &protocol.RenameFile{Kind: "rename", OldURI: c.uriOf(plan.from), NewURI: c.uriOf(plan.to)})
	}
	if len(plan.possible) > 0 {
		s.show(protocol.MessageTypeWarning, fmt.Sprintf("what is computed at %s may still use the name %s", c.describe(plan.possible), found.name))
	}
	return edit, nil
}

func (c cursor) renamable() (*symbol, error) {
	found := c.symbol()
	var d *index.Definition
	if found != nil {
		found = cmp.Or(c.parameter(found), found)
		if found.kind == parameterKind {
			d = found.owner
		} else if len(found.definitions) == 1 {
			d = found.definitions[0]
		}
	}
	switch {
	case d == nil || d.Node == nil || d.Kind != index.Class && d.Kind != index.ResourceType:
		return nil, errors.New("only a class, a defined type or a parameter of one can be renamed")
	case !c.IsOwn(d.File):
		return nil, fmt.Errorf("%s is not the repo's own code", d.Name)
	}
	return found, nil
}

// checkParses refuses a rename if a file with a syntax error has the name, since a use in it could be missed.
func (st *state) checkParses(s *symbol) error {
	v, err := st.exact()
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(v.OwnCode(), v.hieraFilesWith(s.name)) {
		if !strings.Contains(v.LowerText(name), strings.ToLower(s.name)) {
			continue
		}
		var err error
		switch data := v.DataFile(name); {
		case data != nil && data.Root() == nil:
			err = data.Err()
		case isPuppet(name):
			err = v.Source(name).Err
		case path.Ext(name) == ".erb":
			err = v.RubySource(name).Err
		}
		if err != nil {
			return fmt.Errorf("%s has the word %s and does not parse; fix it first", name, s.name)
		}
	}
	return nil
}

// checkRenaming refuses a plan that would leave a use behind, or edit what it should not.
func (v *view) checkRenaming(plan *renaming, old string) error {
	blocking := plan.fixed
	for at := range plan.changes {
		if !v.IsOwn(at.file) || !strings.EqualFold(v.Text(at.file)[at.span.Start:at.span.End], old) {
			blocking = append(blocking, at)
		}
	}
	if len(blocking) > 0 {
		return fmt.Errorf("a rename of %s would break %s, where the name is put together, or is shared with other code; change that first", old, v.describe(blocking))
	}
	return nil
}

// describe lists places as file:line.
func (v *view) describe(places []place) string {
	var list []string
	for _, at := range sortedPlaces(places) {
		list = append(list, fmt.Sprintf("%s:%d", at.file, v.textOf(at.file).lineAt(at.span.Start)+1))
	}
	return humanize.List(slices.Compact(list), namedPlaces)
}

func (v *view) renameParameter(s *symbol, name string) (*renaming, error) {
	reserved := []string{"title", "name", "facts", "trusted", "server_facts", "module_name", "caller_module_name"}
	switch {
	case !syntax.IsVariableName(name) || strings.Contains(name, ":") || name[0] == '_':
		return nil, fmt.Errorf("%q is not a name that a parameter can have", name)
	case slices.Contains(reserved, name) || restype.IsMetaparameter(name):
		return nil, fmt.Errorf("Puppet has its own use for $%s", name) //nolint:staticcheck // Puppet is a name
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

// checkKeyIsFree refuses a new key that the data has, since the parameter would start to take that value.
func (v *view) checkKeyIsFree(key string) error {
	if holders := v.Holders(key); len(holders) > 0 {
		return fmt.Errorf("%s has the key %s already", holders[0].File.Path, key)
	}
	return nil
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
