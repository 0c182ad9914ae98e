package change

import (
	"puppet-impact/internal/change/probe"
	"puppet-impact/internal/project/index"
	"puppet-impact/internal/project/standin"
	"puppet-impact/rules"
)

// maxDescribedFiles bounds the files whose users are searched for. A reader of a larger change needs other help.
const maxDescribedFiles = 50

// codeChanges says, from the source alone, what reaches each changed manifest, template and served file.
func (c *checker) codeChanges() (changes []rules.CodeChange) {
	for _, e := range c.edits.All {
		if len(changes) == maxDescribedFiles {
			break
		}
		if e.Pin != nil || !e.Matters() || !isCode(e) && e.Class.Purpose != rules.ServedFile {
			continue
		}
		ix := c.linter.head.Index
		if e.Deleted() {
			ix = c.linter.base.Index
		}
		change := rules.CodeChange{File: e.Path}
		for _, d := range probe.ChangedDefinitions(c.linter.base.Index, c.linter.head.Index, e, nil) {
			addReachers(&change, ix, d)
		}
		change.Classes = sortedSet(change.Classes)
		change.Roles = sortedSet(change.Roles)
		change.NodeBlocks = sortedSet(change.NodeBlocks)
		changes = append(changes, change)
	}
	return changes
}

func addReachers(change *rules.CodeChange, ix *index.Index, d *index.Definition) {
	switch d.Kind {
	case index.NodeBlock:
		change.Defines = append(change.Defines, "node "+d.Name)
		return
	case index.TopLevel:
		return
	case index.Class, index.ResourceType, index.Function, index.DataType:
		change.Defines = append(change.Defines, d.Name)
	}
	for _, user := range ix.Users(d.Kind, d.Name) {
		if in := user.In; in != d && (in.Kind == index.Class || in.Kind == index.ResourceType) && !standin.IsRole(in.Name) {
			change.Classes = append(change.Classes, in.Name)
		}
	}
	for _, reacher := range ix.Reachers(d.Kind, d.Name) {
		if reacher.Kind == index.NodeBlock {
			change.NodeBlocks = append(change.NodeBlocks, reacher.Name)
		} else if reacher.Kind == index.Class && standin.IsRole(reacher.Name) {
			change.Roles = append(change.Roles, reacher.Name)
		}
	}
}
