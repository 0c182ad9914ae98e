package diff

import (
	"strings"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
)

// Pattern picks resources by type, in any case, and by a title in which * stands for any text. A file is
// also picked by its path.
type Pattern struct{ Type, Title string }

// MatchesName reports whether the pattern picks a resource with a type and a title.
func (p Pattern) MatchesName(typeName, title string) bool {
	if strings.EqualFold(p.Type, "class") {
		return typeName == "Class" && fits(strings.ToLower(p.Title), strings.ToLower(title))
	}
	return (p.Type == "*" || strings.EqualFold(p.Type, typeName)) && fits(p.Title, title)
}

// Matches reports whether the pattern picks a resource. A concat target counts as the File that it builds.
func (p Pattern) Matches(r *catalog.Resource) bool {
	if r.Type == catalog.ConcatFile && !strings.EqualFold(p.Type, r.Type) {
		return p.MatchesName("File", catalog.ConcatPath(r).Text)
	}
	if p.MatchesName(r.Type, r.Title) {
		return true
	}
	return r.Type == "File" && strings.EqualFold(p.Type, r.Type) && r.Param("path") != nil && fits(p.Title, r.Text("path"))
}

// Managed is a resource as the agent manages it. A concat target is a File with the content that it builds.
type Managed struct {
	*catalog.Resource
	// Declared is the resource in the catalog.
	Declared *catalog.Resource
	side     *Side
}

// Managed returns the resources that a pattern picks, in manifest order.
func (s *Side) Managed(pattern Pattern) (found []Managed) {
	for _, r := range s.Catalog.Resources {
		if !pattern.Matches(r) {
			continue
		}
		m := Managed{Resource: r, Declared: r, side: s}
		if r.Type == catalog.ConcatFile {
			for _, concat := range s.concats() {
				if concat.Target == r {
					m.Resource = assemble(s, concat).Resource
				}
			}
		}
		found = append(found, m)
	}
	return found
}

func (s *Side) concats() []catalog.Concat {
	if s.concatTargets == nil {
		s.concatTargets = s.Catalog.Concats()
	}
	return s.concatTargets
}

// Content returns what the agent would write: a String, an unknown, or nil if the content is not managed.
// served is the file that it comes from, if it does.
func (m Managed) Content() (content value.Value, served string) {
	if content := m.Get("content"); content != nil {
		return catalog.Unwrap(content), ""
	}
	if m.Get("source") == nil {
		return nil, ""
	}
	source := m.side.Files.Fetch(trace.Untracked, m.side.Catalog.Node, m.Resource)
	if source.IsDir && source.Foreign == nil {
		return nil, ""
	}
	p := newPiece(m.side, m.Resource)
	return p.content, p.path
}
