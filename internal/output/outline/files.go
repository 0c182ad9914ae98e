package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/rules"
)

// File is a changed file with what its edit says by itself, before anything is compiled.
type File struct {
	rules.File
	Data    []rules.DataChange
	Modules []rules.ModuleChange
	// Code is nil for a file that holds neither code nor content.
	Code        *rules.CodeChange
	Unexercised []rules.Lines
}

// Files returns the changed files with their edits. Unexercised lines of a bumped module are listed with the Puppetfile.
func Files(r *rules.Impact) []File {
	files := make([]File, len(r.Files))
	byPath := map[string]*File{}
	for i, file := range r.Files {
		files[i].File = file
		byPath[file.Path] = &files[i]
		if file.OldPath != "" {
			byPath[file.OldPath] = &files[i]
		}
	}
	unlisted := new(File)
	for _, change := range r.DataChanges {
		file := cmp.Or(byPath[change.File], unlisted)
		file.Data = append(file.Data, change)
	}
	puppetfile := unlisted
	for _, change := range r.ModuleChanges {
		puppetfile = cmp.Or(byPath[change.File], unlisted)
		puppetfile.Modules = append(puppetfile.Modules, change)
	}
	for i, change := range r.CodeChanges {
		cmp.Or(byPath[change.File], unlisted).Code = &r.CodeChanges[i]
	}
	for _, lines := range r.Unexercised {
		file := cmp.Or(byPath[lines.File], puppetfile)
		file.Unexercised = append(file.Unexercised, lines)
	}
	return files
}

// Name is the path, with the old path or the status unless the file is only modified.
func (f *File) Name() string {
	switch {
	case f.OldPath != "":
		return f.OldPath + " -> " + f.Path
	case f.Status != "modified":
		return f.Path + " (" + f.Status + ")"
	}
	return f.Path
}

// Reach says what the edit changes and what reaches that, with at most limit names in each list. It can be "".
func (f *File) Reach(limit int) string {
	if f.Code == nil {
		return ""
	}
	origins := slices.Clone(f.Code.Roles)
	for _, block := range f.Code.NodeBlocks {
		origins = append(origins, "node "+block)
	}
	var clauses []string
	for _, list := range []struct {
		lead  string
		names []string
	}{{"edits ", f.Code.Defines}, {"used by ", f.Code.Classes}, {"reached from ", origins}} {
		if len(list.names) > 0 {
			clauses = append(clauses, list.lead+humanize.List(list.names, limit))
		}
	}
	return strings.Join(clauses, "; ")
}

// UnexercisedLines lists at most limit ranges of lines that no node ran, and says whether probes did. It can be "".
func (f *File) UnexercisedLines(limit int) string {
	var ranges []string
	probed := 0
	for _, lines := range f.Unexercised {
		text := strconv.Itoa(lines.Line)
		if lines.EndLine > lines.Line {
			text += "-" + strconv.Itoa(lines.EndLine)
		}
		if lines.File != f.Path {
			text = lines.File + ":" + text
		}
		ranges = append(ranges, text)
		if lines.Probed {
			probed++
		}
	}
	if ranges == nil {
		return ""
	}
	isOneLine := len(ranges) == 1 && f.Unexercised[0].EndLine <= f.Unexercised[0].Line
	text := "no node exercises lines " + humanize.List(ranges, limit)
	if isOneLine {
		text = "no node exercises line " + ranges[0]
	}
	switch probed {
	case 0:
		return text
	case len(ranges):
		return text + "; a probe does"
	}
	return text + "; probes run some of them"
}
