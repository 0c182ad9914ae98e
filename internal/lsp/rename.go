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

	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/project/index"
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
		s.show(protocol.MessageTypeWarning, fmt.Sprintf("check %s, which may still mean %s", c.describe(plan.possible), found.name))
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

// checkKeyIsFree refuses a new key that the data has, since the parameter would start to take that value.
func (v *view) checkKeyIsFree(key string) error {
	if holders := v.Holders(key); len(holders) > 0 {
		return fmt.Errorf("%s has the key %s already", holders[0].File.Path, key)
	}
	return nil
}

// leftOver returns where some qualified names would still be written, outside comments. One may be a tag that a
// collector asks for, or lie in a test, in the answer of an ENC, or in the data of another hierarchy.
func (v *view) leftOver(plan *renaming, old ...string) (places []place) {
	for _, file := range v.AllFiles() {
		if !isPuppet(file) && !index.HasDataExtension(file) && path.Ext(file) != ".rb" && path.Ext(file) != ".erb" {
			continue
		}
		content := v.Text(file)
		for _, name := range old {
			for _, span := range occurrences(content, syntax.Span{End: len(content)}, name, isNameByte) {
				line := content[strings.LastIndexByte(content[:span.Start], '\n')+1 : span.Start]
				isEdited := slices.ContainsFunc(plan.places, func(at place) bool { return at.file == file && holds(span, at.span.Start) })
				if !isEdited && !strings.HasPrefix(strings.TrimSpace(line), "#") {
					places = append(places, place{file, span})
				}
			}
		}
	}
	return places
}
